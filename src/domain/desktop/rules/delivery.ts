/** How each step but `type` is delivered: the ways that may be tried, least intrusive first, and how each is read back. */
import { NeedsRealInput, Unsupported } from "../errors.ts"
import { MODIFIERS } from "../keyChord.ts"
import { elementLabel } from "../labels.ts"
import type { Call, PatternCall, Place, Way } from "../protocol/calls.ts"
import type { Element, Pattern, State, Trait } from "../protocol/shapes.ts"
import type { InputMode, StepOf } from "../steps.ts"
import { movedTo } from "./ranges.ts"
import { becomes, type ReadBack, scrolls, windowReadBack } from "./readBack.ts"
import { tickOf } from "./staleness.ts"

/** What a delivery rests on. It comes from an observation or from the driver, and the guard holds the driver to it. */
export type Subject = Pick<
  Element,
  "key" | "controlType" | "name" | "patterns" | "states" | "traits" | "rect" | "value"
>

export interface CheckedWay extends Way {
  readonly readBack?: ReadBack | undefined
}

/** No way at all means that there is nothing to do. */
export type Delivery = ReadonlyArray<CheckedWay> | Unsupported | NeedsRealInput

export const can = ({ patterns }: Subject, pattern: Pattern): boolean => patterns.includes(pattern)
export const is = ({ states }: Pick<Subject, "states">, state: State): boolean => states.includes(state)
export const has = ({ traits = [] }: Pick<Subject, "traits">, trait: Trait): boolean => traits.includes(trait)

export const mayBePassword = (field: Pick<Subject, "states" | "traits">): boolean =>
  is(field, "password") || has(field, "mayHideText")

/** A box in a picture has no patterns. */
export const hasTick = ({ controlType, patterns }: Pick<Subject, "controlType" | "patterns">): boolean =>
  patterns.includes("toggle") || controlType === "CheckBox"

export const isTickOfCell = (subject: Subject): boolean => has(subject, "cellFace") && can(subject, "toggle")

export const inBackground = (calls: ReadonlyArray<Call>, readBack?: ReadBack): CheckedWay => ({
  real: false,
  calls,
  readBack,
})

/** A click takes the focus from the field that had it. Many apps read a control only when it is left. */
export const withFocus = (way: CheckedWay): CheckedWay => ({ ...way, calls: [{ kind: "focus" }, ...way.calls] })

/** The same calls in the background, for real, or the one and then the other. */
const asAllowed = (input: InputMode, call: Call, readBack?: ReadBack): Array<CheckedWay> =>
  [...(input === "real" ? [] : [false]), ...(input === "background" ? [] : [true])].map((real) => ({
    real,
    calls: [call],
    readBack,
  }))

const selected = (wanted: boolean) =>
  becomes((now) => is(now, "selected") === wanted, wanted ? "is not selected" : "is still selected")

// A branch that turns out to be empty stops being expandable.
const expanded = (wanted: boolean) =>
  becomes(
    (now) => is(now, "expanded") === wanted || !can(now, "expand-collapse"),
    wanted ? "did not open" : "did not close",
  )

const toggled = becomes((now, before) => tickOf(now.states) !== tickOf(before.states), "kept its tick")

/** A click that lands on a row's tick box may tick it and select nothing. */
const clickedRow = becomes(
  (now, before) => is(now, "selected") || tickOf(now.states) !== tickOf(before.states),
  "is not selected",
)

type Valueless = Exclude<PatternCall, "setValue" | "setRangeValue">

const patternCalls: Record<Valueless, readonly [Pattern, ReadBack?]> = {
  invoke: ["invoke"],
  toggle: ["toggle", toggled],
  expand: ["expand-collapse", expanded(true)],
  collapse: ["expand-collapse", expanded(false)],
  select: ["selection-item", selected(true)],
  addToSelection: ["selection-item", selected(true)],
  removeFromSelection: ["selection-item", selected(false)],
  scrollIntoView: ["scroll-item", becomes((now) => !is(now, "offscreen"), "is still out of sight")],
}

export const lacks = (subject: Subject, what: string): Unsupported =>
  new Unsupported({
    detail: `${elementLabel(subject)} does not support ${what}. Its patterns: ${subject.patterns.join(", ") || "none"}.`,
  })

export const byPattern = (subject: Subject, pattern: Valueless, isClick = false): Delivery => {
  const [needed, readBack] = patternCalls[pattern]
  if (!can(subject, needed)) return lacks(subject, pattern)
  if (pattern === "toggle" && isTickOfCell(subject)) {
    const detail = `${elementLabel(subject)} only shows its cell's value, so the app would not hear of a toggle. Click it.`
    return new Unsupported({ detail })
  }
  if (needed === "expand-collapse" && is(subject, "expanded") === (pattern === "expand")) return []
  const way = inBackground([{ kind: "pattern", pattern }], readBack)
  return [isClick || needed === "toggle" || needed === "selection-item" ? withFocus(way) : way]
}

export const setRangeValue = (subject: Subject, value: number): Delivery =>
  can(subject, "range-value")
    ? [withFocus(inBackground([{ kind: "pattern", pattern: "setRangeValue", value }], movedTo(value)))]
    : lacks(subject, "setRangeValue")

/** The pattern that a left click comes to. `undefined` when only a click itself can say. */
const meaningOfClick = (subject: Subject): Valueless | undefined => {
  const isMenuItem = subject.controlType === "MenuItem"
  if (isMenuItem && can(subject, "expand-collapse")) {
    // A click is left out only for a submenu that is known to be open, and to stay so.
    if (!is(subject, "expanded") || !has(subject, "unproven")) return "expand"
    return can(subject, "invoke") ? "invoke" : undefined
  }
  // On a row, a click selects; invoking would open it, and toggling would tick its box.
  if (!isMenuItem && can(subject, "selection-item")) return "select"
  if (!isMenuItem && can(subject, "toggle")) return "toggle"
  if (can(subject, "invoke")) return "invoke"
  if (can(subject, "toggle")) return "toggle"
  if (!can(subject, "expand-collapse")) return undefined
  return is(subject, "expanded") ? "collapse" : "expand"
}

/** On a row's cell or on a point, a plain click would drop the rest of the selection. */
const isPlainClick = (mode: NonNullable<StepOf<"click">["selectionMode"]>, subject: Subject | undefined) =>
  mode === "select" || (mode === "toggle" && subject !== undefined && can(subject, "toggle"))

const notSelectable = (subject: Subject | undefined) =>
  new Unsupported({
    detail: `Nothing was clicked: selectionMode needs a row, and ${subject ? elementLabel(subject) : "a point or a picture's text"} is none. Name the row that holds it, or click with modifiers ["ctrl"] and no selectionMode.`,
  })

/** Where the app would not hear of the pattern, a real click does the same, with Ctrl to keep the other rows. */
const changeSelection = (mode: NonNullable<StepOf<"click">["selectionMode"]>, input: InputMode, row: Subject) => {
  const adds = mode === "toggle" ? !is(row, "selected") : mode !== "remove"
  if (has(row, "markLags") && mode !== "select") {
    const detail = `Nothing was clicked: ${elementLabel(row)} is a combo box's choice. Click it with no selectionMode.`
    return new Unsupported({ detail })
  }
  if (mode !== "select" && adds === is(row, "selected")) return []
  const quiet = byPattern(row, mode === "select" ? "select" : adds ? "addToSelection" : "removeFromSelection")
  if ("_tag" in quiet || input === "background") return quiet
  const call: Call = { kind: "click", button: "left", count: 1, modifiers: mode === "select" ? [] : ["ctrl"] }
  return [...quiet, ...asAllowed("real", call, selected(adds))]
}

export const click = (step: StepOf<"click">, input: InputMode, subject: Subject | undefined): Delivery => {
  const { button = "left", count = 1, modifiers = [], selectionMode } = step
  const call: Call = { kind: "click", button, count, modifiers }
  if (selectionMode && subject && can(subject, "selection-item")) return changeSelection(selectionMode, input, subject)
  if (selectionMode && !isPlainClick(selectionMode, subject)) return notSelectable(subject)
  if (subject === undefined) return asAllowed(input, call)
  if (modifiers.length > 0 && input === "background" && can(subject, "selection-item")) {
    const detail = "a click with a key held cannot be sent in the background, but selectionMode can select several rows"
    return new NeedsRealInput({ detail })
  }
  const meaning = button === "left" && count === 1 && modifiers.length === 0 ? meaningOfClick(subject) : undefined
  // The entries of a closed combo box, or of a menu opened in the background, have no place to click.
  const isUnplaced = subject.rect.width === 0 && !can(subject, "scroll-item")
  if (meaning && isUnplaced) {
    const quiet = byPattern(subject, meaning)
    if ("_tag" in quiet || input === "background" || !has(subject, "markLags")) return quiet
    return [...quiet, ...asAllowed("real", call, selected(true))]
  }
  const readBack = meaning === "select" ? clickedRow : meaning && patternCalls[meaning][1]
  const ways = asAllowed(input, call, input === "real" ? undefined : readBack)
  if (meaning && input !== "real" && !has(subject, "handlers")) {
    const quiet = byPattern(subject, meaning, true)
    return "_tag" in quiet || quiet.length === 0 ? quiet : [...quiet, ...ways.filter(({ real }) => real)]
  }
  const asksForMenu = button === "right" && modifiers.length === 0 && input === "background"
  return asksForMenu ? [...ways, inBackground([{ kind: "openMenu" }])] : ways
}

export const move = (input: InputMode): Delivery => asAllowed(input, { kind: "move" })

export const drag = (to: Place, input: InputMode): Delivery => asAllowed(input, { kind: "drag", to })

export const dragInto = (into: number, to: Place): Delivery => asAllowed("real", { kind: "drag", to, into })

export const isHorizontal = ({ direction }: StepOf<"scroll">): boolean => direction === "left" || direction === "right"

export const scroll = (step: StepOf<"scroll">, input: InputMode, subject: Subject | undefined): Delivery => {
  const { direction, amount, page = false } = step
  const horizontal = isHorizontal(step)
  const steps = direction === "up" || direction === "left" ? -amount : amount
  // The wheel turns the other way: positive is up, but also right.
  const wheel = asAllowed(input, { kind: "wheel", horizontal, notches: (horizontal ? steps : -steps) * (page ? 3 : 1) })
  if (subject === undefined || input === "real") return wheel
  return [inBackground([{ kind: "scroll", horizontal, steps, page }], scrolls), ...wheel]
}

export const key = ({ chord }: StepOf<"key">, input: InputMode): Delivery => {
  const name = "char" in chord.key ? "" : chord.key.name.toLowerCase()
  const isCombination = chord.modifiers.length > 0 || MODIFIERS.some((modifier) => modifier === name)
  // In the background a driver can at best choose the menu entry that shows the chord, which is not quite the same.
  return asAllowed(isCombination && input === "fallback" ? "real" : input, { kind: "key", chord })
}

export const window = (step: StepOf<"window">): Delivery => {
  const { kind: _kind, action, ...bounds } = step
  const call: Call =
    action === "move" || action === "resize" ? { kind: "place", ...bounds } : { kind: "window", action }
  return [inBackground([call], windowReadBack(step))]
}

export const needsKeyboard = (subject: Subject): NeedsRealInput =>
  new NeedsRealInput({ detail: `${elementLabel(subject)} only takes this text from the keyboard` })
