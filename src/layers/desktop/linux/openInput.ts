import type { Session } from "./Session.ts"
import { makeWaylandInput } from "./waylandInput.ts"
import type { Window } from "./Window.ts"
import { makeX11Input } from "./x11Input.ts"

/** With `expected`, input is refused unless that window or one of its pop-ups would get it. */
export const openInput = (
  session: Session,
  holder: string,
  expected: Window | undefined,
  withMouse: boolean,
  onSend = () => {},
) =>
  session.x
    ? makeX11Input(session, session.x, holder, expected, onSend)
    : makeWaylandInput(session, holder, expected, withMouse, onSend)
