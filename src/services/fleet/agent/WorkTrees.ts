import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Findings } from "../../../domain/fleet/agent/envelope.ts"
import type { AgentStopped, NotRun, OfferRefused } from "../../../domain/fleet/agent/errors.ts"
import type { SyncRefused, UnverifiableAnchor } from "../../../domain/fleet/anchorErrors.ts"
import type { Anchors } from "../../../domain/fleet/anchors.ts"
import type { Profile } from "../../../domain/fleet/wire/device.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import type { Job } from "./Job.ts"

/** A checkout whose anchors matched. */
export interface WorkTree {
  /** The real path of the project's folder in it. */
  readonly project: string
  readonly before: Anchors
  /** The anchors once the command has run, and the paths that it changed; undefined when they cannot be taken. */
  readonly after: Effect.Effect<{ readonly anchors: Anchors; readonly changed: ReadonlyArray<string> } | undefined>
  /** What goes into the envelope. Its `warnings` and `message` are added to the command's. */
  readonly findings: Partial<Findings>
}

/** Gives each job a checkout to run in: the user's own, or one that sync laid out and set up. */
export class WorkTrees extends Context.Service<
  WorkTrees,
  {
    readonly enter: (
      job: Job,
    ) => Effect.Effect<WorkTree, NotRun | OfferRefused | SyncRefused | UnverifiableAnchor | AgentStopped, Scope>
    /** What the relay is told of this machine's files each time the agent connects. */
    readonly announce: Effect.Effect<Partial<Profile>>
    /** What every envelope for this offer adds, whatever became of it. */
    readonly afterRun: (offer: Offer) => Effect.Effect<Partial<Findings>>
  }
>()("dsh-farhand/WorkTrees") {}
