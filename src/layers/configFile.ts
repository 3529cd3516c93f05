import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Yaml from "effect/encoding/Yaml"
import * as Layer from "effect/Layer"
import type { ConfigInput } from "../domain/config/Config.ts"
import { InvalidConfig } from "../domain/errors.ts"
import { readTextFile } from "./readTextFile.ts"
import { SettingsLive } from "./SettingsLive.ts"
import { stateFolder } from "./stateFolder.ts"

const MAX_BYTES = 1_000_000

/** The parser quotes what it cannot read, which may be a password that starts with `!` or `*`. */
const syntaxProblem = ({ message }: { readonly message: string }) =>
  `is not YAML or JSON: ${message.replace(/(?<!Duplicate key) '.*'(?:, only the core tags.*)?/s, "")}. Put passwords and Windows paths in single quotes.`

/** Reads a YAML file, or a JSON file, which is YAML too. */
export const readDataFile = Effect.fnUntraced(function* (path: string) {
  const text = yield* Effect.mapError(readTextFile(path, MAX_BYTES), (problem) => new InvalidConfig({ problem }))
  return yield* Effect.mapError(
    Effect.fromResult(Yaml.parse(text)),
    (error) => new InvalidConfig({ problem: `${path} ${syntaxProblem(error)}` }),
  )
})

/** `Settings` from the named file, else `FARHAND_CONFIG`, else the config file in the state folder, if there is one. */
export const SettingsFromFile = (
  named: string | undefined,
  overrides: (written: ConfigInput) => ConfigInput = (same) => same,
) =>
  Layer.unwrap(
    Effect.gen(function* () {
      const usual = ["config.yaml", "config.yml", "config.json"].map((name) => join(stateFolder(process.env), name))
      const path = named || process.env.FARHAND_CONFIG || usual.find((file) => existsSync(file))
      const written = path === undefined ? undefined : yield* readDataFile(path)
      return SettingsLive(overrides((written ?? {}) as ConfigInput))
    }),
  )
