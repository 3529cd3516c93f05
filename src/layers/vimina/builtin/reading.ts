/** What the builtin engine reads. Each method is one request, but for `findAt` without a window. */
import * as Effect from "effect/Effect"
import { NotFound } from "../../../domain/desktop/errors.ts"
import { smallestAt } from "../../../domain/desktop/geometry.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import { cleanLabel, quoted } from "../../../domain/desktop/labels.ts"
import type { View } from "../../../domain/desktop/Observation.ts"
import { pageOf } from "../../../domain/desktop/ObservationStore.ts"
import type { OpParams } from "../../../domain/desktop/protocol/ops.ts"
import type { Snapshot, WindowRef } from "../../../domain/desktop/protocol/shapes.ts"
import type { Element } from "../../../domain/desktop/results.ts"
import { aimAtSeen } from "../../../domain/desktop/targets.ts"
import type { Seen } from "../../../domain/vimina/labels.ts"
import { Desktop } from "../../../services/desktop/Desktop.ts"
import { Settings } from "../../../services/Settings.ts"
import type { Engine } from "../Engine.ts"
import { exeOf, isChromium, windowRef, windowWords } from "./windows.ts"

const MOST_ELEMENTS = 2000
/** Of a name or value: how much a label keeps, for look-ups by name and for scripts. */
export const KEPT_LENGTH = 1000
/** More is read, so that a secret at the cut is still recognised. */
const READ_LENGTH = 4000
const FULL_SIZE = 32_767

const interactiveTypes = new Set([
  "Button",
  "CheckBox",
  "ComboBox",
  "DataItem",
  "Document",
  "Terminal",
  "Edit",
  "HeaderItem",
  "Hyperlink",
  "ListItem",
  "MenuItem",
  "RadioButton",
  "Slider",
  "Spinner",
  "SplitButton",
  "TabItem",
  "TreeItem",
])
const interactivePatterns = new Set(["invoke", "toggle", "selection-item", "expand-collapse"])

const isOnScreen = ({ rect, states }: Element) => rect.width > 0 && rect.height > 0 && !states.includes("offscreen")

const isInteractive = (element: Element) =>
  isOnScreen(element) &&
  // A picture does not tell a button from a caption.
  (element.states.includes("ocr")
    ? element.controlType !== "Picture"
    : interactiveTypes.has(element.controlType) || element.patterns.some((pattern) => interactivePatterns.has(pattern)))

const cutNotes = {
  depth: "Deeper controls were left out (maxTreeDepth).",
  time: "The window was slow, so the scan is incomplete.",
}

const notesOn = ({ window, popups, cut, note }: Snapshot): Array<string> => [
  ...(cut === "depth" || cut === "time" ? [cutNotes[cut]] : []),
  ...(note === undefined ? [] : [cleanLabel(note, 300)]),
  ...(window.minimized ? ["The window is minimised. Activate it and scan again."] : []),
  ...popups
    .filter(({ kind }) => kind === "dialog")
    .map((dialog) => `Its dialog ${windowWords(dialog)} is open: scan "hwnd:${dialog.windowId}".`),
  ...(isChromium(window) ? ["Chromium: if the page is missing, move the mouse over it, scroll, and scan again."] : []),
]

/** Nobody should press a dialog's OK without knowing its question. A field's caption is left out. */
const messageOf = (elements: ReadonlyArray<Element>): Array<string> => {
  const captions = new Set(elements.filter(isInteractive).map(({ name }) => name))
  const texts = elements.filter((one) => one.controlType === "Text" && isOnScreen(one) && !captions.has(one.name))
  const message = cleanLabel(texts.map(({ name }) => name).join(" "), KEPT_LENGTH)
  return message === "" ? [] : [`It says: ${quoted(message)}`]
}

export const makeReader = Effect.gen(function* () {
  const desktop = yield* Desktop
  const { request } = desktop
  const { maxElements, maxTreeDepth, maxTextLength, maxHelperOutputBytes, staleCheckTree } = (yield* Settings).config

  const read = Effect.fnUntraced(function* (host: Host, window: WindowRef, view: View) {
    const snapshot = yield* desktop.read(host, {
      window,
      maxDepth: maxTreeDepth,
      maxValueLength: READ_LENGTH,
      maxElements,
      ...view,
    })
    const page = pageOf(snapshot, view, KEPT_LENGTH)
    const elements = page.seen.map(({ element }, index) => ({ ...element, index }))
    const toSeen = ({
      elementId,
      name,
      controlType,
      rect,
      enabled,
      states,
      value,
      index,
    }: (typeof elements)[number]): Seen => ({
      key: elementId,
      name,
      type: controlType,
      rect,
      enabled,
      states,
      ...(value !== undefined && { value }),
      target: aimAtSeen(page, index, staleCheckTree).target,
    })
    const source = { host, title: snapshot.window.title, window: snapshot.window }
    return { ...snapshot, elements, toSeen, source, notes: notesOn(snapshot) }
  })

  /** A dialog that the last click opened may come to the front while its owner is being read. */
  const readLatest = (host: Host, window: WindowRef, view: View) =>
    Effect.flatMap(read(host, window, view), (first) => {
      const overtaken =
        Object.keys(window).length === 0 && !first.window.enabled && first.popups.some(({ enabled }) => enabled)
      return overtaken ? read(host, window, view) : Effect.succeed(first)
    })

  const scanWindow = (host: Host, window: WindowRef, all: boolean, view: View) =>
    Effect.map(readLatest(host, window, view), ({ source, elements, toSeen, cut, notes }) => ({
      source,
      controls: (all ? elements : elements.filter(isInteractive)).map(toSeen),
      nextOffset: cut === "elements" ? (view.offset ?? 0) + elements.length : undefined,
      notes: source.window.kind === "dialog" && !all ? [...messageOf(elements), ...notes] : notes,
    }))

  const picture = (host: Host, params: OpParams<"capture">) =>
    Effect.map(request(host, "capture", params), ({ result: { rect, width, height }, bytes }) => ({
      png: bytes,
      rect,
      width,
      height,
    }))

  const engine: Pick<
    Engine,
    "windows" | "scan" | "findByName" | "findAt" | "mousePosition" | "capture" | "captureWithin"
  > = {
    windows: (host) =>
      Effect.map(request(host, "windows", {}), ({ result }) =>
        result.windows.map((window) => ({
          title: cleanLabel(window.title, maxTextLength),
          className: cleanLabel(window.className, maxTextLength),
          hwnd: window.windowId,
          processId: window.processId,
          exe: exeOf(window),
          foreground: window.foreground,
          minimized: window.minimized,
        })),
      ),

    scan: (host, title, all, offset) => scanWindow(host, windowRef(title), all, offset === 0 ? {} : { offset }),

    findByName: Effect.fnUntraced(function* (host, name, window) {
      const { source, elements, toSeen } = yield* read(host, windowRef(window), { search: { name } })
      if (elements.length === 0)
        return yield* new NotFound({ reason: "element", detail: `the name ${quoted(cleanLabel(name, 80))}` })
      const rank = (element: Element) =>
        2 * Number(element.name.toLowerCase() === name.toLowerCase()) + Number(isInteractive(element))
      return { source, controls: elements.toSorted((a, b) => rank(b) - rank(a)).map(toSeen) }
    }),

    findAt: Effect.fnUntraced(function* (host, at, window) {
      const under = window ? undefined : (yield* request(host, "pointer", { at })).result.under
      if (!window && !under) return { source: { host, title: "" }, controls: [] }
      const { source, elements, toSeen } = yield* read(host, under ? { windowId: under.windowId } : windowRef(window), {
        maxElements: MOST_ELEMENTS,
      })
      const smallest = smallestAt(elements.filter(isOnScreen), at)
      return { source, controls: smallest ? [toSeen(smallest)] : [] }
    }),

    mousePosition: (host) => Effect.map(request(host, "pointer", {}), ({ result }) => result.cursor),

    capture: (host, region) =>
      picture(host, { ...(region && { region }), maxSide: FULL_SIZE, maxBytes: maxHelperOutputBytes }),

    captureWithin: (host, region, limits) =>
      Effect.orElseSucceed(picture(host, { region, ...limits }), () => undefined),
  }

  const scanWhole = (host: Host, window: WindowRef, all: boolean) =>
    scanWindow(host, window, all, { maxElements: MOST_ELEMENTS })

  return { engine, scanWhole }
})
export type Reader = Effect.Success<typeof makeReader>
