import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { AgentStopped } from "../../../domain/fleet/agent/errors.ts"
import type { SpoolEntry } from "../../../domain/fleet/agent/stored.ts"
import type { CompleteEnvelope } from "../../../domain/fleet/wire/envelope.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"

type Stored<A = void> = Effect.Effect<A, AgentStopped>

/** How far each lease has got, kept on disk so that after a crash no command runs twice and no result is lost. */
export class Spool extends Context.Service<
  Spool,
  {
    readonly accepted: (offer: Offer) => Stored
    readonly started: (offer: Offer, marker: string) => Stored
    readonly finished: (offer: Offer, envelope: CompleteEnvelope) => Stored
    readonly sent: (offer: Offer) => Stored
    /** `unreadable` when there is a file that this release cannot read. */
    readonly find: (offer: Offer) => Stored<SpoolEntry | "unreadable" | undefined>
    readonly unsent: Stored<Array<{ readonly file: string; readonly entry: SpoolEntry | undefined }>>
  }
>()("dsh-farhand/Spool") {}
