import * as Effect from "effect/Effect"
import { NotFound } from "../../domain/desktop/errors.ts"
import type { Host } from "../../domain/desktop/Host.ts"
import { Desktop } from "../../services/desktop/Desktop.ts"
import { request } from "../../tools/desktop/request.ts"

const START_MS = 60_000

/** The editors of the usual desktops, each with the flags that keep it apart from the user's own windows. */
const EDITORS: Record<string, ReadonlyArray<string>> = {
  mousepad: ["--disable-server"],
  "gnome-text-editor": ["--standalone"],
  gedit: ["--standalone"],
  xed: ["--standalone"],
  featherpad: ["--standalone"],
  kwrite: [],
  kate: ["--new", "--startanon"],
}

/**
 * Linux has no toolkit that a script can count on, so the sample there is the desktop's own text editor, on a new
 * file. It is opened asking nobody, and closed with the scope.
 */
export const openSampleEditor = Effect.fnUntraced(function* (host: Host) {
  const title = `farhand-sample-${crypto.randomUUID().slice(0, 8)}.txt`
  const { path } = (yield* request(host, "fileWrite", { path: `.cache/${title}`, createDirectories: true })).result
  yield* Effect.addFinalizer(() => Effect.ignore(request(host, "fileDelete", { path })))
  const none = new NotFound({ reason: "app", detail: `any of the text editors ${Object.keys(EDITORS).join(", ")}` })
  let started = false
  for (const [name, flags] of Object.entries(EDITORS)) {
    const launching = Effect.as(request(host, "launch", { name, args: [...flags, path], waitMs: 0 }), true)
    if ((started = yield* Effect.catchTag(launching, "NotFound", () => Effect.succeed(false)))) break
  }
  if (!started) return yield* none
  const { window } = yield* (yield* Desktop).wait(host, {
    until: { kind: "window", window: { title } },
    timeoutMs: START_MS,
  })
  if (window === undefined)
    return yield* new NotFound({ reason: "window", detail: `"${title}": the editor did not show it` })
  const { windowId, processId } = window
  // Only while the window is there is its pid sure to be the editor's.
  const end = Effect.andThen(
    request(host, "window", { window: { windowId } }),
    request(host, "kill", { pid: processId, force: true }),
  )
  yield* Effect.addFinalizer(() => Effect.ignore(end))
  const saved = Effect.map(request(host, "fileRead", { path, maxBytes: 10_000 }), ({ bytes }) =>
    Buffer.from(bytes).toString(),
  )
  return { host, windowId, processId, path, saved }
})

export type SampleEditor = Effect.Success<ReturnType<typeof openSampleEditor>>
