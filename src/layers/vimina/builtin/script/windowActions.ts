import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { cleanLabel, headOf, quoted } from "../../../../domain/desktop/labels.ts"
import type { WindowInfo, WindowRef } from "../../../../domain/desktop/protocol/shapes.ts"
import type { WindowAction } from "../../../../domain/desktop/steps.ts"
import { Fault } from "../../../../domain/vimina/vma/Fault.ts"
import { type Value, toNumber, toText } from "../../../../domain/vimina/vma/values.ts"
import { realStep } from "../steps.ts"
import { type Handlers, type ScriptContext, inFrontmost, titled } from "./ScriptContext.ts"

const POLL_MS = 100
const CLOSE_MS = 10_000

export const windowActions = (context: ScriptContext) => {
  const { desktop, host, holder, memory, reader, run } = context
  const { request } = desktop
  const lookUp = (window: WindowRef) => Effect.map(request(host, "window", { window }), ({ result }) => result)
  const find = (title: Value) => Effect.catchTag(inFrontmost(title, lookUp), "NotFound", () => Effect.undefined)

  const control = (action: WindowAction) => (ref: WindowRef) =>
    Effect.flatMap(lookUp(ref), (window) => Effect.asVoid(realStep(context, window, { kind: "window", action })))

  const waitFor = Effect.fnUntraced(function* (title: Value, seconds: number) {
    const look = Effect.tap(find(title), (window) => (window ? Effect.void : run.rest(POLL_MS)))
    const appears = Effect.repeat(look, { until: (window) => window !== undefined })
    // One last look, so that a timeout of 0 still sees a window that is there.
    const window = yield* Effect.raceFirst(appears, Effect.andThen(run.rest(seconds * 1000), find(title)))
    if (window) return window.windowId
    return yield* Effect.fail(
      new Fault(`No window titled ${quoted(cleanLabel(toText(title), 80))} appeared within ${seconds} s.`),
    )
  })

  const untilDismissed = Effect.fnUntraced(function* (box: WindowInfo | undefined) {
    if (box === undefined) return yield* Effect.fail(new Fault("The message box did not appear."))
    yield* Effect.repeat(Effect.andThen(run.rest(POLL_MS), find(`hwnd:${box.windowId}`)), {
      until: (open) => open === undefined,
    })
  })

  return {
    activate: ({ title }) =>
      inFrontmost(title, (activate) => Effect.asVoid(desktop.input(host, { steps: [], holder, activate }))),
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
    getWindows: () => Effect.map(reader.engine.windows(host), (windows) => windows.map((window) => ({ ...window }))),

    msg: Effect.fnUntraced(function* ({ message }) {
      const text = headOf(toText(message), 2000)
      yield* run.log(text)
      // Apart, because a stop that comes before the reply must still learn which box to close.
      const opening = yield* Effect.forkChild(
        Effect.map(request(host, "messageBox", { title: "VMA Script", text }), ({ result }) => result.window),
      )
      const close = Effect.flatMap(Fiber.join(opening), (box) =>
        box ? realStep(context, box, { kind: "window", action: "close" }) : Effect.void,
      )
      yield* Effect.flatMap(Fiber.join(opening), untilDismissed).pipe(
        Effect.onInterrupt(() => close.pipe(Effect.interruptible, Effect.timeout(CLOSE_MS), Effect.ignore)),
      )
    }),
  } satisfies Partial<Handlers>
}
