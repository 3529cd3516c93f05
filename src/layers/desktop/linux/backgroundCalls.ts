/** The calls that go to an element through AT-SPI. None is made where the app is known to answer true and do nothing. */
import * as Effect from "effect/Effect"
import { NeedsRealInput, NotApplied, Unsupported } from "../../../domain/desktop/errors.ts"
import { quoted } from "../../../domain/desktop/labels.ts"
import * as A from "../../../domain/desktop/linux/accessibles.ts"
import type { Call } from "../../../domain/desktop/protocol/calls.ts"
import { type ActionContext, again, isElement, labelOf, lastUsedOf, scrollIntoView, send } from "./ActionContext.ts"
import { DO_ACTION, method, othersListen, property, read, readConstant } from "./apps.ts"
import { pickInChromium, selectsByAction } from "./browserLists.ts"
import { INTERFACES, MAX_TEXT, textOf } from "./contents.ts"
import { fieldOfBox, rectOf, type Seen } from "./elements.ts"
import { commit, isLine, moveFocusTo } from "./fieldFocus.ts"
import { isOutOfFocus } from "./describe.ts"
import { surePointOf } from "./gtk4Padding.ts"
import { pressInGtk3 } from "./gtk3Events.ts"
import { bringIntoView, scrollBarOf, setRange } from "./intoView.ts"
import { type Ask, pause } from "./Pending.ts"
import { pressOf, togglesInQt } from "./qtButtons.ts"
import { lacksActiveDocument } from "./qtFocus.ts"
import { openerOf } from "./qtMenus.ts"
import { editTextView } from "./textViews.ts"
import { walk } from "./tree.ts"

const LEFT_BUTTON = 1
/** No mouse has it. A field takes the focus at any button, and only the first three move its caret. */
const IDLE_BUTTON = 31
const LINE_PIXELS = 48
const MAX_CHOICES = 5000
const MENU_MS = 100
const PRESSED = ["Button", "CheckBox", "RadioButton", "MenuItem"]

const needsRealInput = (detail: string) => new NeedsRealInput({ detail })

const picks = (seen: Seen) => seen.type === "ComboBox" && !A.isField(seen) && !A.picksByKeys(seen)

/** Why a call would not work in the background, if it would not. A way is asked this before any of it is sent. */
export const objectionTo = ({ target }: ActionContext, call: Call) => {
  if (call.kind === "window" || call.kind === "place" || call.kind === "restore" || call.kind === "commit")
    return undefined
  if (call.kind === "key" || call.kind === "text")
    return needsRealInput("Linux apps take keys only from the real keyboard")
  if (!isElement(target) || ["click", "move", "drag", "wheel", "openMenu"].includes(call.kind)) {
    return needsRealInput("Linux apps take this only from the real mouse")
  }
  // A click begins with the focus. Such a button's action does nothing, or opens the menu where a click would press it.
  if (call.kind === "focus" && target.toolkit === "qt" && target.type === "Button" && target.action === "ShowMenu")
    return needsRealInput(`${labelOf(target)} has a menu, and takes a click only from the real mouse`)
  if (call.kind === "pattern" && target.isChoice && A.picksByKeys(target)) {
    const isOpen = A.hasState(target.around.comboBox?.states ?? [], "expanded")
    if (target.toolkit === "gtk4" || (target.toolkit === "qt" && isOpen))
      return needsRealInput(`${labelOf(target)} is picked only by the real mouse or keyboard`)
    return new Unsupported({
      detail: `This app does not let a program pick ${labelOf(target)}. Type its name into the combo box.`,
    })
  }
  const writes =
    call.kind === "pattern"
      ? call.pattern === "setValue" && !picks(target)
      : call.kind !== "scroll" && call.kind !== "focus"
  return writes && !A.takesTextQuietly(target)
    ? needsRealInput(`${labelOf(target)} only takes text from the keyboard`)
    : undefined
}

const refused = (seen: Seen) => new NotApplied({ detail: `the app refused it for ${labelOf(seen)}` })

/** GTK 3 answers before it acts, and so at times with nothing. */
const sendChecked = (context: ActionContext, seen: Seen, what: Parameters<typeof send>[2], to = seen.node) =>
  Effect.filterOrFail(
    send(context, to, what),
    (answer) => answer === true,
    () => refused(seen),
  )

/** GTK 3 would run a dialog inside the action, which later freezes an app that reports its keys. */
const sendAction = Effect.fnUntraced(function* (context: ActionContext, seen: Seen) {
  const isGtk3 = seen.toolkit === "gtk3" || seen.toolkit === "office"
  if (isGtk3 && (yield* othersListen(context.session, context.desktop.ask)))
    return yield* needsRealInput(`beside a screen reader or the like, only real input is safe for ${labelOf(seen)}`)
  return yield* sendChecked(context, seen, DO_ACTION)
})

const pressInSight = Effect.fnUntraced(function* (context: ActionContext, seen: Seen, button = LEFT_BUTTON) {
  if (yield* pressInGtk3(context, seen, button)) return true
  if (!context.session.x || seen.toolkit !== "gtk3" || !seen.around.scroller) return false
  yield* bringIntoView(context, seen)
  const { desktop, seen: moved } = yield* again(context, seen.node.key)
  const pressed = moved !== undefined && (yield* pressInGtk3({ ...context, desktop }, moved, button))
  if (pressed) context.delivered ??= "message"
  return pressed
})

const canBeClicked = Effect.fnUntraced(function* ({ desktop }: ActionContext, seen: Seen) {
  const rect = yield* rectOf(desktop.ask, seen)
  return seen.around.window.viewable && rect.width > 0 && (yield* surePointOf(desktop, seen, rect)) !== undefined
})

/** A GTK 3 menu bar that was idle may open its first menu in place of the one that was asked for. Once awake, it obeys. */
const openWaylandMenu = Effect.fnUntraced(function* (context: ActionContext, seen: Seen) {
  yield* sendAction(context, seen)
  yield* pause(MENU_MS)
  const now = (yield* again(context, seen.node.key)).seen
  return !now || A.hasState(now.states, "selected") || (yield* sendAction(context, now))
})

/** An app may ignore the text of a field that it never saw entered. Asking AT-SPI for the focus would raise the window. */
const enterInGtk3 = Effect.fnUntraced(function* (context: ActionContext, seen: Seen) {
  if (!context.session.x || seen.toolkit !== "gtk3" || !isLine(seen) || A.hasState(seen.states, "focused")) return
  if (!(yield* pressInSight(context, seen, IDLE_BUTTON)) && A.takesTextQuietly(seen))
    return yield* needsRealInput(`${labelOf(seen)} cannot be given the focus in the background`)
})

const doAction = Effect.fnUntraced(function* (context: ActionContext, seen: Seen) {
  if (!A.hasClickAction(seen)) return yield* needsRealInput(`${labelOf(seen)} has no action that a program can ask for`)
  const isQtCommand = seen.toolkit === "qt" && PRESSED.includes(seen.type)
  if (isQtCommand && (yield* lacksActiveDocument(context.desktop, context.window)))
    return yield* needsRealInput(`${labelOf(seen)} would find no active document while its window is behind`)
  if (togglesInQt(seen)) {
    const press = yield* pressOf(context.desktop.ask, seen)
    if (!press) return yield* needsRealInput(`${labelOf(seen)} tells its app only of a real click`)
    return yield* sendChecked(context, seen, press)
  }
  if (seen.toolkit === "qt" && seen.type === "MenuItem" && !A.isSubmenu(seen)) {
    const opener = yield* openerOf(context.desktop.ask, seen.node)
    // An app that waits for a context menu's answer would never get it.
    if (!opener) return yield* needsRealInput(`${labelOf(seen)} is in a menu that only a real click answers`)
    // The action that opened the menu also closes it.
    if (opener.key !== seen.node.key) yield* send(context, opener, DO_ACTION)
  }
  // The action passes by the app's handlers for the mouse, and would run a dialog inside itself.
  const isPressed = PRESSED.includes(seen.type) && !A.isSubmenu(seen)
  if (isPressed && (yield* pressInSight(context, seen))) return true
  if (!context.session.x && seen.toolkit === "gtk3" && A.isSubmenu(seen)) return yield* openWaylandMenu(context, seen)
  return yield* sendAction(context, seen)
})

const FOR_ROW = { SelectChild: "AddRowSelection", DeselectChild: "RemoveRowSelection" }

const inParentSelection = Effect.fnUntraced(function* (
  context: ActionContext,
  seen: Seen,
  members: ReadonlyArray<"ClearSelection" | keyof typeof FOR_ROW>,
) {
  const { node } = seen
  const parent = node.app.parents.get(node.key)
  const index = yield* read<number>(context.desktop.ask, node, method("Accessible", "GetIndexInParent"))
  // A page's tabs, and in Firefox all its scripts, hear nothing of a selection that a program makes, and a Qt list
  // keeps its current row.
  const isUnheard = ["qt", "gecko"].includes(seen.toolkit) || (seen.toolkit === "chromium" && seen.type === "TabItem")
  const interfaces = (parent && (yield* readConstant<Array<string>>(context.desktop.ask, parent, INTERFACES))) ?? []
  const isInGroup = seen.toolkit === "chromium" && !A.implementsInterface({ interfaces }, "Selection")
  if (!parent || index === undefined || node.cell || isUnheard || isInGroup)
    return yield* needsRealInput(`${labelOf(seen)} is selected only by the mouse`)
  // GTK 3 selects a child only in a table of one column.
  const isInTable =
    seen.toolkit === "gtk3" && seen.around.scroller?.type === "Table" && seen.around.scroller.node.key === parent.key
  const row = isInTable
    ? yield* read<number>(context.desktop.ask, parent, method("Table", "GetRowAtIndex", "i", index))
    : undefined
  for (const member of members) {
    if (member === "ClearSelection") yield* send(context, parent, method("Selection", member))
    else if (row !== undefined) yield* sendChecked(context, seen, method("Table", FOR_ROW[member], "i", row), parent)
    else yield* sendChecked(context, seen, method("Selection", member, "i", index), parent)
  }
})

const select = Effect.fnUntraced(function* (context: ActionContext, seen: Seen) {
  const box = seen.around.comboBox
  if (box && A.isChromiumOption(seen)) return yield* pickInChromium(context, box, seen)
  if (!(yield* selectsByAction(context.desktop.ask, seen)))
    return yield* needsRealInput(`${labelOf(seen)} is selected alone only by the mouse`)
  // A row's toggle is no selection.
  if (A.hasClickAction(seen) && !/^toggle$/i.test(seen.type === "RadioButton" ? "" : seen.action))
    return yield* doAction(context, seen)
  const clears = seen.type === "TabItem" ? [] : (["ClearSelection"] as const)
  return yield* inParentSelection(context, seen, [...clears, "SelectChild"])
})

export const choicesOf = (ask: Ask, box: Seen) => {
  // A box that a page has made itself also holds the text that it shows.
  const wanted = ({ isChoice, type }: Seen) =>
    Effect.succeed(isChoice && !(A.isBrowser(box.toolkit) && type === "Text"))
  const walked = walk(ask, [box], { wanted, enough: MAX_CHOICES, endsAt: Date.now() + 10_000 })
  return Effect.map(walked, ({ found }) => found)
}

export const noSuchChoice = (box: Seen, names: ReadonlyArray<string>) => {
  const first = names.slice(0, 20).map((name) => quoted(name))
  return new Unsupported({
    detail:
      names.length > 0
        ? `${labelOf(box)} has no such choice. It has: ${first.join(", ")}.`
        : `${labelOf(box)} shows its choices only while it is open. Click it, and then the choice.`,
  })
}

/** A combo box's choices, and the one that has a name. */
export const findChoice = Effect.fnUntraced(function* (ask: Ask, box: Seen, name: string) {
  const choices = yield* choicesOf(ask, box)
  const names = choices.map((each) => each.name)
  const named = choices.filter((each) => each.name === name)
  if (named.length === 0) return yield* noSuchChoice(box, names)
  // Chromium would pick a disabled choice, and its form would then send none.
  const choice = named.find((each) => A.abilitiesOf(each).enabled)
  return choice ? { choice, choices } : yield* new Unsupported({ detail: `${labelOf(named[0]!)} is disabled.` })
})

/** The field of a combo box that takes any text, unless `calls` name one of its choices. */
export const fieldInBox = Effect.fnUntraced(function* (ask: Ask, box: Seen, calls: ReadonlyArray<Call>) {
  const texts = calls.flatMap((call) =>
    call.kind === "pattern" ? (call.pattern === "setValue" ? [call.value] : []) : "text" in call ? [call.text] : [],
  )
  const field = texts.length > 0 ? yield* fieldOfBox(ask, box) : undefined
  if (!field) return undefined
  const replaces = calls.some((call) => call.kind === "pattern" || (call.kind === "caret" && call.to === "all"))
  return replaces && (yield* choicesOf(ask, box)).some(({ name }) => name === texts[0]) ? undefined : field
})

const pick = (context: ActionContext, box: Seen, name: string) =>
  Effect.flatMap(findChoice(context.desktop.ask, box, name), ({ choice }) => select(context, choice))

const setContents = (context: ActionContext, seen: Seen, text: string) =>
  sendChecked(context, seen, method("EditableText", "SetTextContents", "s", text))

/**
 * Deletes a field's text, as the first key would. `SetTextContents` sends none of the signals by which an app follows
 * the edits of a GTK 3 entry, and wipes the undo history of a GTK 4 text view. False if the app has put some back.
 */
const empty = Effect.fnUntraced(function* (context: ActionContext, { node }: Seen) {
  const lengthNow = () => read<number>(context.session.reading(), node, property("Text", "CharacterCount"))
  const length = yield* lengthNow()
  if (!length) return length === 0
  yield* send(context, node, method("EditableText", "DeleteText", "ii", 0, length))
  return (yield* lengthNow()) === 0
})

const insert = Effect.fnUntraced(function* (
  context: ActionContext,
  seen: Seen,
  text: string,
  where: ActionContext["caret"],
) {
  const { node, toolkit } = seen
  const { ask } = context.desktop
  if (where === "all") {
    const isEmptied = (A.isTextView(seen) || (toolkit === "gtk3" && isLine(seen))) && (yield* empty(context, seen))
    if (!isEmptied) return yield* setContents(context, seen, text)
    if (text === "") return
  }
  const [length = 0, caret = length, selections] = yield* Effect.all([
    read<number>(ask, node, property("Text", "CharacterCount")),
    read<number>(ask, node, property("Text", "CaretOffset")),
    read<number>(ask, node, method("Text", "GetNSelections")),
  ])
  const selection =
    !where && selections ? yield* read<[number, number]>(ask, node, method("Text", "GetSelection", "i", 0)) : undefined
  if (selection) yield* send(context, node, method("EditableText", "DeleteText", "ii", ...selection))
  const at = where === "all" ? 0 : where === "end" || caret < 0 ? length : (selection?.[0] ?? caret)
  // GTK counts the text in bytes and its place in characters. Qt counts both in UTF-16 units.
  const [size, characters] = toolkit === "qt" ? [text.length, text.length] : [Buffer.byteLength(text), [...text].length]
  yield* sendChecked(context, seen, method("EditableText", "InsertText", "isi", at, text, size))
  yield* send(context, node, method("Text", "SetCaretOffset", "i", at + characters))
})

const write = Effect.fnUntraced(function* (
  context: ActionContext,
  seen: Seen,
  text: string,
  where: ActionContext["caret"],
) {
  const inserting = insert(context, seen, text, where)
  if (!A.isTextView(seen)) return yield* inserting
  const isWhole = where === "all" || !(yield* textOf(context.desktop.ask, seen.node, MAX_TEXT))
  return yield* editTextView(context, seen, isWhole ? text : undefined, inserting)
})

const setText = (context: ActionContext, seen: Seen, text: string) =>
  A.isTextView(seen) ? write(context, seen, text, "all") : setContents(context, seen, text)

/** Opens or closes a branch of a tree. */
const turnBranch = (context: ActionContext, seen: Seen) =>
  seen.action === "expand or contract"
    ? sendAction(context, seen)
    : Effect.fail(
        new Unsupported({
          detail: `This app does not let a program open or close ${labelOf(seen)}. Click it, then press ${A.isBrowser(seen.toolkit) ? "Right or Left" : "+ or -"}.`,
        }),
      )

const usePattern = (context: ActionContext, seen: Seen, { pattern, value }: Extract<Call, { kind: "pattern" }>) => {
  const isBranch = A.isRow(seen.type) && !(A.isBrowser(seen.toolkit) && A.hasClickAction(seen))
  if ((pattern === "expand" || pattern === "collapse") && isBranch) return turnBranch(context, seen)
  switch (pattern) {
    case "collapse":
      return seen.role === A.Role.menu ? inParentSelection(context, seen, ["ClearSelection"]) : doAction(context, seen)
    case "invoke":
    case "toggle":
    case "expand":
      return doAction(context, seen)
    case "select":
      return select(context, seen)
    case "addToSelection":
      return inParentSelection(context, seen, ["SelectChild"])
    case "removeFromSelection":
      return inParentSelection(context, seen, ["DeselectChild"])
    case "scrollIntoView":
      return A.isBrowser(seen.toolkit) ? scrollIntoView(context, seen) : bringIntoView(context, seen)
    case "setRangeValue":
      return setRange(context, seen, Number(value))
    case "setValue":
      return picks(seen) ? pick(context, seen, String(value)) : setText(context, seen, String(value))
  }
}

/** For a call that `objectionTo` has let pass, and that is not for the window itself. */
export const callInBackground = Effect.fnUntraced(function* (context: ActionContext, seen: Seen, call: Call) {
  const { ask } = context.desktop
  switch (call.kind) {
    case "pattern":
      // The app may move the focus in answer, as to a search bar.
      lastUsedOf(context.session).delete(context.window.info.windowId)
      return yield* usePattern(context, seen, call)
    // Asking for the focus would raise the window.
    case "focus":
      yield* moveFocusTo(context, seen)
      yield* enterInGtk3(context, seen)
      return lastUsedOf(context.session).set(seen.around.window.info.windowId, seen.node.key)
    case "commit":
      return yield* commit(context, seen)
    case "caret":
      return (context.caret = call.to)
    case "insert":
    case "append":
      if (context.session.x && isLine(seen) && isOutOfFocus(seen) && (yield* canBeClicked(context, seen)))
        return yield* needsRealInput(`${labelOf(seen)} takes the focus only from the real mouse`)
      return yield* write(context, seen, call.text, call.kind === "append" ? "end" : context.caret)
    case "restore": {
      if (seen.type === "Spinner" && /^-?\d+(\.\d+)?$/.test(call.value)) {
        // GTK draws the text anew only for a value that differs, and would take the wrong text when it is left.
        if (seen.toolkit.startsWith("gtk")) yield* setText(context, seen, call.value)
        return yield* setRange(context, seen, Number(call.value))
      }
      // Where only keys would do, the read-back then says what the field holds.
      const differs = A.takesTextQuietly(seen) && (yield* textOf(ask, seen.node, MAX_TEXT)) !== call.value
      return differs && (yield* setText(context, seen, call.value))
    }
    case "scroll": {
      const found = yield* scrollBarOf(ask, seen, call.horizontal)
      if (!found) return yield* needsRealInput(`${labelOf(seen)} scrolls only by the wheel`)
      const view = yield* rectOf(ask, found.pane)
      const step = call.page ? 0.9 * (call.horizontal ? view.width : view.height) : LINE_PIXELS
      return yield* setRange(context, found.bar, Math.max(0, found.position + call.steps * step))
    }
    default:
      return yield* needsRealInput("this cannot be sent in the background")
  }
})
