/** The one case in which a Wayland window's place is known: it is in front, and it fills the only screen. */
import * as Effect from "effect/Effect"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import { contains } from "../../../domain/desktop/geometry.ts"
import { pointText } from "../../../domain/desktop/labels.ts"
import type { Point } from "../../../domain/desktop/protocol/shapes.ts"
import { type Desktop, popupsOf } from "./desktop.ts"
import { readOutputs } from "./waylandOutputs.ts"
import type { Window } from "./Window.ts"

export const noMouse = (why: string) =>
  new Unsupported({
    detail: `Nothing was sent: this needs the real mouse. Wayland tells no program where a window is, so that is aimed only at a window that fills the only screen, and ${why}. Use keys or an element's own action.`,
  })

/** `point` is one that the caller chose, which may be a pixel of the screen's picture. */
export const requireKnownPlace = Effect.fnUntraced(function* (
  desktop: Desktop,
  window: Window | undefined,
  point?: Point,
) {
  const { count, logical, isScaled } = yield* Effect.mapError(readOutputs(desktop.session), ({ message }) =>
    noMouse(`the screens could not be read (${message})`),
  )
  if (count !== 1) return yield* noMouse(`there are ${count} screens`)
  const { rect, kind } = window?.info ?? {}
  if (!window || kind !== "window" || !logical || rect?.width !== logical.width || rect.height !== logical.height)
    return yield* noMouse("this one does not. Most apps fill it on F11")
  if (popupsOf(desktop, window).length > 0)
    return yield* noMouse("a menu or dialog lies on this one at an unknown place")
  if (point && isScaled) return yield* noMouse("a point could mean two places on this one, which is scaled")
  if (point && !contains(rect, point))
    return yield* new Unsupported({ detail: `${pointText(point)} is off the screen.` })
  return logical
})
