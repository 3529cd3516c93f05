import * as Effect from "effect/Effect"
import { cleanLabel, headOf, quoted } from "../../../../domain/desktop/labels.ts"
import type { WindowRef } from "../../../../domain/desktop/protocol/shapes.ts"
import type { WindowAction } from "../../../../domain/desktop/protocol/steps.ts"
import { Fault } from "../../../../domain/vimina/vma/Fault.ts"
import { type Value, toNumber, toText } from "../../../../domain/vimina/vma/values.ts"
import { DAY_MS, type Handlers, type Stage, inFrontmost, titled } from "./Stage.ts"

const POLL_MS = 100

/** The text travels as base64, so none of it can be read as PowerShell. */
const messageBox = (text: string) =>
  "Add-Type -AssemblyName System.Windows.Forms; [void][Windows.Forms.MessageBox]::Show(" +
  `[Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('${Buffer.from(headOf(text, 2000)).toString("base64")}')), 'VMA Script')`

export const windowActions = ({ host, holder, hands, request, memory, looking, run }: Stage) => {
  const lookUp = (window: WindowRef) => Effect.map(request(host, "window", { window }), ({ result }) => result)
  const find = (title: Value) => Effect.catchTag(inFrontmost(title, lookUp), "NotFound", () => Effect.undefined)

  const control = (action: WindowAction) => (ref: WindowRef) =>
    Effect.flatMap(lookUp(ref), (window) => Effect.asVoid(hands.act(host, window, { kind: "window", action }, "real")))

  const waitFor = Effect.fnUntraced(function* (title: Value, seconds: number) {
    const appears = Effect.repeat(Effect.tap(find(title), (window) => (window ? Effect.void : run.rest(POLL_MS))), { until: (window) => window !== undefined })
    // One last look, so that a timeout of 0 still sees a window that is there.
    const window = yield* Effect.raceFirst(appears, Effect.andThen(run.rest(seconds * 1000), find(title)))
    if (window) return window.windowId
    return yield* Effect.fail(new Fault(`No window titled ${quoted(cleanLabel(toText(title), 80))} appeared within ${seconds} s.`))
  })

  return {
    activate: ({ title }) => inFrontmost(title, (activate) => Effect.asVoid(hands.send(host, holder, { kind: "activate", window: "" }, { activate }))),
    // Closing can lose work, so here a title that matches several windows is an error.
    closeWindow: ({ title }) => control("close")(titled(title)),
    minimizeWindow: ({ title }) => inFrontmost(title, control("minimize")),
    maximizeWindow: ({ title }) => inFrontmost(title, control("maximize")),
    restoreWindow: ({ title }) => inFrontmost(title, control("restore")),
    findWindow: ({ title }) =>
      Effect.map(find(title), (window) => {
        memory.variables.set("lastHwnd", window?.windowId ?? 0)
        return window?.windowId ?? 0
      }),
    windowExists: ({ title }) => Effect.map(find(title), (window) => window !== undefined),
    windowActive: ({ title }) => Effect.map(find(title), (window) => window?.foreground ?? false),
    waitFor: ({ title, timeout = 30 }) => waitFor(title, toNumber(timeout)),
    getWindows: () => Effect.map(looking.engine.windows(host), (windows) => windows.map((window) => ({ ...window }))),

    // Stopping the script cancels the request, which closes the box.
    msg: Effect.fnUntraced(function* ({ message }) {
      const text = toText(message)
      yield* run.log(text)
      const box = { script: messageBox(text), timeoutMs: DAY_MS, maxOutputLength: 500 }
      const { exitCode, stderr } = (yield* request(host, "powershell", box, { timeoutMs: DAY_MS + 10_000 })).result
      if (exitCode !== 0) return yield* Effect.fail(new Fault(`The message box could not be shown. ${stderr}`))
    }),
  } satisfies Partial<Handlers>
}
