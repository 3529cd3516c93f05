// The design that Farhand replaces: a new PowerShell process compiles the helper for every operation.
// It starts on the rig directly, so it is spared the SSH, SFTP and scheduled task that the real thing also pays for.
import { join } from "node:path"
import { buffer } from "node:stream/consumers"
import { runWindows, spawnWindows, toWindowsPath } from "../../scripts/rig/index.ts"
import { driveC } from "../../scripts/rig/paths.ts"
import { stageHelper } from "../../scripts/rig/stageHelper.ts"
import { encodeFrame, frameReader } from "../../src/domain/desktop/protocol/frames.ts"
import { listingOf } from "../../src/domain/desktop/rules/paging.ts"
import { onceMs } from "../measure.ts"

let loader: string | undefined

const powerShell = [
  "powershell.exe",
  "-NoProfile",
  "-NonInteractive",
  "-InputFormat",
  "None",
  "-ExecutionPolicy",
  "Bypass",
]

/** Runs one helper operation in a process of its own, and gives its result. */
export const inNewProcess = async (op: string, params: object) => {
  loader ??= toWindowsPath(join(stageHelper(join(driveC, "rig", "baseline")), "farhand.ps1"))
  const helper = spawnWindows([...powerShell, "-File", loader, "-Mode", "stdio", "-NoCache"])
  helper.stdin!.end(encodeFrame({ client: "baseline", id: 1, op, params, timeoutMs: 120_000 }))
  const reply = frameReader()(await buffer(helper.stdout!)).at(-1)?.message as
    | { result?: Record<string, unknown> }
    | undefined
  if (reply?.result === undefined) throw new Error(`The baseline's "${op}" failed: ${JSON.stringify(reply)}`)
  return reply.result
}

/** An action is two operations: a read to check that the window is fresh, then the click. */
export const clickInNewProcesses = async (windowId: number, name: string) => {
  const { window, elements } = await inNewProcess("list", { window: { windowId }, ...listingOf({}) })
  const { key } = (elements as Array<{ key: string; name: string }>).find((element) => element.name === name)!
  const ways = [{ real: false, calls: [{ kind: "pattern", pattern: "invoke" }] }]
  await inNewProcess("perform", { window, guard: [{ key }], on: { key }, ways, look: {} })
}

let quickestStart = Infinity

export const bareStart = async () => {
  const { exitCode, stderr } = await runWindows([...powerShell, "-Command", "exit 0"])
  if (exitCode !== 0) throw new Error(`PowerShell did not start: ${stderr}`)
}

/**
 * The `baseline` and `floor` of a row. Our helper is large, so compiling it flatters us. The floor is what no
 * helper that starts anew can beat: a PowerShell that exits at once, for each operation.
 */
export const processPerOperation = async (run: () => Promise<unknown>, operations = 1) => ({
  baseline: { name: "a process per operation", value: await onceMs(run) },
  floor: { name: "its floor", value: operations * (quickestStart = Math.min(quickestStart, await onceMs(bareStart))) },
})
