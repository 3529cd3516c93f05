/**
 * Java draws a menu inside its window, and grabs both devices for it. The server does not say who has a grab, but a
 * window loses the focus to every grab of the keyboard that is not inside it.
 */
import { ALREADY_GRABBED, ASYNC, type X11 } from "./x11.ts"

const [FOCUS_CHANGE, WITHIN_WINDOW] = [0x200000, 2]

/** The window that was last seen while nobody had the keyboard, until the focus enters or leaves it. */
const undisturbed = new WeakMap<X11, number | undefined>()

/** Begins to watch a window that is about to get input. It waits for no answer. */
export const watchFocusOf = (x: X11, windowId: number): void => {
  if (!undisturbed.has(x)) {
    undisturbed.set(x, undefined)
    x.listen(({ name, wid, detail }) => {
      const crosses = (name === "FocusIn" || name === "FocusOut") && detail !== WITHIN_WINDOW
      if (crosses && wid === undisturbed.get(x)) undisturbed.set(x, undefined)
    })
  }
  x.send("ChangeWindowAttributes", windowId, { eventMask: FOCUS_CHANGE })
  // As in `isGrabbed`, this gets no grab. Only a callback runs in order with the events.
  x.send("GrabKeyboard", x.ownWindow, 0, 0, ASYNC, ASYNC, (error: unknown, status: number) => {
    if (!error && status !== ALREADY_GRABBED) undisturbed.set(x, windowId)
    return true
  })
}

/** Whether a grab of the keyboard is the own one of the window that has the focus. */
export const ownsGrab = (x: X11, focusId: number | undefined): boolean =>
  focusId !== undefined && undisturbed.get(x) === focusId
