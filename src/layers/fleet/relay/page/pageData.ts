import type { RunEvent } from "../../../../domain/fleet/wire/events.ts"
import type { RunSummary } from "../../../../domain/fleet/wire/run.ts"

/** What the relay tells its own page of one run. It is no part of the protocol. */
export interface PageRun {
  readonly run: RunSummary
  /** The machines that have no part in it, each with the reason. */
  readonly absent: ReadonlyArray<string>
  /** The body of the HTML report, once there is a verdict. */
  readonly report: string | null
  readonly read_token: string
}

export type PageEvent = RunEvent | { readonly type: "ready"; readonly relay_id: string }
