/**
 * An app may take a GTK text view's text only at the end of a person's edit, and `EditableText` makes none. A drop is
 * such an edit even when it holds no text, and then it changes nothing and leaves no step to undo.
 */
import * as Effect from "effect/Effect"
import { centreOf, contains } from "../../../domain/desktop/geometry.ts"
import { hasState, isTextView } from "../../../domain/desktop/linux/accessibles.ts"
import { intersection } from "../../../domain/desktop/linux/rects.ts"
import type { Point } from "../../../domain/desktop/protocol/shapes.ts"
import { type ActionContext, again, send } from "./ActionContext.ts"
import { method, property, read } from "./apps.ts"
import type { Desktop } from "./desktop.ts"
import { rectOf, type Seen } from "./elements.ts"
import { isClearAt } from "./gtk3Events.ts"
import { surePointOf } from "./gtk4Padding.ts"
import { replaceInTextView } from "./gtk4TextViews.ts"
import { bringIntoView } from "./intoView.ts"
import { perSession, type Session } from "./Session.ts"
import { dropNoText } from "./x11Drop.ts"

const ANY_BUTTON = 0x1f00

/** A point in a view, and what GTK 4 calls it, which leaves out padding. */
interface Spot {
  readonly at: Point
  readonly told: Point
}

/** The views whose last write is known to have ended as a person's edit. */
const heardOf = perSession(() => new Set<string>())

export const isUnheard = (session: Session, seen: Seen) => isTextView(seen) && !heardOf(session).has(seen.node.key)

/** Where a drop is sure to reach the view. While a button is down, the user may be in a drag, which it would spoil. */
const spotOf = Effect.fnUntraced(function* (desktop: Desktop, seen: Seen) {
  const { ask, session } = desktop
  const { scroller } = seen.around
  if (!session.x || !hasState(seen.states, "showing")) return undefined
  const [pointer, ...rects] = yield* Effect.all([
    ask(session.x.query("QueryPointer", session.x.root)),
    rectOf(ask, seen),
    rectOf(ask, scroller ?? seen),
  ])
  const part = intersection(...rects)
  if (!pointer || pointer.keyMask & ANY_BUTTON || part.width === 0) return undefined
  const told = centreOf(part)
  const at =
    seen.toolkit === "gtk4" ? yield* surePointOf(desktop, seen, part) : (yield* isClearAt(ask, seen, told)) && told
  return at ? { at, told } : undefined
})

const endEdit = Effect.fnUntraced(function* (context: ActionContext, seen: Seen, spot: Spot | undefined) {
  const { session } = context
  if (!session.x || !spot) return false
  const caret = yield* read<number>(session.reading(), seen.node, property("Text", "CaretOffset"))
  const isTaken = yield* dropNoText(session, session.x, seen.around.window, spot.at)
  // The new text may have made the view smaller, and another one may have taken the drop.
  const place = rectOf(session.reading(), seen)
  if (caret !== undefined) yield* send(context, seen.node, method("Text", "SetCaretOffset", "i", caret))
  return isTaken && contains(yield* place, spot.told)
})

const endEditInSight = Effect.fnUntraced(function* (context: ActionContext, view: Seen) {
  if (!context.session.x) return false
  yield* bringIntoView(context, view)
  const { desktop, seen } = yield* again(context, view.node.key)
  return seen !== undefined && (yield* endEdit(context, seen, yield* spotOf(desktop, seen)))
})

/** Runs `write` and ends it as an edit. `whole` is the text that it gives the view, if none of the old one stays. */
export const editTextView = Effect.fnUntraced(function* <E>(
  context: ActionContext,
  seen: Seen,
  whole: string | undefined,
  write: Effect.Effect<unknown, E>,
) {
  const heard = heardOf(context.session)
  heard.delete(seen.node.key)
  const spot = yield* spotOf(context.desktop, seen)
  const byCommand = !spot && seen.toolkit === "gtk4" && whole !== undefined
  yield* byCommand ? replaceInTextView(context, seen, whole) : write
  if (byCommand || (yield* endEdit(context, seen, spot)) || (yield* endEditInSight(context, seen)))
    heard.add(seen.node.key)
})
