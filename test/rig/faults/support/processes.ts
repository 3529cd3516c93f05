import { execFileSync } from "node:child_process"
import { enterArgs, processesWhose } from "../../../../scripts/rig/guest.ts"
import { waitFor } from "../../../../scripts/rig/waitFor.ts"
import { helperVersion } from "../../../../src/layers/desktop/helperVersion.ts"

/** Ids of this machine's processes whose command line matches. */
export const processesMatching = (pattern) => processesWhose("cmdline", (text) => pattern.test(text), "/proc")

/** In the numbering of this checkout's rig, which holds no process but its own. */
const inRig = (pattern) => processesWhose("cmdline", (text) => pattern.test(text))

export const helpers = () =>
  inRig(new RegExp(String.raw`^(?!.*(conhost|run)\.exe).*${helperVersion}.farhand\.ps1`, "is"))

/** Commands that were started over SSH, as the helper's setup is. */
export const setups = () => inRig(/-EncodedCommand|restart\.cmd/)

export const killInRig = (ids) =>
  execFileSync("nsenter", enterArgs(["sh", "-c", `kill -9 ${ids.join(" ")}; true`]), { stdio: "ignore" })

/** Kills the helpers of every folder, and waits until they are gone. */
export const killHelper = () => {
  const killed = helpers()
  killInRig(killed)
  return waitFor("the helper to end", () => !helpers().some((id) => killed.includes(id)))
}
