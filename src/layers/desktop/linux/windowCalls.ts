/** What the window manager is asked to do with a window. */
import * as Effect from "effect/Effect"
import type { Call } from "../../../domain/desktop/protocol/calls.ts"
import type { ActionContext } from "./ActionContext.ts"
import { requireX11 } from "./capture.ts"
import { ICONIC } from "./x11.ts"
import { activate, askToActivate } from "./x11Input.ts"
import { watchDesktop, withId } from "./desktop.ts"
import { leaveField } from "./fieldFocus.ts"

const [REMOVE, ADD, FROM_PAGER] = [0, 1, 2]
/** The position is that of the window's contents, as in its `rect`, whatever frame is drawn round them. */
const STATIC_GRAVITY = 10

export const callOnWindow = Effect.fnUntraced(function* (
  context: ActionContext,
  call: Extract<Call, { kind: "window" | "place" }>,
) {
  const { session, desktop, window } = context
  const { windowId, minimized, maximized } = window.info
  const x = yield* requireX11(session, "the control of windows")
  const setMaximized = (change: number) =>
    x.request(
      windowId,
      "_NET_WM_STATE",
      change,
      ...["VERT", "HORZ"].map((way) => x.atom(`_NET_WM_STATE_MAXIMIZED_${way}`)),
      FROM_PAGER,
    )
  context.delivered = "message"
  if (call.kind === "place") {
    if (minimized) askToActivate(x, window)
    if (maximized) setMaximized(REMOVE)
    if (minimized || maximized) {
      yield* watchDesktop(
        session,
        1000,
        (now) => !withId(now, windowId)?.info.minimized && !withId(now, windowId)?.info.maximized,
      )
    }
    const sides = [call.x, call.y, call.width, call.height]
    const flags = sides.reduce(
      (sum: number, side, index) => sum | (side === undefined ? 0 : 0x100 << index),
      STATIC_GRAVITY,
    )
    return x.request(
      windowId,
      "_NET_MOVERESIZE_WINDOW",
      flags | (FROM_PAGER << 12),
      ...sides.map((side = 0) => side >>> 0),
    )
  }
  switch (call.action) {
    case "activate":
      return yield* activate(x, desktop, window)
    case "minimize":
      return x.request(windowId, "WM_CHANGE_STATE", ICONIC)
    case "maximize":
      if (minimized) askToActivate(x, window)
      return setMaximized(ADD)
    case "restore":
      return minimized ? askToActivate(x, window) : setMaximized(REMOVE)
    case "close":
      // A window that hangs can still be closed.
      yield* Effect.ignore(leaveField(context, window))
      return x.request(windowId, "_NET_CLOSE_WINDOW", 0, FROM_PAGER)
  }
})
