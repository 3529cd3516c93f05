import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { type CommandLine, startChild } from "../../child.ts"
import { type Env, findOwnProgram, onWindows, powershellCommand } from "../../findProgram.ts"

// ES_CONTINUOUS | ES_SYSTEM_REQUIRED
const HOLD_ON_WINDOWS = `$api = Add-Type -PassThru -Name Power -Namespace Farhand -MemberDefinition '
  [DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'
[void]$api::SetThreadExecutionState(2147483649)
[void][Console]::In.ReadToEnd()`

/** Each holds off idle sleep until its input closes, which also happens when the agent is killed. */
const holder = (): CommandLine => {
  if (onWindows) return powershellCommand(HOLD_ON_WINDOWS)
  if (process.platform === "darwin") return ["caffeinate", "-i", "cat"]
  return ["systemd-inhibit", "--what=idle:sleep", "--who=farhand", "--why=A fleet job is running", "cat"]
}

/** Holds off idle sleep for as long as `wasBusy`, asked every two seconds, says yes. A short job thus costs no process. */
export const keepAwake = (wasBusy: () => boolean, env: Env, cwd: string): Effect.Effect<never> => {
  const until = (busy: boolean) =>
    Effect.repeat(Effect.sync(wasBusy), { until: (now) => now === busy, schedule: Schedule.spaced("2 seconds") })
  const hold = Effect.gen(function* () {
    const [name, ...args] = holder()
    const { process, exited } = yield* startChild([findOwnProgram(name, env) ?? name, ...args], { cwd, env })
    yield* Effect.addFinalizer(() => {
      process.stdin?.end()
      return Effect.timeoutOption(exited, "1 second")
    })
  })
  return until(true).pipe(
    Effect.andThen(Effect.scoped(Effect.andThen(Effect.ignore(hold), Effect.delay(until(false), "2 seconds")))),
    Effect.delay("2 seconds"),
    Effect.forever,
  )
}
