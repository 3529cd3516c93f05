import type * as Effect from "effect/Effect"
import type { AgentConfig } from "../../../domain/fleet/agent/config.ts"
import type { OutputChunk } from "../../../domain/fleet/wire/events.ts"
import type { Profile } from "../../../domain/fleet/wire/device.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import type { AnchorVerifier } from "../../../services/fleet/AnchorVerifier.ts"
import type { Env } from "../findProgram.ts"
import type { SyncTree } from "../git/syncTree.ts"
import type { RelayLink } from "./relayLink.ts"
import type { Spool } from "./spool.ts"

/** What the jobs of one agent share. */
export interface Worker {
  readonly config: AgentConfig
  /** Real paths. */
  readonly project: string
  readonly state: string
  readonly allow: ReadonlyArray<ReadonlyArray<string>>
  /** What commands get. */
  readonly env: Env
  readonly profile: Profile
  readonly versions: (tools: ReadonlyArray<string>) => Effect.Effect<Record<string, string | null>>
  readonly verifier: AnchorVerifier["Service"]
  readonly sync: SyncTree
  readonly link: RelayLink
  readonly spool: Spool
  readonly log: (line: string) => void
}

/** One lease in progress. */
export interface Job {
  readonly offer: Offer
  /** Set in the environment of all that the job starts. */
  readonly marker: string
  readonly cancelled: Effect.Effect<unknown>
  /** Completes once the relay has said that the lease stands, or `cancelled` has completed. */
  readonly confirmed: Effect.Effect<unknown>
  readonly onOutput: (chunk: OutputChunk) => void
}
