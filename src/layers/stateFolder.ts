import { homedir } from "node:os"
import { join, resolve } from "node:path"
import type { Env } from "./findProgram.ts"

export const stateFolder = (env: Env): string =>
  resolve(env.FARHAND_HOME || join(env.DSH_HOME || join(homedir(), ".dsh"), "farhand"))
