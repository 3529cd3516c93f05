/** Looks elements up by selector. */
import * as Effect from "effect/Effect"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import { isFromPicture, PICTURE } from "../../../domain/desktop/ocr/keys.ts"
import { nearestTo } from "../../../domain/desktop/ocr/likeness.ts"
import { GuardFailed } from "../../../domain/desktop/protocol/guard.ts"
import type { Surface } from "../../../domain/desktop/protocol/looks.ts"
import type { OpParams } from "../../../domain/desktop/protocol/ops.ts"
import type { Element, ExpectedWindow } from "../../../domain/desktop/protocol/shapes.ts"
import { listingOf } from "../../../domain/desktop/rules/paging.ts"
import { isRow } from "../../../domain/desktop/rules/rows.ts"
import * as Selectors from "../../../domain/desktop/rules/selectors.ts"
import { explain, type Guard, keepsChanging } from "../../../domain/desktop/rules/staleness.ts"
import type { ElementTarget, ExpectedElement, Selector } from "../../../domain/desktop/steps.ts"
import type { ReadError } from "../../../services/desktop/Desktop.ts"
import { visibleMatches } from "./hiddenText.ts"
import type { Send } from "./requests.ts"

/** Of each list, a first search looks at this many rows, so that a long list does not slow the controls round it. */
export const FIRST_ROWS = 50
const MAX_MATCHES = 40
const MAX_NEAR = 5

export const withGuards = <A, E extends { readonly _tag: string }>(
  request: Effect.Effect<A, E>,
  guards: ReadonlyArray<Guard> = [],
) =>
  Effect.mapError(request, (error) =>
    error instanceof GuardFailed ? (explain(error, guards) ?? keepsChanging()) : (error as Exclude<E, GuardFailed>),
  )

/** Searches all rows only where the first ones leave the answer open. */
export const search = Effect.fnUntraced(function* (
  send: Send,
  params: OpParams<"find">,
  isAnswered: (surfaces: ReadonlyArray<Surface>) => boolean,
) {
  const { surfaces } = yield* withGuards(send("find", { ...params, maxRows: FIRST_ROWS }))
  if (surfaces.every(({ cut }) => cut !== "rows") || isAnswered(surfaces)) return surfaces
  return (yield* withGuards(send("find", params))).surfaces
})

const nearestMatches = (surfaces: ReadonlyArray<Surface>) => {
  const ordered = Selectors.nearestFirst(surfaces)
  const index = ordered.findIndex(({ elements }) => elements.length > 0)
  return {
    matches: index < 0 ? [] : Selectors.likeliest(ordered[index]!),
    searched: index < 0 ? ordered : ordered.slice(0, index + 1),
  }
}

/** A row may have a twin further down its list. A control wins over the rows that were not looked at. */
const needsNoMoreRows = (surfaces: ReadonlyArray<Surface>) => {
  const { matches, searched } = nearestMatches(surfaces)
  if (matches.length > 1 || searched.every(({ cut }) => cut === undefined)) return true
  return (
    searched.slice(0, -1).every(({ cut }) => cut === undefined) &&
    matches.some((match) => Selectors.isFirstChoice(match) && !isRow(match))
  )
}

/** From the likeliest matches, and all that was found in their window, to the elements that suit the step. */
export type Suiting = (
  matches: ReadonlyArray<Element>,
  surface: Surface,
) => Effect.Effect<ReadonlyArray<Element>, ReadError>

const theOne = Effect.fnUntraced(function* (
  send: Send,
  params: OpParams<"find">,
  selector: Selector,
  suiting?: Suiting,
) {
  const first = yield* search(send, params, needsNoMoreRows)
  // The parts of one view may fill the answer, and hide a second view with that id.
  const surfaces = Selectors.isViewWithParts(selector, nearestMatches(first).matches)
    ? yield* search(send, { ...params, filter: { ...params.filter, pattern: "grid" } }, needsNoMoreRows)
    : first
  const { matches: all, searched } = nearestMatches(surfaces)
  const matches = Selectors.spelledAs(selector, suiting && all.length > 0 ? yield* suiting(all, searched.at(-1)!) : all)
  if (matches.length > 1) return yield* Selectors.ambiguous(selector, matches)
  if (searched.some(({ cut }) => cut === "time")) {
    return yield* new Unsupported({
      detail: `The window is too large or too slow to search for ${Selectors.selectorText(selector)}. Find the element with screen_read and its search, and give its id.`,
    })
  }
  return { match: matches[0], surfaces }
})

/** They are only offered: a name that differs by a letter may be another button's. */
const misreadingsOf = (send: Send, surfaces: ReadonlyArray<Surface>, name: string) =>
  Effect.forEach(
    surfaces.filter(({ source }) => source.endsWith(PICTURE)),
    ({ window: { windowId } }) => send("list", { window: { windowId }, ...listingOf({}) }),
  ).pipe(
    Effect.map((listings) => listings.flatMap(({ elements }) => elements).filter(isFromPicture)),
    Effect.map((elements) => nearestTo(name, elements)),
    Effect.orElseSucceed(() => []),
  )

const wholeSearch = (window: OpParams<"find">["window"], selector: Selector) => ({
  window,
  enabledOnly: true,
  filter: Selectors.wholeFilter(selector),
  take: MAX_MATCHES,
  closedMenus: true,
})

/** The request that `select` begins with. */
export const firstSearchFor = (window: ExpectedWindow, selector: Selector): OpParams<"find"> => ({
  ...wholeSearch(window, selector),
  maxRows: FIRST_ROWS,
})

/** The one element that a selector means now. */
export const select = Effect.fnUntraced(function* (
  send: Send,
  window: OpParams<"find">["window"],
  selector: Selector,
  suiting?: Suiting,
) {
  const among = { window, enabledOnly: true }
  const { match, surfaces } = yield* theOne(send, wholeSearch(window, selector), selector, suiting)
  if (match) return match
  if (surfaces.every(({ window }) => !window.enabled)) {
    return yield* withGuards(Effect.fail(new GuardFailed({ reason: "blocked" })))
  }
  const part = { ...among, filter: Selectors.partFilter(selector), take: MAX_NEAR, maxRows: FIRST_ROWS }
  const inPart = (yield* withGuards(send("find", part))).surfaces
  const near = (yield* Effect.forEach(inPart, (surface) => visibleMatches(send, surface, part.filter))).flat()
  const { name } = selector
  // A closed menu's entry of that very name is the one that was meant.
  if (name !== undefined && near.length > 0 && surfaces.every(({ inClosedMenus = [] }) => inClosedMenus.length === 0)) {
    const filter = Selectors.decoratedFilter({ ...selector, name })
    const decorated = yield* theOne(send, { ...among, filter, take: MAX_MATCHES }, selector, suiting)
    if (decorated.match) return decorated.match
  }
  const usable = surfaces.filter(({ window }) => window.enabled)
  const misread = name !== undefined && near.length === 0 ? yield* misreadingsOf(send, usable, name) : []
  return yield* Selectors.notFound(selector, surfaces, near.slice(0, MAX_NEAR), misread.slice(0, MAX_NEAR))
})

/** What was just found is held to the name only if it was found by that: a timer's name changes by itself. */
export const asExpected = ({ key, controlType, name }: Element, selector: Selector = {}): ExpectedElement => ({
  key,
  controlType,
  ...(selector.name !== undefined && { name }),
})

export const resolve = (send: Send, window: OpParams<"find">["window"], target: ElementTarget) =>
  "selector" in target
    ? Effect.map(select(send, window, target.selector), (element) => asExpected(element, target.selector))
    : Effect.succeed(target)

const area = ({ rect }: Element) => rect.width * rect.height

/** `undefined` when nothing in the window says that it scrolls. */
export const largestScrollable = (send: Send, window: ExpectedWindow) =>
  Effect.map(
    withGuards(send("find", { window, filter: { pattern: "scroll" }, take: 9, maxRows: 0, withWindow: true })),
    ({ surfaces }) => surfaces[0]?.elements.filter(({ enabled }) => enabled).toSorted((a, b) => area(b) - area(a))[0],
  )
