/** The calls that use the real mouse and keyboard, once the window is in front. */
import * as Effect from "effect/Effect"
import { InputBlocked, Unsupported } from "../../../domain/desktop/errors.ts"
import {
  hasState,
  implementsInterface,
  isBrowser,
  isChromiumOption,
  isDateField,
  isField,
  isGtk3Cell,
  isParagraph,
  isQtCell,
  isQtLine,
  isQtSlider,
  isRow,
  isSpinField,
  isWriterDocument,
  picksByKeys,
  Role,
} from "../../../domain/desktop/linux/accessibles.ts"
import type { Call } from "../../../domain/desktop/protocol/calls.ts"
import type { Point } from "../../../domain/desktop/protocol/shapes.ts"
import {
  type ActionContext,
  again,
  isElement,
  labelOf,
  lastUsedOf,
  pointOf,
  send,
  type Target,
} from "./ActionContext.ts"
import { method, property, read } from "./apps.ts"
import { isChromiumSelect, pickInChromium } from "./browserLists.ts"
import { MAX_TEXT, textOf } from "./contents.ts"
import { popupsOf, withId } from "./desktop.ts"
import type { Seen } from "./elements.ts"
import { openDropDown, pickInDropDown } from "./gtk4DropDowns.ts"
import { bringIntoView } from "./intoView.ts"
import { pickByKeys, pressOn, typeDate } from "./partedFields.ts"
import { pause, until } from "./Pending.ts"
import { togglesInQt, wayToTick } from "./qtButtons.ts"
import { openQtCell, selectInQtCell } from "./qtCells.ts"
import { slideByKeys } from "./qtSliders.ts"
import { type Aim, type KeyGate, nameOf, type RealInput } from "./realInput.ts"
import { perSession } from "./Session.ts"

const FOCUS_MS = 1500
/** Widgets wait up to 300 ms after the last key before they look for a match. */
const SUGGESTS_MS = 500
/** The widest of the toolkits' defaults. */
const DOUBLE_CLICK = { ms: 500, pixels: 10 }

/** Qt's file managers enable the commands for a selection 200 ms after it is made, and drop their keys until then. */
const SELECTION_MS = 300

const clicksOf = perSession((): { last?: Point & { time: number; isOnQtRow: boolean } } => ({}))

/** No person's key comes sooner. */
const afterSelection = ({ session }: ActionContext) => {
  const { last } = clicksOf(session)
  const left = last?.isOnQtRow ? last.time + SELECTION_MS - performance.now() : 0
  return left > 0 ? pause(left) : Effect.void
}

const getsFocus = (context: ActionContext, { node }: Seen, ms: number) =>
  until(ms, () => Effect.map(again(context, node.key), ({ seen }) => seen && hasState(seen.states, "focused")), Boolean)

const aimAt = Effect.fnUntraced(function* (
  context: ActionContext,
  input: RealInput,
  target: Target | undefined,
  how?: Aim,
) {
  if (isElement(target)) yield* bringIntoView(context, target, input)
  return yield* Effect.tap(pointOf(context, target), (at) => input.aim(at, how))
})

/** A press soon after a click at the same place would make a double click of the two, which opens a file or a row. */
const aimToPress = Effect.fnUntraced(function* ({ session }: ActionContext, aim: ReturnType<typeof aimAt>) {
  const at = yield* aim
  const { last } = clicksOf(session)
  if (!last || Math.max(Math.abs(at.x - last.x), Math.abs(at.y - last.y)) > DOUBLE_CLICK.pixels) return at
  const left = last.time + DOUBLE_CLICK.ms - performance.now()
  return left > 0 ? yield* Effect.andThen(pause(left), aim) : at
})

const clickAt = Effect.fnUntraced(function* <E>(
  context: ActionContext,
  aim: ReturnType<typeof aimAt>,
  click: Effect.Effect<unknown, E>,
) {
  const at = yield* aimToPress(context, aim)
  yield* click
  const { target } = context
  const isOnQtRow = isElement(target) && target.toolkit === "qt" && isRow(target.type)
  clicksOf(context.session).last = { ...at, time: performance.now(), isOnQtRow }
})

const isOnSlide = (seen: Seen) => isParagraph(seen) && seen.around.document?.role === Role.presentation

const focus = Effect.fnUntraced(function* (context: ActionContext, input: RealInput, seen: Seen) {
  const { node } = seen
  if (isWriterDocument(seen))
    return yield* new Unsupported({ detail: `Nothing was typed: name one of the paragraphs inside ${labelOf(seen)}.` })
  // A slide's paragraph says that it has the focus even while the keys go to the sidebar.
  const tellsTrue = !isOnSlide(seen)
  if (tellsTrue && (yield* getsFocus(context, seen, 0))) return
  // A GTK entry selects all its text when it is given the focus, and the next key would replace that.
  const keepsCaret = seen.toolkit === "gtk3" && isField(seen)
  const caret = keepsCaret
    ? yield* read<number>(context.session.reading(), node, property("Text", "CaretOffset"))
    : undefined
  const agreed = yield* send(context, node, method("Component", "GrabFocus"))
  if (caret !== undefined) yield* send(context, node, method("Text", "SetCaretOffset", "i", caret))
  if (agreed && (yield* getsFocus(context, seen, node.cell ? 200 : FOCUS_MS)) && tellsTrue) return
  // Only a click is left, which would press anything but a field.
  if (!isField(seen))
    return yield* new Unsupported({ detail: `${labelOf(seen)} does not take the focus, so it cannot be typed into.` })
  yield* aimAt(context, input, seen)
  yield* input.devices.click("left", 1)
  yield* input.waitForApp
  if (!(yield* getsFocus(context, seen, FOCUS_MS)))
    return yield* new InputBlocked({ detail: `${labelOf(seen)} did not take the focus` })
})

/**
 * Opens a GTK 3 cell's editor, which takes the focus from the table. Without it, Ctrl+A would select every row. A click
 * on the current row opens it. The cell's own action does nothing, and Enter would open a row that has no editor.
 */
const openGtk3Cell = Effect.fnUntraced(function* (context: ActionContext, input: RealInput, cell: Seen) {
  const isTableFocused = () =>
    Effect.map(again(context, cell.node.key), ({ seen }) => hasState(seen?.around.scroller?.states ?? [], "focused"))
  const noEditor = new Unsupported({ detail: `Nothing was typed: a click opens no field on ${labelOf(cell)}.` })
  // The click would tick a box.
  if (!implementsInterface(cell, "Text")) return yield* noEditor
  yield* send(context, cell.node, method("Component", "GrabFocus"))
  if (!(yield* until(FOCUS_MS, isTableFocused, Boolean))) return yield* noEditor
  yield* clickAt(context, aimAt(context, input, cell), input.devices.click("left", 1))
  yield* input.waitForApp
  if (yield* until(FOCUS_MS, isTableFocused, (is) => !is)) return yield* noEditor
  const { desktop } = yield* again(context, cell.node.key)
  if (popupsOf(desktop, context.window).some(({ info }) => info.kind === "menu"))
    return yield* new Unsupported({ detail: `Nothing was typed: ${labelOf(cell)} has opened its choices. Pick one.` })
})

const selectInParagraph = Effect.fnUntraced(function* (context: ActionContext, seen: Seen, to: "all" | "end") {
  const length = (yield* read<number>(context.session.reading(), seen.node, property("Text", "CharacterCount"))) ?? 0
  const start = to === "all" ? 0 : length
  const agreed = yield* send(context, seen.node, method("Text", "SetCaretOffset", "i", start))
  if (start < length) yield* send(context, seen.node, method("Text", "SetSelection", "iii", 0, start, length))
  if (!agreed) return yield* new InputBlocked({ detail: `${labelOf(seen)} did not take the caret` })
})

/** Impress counts a bullet as a character when it is told a place, and so stops short of the end. Keys do not. */
const selectOnSlide = Effect.fnUntraced(function* (
  context: ActionContext,
  input: RealInput,
  seen: Seen,
  to: "all" | "end",
) {
  const text = (yield* textOf(context.session.reading(), seen.node, MAX_TEXT)) ?? ""
  if (!(yield* send(context, seen.node, method("Text", "SetCaretOffset", "i", 0))))
    return yield* new InputBlocked({ detail: `${labelOf(seen)} did not take the caret` })
  const modifiers = to === "all" ? (["shift"] as const) : []
  yield* input.devices.chord(
    { modifiers, key: { name: "Right" } },
    input.keyGate,
    [...new Intl.Segmenter().segment(text)].length,
  )
})

const maySuggest = (seen: Seen) =>
  seen.toolkit === "qt"
    ? seen.type === "Edit" && isQtLine(seen)
    : isBrowser(seen.toolkit) &&
      isField(seen) &&
      seen.around.document !== undefined &&
      (seen.type === "ComboBox" || seen.around.comboBox !== undefined || hasState(seen.states, "completes"))

/** A field may add the rest of a match, selected, and keep that when it is left. Qt does so at once, a page later. */
const dropSuggestion = Effect.fnUntraced(function* ({ session }: ActionContext, input: RealInput, { node }: Seen) {
  const hasEnding = Effect.fnUntraced(function* () {
    const ask = session.reading()
    if (!(yield* read<number>(ask, node, method("Text", "GetNSelections")))) return false
    const [start = 0, end = 0] = (yield* read<Array<number>>(ask, node, method("Text", "GetSelection", "i", 0))) ?? []
    return start > 0 && end > start && end === (yield* read<number>(ask, node, property("Text", "CharacterCount")))
  })
  yield* input.waitForApp
  if (yield* until(node.app.toolkit === "qt" ? 0 : SUGGESTS_MS, hasEnding, Boolean)) yield* pressOn(input)("Delete")
})

/** Keys that name no element go to the field that was last written to in the background. */
export const focusLastUsed = Effect.fnUntraced(function* (context: ActionContext, input: RealInput) {
  const lastUsed = lastUsedOf(context.session)
  const { windowId } = context.window.info
  const key = lastUsed.get(windowId)
  lastUsed.delete(windowId)
  const seen = key && !context.target && context.window.info.enabled ? (yield* again(context, key)).seen : undefined
  if (seen) yield* focus(context, input, seen)
})

/** Keys for a field stop at a dialog that its app has opened since the request began. */
const gateOfField = ({ desktop }: ActionContext, input: RealInput): KeyGate =>
  Effect.tap(input.keyGate, () => {
    const receiver = input.receiver()
    return receiver?.info.kind === "dialog" && !withId(desktop, receiver.info.windowId)
      ? Effect.fail(new InputBlocked({ detail: `the keys would have gone to ${nameOf(receiver)}` }))
      : Effect.void
  })

const isPageText = (target: Target | undefined) =>
  isElement(target) && isBrowser(target.toolkit) && isField(target) && hasState(target.states, "multiline")

/** Many a page sends its message at Enter. Shift+Enter breaks the line there too. */
const typeLines = Effect.fnUntraced(function* ({ devices }: RealInput, text: string, gate: KeyGate) {
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    if (index > 0) yield* devices.chord({ modifiers: ["shift"], key: { name: "Enter" } }, gate)
    if (line) yield* devices.text(line, gate)
  }
})

export const callForReal = Effect.fnUntraced(function* (context: ActionContext, input: RealInput, call: Call) {
  const { devices } = input
  const { target } = context
  // What follows an Enter or a Tab may be meant for the dialog that it opens.
  const staysInField = isElement(target) && !("text" in call && /[\r\n\t][^\r\n\t]/.test(call.text))
  const keyGate = staysInField ? gateOfField(context, input) : input.keyGate
  const isCell = isElement(target) && target.isSheetCell
  const press = (name: string, ...modifiers: Array<"ctrl">) => devices.chord({ modifiers, key: { name } }, keyGate)
  const whileMenuIsOpen = call.kind === "move" || (isElement(target) && target.type === "MenuItem")
  const aim = aimAt(context, input, target, { whileMenuIsOpen })
  // Some controls are opened or moved through AT-SPI ahead of their keys, and would stay so if those were held back.
  if (
    call.kind === "text" &&
    isElement(target) &&
    (isQtSlider(target) || (target.type === "ComboBox" && !isField(target)))
  )
    yield* Effect.flatten(keyGate)
  if (isElement(target) && isDateField(target)) {
    if (call.kind === "caret" || (call.kind === "focus" && target.toolkit !== "qt")) return
    if (call.kind === "text") return yield* typeDate(context, input, target, call.text)
  }
  if (isElement(target) && target.type === "ComboBox" && !isField(target) && picksByKeys(target)) {
    // A Qt box never says that it has the focus, and GTK 4 gives it to nothing.
    if (call.kind === "caret" || (call.kind === "focus" && target.toolkit !== "gecko")) return
    if (call.kind === "text" && target.toolkit !== "gtk4") return yield* pickByKeys(context, input, target, call.text)
    if (call.kind === "text") {
      yield* openDropDown(
        context,
        target,
        Effect.andThen(aim, () => devices.click("left", 1)),
      )
      return yield* pickInDropDown(context, input, target, call.text)
    }
  }
  if (isElement(target) && (yield* isChromiumSelect(context.desktop.ask, target))) {
    if (call.kind === "caret") return
    if (call.kind === "text") return yield* pickByKeys(context, input, target, call.text)
  }
  const select = isElement(target) && isChromiumOption(target) && target.around.comboBox
  if (select && call.kind === "click" && !hasState(select.states, "expanded"))
    return yield* pickInChromium(context, select, target)
  if (isElement(target) && isQtSlider(target) && call.kind === "text")
    return yield* slideByKeys(context, input, target, Number(call.text))
  const box = isElement(target) && target.toolkit === "gtk4" && target.isChoice && target.around.comboBox
  if (box && call.kind === "click" && call.button === "left")
    return yield* pickInDropDown(context, input, box, target.name)
  const isPlainClick = call.kind === "click" && call.button === "left" && call.count === 1 && !call.modifiers.length
  if (isPlainClick && isElement(target) && togglesInQt(target) && !isRow(target.type)) {
    const way = yield* wayToTick(context, target)
    if (way !== "Space") return yield* clickAt(context, aimAt(context, input, way), devices.click("left", 1))
    yield* focus(context, input, target)
    return yield* press("Space")
  }
  switch (call.kind) {
    case "focus":
      if (isElement(target) && isQtCell(target)) return yield* openQtCell(context, input, target, aim)
      if (isElement(target) && isGtk3Cell(target)) return yield* openGtk3Cell(context, input, target)
      return isElement(target) && (yield* focus(context, input, target))
    case "caret":
      // What is typed on a cell replaces it, unless F2 has opened it.
      if (isCell) return call.to === "end" && (yield* press("F2"))
      if (isElement(target) && isOnSlide(target)) return yield* selectOnSlide(context, input, target, call.to)
      if (isElement(target) && isParagraph(target)) return yield* selectInParagraph(context, target, call.to)
      if (isElement(target) && isQtCell(target))
        return call.to === "all" && (yield* selectInQtCell(context, input, target))
      if (call.to === "all") return yield* press("A", "ctrl")
      // Qt's line edit leaves Ctrl+End to whatever holds it, and a GTK spin button jumps to its maximum.
      return yield* isElement(target) && (isQtLine(target) || isSpinField(target)) ? press("End") : press("End", "ctrl")
    case "insert":
    case "text":
      yield* isPageText(target) ? typeLines(input, call.text, keyGate) : devices.text(call.text, keyGate)
      if (!isElement(target) || /[\r\n\t]$/.test(call.text)) return
      if (!isCell) return maySuggest(target) && (yield* dropSuggestion(context, input, target))
      // A sheet has the text only once it is entered. Delete drops the ending that Calc may have suggested.
      yield* press("Delete")
      return yield* press("Enter")
    case "key":
      yield* afterSelection(context)
      return yield* devices.chord(call.chord, keyGate)
    case "move":
      return yield* aim
    case "click":
      return yield* clickAt(context, aim, devices.click(call.button, call.count, call.modifiers))
    case "wheel":
      yield* aim
      return yield* devices.wheel(call.horizontal, call.notches)
    case "drag": {
      const to = yield* pointOf(context, context.dropTarget)
      yield* input.aim(to, { into: call.into, whileMenuIsOpen: true })
      return yield* devices.drag(yield* aimToPress(context, aim), to, "left")
    }
    default:
      return yield* new Unsupported({ detail: `The real mouse and keyboard cannot make the call "${call.kind}".` })
  }
})
