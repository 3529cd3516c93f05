import * as Effect from "effect/Effect"
import type { Ambiguous } from "../../domain/desktop/errors.ts"
import type { Host, HostChoice } from "../../domain/desktop/Host.ts"
import type { Basis } from "../../domain/desktop/Observation.ts"
import type { OpParams } from "../../domain/desktop/protocol/ops.ts"
import { Desktop, type PlainOp } from "../../services/desktop/Desktop.ts"
import type { RequestOptions } from "../../services/desktop/Driver.ts"

/** Gives the elements that an `Ambiguous` lists the ids by which the conversation knows them. */
export const withIds =
  (basis: Basis | undefined) =>
  <E extends object>(error: E): E => {
    const { matches } = error as Partial<Ambiguous>
    if (matches === undefined || basis === undefined) return error
    const seen = [basis.cited, ...basis.others].flatMap((observation) => observation.seen)
    const withId = ({ key, description }: Ambiguous["matches"][number]) => {
      const id = seen.find((known) => known.key === key)?.element.elementId
      return { key, description: id ? `${id} ${description}` : description }
    }
    return Object.assign(error, { matches: matches.map(withId) })
  }

export const resolveHost = ({ host, ssh }: HostChoice) =>
  Effect.flatMap(Desktop, (desktop) => desktop.resolve({ ...(host && { host }), ...(ssh && { ssh }) }))

export const request = <Op extends PlainOp>(host: Host, op: Op, params: OpParams<Op>, options?: RequestOptions) =>
  Effect.flatMap(Desktop, (desktop) => desktop.request(host, op, params, options))
