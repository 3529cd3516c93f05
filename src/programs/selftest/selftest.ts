import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { request, resolveHost } from "../../tools/desktop/request.ts"
import { ExitCode, setExitCode } from "../cli/exitCodes.ts"
import { CommandServices } from "../cli/services.ts"
import { ToolsetsLive } from "../live.ts"
import { checksOn } from "./checks.ts"
import type { Check } from "./commonChecks.ts"
import { checksOnEditor } from "./editorChecks.ts"
import { openSampleEditor } from "./sampleEditor.ts"
import { openSampleForm } from "./sampleForm.ts"

interface Row {
  readonly check: string
  readonly ok: boolean
  readonly ms: number
  readonly note: string
}

const tableLine = (check: string, result: string, ms: string | number, note: string) =>
  `${check.padEnd(38)}${result.padEnd(7)}${String(ms).padStart(6)}  ${note}`.trimEnd()

const runCheck = Effect.fnUntraced(function* (check: string, program: Check) {
  const start = performance.now()
  const verdict = yield* Effect.match(program, {
    onSuccess: (note) => ({ ok: true, note: note ?? "" }),
    onFailure: ({ code, message }) => ({ ok: false, note: `${code}: ${message}` }),
  })
  const row: Row = { check, ...verdict, ms: Math.round(performance.now() - start) }
  return row
})

/** Running the command is the approval: every change is to the form and files that it makes itself. */
const testConfig = { requireApproval: false, allowHardwareInput: true, enablePowerShellTool: true } as const

export const selftest = ({
  host,
  config,
  json,
}: {
  host: string | undefined
  config: string | undefined
  json: boolean
}) =>
  Effect.gen(function* () {
    const on = host === undefined ? {} : { host }
    yield* Console.error("Opening a sample window. Leave that machine's mouse and keyboard alone until it closes.")
    const machine = yield* resolveHost(on)
    const { result: status } = yield* request(machine, "status", {})
    const checks =
      status.system === "linux"
        ? checksOnEditor(yield* openSampleEditor(machine), on, status.windows.endsWith("X11"))
        : checksOn(yield* openSampleForm(on), on)
    const print = (line: string) => (json ? Effect.void : Console.log(line))
    yield* print(tableLine("Check", "Result", "ms", "Note"))
    const rows = yield* Effect.forEach(Object.entries(checks), ([check, program]) =>
      Effect.tap(runCheck(check, program), ({ ok, ms, note }) =>
        print(tableLine(check, ok ? "ok" : "FAILED", ms, note)),
      ),
    )
    const passed = rows.filter(({ ok }) => ok).length
    const ok = passed === rows.length
    yield* Console.log(
      json
        ? JSON.stringify({ ok, machine: machine.label, checks: rows })
        : `\n${passed} of ${rows.length} checks passed on ${machine.label}.`,
    )
    if (!ok) yield* setExitCode(ExitCode.failed)
  }).pipe(
    Effect.scoped,
    Effect.provide(
      Layer.provideMerge(
        ToolsetsLive,
        CommandServices(config, (written) => ({ ...written, ...testConfig })),
      ),
    ),
  )
