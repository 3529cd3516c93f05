import { centreOf, contains, overlap } from "./geometry.ts"
import type { Observation } from "./Observation.ts"
import { isHidden } from "./ocr/bareParts.ts"
import { PICTURE } from "./ocr/keys.ts"
import { changedArea } from "./ocr/tiles.ts"
import type { Rect, State, WindowInfo } from "./protocol/shapes.ts"
import { type Changes, type Element, WindowFact } from "./results.ts"
import { isRow } from "./rules/rows.ts"

const elementsOf = (observation: Observation | undefined) =>
  new Map(observation?.seen.map(({ element }) => [element.elementId, element]))

const placeWithin = ({ x, y, width, height }: Rect, window: Rect) =>
  `${x - window.x} ${y - window.y} ${width} ${height}`

const isShown = ({ states }: Element) => !states.includes("offscreen")

const isCollapsed = (element: Element | undefined) => element?.states.includes("collapsed") ?? false

const factsChanged = (old: WindowInfo, now: WindowInfo) =>
  WindowFact.literals.filter((fact) => JSON.stringify(old[fact]) !== JSON.stringify(now[fact]))

/** Losing the focus is not news: the element that gained it is. */
const statesDiffer = (old: ReadonlyArray<State>, now: ReadonlyArray<State>) =>
  now.some((state) => !old.includes(state)) || old.some((state) => state !== "focused" && !now.includes(state))

const checksumsOf = (observation: Observation | undefined) =>
  new Map(observation?.seen.map(({ element, checksum }) => [element.elementId, checksum]))

/** With `isEdited`, the value has changed, if only beyond what is shown of it. */
const differences = (old: Element, now: Element, isEdited: boolean): Changes["changed"][number]["was"] => ({
  ...(old.name !== now.name && { name: old.name }),
  ...((isEdited || (old.value ?? "") !== (now.value ?? "")) && { value: old.value ?? "" }),
  ...(statesDiffer(old.states, now.states) && { states: old.states }),
  ...(old.enabled !== now.enabled && { enabled: old.enabled }),
})

/** The matches of a search are no tree, and have no parents. */
const withParents = (observation: Observation | undefined): Changes["added"] => {
  const ancestors: Array<string> = []
  return (observation?.seen ?? []).map(({ element }) => {
    ancestors[element.depth] = element.elementId
    const parentId = observation?.view.search ? undefined : ancestors[element.depth - 1]
    return parentId === undefined ? element : { ...element, parentId }
  })
}

/** After a read that stopped early, what came after its last known element may only have been pushed off the page. */
const withinReach = (earlier: Changes["added"], after: Observation, now: ReadonlyMap<string, Element>) =>
  after.cut === "elements" || after.cut === "time"
    ? earlier.slice(0, earlier.findLastIndex(({ elementId }) => now.has(elementId)) + 1)
    : earlier

/** Text of a picture that another window now hides has not thereby gone. */
const isCovered = ({ states, rect }: Element, { picture }: Observation) =>
  states.includes("ocr") && picture !== undefined && isHidden(rect, picture.covers)

/** A caret or a focus ring changes the box round such text by a few pixels. */
const staysPut = (earlier: Element, { states, rect }: Element) =>
  states.includes("ocr") && contains(earlier.rect, centreOf(rect))

/** Beside a picture, a blank widget is listed only while no text is read on it. It has not thereby gone. */
const isWrittenOn = ({ controlType, name, value, states, rect }: Element, { seen }: Observation) =>
  name === "" &&
  value === undefined &&
  !states.includes("ocr") &&
  !isRow({ controlType }) &&
  seen.some(({ element: read }) => read.depth > 0 && read.states.includes("ocr") && overlap(read.rect, rect))

const isSeenWhole = ({ source, picture }: Observation) => source === PICTURE && picture?.covers.length === 0

/** Only the parts that were read are compared, so beside a tree or under a cover no change proves nothing. */
const pictureChange = (before: Observation, after: Observation) => {
  const area = before.picture && after.picture && changedArea(before.picture, after.picture)
  return area === null && !(isSeenWhole(before) && isSeenWhole(after)) ? undefined : area
}

/** How `after` differs from an earlier observation of the same window. With none, every element is new. */
export const changesBetween = (before: Observation | undefined, after: Observation): Changes => {
  const old = elementsOf(before)
  const now = elementsOf(after)
  const kept = [...now.values()].flatMap((element) => {
    const earlier = old.get(element.elementId)
    return earlier ? [{ element, earlier }] : []
  })
  const [oldSums, sums] = [checksumsOf(before), checksumsOf(after)]
  const isEdited = ({ elementId }: Element) => {
    const [oldSum, sum] = [oldSums.get(elementId), sums.get(elementId)]
    return oldSum !== undefined && sum !== undefined && oldSum !== sum
  }
  const hasClosed = (id: string) => isCollapsed(now.get(id)) && !isCollapsed(old.get(id))
  const oldFrame = (before ?? after).window.rect
  const windowChanged = before && factsChanged(before.window, after.window)
  const picture = before && pictureChange(before, after)
  return {
    added: withParents(after).filter(({ elementId }) => !old.has(elementId)),
    removed: withinReach(withParents(before), after, now)
      .filter((element) => !now.has(element.elementId) && !isCovered(element, after))
      .filter((element) => !isWrittenOn(element, after))
      .map(({ elementId, controlType, name, parentId }) => {
        const withParent = parentId !== undefined && (!now.has(parentId) || hasClosed(parentId))
        return { elementId, controlType, name, ...(withParent && { parentId, withParent }) }
      }),
    changed: kept
      .map(({ element, earlier }) => ({ element, was: differences(earlier, element, isEdited(element)) }))
      .filter(({ was }) => Object.keys(was).length > 0),
    moved: kept.filter(
      ({ element, earlier }) =>
        isShown(earlier) &&
        isShown(element) &&
        !staysPut(earlier, element) &&
        placeWithin(earlier.rect, oldFrame) !== placeWithin(element.rect, after.window.rect),
    ).length,
    window: windowChanged?.length !== 0,
    ...(windowChanged?.length && { windowChanged }),
    ...(picture !== undefined && { picture }),
    partial: after.cut !== undefined || Object.keys(after.view).length > 0,
  }
}

/** An app that is busy with a dialog may be read in another way meanwhile, which gives other elements for the same parts. */
const isStopgap = (read: Observation, usual: Observation) =>
  !read.window.enabled && read.source !== usual.source && read.picture === undefined && usual.picture === undefined

/** `read`, with each element as the last of `later` saw it. */
export const asLastSeen = (read: Observation, later: ReadonlyArray<Observation>): Observation => {
  const lastSeen = new Map(later.flatMap(({ seen }) => seen.map((one) => [one.element.elementId, one])))
  const seen = read.seen.map((one) => {
    const last = lastSeen.get(one.element.elementId) ?? one
    return { ...last, element: { ...last.element, depth: one.element.depth } }
  })
  return { ...read, seen }
}

/** What an action changed. What came or went under a stopgap is told once that is over. `others` are newest first. */
export const changesByAction = (
  before: Observation | undefined,
  after: Observation,
  others: ReadonlyArray<Observation>,
): Changes => {
  if (before && isStopgap(after, before)) return { ...changesBetween(before, after), added: [], removed: [] }
  const isAlike = ({ window, source, view }: Observation) =>
    window.windowId === after.window.windowId &&
    source === after.source &&
    JSON.stringify(view) === JSON.stringify(after.view)
  const usual = before && isStopgap(before, after) ? others.find(isAlike) : undefined
  return changesBetween(before && usual ? { ...asLastSeen(usual, [before]), window: before.window } : before, after)
}

const without = <A>(list: ReadonlyArray<A>, known: ReadonlyArray<A>, idOf: (item: A) => string) => {
  const ids = new Set(known.map(idOf))
  return list.filter((item) => !ids.has(idOf(item)))
}

/** The changes of a whole window, and those of a part of it that they lack, such as a match beyond the first page. */
export const merged = (part: Changes, whole: Changes): Changes => {
  const idOf = ({ elementId }: { readonly elementId: string }) => elementId
  return {
    ...whole,
    added: [...whole.added, ...without(part.added, whole.added, idOf)],
    removed: [...whole.removed, ...without(part.removed, whole.removed, idOf)],
    changed: [...whole.changed, ...without(part.changed, whole.changed, ({ element }) => element.elementId)],
  }
}
