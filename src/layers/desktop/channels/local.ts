import type { Env } from "../../findProgram.ts"
import { openLinuxLocally } from "../linux/open.ts"
import { openStdio } from "./stdio.ts"

/** The channel to the desktop of the machine that this process runs on. */
export const openLocal = (label: string, stateFolder: string, env: Env = process.env) =>
  process.platform === "linux" ? openLinuxLocally(label, env) : openStdio(label, stateFolder, env)
