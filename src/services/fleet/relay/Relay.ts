import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"

/** A relay that is listening in this process. */
export class Relay extends Context.Service<
  Relay,
  {
    /** With the base path, and no trailing slash. */
    readonly url: string
    /** What other machines dial, with the certificate to pin if the relay made its own. */
    readonly address: string
    readonly port: number
    readonly operatorToken: string
    /** A new code each time, good for one machine. */
    readonly pairingCode: Effect.Effect<string>
  }
>()("dsh-farhand/Relay") {}
