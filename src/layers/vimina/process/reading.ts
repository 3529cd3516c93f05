import { readFile, rm } from "node:fs/promises"
import { basename, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { NotFound, Unsupported } from "../../../domain/desktop/errors.ts"
import { cleanLabel } from "../../../domain/desktop/labels.ts"
import { ViminaFailed } from "../../../domain/vimina/errors.ts"
import * as Wire from "../../../domain/vimina/wire.ts"
import { Settings } from "../../../services/Settings.ts"
import { windowRef } from "../builtin/windows.ts"
import type { Engine, Finding } from "../Engine.ts"
import { type Call, type Session, processHost } from "./session.ts"

const PNG_SIGNATURE = "89504e470d0a1a0a"

export const listWindows = (call: Call) =>
  Effect.map(call("getWindows", {}, Wire.Windows), (result) => ("windows" in result ? result.windows : result))

export const hasInTitle = (title: string, part: string) => title.toLowerCase().includes(part.trim().toLowerCase())

/** Vimina takes only titles, and picks the first window that has one in its own. So a handle works if its title leads back to it. */
export const titleFor = Effect.fnUntraced(function* <Title extends string | undefined>(
  exclusively: Session["exclusively"],
  wanted: Title,
) {
  const { windowId } = windowRef(wanted)
  if (windowId === undefined) return wanted
  const windows = yield* exclusively(listWindows)
  const window = windows.find(({ hwnd }) => Number(hwnd) === windowId)
  if (!window?.title) return yield* new NotFound({ reason: "window", detail: `hwnd:${windowId}` })
  const { title } = window
  if (windows.find((other) => hasInTitle(other.title ?? "", title)) === window) return title
  return yield* new Unsupported({
    detail:
      "Vimina.exe finds windows by title only, and would take another window for this one. Close that one, or set vimina.engine: builtin.",
  })
})

/** Only `scanByTitle` is sure to store the labels that Vimina's `clickLabel` uses. */
export const scanWith = (call: Call, title: string, all: boolean) =>
  Effect.map(call(title === "" ? "scan" : "scanByTitle", { title, all }, Wire.WireScan), (scan) => ({
    source: { host: processHost, title: scan.windowTitle ?? scan.window?.title ?? title },
    controls: scan.controls.flatMap((control) => Wire.toSeen(control) ?? []),
  }))

const findingOf =
  (window: string | undefined) =>
  (control: Wire.WireControl): Finding => {
    const source = { host: processHost, title: control.windowTitle ?? window ?? "" }
    const seen = Wire.toSeen(control)
    if (seen) return { source, controls: [seen] }
    const { name, type } = control
    return { source, controls: [], unplaced: name || type ? { name: name ?? "", type: type ?? "Unknown" } : undefined }
  }

export const makeReading = Effect.fnUntraced(function* ({ exclusively, connection }: Session) {
  const { maxElements, maxTextLength } = (yield* Settings).config
  const clean = (text: string) => cleanLabel(text, maxTextLength)

  const find = (method: string, params: object, wanted: string | undefined) =>
    Effect.flatMap(titleFor(exclusively, wanted), (window) =>
      Effect.map(
        exclusively((call) => call(method, { ...params, window }, Wire.WireControl)),
        findingOf(window),
      ),
    )

  const reading: Pick<
    Engine,
    "describe" | "windows" | "scan" | "findByName" | "findAt" | "mousePosition" | "capture" | "captureWithin"
  > = {
    describe: () =>
      Effect.map(
        exclusively((call) => call("info", {}, Wire.Info)),
        ({ version, apiPort, auth }) => ({
          ...(version && { version: clean(String(version)) }),
          ...(typeof apiPort === "number" && { apiPort }),
          // Reduced to yes or no, in case a build reports the token itself.
          ...(auth !== undefined && { auth: Boolean(auth) && !/^(?:none|off|false|disabled)$/i.test(String(auth)) }),
        }),
      ),

    windows: () =>
      Effect.map(exclusively(listWindows), (windows) =>
        windows
          .slice(0, maxElements)
          .map(({ title, className, hwnd, processId }) => ({
            title: clean(title ?? ""),
            ...(className && { className: clean(className) }),
            ...(hwnd && Number.isFinite(Number(hwnd)) && { hwnd: Number(hwnd) }),
            ...(processId && { processId }),
          })),
      ),

    scan: (_, title, all, offset) =>
      Effect.map(
        Effect.flatMap(titleFor(exclusively, title.trim()), (known) =>
          exclusively((call) => scanWith(call, known, all)),
        ),
        ({ source, controls }) => ({
          source,
          controls: controls.slice(offset, offset + maxElements),
          nextOffset: controls.length > offset + maxElements ? offset + maxElements : undefined,
          notes: [],
        }),
      ),

    findByName: (_, name, window) => find("getElement", { name }, window),

    findAt: (_, at, window) => find("getControlAt", at, window),

    mousePosition: () => exclusively((call) => call("getMousePos", {}, Wire.Position)),

    capture: Effect.fnUntraced(function* (_, region) {
      const id = crypto.randomUUID()
      const filename = join(connection.folder, `${id}.png`)
      const area = region && { x: region.x, y: region.y, w: region.width, h: region.height }
      const saved = yield* exclusively((call) => call("screenshot", { filename, ...area }, Wire.Saved))
      // A build may choose the folder. A file that does not carry our name is not ours to read or remove.
      const path = saved.path && basename(saved.path).includes(id) ? resolve(connection.folder, saved.path) : filename
      const failed = (detail: string) => new ViminaFailed({ method: "screenshot", detail })
      const png = yield* Effect.tryPromise({
        try: () => readFile(path).finally(() => rm(path, { force: true })),
        catch: () => failed(`it reported success, but ${path} cannot be read`),
      })
      if (png.length < 24 || png.toString("hex", 0, 8) !== PNG_SIGNATURE)
        return yield* failed("the file that it wrote is not a PNG")
      const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)]
      return { png, width, height, rect: { x: saved.x ?? region?.x ?? 0, y: saved.y ?? region?.y ?? 0, width, height } }
    }),

    captureWithin: () => Effect.undefined,
  }
  return reading
})
