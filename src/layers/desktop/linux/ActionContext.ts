/** What the calls of one request share: the window, the element or point that they are for, and the real input. */
import * as Effect from "effect/Effect"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import { centreOf, contains } from "../../../domain/desktop/geometry.ts"
import { elementLabel } from "../../../domain/desktop/labels.ts"
import { hasState, isBrowser } from "../../../domain/desktop/linux/accessibles.ts"
import { intersection } from "../../../domain/desktop/linux/rects.ts"
import type { Place } from "../../../domain/desktop/protocol/calls.ts"
import { GuardFailed } from "../../../domain/desktop/protocol/guard.ts"
import type { ExpectedWindow, Point } from "../../../domain/desktop/protocol/shapes.ts"
import { act, method, type Node } from "./apps.ts"
import type { Method } from "./bus.ts"
import { requireSamePixels } from "./capture.ts"
import { rectOf, type Seen } from "./elements.ts"
import { surePointOf } from "./gtk4Padding.ts"
import { until } from "./Pending.ts"
import type { RealInput } from "./realInput.ts"
import { perSession, type Session } from "./Session.ts"
import { viewOf } from "./tables.ts"
import { locate } from "./tree.ts"
import { requireKnownPlace } from "./waylandScreen.ts"
import type { Window } from "./Window.ts"
import { type Desktop, popupsOf, readDesktop, withId } from "./desktop.ts"

const SCROLL_ANYWHERE = 6
const STEADY_READINGS = 4

export type Target = Seen | Point

export interface ActionContext {
  readonly session: Session
  /** As it was when the guard was checked. */
  readonly desktop: Desktop
  readonly window: Window
  target?: Target | undefined
  dropTarget?: Target | undefined
  /** Absent in the background. */
  input?: RealInput
  delivered?: "accessibility" | "message" | "real"
  /** What a `caret` call chose, for the text that follows. */
  caret?: "all" | "end"
}

/** Writing to a field in the background does not focus it, so this stands in for the focus until real keys need it. */
export const lastUsedOf = perSession(() => new Map<number, string>())

export const isElement = (target: Target | undefined): target is Seen => target !== undefined && "node" in target

export const labelOf = ({ type, name }: Seen) => elementLabel({ controlType: type, name })

/** A call that changes something in the app. */
export const send = (context: ActionContext, node: Node, what: Method) =>
  Effect.suspend(() => {
    context.delivered ??= "accessibility"
    const dialogs = context.desktop.windows
      .filter(({ info }) => info.kind === "dialog" && info.processId === context.window.info.processId)
      .map(({ info }) => info.windowId)
    return act(context.session, node, what, dialogs)
  })

/** The element as it is now, with the reading that it came from. */
export const again = Effect.fnUntraced(function* ({ session, window }: ActionContext, key: string) {
  const desktop = yield* readDesktop(session, session.reading(`element ${window.info.windowId}`))
  const now = withId(desktop, window.info.windowId)
  return { desktop, seen: now && (yield* locate(desktop, now, key)) }
})

export const requireUnblocked = (desktop: Desktop, window: Window) => {
  if (window.info.enabled) return Effect.void
  const dialog = popupsOf(desktop, window).find(({ info }) => info.enabled && info.kind === "dialog")?.info
  return Effect.fail(new GuardFailed({ reason: "blocked", ...(dialog && { dialog }) }))
}

const requireUncovered = (desktop: Desktop, window: Window, at: Point) => {
  const dialog = popupsOf(desktop, window).find(({ info }) => info.kind === "dialog" && contains(info.rect, at))?.info
  return dialog ? Effect.fail(new GuardFailed({ reason: "covered", dialog })) : Effect.void
}

/** Checks a place. A point is checked before the window is raised, which changes how it looks. */
export const targetOf = Effect.fnUntraced(function* (
  { session, desktop, window }: ActionContext,
  place: Place,
  expected: ExpectedWindow,
  guarded: ReadonlyMap<string, Seen>,
) {
  if ("key" in place) {
    const seen = guarded.get(place.key)
    if (seen === undefined) return yield* new GuardFailed({ reason: "facts", index: 0 })
    yield* requireUnblocked(desktop, seen.around.window)
    return seen
  }
  const { x } = session
  if (!x) yield* requireKnownPlace(desktop, window, place)
  if (!window.viewable) {
    return yield* new Unsupported({
      detail: "The window is minimised or on another workspace, so nothing in it has a position. Activate it first.",
    })
  }
  yield* requireUnblocked(desktop, window)
  const [now, then = now] = [window.info.rect, expected.rect]
  if (then.width !== now.width || then.height !== now.height) return yield* new GuardFailed({ reason: "resized" })
  const at: Point = { x: place.x + now.x - then.x, y: place.y + now.y - then.y }
  const inMenu = popupsOf(desktop, window).some(({ info }) => info.kind === "menu" && contains(info.rect, at))
  if (!contains(now, at) && !inMenu) return yield* new GuardFailed({ reason: "outside" })
  yield* requireUncovered(desktop, window, at)
  const over = place.over === undefined ? undefined : guarded.get(place.over)
  if (over && !contains(yield* rectOf(desktop.ask, over), at)) return yield* new GuardFailed({ reason: "moved" })
  if (x && place.frame !== undefined && !inMenu) yield* requireSamePixels(x, desktop, window, place.frame, at)
  return at
})

export const scrollIntoView = (context: ActionContext, { node }: Seen) =>
  send(context, node, method("Component", "ScrollTo", "u", SCROLL_ANYWHERE))

/** Where the real pointer must go for a target, or for the window. An element that is out of sight is scrolled into it. */
export const pointOf = Effect.fnUntraced(function* (context: ActionContext, target: Target | undefined) {
  if (target && !isElement(target)) return target
  if (target === undefined) {
    yield* requireUnblocked(context.desktop, context.window)
    return centreOf(context.window.info.rect)
  }
  const visiblePart = Effect.gen(function* () {
    const { desktop, seen } = yield* again(context, target.node.key)
    if (!seen || !hasState(seen.states, "showing")) return undefined
    const { window, scroller } = seen.around
    const isInMenu = seen.type === "MenuItem" || seen.isChoice
    const frames = isInMenu ? [] : [window.info.rect, ...(scroller ? [yield* viewOf(desktop.ask, scroller, seen)] : [])]
    const part = frames.filter(({ width }) => width > 0).reduce(intersection, yield* rectOf(desktop.ask, seen))
    return part.width > 0 ? { desktop, window, seen, part, at: centreOf(part) } : undefined
  })
  let part = yield* visiblePart
  if (!part && isBrowser(target.toolkit)) {
    yield* scrollIntoView(context, target)
    // A page may scroll smoothly, and Firefox reports a place some frames after it has changed.
    const places: Array<string> = []
    const isSteady = (now: typeof part) => {
      places.unshift(JSON.stringify(now?.at))
      return now && places[0] === places[1] && places[0] === places[STEADY_READINGS - 1]
    }
    part = yield* until(5000, () => Effect.delay(visiblePart, 80), isSteady)
  }
  if (!part) return yield* new Unsupported({ detail: `${labelOf(target)} is out of sight. Scroll it into view first.` })
  if (target.type !== "MenuItem") yield* requireUncovered(part.desktop, part.window, part.at)
  if (target.toolkit !== "gtk4") return part.at
  const detail = `GTK 4 gives the place of ${labelOf(target)} too roughly for the mouse to hit it. Use the keys, or click a point from a screenshot.`
  return (yield* surePointOf(part.desktop, part.seen, part.part)) ?? (yield* new Unsupported({ detail }))
})
