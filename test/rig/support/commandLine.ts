import { execFile } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { expect } from "vitest"
import { scratchFolder } from "../../support/core.ts"
import { useRig } from "./index.ts"

const bin = fileURLToPath(new URL("../../../src/programs/cli/bin.ts", import.meta.url))

/** Runs `farhand ... --json` against the rig, each time in a new process. */
export const commandLine = async (config = {}, home = scratchFolder()) => {
  writeFileSync(join(home, "config.yaml"), JSON.stringify({ ...(await useRig()).config, ...config }))
  return async (...args) => {
    const run = promisify(execFile)(process.execPath, [bin, ...args, "--json"], {
      env: { ...process.env, FARHAND_HOME: home },
    })
    const { stdout, stderr, code = 0 } = await run.catch((failure) => failure)
    expect(stdout, stderr).not.toBe("")
    return { ...JSON.parse(stdout), exitCode: code }
  }
}
