/** Lists and searches a window's elements, and checks a guard against them. */
import * as Effect from "effect/Effect"
import { hasState, isField, isSubmenu } from "../../../domain/desktop/linux/accessibles.ts"
import { type Facts, GuardFailed } from "../../../domain/desktop/protocol/guard.ts"
import type { Filter, Listing, Surface } from "../../../domain/desktop/protocol/looks.ts"
import type { OpParams } from "../../../domain/desktop/protocol/ops.ts"
import type { Element, Snapshot } from "../../../domain/desktop/protocol/shapes.ts"
import { passes } from "../../../domain/desktop/rules/selectors.ts"
import { keepFrame, withColors } from "./capture.ts"
import { MAX_TEXT } from "./contents.ts"
import { describe } from "./describe.ts"
import { type Seen } from "./elements.ts"
import { dialogOver, isModal, noteDialog } from "./innerDialogs.ts"
import { type Ask, until } from "./Pending.ts"
import { hasUnlistedEditor } from "./qtFocus.ts"
import { OLD_ROWS } from "./qtRootedViews.ts"
import { cellAt, placeOfCell } from "./tables.ts"
import { locate, type Place, startsOf, topOf, walk, type Walk } from "./tree.ts"
import type { Window } from "./Window.ts"
import { type Desktop, popupsOf } from "./desktop.ts"

const SOURCE = "atspi"
const BUDGET_MS = 10_000
const FADES_MS = 1000
export const SHORT_VALUE = 1000

const NO_TREE =
  "This app shows no elements. Browsers, Electron and Qt apps show theirs when app_launch has started them, or after enable_accessibility and a restart. Until then, work from its picture."

export const PAGE_TO_COME =
  "The browser has not described its page yet, so the page's elements are missing. Read again."

const holds = (facts: Facts, now: Element) =>
  (["controlType", "name", "enabled", "checksum"] as const).every(
    (field) => (facts[field] ?? now[field]) === now[field],
  ) &&
  (facts.patterns ?? now.patterns).join() === now.patterns.join() &&
  (facts.traits === undefined || facts.traits.join() === (now.traits ?? []).join()) &&
  (facts.has ?? []).every((state) => now.states.includes(state)) &&
  !facts.lacks?.some((state) => now.states.includes(state))

/** The guarded elements by their keys. */
export const checkGuard = Effect.fnUntraced(function* (desktop: Desktop, window: Window, guard: ReadonlyArray<Facts>) {
  const check = Effect.fnUntraced(function* ({ key }: Facts) {
    const seen = yield* locate(desktop, window, key)
    return { seen, now: seen && (yield* describe(desktop.ask, seen, SHORT_VALUE)) }
  })
  const found = yield* Effect.forEach(guard, check, { concurrency: "unbounded" })
  for (const [index, { now }] of found.entries()) {
    const facts = guard[index]!
    if (now ? !holds(facts, now) : !facts.mayBeGone)
      return yield* new GuardFailed({ reason: "facts", index, ...(now && { now }) })
  }
  return new Map(found.flatMap(({ seen }) => (seen ? [[seen.node.key, seen]] : [])))
})

/** Reads no more of an element than it takes to rule it out. */
const searchFor = (ask: Ask, filter: Filter | undefined): Pick<Walk, "wanted" | "cellsOf"> => {
  if (filter === undefined) return { wanted: () => Effect.succeed(true) }
  const mayPass = passes({ controlType: filter.controlType, name: filter.name })
  const test = passes(filter)
  const place = placeOfCell(filter.nameHolds ?? "")
  return {
    wanted: (seen) =>
      mayPass({ controlType: seen.type, name: seen.name, automationId: "", patterns: [] })
        ? Effect.map(describe(ask, seen, MAX_TEXT), test)
        : Effect.succeed(false),
    ...(place && {
      cellsOf: ({ node }) => Effect.map(cellAt(ask, node, place.row, place.column), (cell) => (cell ? [cell] : [])),
    }),
  }
}

/** A dialog with no name is not listed, and blocks all the same. */
const notingDialogs = ({ wanted, ...rest }: ReturnType<typeof searchFor>) => ({
  ...rest,
  evenUnlisted: true,
  wanted: (seen: Seen) => (noteDialog(seen), seen.isListed ? wanted(seen) : Effect.succeed(false)),
})

const describeAll = (ask: Ask, found: ReadonlyArray<Seen>, maxValueLength: number) => {
  const withModal = Effect.fnUntraced(function* (seen: Seen) {
    const element = yield* describe(ask, seen, maxValueLength)
    return (yield* isModal(ask, seen)) ? { ...element, states: [...element.states, "modal" as const] } : element
  })
  return Effect.forEach(found, withModal, { concurrency: "unbounded" })
}

/** Only a choice between matches needs to know which are behind a dialog. */
const describeMatches = Effect.fnUntraced(function* (desktop: Desktop, found: ReadonlyArray<Seen>, toActOn = false) {
  const elements = yield* describeAll(desktop.ask, found, SHORT_VALUE)
  if (!toActOn || found.length < 2) return elements
  const overEach = (now: Desktop) => Effect.forEach(found, (seen) => dialogOver(now, seen))
  const anew = () => overEach({ ...desktop, ask: desktop.session.reading() })
  const first = yield* overEach(desktop)
  // A dialog that covers them all may be fading.
  const dialogs = first.every(Boolean) ? yield* until(FADES_MS, anew, (over) => !over.every(Boolean)) : first
  return elements.map((element, index) => (dialogs[index] ? { ...element, blocked: true } : element))
})

const startsIn = (desktop: Desktop, window: Window) =>
  Effect.flatMap(topOf(desktop, window), (top) => startsOf(desktop.ask, top))

export const snapshotOf = Effect.fnUntraced(function* (desktop: Desktop, window: Window, listing: Listing) {
  const { ask, session } = desktop
  const { root, skip, take, maxDepth } = listing
  const popups = popupsOf(desktop, window)
  const menus = popups.filter(({ info }) => info.kind === "menu").toReversed()
  const starts: Array<Place> = root
    ? [...(yield* checkGuard(desktop, window, [root])).values()].map(({ node, around }) => ({
        node,
        around: { ...around, depth: 0, above: "" },
      }))
    : (yield* Effect.forEach([...menus, window], (each) => startsIn(desktop, each), {
        concurrency: "unbounded",
      })).flat()
  const options = {
    ...notingDialogs(searchFor(ask, listing.filter)),
    enough: skip + take + 1,
    maxDepth,
    skipsRows: !listing.filter && !root,
    endsAt: Date.now() + BUDGET_MS,
  }
  const walked = yield* walk(ask, starts, options)
  const cut = walked.found.length > skip + take ? "elements" : walked.cut === "rows" ? undefined : walked.cut
  const elements = yield* describeAll(ask, walked.found.slice(skip, skip + take), listing.maxValueLength)
  const x = window.viewable ? session.x : undefined
  const note = [
    starts.length === 0 && window.info.kind !== "menu" && NO_TREE,
    walked.pageToCome && PAGE_TO_COME,
    walked.oldRows && OLD_ROWS,
    session.x === undefined && "Wayland: positions are within the window, and points and the real mouse are refused.",
    walked.skippedRows &&
      "Of a long list, only the rows near those in sight are shown. A name, a search or read_table reaches the others.",
    walked.skippedChoices &&
      "The choices of a combo box that has very many are left out. Type one's name into the box, or search for it.",
  ].find(Boolean)
  const snapshot: Snapshot = {
    window: window.info,
    source: SOURCE,
    elements: x && listing.pixels ? yield* withColors(x, desktop, window, elements) : elements,
    popups: popups.map(({ info }) => info),
    ...(cut && { cut }),
    ...((yield* hasUnlistedEditor(desktop, window)) && { hasUnlistedEditor: true }),
    ...(x && listing.keepFrame && { frame: yield* keepFrame(x, desktop, window) }),
    ...(note && { note }),
  }
  return snapshot
})

/** For callers whose own result stands without it. */
export const snapshotIfPossible = (desktop: Desktop, window: Window | undefined, listing: Listing | undefined) =>
  window && listing ? Effect.orElseSucceed(snapshotOf(desktop, window, listing), () => undefined) : Effect.undefined

/** For each matching entry of a closed menu, the names that lead to it. */
const inClosedMenus = Effect.fnUntraced(function* (
  ask: Ask,
  starts: ReadonlyArray<Place>,
  filter: Filter,
  endsAt: number,
) {
  const isBar = ({ type }: Seen) => Effect.succeed(type === "MenuBar")
  const bars = (yield* walk(ask, starts, { wanted: isBar, enough: 1, maxRows: 0, endsAt })).found
  const { found } = yield* walk(ask, bars, { ...searchFor(ask, undefined), enough: 3000, evenHidden: true, endsAt })
  const test = passes(filter)
  const path: Array<Seen> = []
  return found.flatMap((seen) => {
    if (seen.type !== "MenuItem") return []
    while ((path.at(-1)?.around.depth ?? -1) >= seen.around.depth) path.pop()
    path.push(seen)
    const fits = test({ controlType: seen.type, name: seen.name, automationId: "", patterns: [] })
    return fits ? [path.map(({ name }) => name).filter((name, index, names) => name !== names[index - 1])] : []
  })
})

export const search = (desktop: Desktop, window: Window, params: OpParams<"find">) => {
  const { ask } = desktop
  const { filter, take, maxRows } = params
  const endsAt = Date.now() + 2 * BUDGET_MS
  const popups = popupsOf(desktop, window)
  const searchIn = Effect.fnUntraced(function* (each: Window) {
    const starts = params.enabledOnly && !each.info.enabled ? [] : yield* startsIn(desktop, each)
    const { found, cut, pageToCome, oldRows } = yield* walk(ask, starts, {
      ...notingDialogs(searchFor(ask, filter)),
      enough: take,
      maxRows,
      endsAt,
    })
    const surface: Surface = {
      window: each.info,
      source: SOURCE,
      elements: yield* describeMatches(desktop, found, params.enabledOnly),
      ...((cut === "rows" || cut === "time") && { cut }),
      ...(oldRows && { note: OLD_ROWS }),
      ...(pageToCome && { note: PAGE_TO_COME }),
      ...(starts.length === 0 && each.info.enabled && each.info.kind !== "menu" && { note: NO_TREE }),
      ...(popups.some(({ info }) => info.kind === "menu") && { menuOpen: true }),
      ...(found.length === 0 &&
        params.closedMenus && { inClosedMenus: yield* inClosedMenus(ask, starts, filter, endsAt) }),
    }
    return surface
  })
  return Effect.forEach([window, ...popups], searchIn, { concurrency: "unbounded" })
}

/** What is typed may go to these too: a list or a box looks for the row that starts so. */
const HEEDS_LETTERS = new Set(["Spinner", "ComboBox", "List", "Table", "Tree", "Terminal"])

/** The element that has the focus. A page keeps saying so of itself while one of its fields has it. */
export const focusedIn = Effect.fnUntraced(function* (desktop: Desktop, window: Window) {
  const isFocused = (seen: Seen) => hasState(seen.states, "focused") && seen.type !== "TabItem" && !isSubmenu(seen)
  const isText = ({ states, type }: Seen) => hasState(states, "editable") && (type === "Edit" || type === "Document")
  const { found } = yield* walk(desktop.ask, yield* startsIn(desktop, window), {
    wanted: (seen) => Effect.succeed(isFocused(seen) || isText(seen) || isField(seen) || HEEDS_LETTERS.has(seen.type)),
    enough: Infinity,
    maxRows: 200,
    endsAt: Date.now() + BUDGET_MS,
    cellsOf: () => Effect.succeed([]),
  })
  // GTK and Qt tell of no focus in a window that is not in front, so it is known only where nothing else takes text.
  // A main window's only line may be a toolbar's, above a canvas that has the keyboard and is no element.
  const only = found.length === 1 && !window.info.foreground ? found[0] : undefined
  const isItsSubject = only && isText(only) && (hasState(only.states, "multiline") || window.info.kind === "dialog")
  // In Qt, each list's current row says that it has the focus, and so does a button that passes it on to a field.
  const qtField = found.findLast((seen) => seen.toolkit === "qt" && isFocused(seen) && isText(seen))
  return qtField ?? found.findLast(isFocused) ?? (isItsSubject ? only : undefined)
})
