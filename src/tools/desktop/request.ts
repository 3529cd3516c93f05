import * as Effect from "effect/Effect"
import type { Ambiguous } from "../../domain/desktop/errors.ts"
import type { Host, HostChoice } from "../../domain/desktop/Host.ts"
import type { Basis } from "../../domain/desktop/Observation.ts"
import type { OpParams } from "../../domain/desktop/protocol/ops.ts"
import { unrecorded } from "../../domain/desktop/recording/Entry.ts"
import { type Change, changeWords } from "../../domain/desktop/watching.ts"
import { Desktop, type PlainOp } from "../../services/desktop/Desktop.ts"
import type { RequestOptions } from "../../services/desktop/Driver.ts"
import { record } from "../../services/desktop/Recorder.ts"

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

const NOT_IN_SCRIPTS: ReadonlyArray<PlainOp> = [
  "clipboardSet",
  "kill",
  "powershell",
  "shell",
  "fileWrite",
  "fileDelete",
]

export const resolveHost = ({ host, ssh }: HostChoice) =>
  Effect.flatMap(Desktop, (desktop) => desktop.resolve({ ...(host && { host }), ...(ssh && { ssh }) }))

export const request = <Op extends PlainOp>(host: Host, op: Op, params: OpParams<Op>, options?: RequestOptions) =>
  Effect.tap(
    Effect.flatMap(Desktop, (desktop) => desktop.request(host, op, params, options)),
    // A recorded script would not do the same job without these, and has no way to do them.
    () =>
      NOT_IN_SCRIPTS.includes(op)
        ? record(host, [unrecorded(`${changeWords({ op, params } as Change)}, since a script cannot do that`)])
        : Effect.void,
  )
