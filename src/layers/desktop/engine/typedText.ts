/** Where typed text will go, and whether it then stood there in the clear. */
import * as Effect from "effect/Effect"
import { overlap } from "../../../domain/desktop/geometry.ts"
import { PICTURE } from "../../../domain/desktop/ocr/keys.ts"
import type { ExpectedWindow } from "../../../domain/desktop/protocol/shapes.ts"
import { can, is, mayBePassword } from "../../../domain/desktop/rules/delivery.ts"
import {
  type Arrival,
  echoes,
  type Focus,
  hiddenAs,
  isAtPasswordPrompt,
  isMasked,
  partsToSee,
  type Typed,
} from "../../../domain/desktop/rules/echo.ts"
import { asksForPassword } from "../../../domain/desktop/rules/passwordPrompts.ts"
import { isTerminal, TERMINAL_VALUE_LENGTH } from "../../../domain/desktop/terminal.ts"
import { FIRST_ROWS, withGuards } from "./finding.ts"
import { read } from "./reading.ts"
import type { Send } from "./requests.ts"

const [MAX_FIELDS, MASK_LENGTH] = [500, 100]
/** How long an app gets to paint what was typed, if it has not at first sight. */
const ECHO_MS = 200

export const focusIn = Effect.fnUntraced(function* (send: Send, window: ExpectedWindow) {
  const element = (yield* send("look", { window, subject: { maxValueLength: MASK_LENGTH } })).subject?.element
  const focus = (isAsked: boolean, shown: Focus["shown"]): Focus => ({ element, mayBePassword: isAsked, shown })
  if (element && isTerminal(element)) return focus(asksForPassword([element]), [element])
  if (element && (is(element, "password") || can(element, "value"))) return focus(mayBePassword(element), [element])
  const fields = { window, filter: { controlType: "Edit" }, take: MAX_FIELDS, maxRows: FIRST_ROWS }
  const { surfaces } = yield* withGuards(send("find", fields))
  const found = surfaces.flatMap(({ elements }) => elements)
  if (found.some(mayBePassword)) return focus(true, found)
  if (surfaces.some(({ source, elements }) => elements.length > 0 && source !== PICTURE)) return focus(false, found)
  const { elements } = yield* read(send, { window })
  return focus(asksForPassword(elements), elements)
})

export const arrivalOf = Effect.fnUntraced(function* (send: Send, typed: Typed): Effect.fn.Return<Arrival> {
  const { windowId, text, before, after, within } = typed
  if (isAtPasswordPrompt(before) || isMasked(after, text)) return "password"
  const parts = partsToSee(typed)
  if (parts.length === 0) return "plain"
  const isShown = read(send, { window: { windowId }, maxValueLength: TERMINAL_VALUE_LENGTH }).pipe(
    Effect.map(({ elements }) => elements.filter(({ rect }) => !within || overlap(rect, within))),
    Effect.map((elements) => echoes(before.shown, elements, parts)),
    Effect.orElseSucceed(() => false),
  )
  return (yield* isShown) || (yield* Effect.delay(isShown, ECHO_MS)) ? "plain" : hiddenAs(typed)
})
