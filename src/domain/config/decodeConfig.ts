import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { decodeStrictly } from "../decodeStrictly.ts"
import { InvalidConfig } from "../errors.ts"
import { Config } from "./Config.ts"

type Env = Readonly<Record<string, string | undefined>>

const NOT_KEYS =
  "it must be keys with values, such as `ssh:`. Of a DSH patch file, take only what stands under `config:`."

const decode = decodeStrictly(Config)

const isBlank = (value: unknown) => value === null || value === undefined || value === ""

/**
 * YAML gives `null` for a key with nothing after it, and the replaced plugins shipped such keys. Under `hosts`, such
 * a key still names a machine: dropping it could make another one the default.
 */
const withoutBlanks = (value: unknown, path = ""): unknown =>
  Predicate.isObject(value) && Object.getPrototypeOf(value) === Object.prototype
    ? Object.fromEntries(
        Object.entries(value)
          .filter(([, field]) => path === ".hosts" || !isBlank(field))
          .map(([key, field]) => [key, isBlank(field) ? {} : withoutBlanks(field, `${path}.${key}`)]),
      )
    : value

const configuredToolsets = (input: object, env: Env) => [
  "desktop",
  ...("vimina" in input || env.VIMINA_EXE ? ["vimina"] : []),
  ...("fleet" in input || env.W2M_RABBIT_URL || env.W2M_OPERATOR_TOKEN ? ["fleet"] : []),
]

export const decodeConfig = (input: unknown, env: Env = {}): Result.Result<Config, InvalidConfig> => {
  const written = input ?? {}
  if (!Predicate.isObject(written)) return Result.fail(new InvalidConfig({ problem: NOT_KEYS }))
  const complete = { toolsets: configuredToolsets(written, env), ...(withoutBlanks({ ...written }) as object) }
  return Result.mapError(decode(complete), (problem) => new InvalidConfig({ problem }))
}
