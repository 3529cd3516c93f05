/** A drop of no text on a window, by the XDND protocol. It moves no pointer and no focus, and leaves the clipboard alone. */
import * as Effect from "effect/Effect"
import type { Point } from "../../../domain/desktop/protocol/shapes.ts"
import { offerText } from "./clipboard.ts"
import { pause } from "./Pending.ts"
import type { Session } from "./Session.ts"
import type { Window } from "./Window.ts"
import { TEXT_MIME, type X11, type XEvent } from "./x11.ts"

const VERSION = 5
const ANSWER_MS = 6000
/** A drop that no widget wants is never said to be finished. One may yet be taken where its place was turned down. */
const AFTER_NO_MS = 500

const isYes = (answer: XEvent | undefined) => ((answer?.data?.[1] ?? 0) & 1) === 1

/** True once the app has said that the widget at the point took it. */
export const dropNoText = (session: Session, x: X11, { info: { windowId } }: Window, at: Point) => {
  const tell = (message: string, ...data: ReadonlyArray<number>) =>
    x.send("SendClientMessage", windowId, windowId, x.atom(message), 32, [x.ownWindow, ...data], 0)
  const is = (message: string, { message_type, data }: XEvent) =>
    message_type === x.atom(message) && data?.[0] === windowId
  // In one write, so that a broken link leaves no drag hanging over the window.
  const drop = () => {
    offerText(session, x, "XdndSelection", "")
    tell("XdndEnter", VERSION << 24, x.atom("UTF8_STRING"), x.atom(TEXT_MIME))
    tell("XdndPosition", 0, ((at.x << 16) | (at.y & 0xffff)) >>> 0, 0, x.atom("XdndActionCopy"))
    tell("XdndDrop")
  }
  const turnedDown = x.nextEvent(ANSWER_MS, (event) => is("XdndStatus", event) && !isYes(event), drop)
  const finished = x.nextEvent(
    ANSWER_MS,
    (event) => is("XdndFinished", event),
    () => {},
  )
  return Effect.raceFirst(Effect.map(finished, isYes), Effect.as(Effect.andThen(turnedDown, pause(AFTER_NO_MS)), false))
}
