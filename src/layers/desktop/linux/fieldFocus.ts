/**
 * Many apps take a field's text only when the focus leaves it. AT-SPI writes to a field and presses a button without
 * moving the focus, so the app is told here what a person's clicks would have told it.
 */
import * as Effect from "effect/Effect"
import { hasState, isField, leftBy, type States } from "../../../domain/desktop/linux/accessibles.ts"
import type { FieldChecks } from "../../../domain/desktop/protocol/looks.ts"
import { type ActionContext, again, send } from "./ActionContext.ts"
import { method, read, STATE } from "./apps.ts"
import type { Seen } from "./elements.ts"
import { DRAIN_MS, tell } from "./gtk3Events.ts"
import { until } from "./Pending.ts"
import { perSession, type Session } from "./Session.ts"
import type { Window } from "./Window.ts"
import { ASYNC, type X11 } from "./x11.ts"
import { drain, isGrabbed } from "./x11Windows.ts"

const TAKES_FOCUS_IN_PAGE = ["Slider", "Spinner", "ComboBox", "Button"]
const PAGE_FOCUS_MS = 500
const SLOW_BLINK_MS = 600

/**
 * Each window's field of one line that was written to, and whose app has not been told that it was left. This stands
 * in for the app's own focus, so it is noted on the X window, for whichever client clicks next. Under Wayland only this
 * connection knows it. What the engine follows is another thing: the texts that it has yet to see accepted.
 */
const UNLEFT = "FARHAND_UNLEFT"
const unleftOf = perSession(() => new Map<number, string>())

const unleftIn = ({ session, desktop }: ActionContext, { info }: Window) =>
  session.x
    ? Effect.map(desktop.ask(session.x.property(info.windowId, UNLEFT)), (noted) => noted?.data.toString())
    : Effect.succeed(unleftOf(session).get(info.windowId))

const noteUnleft = ({ session }: ActionContext, { info: { windowId } }: Window, key: string) => {
  const { x } = session
  if (x) x.send("ChangeProperty", 0, windowId, x.atom(UNLEFT), x.atom("UTF8_STRING"), 8, Buffer.from(key))
  else unleftOf(session).set(windowId, key)
}

export const isLine = (seen: Seen) => isField(seen) && !hasState(seen.states, "multiline") && !seen.isSheetCell

/** The window loses the keyboard and gets it back, or the other way round, and its focus stays where it is. */
const blink = Effect.fnUntraced(function* ({ session }: ActionContext, x: X11, { toolkit, around: { window } }: Seen) {
  if (!window.info.foreground) {
    if (toolkit === "gtk3") tell(x, window, ["FocusIn", "FocusOut"])
  } else if (!(yield* isGrabbed(x, session.reading(), "keyboard"))) {
    const grab = x.call("GrabKeyboard", x.root, 0, 0, ASYNC, ASYNC)
    x.send("UngrabKeyboard", 0)
    yield* grab
  }
  yield* drain(x, window, DRAIN_MS)
})

/** Qt takes a window for inactive only when it has been without the keyboard for a while. */
const blinkSlowly = Effect.fnUntraced(function* ({ session }: ActionContext, x: X11, { node, around }: Seen) {
  if (!around.window.info.foreground || (yield* isGrabbed(x, session.reading(), "keyboard"))) return
  const states = () => read<States>(session.reading(), node, STATE)
  const untilFocus = (has: boolean) => until(SLOW_BLINK_MS, states, (now) => !now || hasState(now, "focused") === has)
  yield* Effect.ensuring(
    Effect.andThen(x.call("GrabKeyboard", x.root, 0, 0, ASYNC, ASYNC), untilFocus(false)),
    Effect.sync(() => x.send("UngrabKeyboard", 0)),
  )
  yield* untilFocus(true)
})

/**
 * An app says itself that a text is invalid, but may rewrite a line. A spin button does so at Enter too. No other field
 * is committed unasked: it would close its suggestions, and a cell's editor would drop its text.
 */
export const checksOf = ({ x }: Session, seen: Seen): FieldChecks => ({
  whenLeft: "rewrites",
  ...(x && seen.type === "Spinner" && ["blink", "focus"].includes(leftBy(seen) ?? "") && { commits: true }),
})

export const commit = Effect.fnUntraced(function* (context: ActionContext, field: Seen) {
  const { x } = context.session
  if (x) yield* leftBy(field) === "blink" ? blink(context, x, field) : blinkSlowly(context, x, field)
})

export const noteWritten = (context: ActionContext, seen: Seen) =>
  void (isLine(seen) && noteUnleft(context, seen.around.window, seen.node.key))

/** Leaves the field that was last written to, unless it is `next`. True if there was one. */
export const leaveField = Effect.fnUntraced(function* (context: ActionContext, window: Window, next?: Seen) {
  const { x } = context.session
  const last = yield* unleftIn(context, window)
  if (!last || last === next?.node.key) return false
  noteUnleft(context, window, "")
  // A field that has gone or is hidden has been left.
  const field = x && (yield* again(context, last)).seen
  if (field && leftBy(field) === "blink") yield* blink(context, x, field)
  return true
})

/** Does for the focus what a click on `seen` would, short of raising its window. */
export const moveFocusTo = Effect.fnUntraced(function* (context: ActionContext, seen: Seen) {
  const { states, around, node } = seen
  const leaves = yield* leaveField(context, around.window, seen)
  const way = leaves && around.window.info.foreground ? leftBy(seen) : undefined
  if (way === "focus" && hasState(states, "focusable") && seen.type !== "MenuItem")
    yield* send(context, node, method("Component", "GrabFocus"))
  // A page does not move its focus for a new number or choice, and for a press only when it is too late to look.
  const control = (seen.isChoice && around.comboBox) || seen
  if (way === "pageFocus" && TAKES_FOCUS_IN_PAGE.includes(control.type)) {
    yield* send(context, control.node, method("Component", "GrabFocus"))
    // What the page made of the field is told along with the new focus.
    const states = () => read<States>(context.session.reading(), control.node, STATE)
    yield* until(PAGE_FOCUS_MS, states, (now) => !now || hasState(now, "focused"))
  }
})
