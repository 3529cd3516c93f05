import * as Effect from "effect/Effect"
import type { Ambiguous } from "../../domain/desktop/errors.ts"
import type { Host, HostChoice } from "../../domain/desktop/Host.ts"
import { cleanLabel } from "../../domain/desktop/labels.ts"
import type { Basis } from "../../domain/desktop/Observation.ts"
import type { HelperOp, OpParams } from "../../domain/desktop/protocol/ops.ts"
import { Desktop, type RequestOptions } from "../../services/desktop/Desktop.ts"
import { Settings } from "../../services/Settings.ts"

const MAX_DETAIL = 2000

/** The helper quotes screen text in its errors as it is. This cleans it in place, and gives matching elements their ids. */
export const cleanError = <E extends object>(error: E, basis?: Basis): E => {
  const { detail, matches } = error as Partial<Ambiguous>
  if (detail === undefined) return error
  const seen = matches && basis ? [basis.cited, ...basis.others].flatMap((observation) => observation.seen) : []
  const withId = ({ key, description }: Ambiguous["matches"][number]) => {
    const id = seen.find((known) => known.key === key)?.element.elementId
    return { key, description: cleanLabel(id ? `${id} ${description}` : description, MAX_DETAIL / 4) }
  }
  return Object.assign(error, { detail: cleanLabel(detail, MAX_DETAIL) }, matches && { matches: matches.map(withId) })
}

export const resolveHost = ({ host, ssh }: HostChoice) =>
  Effect.flatMap(Desktop, (desktop) => desktop.resolve({ ...(host && { host }), ...(ssh && { ssh }) }))

interface AskOptions extends Pick<RequestOptions, "bytes"> {
  /** How long the operation waits on purpose; its deadline is that much later. */
  readonly waitsMs?: number
  readonly basis?: Basis | undefined
}

/** One request to the helper, with errors that are fit to show. */
export const ask = <Op extends HelperOp>(
  host: Host,
  op: Op,
  params: OpParams<Op>,
  { waitsMs = 0, basis, bytes }: AskOptions = {},
) =>
  Effect.flatMap(Effect.all([Desktop, Settings]), ([desktop, { config }]) =>
    Effect.mapError(
      desktop.request(host, op, params, { bytes, timeoutMs: config.helperTimeoutMs + waitsMs }),
      (error) => cleanError(error, basis),
    ),
  )
