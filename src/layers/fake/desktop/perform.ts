/** The fake's `perform`: it checks the guard, and makes each call as its controls would take it. */
import * as E from "../../../domain/desktop/errors.ts"
import { centreOf, contains, smallestAt } from "../../../domain/desktop/geometry.ts"
import type { Call, PatternCall, Place, Way } from "../../../domain/desktop/protocol/calls.ts"
import { GuardFailed } from "../../../domain/desktop/protocol/guard.ts"
import type { OpParams, OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { Point, Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { isRow } from "../../../domain/desktop/rules/rows.ts"
import { checkGuard, type Placed, placedIn } from "./elements.ts"
import type { FakeMachine, FakeWindow } from "./FakeMachine.ts"
import { requireSamePixels } from "./pictures.ts"
import * as React from "./reacting.ts"
import { inspect, refusalOf, sightOf } from "./reading.ts"
import { expectedWindow, infoOf, ownedBy, windowAt } from "./windows.ts"

interface Aim {
  readonly at: Point
  readonly element: Placed | undefined
}

interface ActionContext extends Aim {
  readonly machine: FakeMachine
  readonly window: FakeWindow
  readonly real: boolean
  readonly aim: (place: Place) => Aim
}

type Delivered = OpResult<"perform">["delivered"]

const requireUnblocked = (machine: FakeMachine, window: FakeWindow) => {
  const dialog = ownedBy(machine, window, "dialog")
  if (dialog) throw new GuardFailed({ reason: "blocked", dialog: infoOf(machine, dialog) })
}

const aimAt = (
  machine: FakeMachine,
  window: FakeWindow,
  seen: Rect,
  guarded: Map<string, Placed>,
  place: Place,
): Aim => {
  const element = "key" in place ? guarded.get(place.key) : undefined
  requireUnblocked(machine, element?.window ?? window)
  if ("key" in place) return { at: centreOf(element!.rect), element }
  if (seen.width !== window.rect.width || seen.height !== window.rect.height)
    throw new GuardFailed({ reason: "resized" })
  const at = { x: place.x + window.rect.x - seen.x, y: place.y + window.rect.y - seen.y }
  if (!contains(window.rect, at)) throw new GuardFailed({ reason: "outside" })
  if (place.over && !contains(guarded.get(place.over)!.rect, at)) throw new GuardFailed({ reason: "moved" })
  if (place.frame) requireSamePixels(window, place.frame, at)
  return { at, element: smallestAt(placedIn(window), at) }
}

const usePattern = ({ machine, element, at }: ActionContext, pattern: PatternCall, value: unknown) => {
  const { control, window } = element!
  const presses = pattern === "invoke" || pattern === "toggle" || (pattern === "select" && !isRow(control))
  if (presses)
    React.receiveClick(machine, element, { real: false, window, at, button: "left", count: 1, modifiers: [] })
  else if (pattern === "select") React.select(machine, element!, "select")
  else if (pattern === "addToSelection") React.select(machine, element!, "add")
  else if (pattern === "removeFromSelection") React.select(machine, element!, "remove")
  else if (pattern === "expand" || pattern === "collapse") control.expanded = pattern === "expand"
  else if (pattern === "setRangeValue") React.setValue(machine, window, control, String(value))
  else if (pattern === "setValue") React.receiveText(machine, window, control, String(value), false, "all")
}

const scroll = ({ machine, window, element, real }: ActionContext, horizontal: boolean, by: number, count: number) => {
  const control = element?.control
  const direction = horizontal ? (by > 0 ? "right" : "left") : by > 0 ? "down" : "up"
  machine.received.push({ kind: "scroll", real, window, control, text: direction, count })
  if (!control?.scrolled) return
  const axis = horizontal ? "x" : "y"
  control.scrolled = { ...control.scrolled, [axis]: Math.max(0, control.scrolled[axis] + by) }
  control.onChange?.({ machine, window, control })
}

const controlWindow = ({ machine, window }: ActionContext, action: Extract<Call, { kind: "window" }>["action"]) => {
  if (action === "close") {
    requireUnblocked(machine, window)
    machine.close(window)
  } else if (action === "activate") machine.raise(window)
  else window.state = ({ minimize: "minimized", maximize: "maximized", restore: "normal" } as const)[action]
}

/** A mouse or key message, unless the app would ignore it. */
const post = (
  { machine, window, real, at }: ActionContext,
  ignored: boolean,
  pointer: Point | null = at,
): Delivered => {
  if (!real && (ignored || window.needsRealInput)) {
    throw new E.NeedsRealInput({ detail: "the window would ignore it as a posted message" })
  }
  if (real && pointer) machine.cursor = pointer
  return real ? "real" : "message"
}

const endOf = ({ machine, aim }: ActionContext, { to, into }: Extract<Call, { kind: "drag" }>): Aim => {
  if (into === undefined || "key" in to) return aim(to)
  const under = windowAt(machine, to)
  if (under?.windowId === into) return { at: to, element: undefined }
  throw new E.InputBlocked({ detail: `"${under?.title ?? "the desktop"}" would have received the drop` })
}

const makeInput = (context: ActionContext, call: Call): Delivered => {
  const { machine, window, element, real, at } = context
  const control = element?.control
  const front = ownedBy(machine, window, "dialog") ?? window
  let delivered: Delivered
  if (call.kind === "click") {
    const { kind: _kind, ...click } = call
    delivered = post(context, call.modifiers.length > 0)
    React.receiveClick(machine, element, { real, window: element?.window ?? window, at, ...click })
  } else if (call.kind === "move" || call.kind === "drag") {
    const end = call.kind === "drag" ? endOf(context, call) : context
    // Drag and drop between two controls follows the real pointer.
    delivered = post(context, end.element?.control !== control, end.at)
    machine.received.push({ kind: call.kind, real, window, control, at, to: end.at })
  } else if (call.kind === "wheel") {
    delivered = post(context, false)
    scroll(context, call.horizontal, call.horizontal ? call.notches : -call.notches, Math.abs(call.notches))
  } else if (call.kind === "key") {
    delivered = post(context, call.chord.modifiers.length > 0, null)
    React.receiveChord(machine, front, call.chord, real)
  } else if (call.kind === "text") {
    delivered = post(context, false, null)
    React.receiveText(machine, front, real ? front.focus : control, call.text, real)
  } else post(context, true)
  return delivered
}

const make = (context: ActionContext, call: Call): Delivered => {
  const { machine, window, element, real } = context
  switch (call.kind) {
    case "pattern":
      usePattern(context, call.pattern, call.value)
      return "accessibility"
    case "append":
    case "insert":
      React.receiveText(machine, element!.window, element!.control, call.text, false)
      return "accessibility"
    case "restore":
      element!.control.value = call.value
      element!.control.onChange?.({ machine, window: element!.window, control: element!.control })
      return "accessibility"
    case "focus":
      return void React.focus(element!, real)
    case "caret":
      return void React.placeCaret(element!.control, call.to)
    case "scroll":
      if (!element?.control.scrolled) throw new E.NeedsRealInput({ detail: "it scrolls only by the wheel" })
      scroll(context, call.horizontal, call.steps * (call.page ? 10 : 1), Math.abs(call.steps))
      return "accessibility"
    case "window":
      controlWindow(context, call.action)
      return "message"
    case "place": {
      const { x = window.rect.x, y = window.rect.y, width = window.rect.width, height = window.rect.height } = call
      Object.assign(window, { state: "normal", rect: { x, y, width, height } })
      return "message"
    }
    default:
      return makeInput(context, call)
  }
}

const takeFirstWay = (context: Omit<ActionContext, "real">, ways: ReadonlyArray<Way>) => {
  for (const [way, { real, calls }] of ways.entries()) {
    try {
      if (real) context.machine.raise(context.window)
      const delivered = calls.map((call) => make({ ...context, real }, call)).findLast(Boolean)
      return { way, ...(delivered && { delivered }) }
    } catch (error) {
      if (!(error instanceof E.NeedsRealInput) || way === ways.length - 1) throw error
    }
  }
  return {}
}

export const perform = (machine: FakeMachine, params: OpParams<"perform">): OpResult<"perform"> => {
  const window = expectedWindow(machine, params.window)
  const { known = machine.windows.map(({ windowId }) => windowId), subject } = params.look
  const always = { known, beside: [], windowBefore: infoOf(machine, window) }
  try {
    const guarded = checkGuard(machine, window, params.guard)
    const aim = (place: Place) => aimAt(machine, window, params.window.rect ?? window.rect, guarded, place)
    const { at, element } = params.on ? aim(params.on) : { at: centreOf(window.rect), element: undefined }
    const before = subject && element && { before: inspect(machine, element, subject) }
    const done = takeFirstWay({ machine, window, at, element, aim }, params.ways)
    return { ...always, ...before, ...done, ...sightOf(machine, { ...params.look, window: params.window, known }) }
  } catch (error) {
    return { ...always, refusal: refusalOf(error), ...sightOf(machine, { window: params.window, known }) }
  }
}
