import { homedir } from "node:os"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { ConfigInput } from "../domain/config/Config.ts"
import { decodeConfig } from "../domain/config/decodeConfig.ts"
import { Settings } from "../services/Settings.ts"

type Env = Settings["Service"]["env"]

export const stateFolder = (env: Env): string =>
  resolve(env.FARHAND_HOME || join(env.DSH_HOME || join(homedir(), ".dsh"), "farhand"))

export const SettingsLive = (config: ConfigInput = {}, env: Env = process.env) =>
  Layer.effect(
    Settings,
    Effect.map(Effect.fromResult(decodeConfig(config, env)), (config) => ({ config, env, home: stateFolder(env) })),
  )
