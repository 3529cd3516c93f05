import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Predicate from "effect/Predicate"
import * as Redacted from "effect/Redacted"
import type { ConfigInput } from "../domain/config/Config.ts"
import { decodeConfig } from "../domain/config/decodeConfig.ts"
import { holdSecrets } from "../domain/secrets/held.ts"
import { secretsInVariables } from "../domain/secrets/variables.ts"
import { Settings } from "../services/Settings.ts"
import { NamedSecretsLive } from "./NamedSecretsLive.ts"
import { stateFolder } from "./stateFolder.ts"

type Env = Settings["Service"]["env"]

const secretsIn = (value: unknown): Array<string> => {
  if (Redacted.isRedacted(value)) return [String(Redacted.value(value))]
  return Predicate.isObject(value) ? Object.values(value).flatMap(secretsIn) : []
}

/** The config, and its named secrets. From here on, the secrets of the config and of `env` are hidden in all text. */
export const SettingsLive = (written: ConfigInput = {}, env: Env = process.env) =>
  Layer.provideMerge(
    NamedSecretsLive,
    Layer.effect(
      Settings,
      Effect.map(Effect.fromResult(decodeConfig(written, env)), (config) => {
        holdSecrets([...secretsIn(config), ...secretsInVariables(env)])
        return { config, env, home: stateFolder(env) }
      }),
    ),
  )
