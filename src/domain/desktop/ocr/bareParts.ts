/** Which parts of a window its tree says nothing about. */
import { centreOf, contains, grown, overlap, union } from "../geometry.ts"
import type { Element, Rect, Snapshot } from "../protocol/shapes.ts"

export interface BareParts {
  /** The tree has nothing but bars. */
  readonly isWhole: boolean
  readonly areas: ReadonlyArray<Rect>
  readonly masks: ReadonlyArray<Rect>
}

const BAR = /^(?:Menu|MenuBar|TitleBar|ToolBar|StatusBar|ScrollBar)$/
/** A name on one of these says what it is, not what it shows. */
const SURFACE = /^(?:Pane|Custom|Image|Window)$/
const ROW = /^(?:List|Data|Tree)Item$/
/** Apps are full of small empty panes, and a picture for each read would slow them all. */
const SMALLEST_SHARE = 0.1

const size = ({ width, height }: Rect) => width * height
const isShown = ({ rect, states }: Element) => size(rect) > 0 && !states.includes("offscreen")

const saysSomething = ({ controlType, name, value, patterns }: Element) =>
  Boolean(value) ||
  patterns.includes("text") ||
  patterns.includes("value") ||
  (name !== "" && !SURFACE.test(controlType))

const isIcon = ({ controlType, rect }: Element, window: Rect) =>
  controlType === "Image" && size(rect) < SMALLEST_SHARE * size(window)

const outsideBars = (elements: ReadonlyArray<Element>) => {
  let barDepth = Infinity
  return elements.filter(({ controlType, depth }) => {
    if (depth <= barDepth) barDepth = BAR.test(controlType) ? depth : Infinity
    return barDepth === Infinity
  })
}

/** The entries of each menu that its app draws itself, as AWT does, and so names none of. */
export const drawnMenus = (elements: ReadonlyArray<Element>, type: "Menu" | "MenuBar"): Array<Array<Element>> =>
  elements.flatMap(({ controlType, depth }, index) => {
    if (controlType !== type) return []
    const end = elements.findIndex((other, at) => at > index && other.depth <= depth)
    const entries = elements.slice(index + 1, end < 0 ? undefined : end).filter((one) => one.depth === depth + 1)
    const isDrawn = entries.every((one) => one.controlType === "MenuItem" && one.name === "" && isShown(one))
    return isDrawn && entries.length > 0 ? [entries] : []
  })

/** What runs up to another window's edge may go on under it. */
export const isHidden = (rect: Rect, covers: ReadonlyArray<Rect>): boolean =>
  covers.some((cover) => overlap(cover, grown(rect, 6)))

/** Tk gives each widget a pane with no name. Only those that the picture says nothing of are worth a line. */
export const withoutBlankPanes = (tree: ReadonlyArray<Element>, read: ReadonlyArray<Element>): Array<Element> => {
  const content = new Set(outsideBars(tree))
  return tree.flatMap((element, index) => {
    const { rect, depth } = element
    if (!content.has(element)) return [element]
    const isLeaf = (tree[index + 1]?.depth ?? 0) <= depth
    const isRead = read.some((one) => one.depth > 0 && overlap(rect, one.rect))
    return isLeaf && !isRead && Math.min(rect.width, rect.height) >= 8 ? [{ ...element, depth: 0 }] : []
  })
}

/** With `isSubtree`, the caller asked for this very element, so no size is too small. */
export const barePartsOf = ({ window, elements, cut }: Snapshot, isSubtree = false): BareParts | undefined => {
  if (cut || window.minimized || window.hung) return undefined
  const content = isSubtree ? elements : outsideBars(elements)
  const described = content.filter(saysSomething)
  // An open menu is a window with a picture of its own.
  const drawnBars = drawnMenus(elements, window.kind === "menu" ? "Menu" : "MenuBar").map((entries) =>
    entries.map(({ rect }) => rect).reduce(union),
  )
  if (described.length === 0) {
    if (isSubtree)
      return elements[0] && isShown(elements[0]) ? { isWhole: false, areas: [elements[0].rect], masks: [] } : undefined
    const inContent = new Set(content)
    const bars = elements.filter((element) => !inContent.has(element) && isShown(element))
    const masks = bars.map(({ rect }) => rect).filter((rect) => !drawnBars.some((bar) => overlap(bar, rect)))
    return { isWhole: true, areas: [window.rect], masks }
  }
  // A dialog of nothing but buttons has painted its question itself, as one with Delphi's labels does.
  if (!isSubtree && window.kind === "dialog" && described.every(({ controlType }) => controlType === "Button")) {
    const drawn = elements.filter((one) => isShown(one) && (saysSomething(one) || isIcon(one, window.rect)))
    return { isWhole: false, areas: [window.rect], masks: drawn.map(({ rect }) => rect) }
  }
  const areas = content.filter((element, index) => {
    const { controlType, depth, rect } = element
    if ((content[index + 1]?.depth ?? 0) > depth || !isShown(element) || saysSomething(element)) return false
    if (ROW.test(controlType)) return true
    // The page of a tab may be an empty pane behind its controls.
    return (
      SURFACE.test(controlType) &&
      size(rect) >= SMALLEST_SHARE * size(window.rect) &&
      !described.some(
        (other) => isShown(other) && size(other.rect) < size(rect) && contains(rect, centreOf(other.rect)),
      )
    )
  })
  const rects = [...drawnBars, ...areas.map(({ rect }) => rect)]
  return rects.length > 0 ? { isWhole: false, areas: rects, masks: [] } : undefined
}
