/**
 * Many apps take a field's text only when the focus leaves it. AT-SPI writes to a field and presses a button without
 * moving the focus, so the app is told here what a person's clicks would have told it.
 */
import * as Effect from "effect/Effect"
import { hasState, isBrowser, isField } from "../../../domain/desktop/linux/accessibles.ts"
import { type ActionContext, again, send } from "./ActionContext.ts"
import { method } from "./apps.ts"
import type { Seen } from "./elements.ts"
import { DRAIN_MS, pressInGtk3, tell } from "./gtk3Events.ts"
import { perSession } from "./Session.ts"
import { ASYNC, type X11 } from "./x11.ts"
import { drain, isGrabbed } from "./x11Windows.ts"

/** No mouse has it. An entry takes the focus at any button, and only the first three move its caret. */
const IDLE_BUTTON = 31

/** For each window, the key of the field of one line that was written to and has not been left. */
const unleftOf = perSession(() => new Map<number, string>())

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

export const noteWritten = ({ session }: ActionContext, seen: Seen) =>
  void (isLine(seen) && unleftOf(session).set(seen.around.window.info.windowId, seen.node.key))

/** Does for the focus what a click on `seen` would, short of raising its window. */
export const moveFocusTo = Effect.fnUntraced(function* (context: ActionContext, seen: Seen) {
  const { x } = context.session
  const { toolkit, states, around, node } = seen
  const unleft = unleftOf(context.session)
  const { windowId, foreground } = around.window.info
  const last = unleft.get(windowId)
  const leaves = last !== undefined && last !== node.key
  if (leaves) unleft.delete(windowId)
  // Qt ignores a blink, but moves its focus without raising anything.
  if (leaves && toolkit === "qt" && foreground && hasState(states, "focusable") && seen.type !== "MenuItem")
    yield* send(context, node, method("Component", "GrabFocus"))
  // A page moves its focus for a press, but not for a new number or choice.
  const control = (seen.isChoice && around.comboBox) || seen
  if (leaves && isBrowser(toolkit) && foreground && ["Slider", "Spinner", "ComboBox"].includes(control.type))
    yield* send(context, control.node, method("Component", "GrabFocus"))
  if (!x || !["gtk3", "gtk4", "office"].includes(toolkit)) return
  // A field that has gone or is hidden has been left.
  if (leaves && (yield* again(context, last)).seen) yield* blink(context, x, seen)
  // Asking AT-SPI for the focus would raise the window.
  if (isLine(seen) && !hasState(states, "focused")) yield* pressInGtk3(context, seen, IDLE_BUTTON)
})
