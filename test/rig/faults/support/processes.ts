import { execFileSync } from "node:child_process"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { enterArgs } from "../../../../scripts/rig/guest.ts"
import { requireState } from "../../../../scripts/rig/state.ts"
import { helperVersion } from "../../../../src/layers/desktop/helperVersion.ts"

/** Ids of the processes whose command line matches. */
export const processesMatching = (pattern, proc = "/proc") =>
  readdirSync(proc).filter((id) => {
    try {
      return /^\d+$/.test(id) && pattern.test(readFileSync(join(proc, id, "cmdline"), "utf8"))
    } catch {
      return false
    }
  })

/** In the numbering of this checkout's rig, which holds no process but its own. */
const inRig = (pattern) => processesMatching(pattern, `/proc/${requireState().pid}/root/proc`)

export const helpers = () => inRig(new RegExp(String.raw`^(?!.*(conhost|run)\.exe).*${helperVersion}.farhand\.ps1`, "is"))

/** Commands that were started over SSH, as the helper's setup is. */
export const setups = () => inRig(/-EncodedCommand/)

export const killInRig = (ids) => execFileSync("nsenter", enterArgs(["sh", "-c", `kill -9 ${ids.join(" ")}; true`]), { stdio: "ignore" })

export const killHelper = () => killInRig(helpers())
