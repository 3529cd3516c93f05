import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { NotFound } from "../../domain/desktop/errors.ts"
import type { HostChoice } from "../../domain/desktop/Host.ts"
import { Desktop } from "../../services/desktop/Desktop.ts"
import { request, resolveHost } from "../../tools/desktop/request.ts"
import { sampleScript } from "./sampleScript.ts"

const START_MS = 60_000
const POLL_MS = 100
const MAX_LOG_BYTES = 1_000_000

/**
 * Opens the sample form, asking nobody, and closes it with the scope. It has the edits Name, Password and Notes, the
 * check box Subscribe, and the buttons Submit, "Open dialog" and "Save draft". Submit renames that last one.
 * Another `source` must take a title and keep a log as `sampleScript` does.
 */
export const openSampleForm = Effect.fnUntraced(function* (choice: HostChoice = {}, source = sampleScript) {
  const host = yield* resolveHost(choice)
  const tag = crypto.randomUUID().slice(0, 8)
  const title = `Farhand sample ${tag}`
  const script = { path: `AppData\\Local\\Temp\\farhand-sample-${tag}.ps1`, createDirectories: true }
  const { path } = (yield* request(host, "fileWrite", script, { bytes: Buffer.from(source) })).result
  const logPath = path.replace(/ps1$/, "log")
  yield* Effect.addFinalizer(() =>
    Effect.forEach([path, logPath], (file) => Effect.ignore(request(host, "fileDelete", { path: file }))),
  )

  const args = ["-NoProfile", "-STA", "-WindowStyle", "Hidden", "-ExecutionPolicy", "Bypass", "-File", path, title]
  yield* request(host, "launch", { name: "powershell.exe", args, waitMs: 0 })
  const until = { kind: "window", window: { title } } as const
  const { window } = yield* (yield* Desktop).wait(host, { until, timeoutMs: START_MS })
  if (window === undefined) {
    return yield* new NotFound({
      reason: "window",
      detail: `"${title}": PowerShell did not show the sample form, perhaps because a policy forbids script files`,
    })
  }
  // Only while the window is there is its pid sure to be the form's.
  const end = Effect.andThen(
    request(host, "window", { window: { windowId: window.windowId } }),
    request(host, "kill", { pid: window.processId, force: true }),
  )
  yield* Effect.addFinalizer(() => Effect.ignore(end))

  /** What the form says it has received, one line an event. */
  const log = Effect.map(request(host, "fileRead", { path: logPath, maxBytes: MAX_LOG_BYTES }), ({ bytes }) =>
    Buffer.from(bytes).toString().split("\n"),
  )
  // A form is visible some time before it answers messages.
  yield* Effect.repeat(log, {
    until: (lines) => lines.includes("idle"),
    schedule: Schedule.spaced(POLL_MS),
    times: START_MS / POLL_MS,
  })
  return { host, title, windowId: window.windowId, processId: window.processId, scriptPath: path, log }
})

export type SampleForm = Effect.Success<ReturnType<typeof openSampleForm>>
