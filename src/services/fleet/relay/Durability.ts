import * as Context from "effect/Context"
import type { Step } from "./RunStore.ts"

/** A commit survives a killed process. What a client is about to forget must also survive a power cut. */
export class Durability extends Context.Service<
  Durability,
  {
    /** Completes once all that was committed before the call is on the disk. */
    readonly flush: Step
    /** Leaves no copy of deleted rows in the database's files, where the database lets us. */
    readonly scrub: Step
  }
>()("dsh-farhand/Durability") {}
