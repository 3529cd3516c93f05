/** What became of a window: the `look` operation, and the end of `perform`. */
import * as Effect from "effect/Effect"
import { DesktopLocked } from "../../../domain/desktop/errors.ts"
import { hasState } from "../../../domain/desktop/linux/accessibles.ts"
import type { Inspection, Look } from "../../../domain/desktop/protocol/looks.ts"
import type { OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { ExpectedWindow, Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { lastUsedOf } from "./ActionContext.ts"
import { listApps } from "./apps.ts"
import { scrollBarOf } from "./intoView.ts"
import { attributesOf } from "./contents.ts"
import { describe } from "./describe.ts"
import { type Seen } from "./elements.ts"
import { checksOf } from "./fieldFocus.ts"
import { focusedIn, snapshotIfPossible, snapshotOf } from "./listing.ts"
import { pause } from "./Pending.ts"
import { readProcesses } from "./processes.ts"
import { rangeOf } from "./ranges.ts"
import { isUnheard } from "./textViews.ts"
import type { Session } from "./Session.ts"
import { locate, pairedWith, startsOf, topOf, walk } from "./tree.ts"
import { topLevelsOf } from "./topLevels.ts"
import type { Window } from "./Window.ts"
import { belongsTo, type Desktop, isSameProcess, popupsOf, readDesktop, withId } from "./desktop.ts"

const [SETTLE_MS, STEADY_MS, MAX_OPENED_LISTED] = [1500, 40, 3]

/** The windows of the process, and the dialogs that other processes show for it. */
export const familyOf = (desktop: Desktop, expected: ExpectedWindow) => {
  const window = withId(desktop, expected.windowId)
  return desktop.windows.filter(
    (other) => isSameProcess(expected, other.info) || (window && belongsTo(desktop, other, window)),
  )
}

/** How the app's windows stand, and whether it has one that the window manager has not shown yet. */
export const standingOf = Effect.fnUntraced(function* (desktop: Desktop, expected: ExpectedWindow) {
  const { session, ask } = desktop
  const family = familyOf(desktop, expected)
  const peers = (yield* listApps(session, ask)).filter(({ pid }) => pid === expected.processId)
  const told = yield* Effect.orElseSucceed(
    Effect.forEach(peers, ({ peer }) => topLevelsOf(session, ask, peer)),
    () => undefined,
  )
  const tops = told?.flat() ?? []
  const own = withId(desktop, expected.windowId) && pairedWith(session, expected.windowId)
  // Chromium calls a menu a frame, like a window.
  const isMenu = ({ rect }: { rect: Rect }) =>
    family.some(
      ({ info }) => info.kind === "menu" && info.rect.width === rect.width && info.rect.height === rect.height,
    )
  return {
    windows: family
      .map(({ info }) => `${info.windowId} ${info.enabled}`)
      .toSorted()
      .join(),
    /** The app has put the window away, and the window manager has yet to follow. */
    isClosing: told !== undefined && own !== undefined && tops.every(({ node }) => node.key !== own),
    unshown:
      tops.filter((top) => top.role !== 69 && top.role !== 64 && !isMenu(top)).length -
      family.filter(({ info }) => info.kind !== "menu").length,
  }
})

type Standing = Effect.Success<ReturnType<typeof standingOf>>

export const inspect = Effect.fnUntraced(function* (
  { ask, session }: Desktop,
  seen: Seen,
  subject: NonNullable<Look["subject"]>,
) {
  const told = yield* describe(ask, seen, subject.maxValueLength)
  const element = isUnheard(session, seen) ? { ...told, traits: [...(told.traits ?? []), "unheard" as const] } : told
  // What was typed into a cell is its formula, not the result that it shows.
  const formula = seen.isSheetCell ? (yield* attributesOf(ask, seen.node))?.Formula : undefined
  const bar = subject.axis && (yield* scrollBarOf(ask, seen, subject.axis === "horizontal"))
  const range = told.patterns.includes("range-value") ? yield* rangeOf(ask, seen, told.value) : undefined
  const inspection: Inspection = {
    element: formula ? { ...element, value: `=${formula.replace(/^=/, "").replace(/\\(.)/g, "$1")}` } : element,
    blocked: !seen.around.window.info.enabled,
    ...(element.traits?.includes("singleLine") && { checks: checksOf(session, seen) }),
    ...(range && { range }),
    ...(bar && { scrolled: bar.position }),
  }
  return inspection
})

const subjectOf = Effect.fnUntraced(function* (
  desktop: Desktop,
  window: Window,
  subject: NonNullable<Look["subject"]>,
) {
  if (subject.key !== undefined) {
    const seen = yield* locate(desktop, window, subject.key)
    return seen ? yield* inspect(desktop, seen, subject) : null
  }
  const front = window.info.enabled
    ? window
    : (popupsOf(desktop, window).find(({ info }) => info.enabled && info.kind === "dialog") ?? window)
  const used = lastUsedOf(desktop.session).get(front.info.windowId)
  const seen = (used && (yield* locate(desktop, front, used))) || (yield* focusedIn(desktop, front))
  return seen ? yield* inspect(desktop, seen, subject) : null
})

/** Some of Qt's context menus are in no tree, so only their picture says what they offer. */
const isOnlyDrawn = Effect.fnUntraced(
  function* (desktop: Desktop, menu: Window, window: Window | undefined) {
    const top = window && (yield* topOf(desktop, window))
    if (top?.node.app.toolkit !== "qt" || (yield* topOf(desktop, menu))) return false
    const wanted = ({ type, states }: Seen) =>
      Effect.succeed(type === "Menu" || (type === "ComboBox" && hasState(states, "expanded")))
    const options = { wanted, enough: 1, maxRows: 0, endsAt: Date.now() + SETTLE_MS }
    return (yield* walk(desktop.ask, yield* startsOf(desktop.ask, top), options)).found.length === 0
  },
  Effect.orElseSucceed(() => false),
)

/** What was done stands whatever goes wrong here, so a failure is a `problem` in the answer. */
export const sightOf = Effect.fnUntraced(function* (
  desktop: Desktop,
  expected: ExpectedWindow,
  look: Look,
  known: ReadonlyArray<number>,
) {
  const found = withId(desktop, expected.windowId)
  const window = found && isSameProcess(expected, found.info) ? found : undefined
  const family = familyOf(desktop, expected)
  const opened = family.filter(({ info }) => !known.includes(info.windowId))
  const { processId, startedAt, executablePath } = expected
  const runs =
    family.length > 0 ||
    (yield* readProcesses(desktop.session, [processId])).some((now) => isSameProcess(expected, now))
  const windows = {
    ...(window && { window: window.info }),
    process: runs ? { processId, startedAt, executablePath } : null,
    opened: opened.map(({ info }) => info),
  }
  if (desktop.locked) return { ...windows, problem: new DesktopLocked({ reason: "locked" }) }

  const owner = withId(desktop, look.owner?.windowId)
  const listsOwner = !window || (owner?.info.enabled && window.info.kind === "dialog")
  const readOwn = Effect.all(
    [
      look.subject ? (window ? subjectOf(desktop, window, look.subject) : Effect.succeed(null)) : Effect.undefined,
      look.list && window ? snapshotOf(desktop, window, look.list) : Effect.undefined,
    ],
    { concurrency: 2 },
  ).pipe(
    Effect.match({
      onSuccess: ([subject, snapshot]) => ({
        ...(subject !== undefined && { subject }),
        ...(snapshot && { snapshot }),
      }),
      onFailure: (problem) => ({ problem }),
    }),
  )
  // The window's own listing begins with its open menus.
  const isApart = (each: Window) =>
    each.info.kind !== "menu" || !look.list ? Effect.succeed(true) : isOnlyDrawn(desktop, each, window)
  const dialogs = (yield* Effect.filter(opened, isApart)).slice(0, MAX_OPENED_LISTED)
  const [own, openedSnapshots, ownerSnapshot] = yield* Effect.all(
    [
      readOwn,
      Effect.forEach(dialogs, (each) => snapshotIfPossible(desktop, each, look.listOpened), {
        concurrency: "unbounded",
      }),
      snapshotIfPossible(desktop, listsOwner ? owner : undefined, look.owner?.list),
    ],
    { concurrency: 3 },
  )
  const sight: OpResult<"look"> = {
    ...windows,
    ...own,
    ...(look.listOpened && { openedSnapshots: openedSnapshots.filter((snapshot) => snapshot !== undefined) }),
    ...(ownerSnapshot && { ownerSnapshot }),
  }
  return sight
})

export const topicOf = (windowId: number | string, listing: Look["list"]) =>
  `list ${windowId} ${listing ? JSON.stringify([listing.skip, listing.take, listing.root?.key, listing.filter]) : ""}`

/**
 * Looks once the app's windows have stopped coming and going. `before` is how they stood before an action: if they
 * still stand so, the first reading is the last. A listing during which they changed may be of a window half taken
 * apart, and is made again.
 */
export const lookAt = Effect.fnUntraced(function* (
  session: Session,
  expected: ExpectedWindow,
  look: Look,
  known: ReadonlyArray<number> | undefined,
  before?: Standing,
) {
  const read = () => readDesktop(session, session.reading(topicOf(expected.windowId, look.list)))
  const see = (desktop: Desktop) =>
    sightOf(desktop, expected, look, known ?? familyOf(desktop, expected).map(({ info }) => info.windowId))
  let desktop = yield* read()
  let last = before
  for (let end = Date.now() + SETTLE_MS, isFirst = true; look.settle && Date.now() < end;) {
    const now = yield* standingOf(desktop, expected)
    if (now.windows === last?.windows && !now.isClosing && now.unshown <= Math.max(0, (before ?? now).unshown)) {
      const sight = yield* see(desktop)
      if (!sight.snapshot) return sight
      const after = yield* standingOf(
        yield* readDesktop(session, session.reading(`standing ${expected.windowId}`)),
        expected,
      )
      if (after.windows === now.windows && !after.isClosing) return sight
      // The listing may have used up the time.
      if (isFirst) [end, isFirst] = [Date.now() + SETTLE_MS, false]
    }
    last = now
    yield* pause(STEADY_MS)
    desktop = yield* read()
  }
  return yield* see(desktop)
})
