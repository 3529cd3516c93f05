import * as Result from "effect/Result"
import { decodeStrictly } from "../decodeStrictly.ts"
import { InvalidConfig } from "../errors.ts"
import { Config } from "./Config.ts"

const decode = decodeStrictly(Config)

export const decodeConfig = (input: unknown): Result.Result<Config, InvalidConfig> =>
  Result.mapError(decode(input ?? {}), (problem) => new InvalidConfig({ problem }))
