import { type ChildProcess, spawn } from "node:child_process"
import * as Effect from "effect/Effect"
import { type Env, findProgram, onWindows, powershellCommand } from "../findProgram.ts"

// ES_CONTINUOUS | ES_SYSTEM_REQUIRED
const HOLD_ON_WINDOWS = `$api = Add-Type -PassThru -Name Power -Namespace Farhand -MemberDefinition '
  [DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'
[void]$api::SetThreadExecutionState(2147483649)
[void][Console]::In.ReadToEnd()`

/** Each holds off idle sleep until its input closes, which also happens when the agent is killed. */
const holder = (): readonly [string, ...Array<string>] => {
  if (onWindows) return powershellCommand(HOLD_ON_WINDOWS)
  if (process.platform === "darwin") return ["caffeinate", "-i", "cat"]
  return ["systemd-inhibit", "--what=idle:sleep", "--who=farhand", "--why=A fleet job is running", "cat"]
}

/** Holds off idle sleep for as long as `wasBusy`, asked every two seconds, says yes. A short job thus costs no process. */
export const keepAwake = (wasBusy: () => boolean, env: Env): Effect.Effect<never> => {
  let child: ChildProcess | undefined
  const release = () => {
    child?.stdin?.end()
    child = undefined
  }
  const hold = () => {
    const [name, ...args] = holder()
    const program = findProgram(name, ".", env)
    if (child !== undefined || program === undefined) return
    child = spawn(program, args, { env, stdio: ["pipe", "ignore", "ignore"], windowsHide: true }).on("error", () => {})
    child.stdin?.on("error", () => {})
  }
  return Effect.try(() => (wasBusy() ? hold() : release())).pipe(
    Effect.ignore,
    Effect.delay("2 seconds"),
    Effect.forever,
    Effect.ensuring(Effect.sync(release)),
  )
}
