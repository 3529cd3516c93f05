import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { fileNameOf } from "../domain/desktop/windowRules.ts"
import { SecretUnavailable } from "../domain/secrets/errors.ts"
import { holdSecrets } from "../domain/secrets/held.ts"
import { CredentialStore, NamedSecrets, type SecretDestination } from "../services/NamedSecrets.ts"
import { Settings } from "../services/Settings.ts"

// The whole name must match, or a secret for `mail.exe` would also go to `hotmail.exe`.
const isProgram = (pattern: string, path: string) =>
  [fileNameOf(path), path].some((text) => new RegExp(`^(?:${pattern})(?:\\.exe)?$`, "iu").test(text))

export const NamedSecretsLive = Layer.effect(
  NamedSecrets,
  Effect.gen(function* () {
    const { config, env } = yield* Settings
    const store = yield* CredentialStore
    const secrets = new Map(Object.entries(config.secrets))
    const valueOf = Effect.fnUntraced(function* ({ env: variable, credential }: (typeof config.secrets)[string]) {
      const value = variable === undefined ? store && (yield* store(credential!)) : env[variable]
      holdSecrets([value])
      return value
    })
    // A value can be on the screen before its first use.
    yield* Effect.forEach(secrets.values(), valueOf, { discard: true })

    const use = Effect.fn("NamedSecrets.use")(function* (name: string, { host, program }: SecretDestination) {
      const unavailable = (problem: string) => new SecretUnavailable({ secret: name, problem })
      const secret = secrets.get(name)
      if (secret === undefined) {
        const known =
          secrets.size === 0 ? "Ask the user to add it under `secrets`." : `It has: ${[...secrets.keys()].join(", ")}.`
        return yield* unavailable(`is not in the config. ${known}`)
      }
      if (host === null || !secret.hosts.includes(host))
        return yield* unavailable(`is only for the machines ${secret.hosts.join(", ")}. Use it there.`)
      if (program === null || !secret.programs.some((pattern) => isProgram(pattern, program)))
        return yield* unavailable(
          `is only for the programs ${secret.programs.join(", ")}, and this window is another's.`,
        )
      const value = yield* valueOf(secret)
      if (value) return { value: Redacted.make(value), anyField: secret.anyField, ask: secret.ask }
      if (secret.env !== undefined)
        return yield* unavailable(`has no value. Ask the user to set the variable ${secret.env}.`)
      return yield* unavailable(
        store
          ? `has no value. Ask the user to store the credential ${secret.credential} in DSH.`
          : "names a credential, which only DSH has. Give it `env` instead.",
      )
    })
    return { use }
  }),
)
