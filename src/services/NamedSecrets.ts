import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Redacted from "effect/Redacted"
import { SecretUnavailable } from "../domain/secrets/errors.ts"

export interface SecretDestination {
  /** The machine's name in the config or the fleet. Null for one that a call gave as `ssh`, which gets no secret. */
  readonly host: string | null
  /** The executable of the window that would get the secret. Null if it cannot be known. */
  readonly program: string | null
}

export interface UsableSecret {
  readonly value: Redacted.Redacted<string>
  /** Unless set, the value may go only into a password field. */
  readonly anyField: boolean
  /** For `Change.alwaysAsk`. */
  readonly ask: boolean
}

/** The config's `secrets`. It checks the machine and the program; the field and the question are the caller's part. */
export const NamedSecrets = Context.Reference<{
  readonly use: (name: string, destination: SecretDestination) => Effect.Effect<UsableSecret, SecretUnavailable>
}>("dsh-farhand/NamedSecrets", {
  defaultValue: () => ({
    use: (secret) => Effect.fail(new SecretUnavailable({ secret, problem: "is not in the config." })),
  }),
})

/** Where a named secret's `credential` is looked up. Only DSH has such a store. */
export const CredentialStore = Context.Reference<((name: string) => Effect.Effect<string | undefined>) | undefined>(
  "dsh-farhand/CredentialStore",
  { defaultValue: () => undefined },
)
