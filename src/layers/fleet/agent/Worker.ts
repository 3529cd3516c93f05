import type { AnchorVerifier } from "../../../services/fleet/AnchorVerifier.ts"
import type { Commands } from "../../../services/fleet/agent/Commands.ts"
import type { RelayLink } from "../../../services/fleet/agent/RelayLink.ts"
import type { SyncTree } from "../git/syncTree.ts"

export type { Job } from "../../../services/fleet/agent/Job.ts"

export interface Worker {
  readonly project: string
  readonly state: string
  readonly verifier: AnchorVerifier["Service"]
  readonly sync: SyncTree
  readonly link: RelayLink["Service"]
  readonly commands: Commands["Service"]
}
