import { contains, overlap } from "./geometry.ts"
import type { Element } from "./results.ts"

const LABEL = { width: 28, height: 13 }
/** A guess at the usual font, which only decides where a label goes. */
const CHARACTER_WIDTH = 6

/** Their text starts at the left, where a label would hide it. */
const leftAligned = [
  "Edit",
  "Document",
  "Terminal",
  "ComboBox",
  "ListItem",
  "DataItem",
  "HeaderItem",
  "MenuItem",
  "TreeItem",
  "CheckBox",
  "RadioButton",
]
const fields = ["Edit", "Document", "ComboBox"]

/** The label's top left corner: in or beside the element, where it hides the least text. */
const placeOf = (
  { controlType, name, rect: { x, y, width, height } }: Element,
  inBar: boolean,
  holdsOthers: boolean,
) => {
  if (inBar) return { x, y: y - LABEL.height + 2 }
  if (!leftAligned.includes(controlType)) return { x, y: holdsOthers ? y + Math.max(0, height - LABEL.height) : y }
  const hasRoom = fields.includes(controlType) || name.length * CHARACTER_WIDTH + LABEL.width <= width
  return { x: x + Math.max(0, hasRoom ? width - LABEL.width : width), y }
}

/** In a row of small buttons, a label that would cover its neighbour's moves below or above its element. */
const clearOf = (
  taken: ReadonlyArray<Element["rect"]>,
  label: Element["rect"],
  own: Element["rect"],
  picture: Element["rect"],
) =>
  [label.y, own.y + own.height - LABEL.height, own.y + own.height, own.y - LABEL.height]
    .map((y) => ({ ...label, y }))
    .find((place) => contains(picture, place) && !taken.some((other) => overlap(other, place))) ?? label

/** Where to draw ids on a picture: on what can be operated, not on labels, containers or what an open menu hides. */
export const marksFor = (elements: ReadonlyArray<Element>, picture: Element["rect"]) => {
  const menus = elements.filter(({ controlType }) => controlType === "Menu")
  const bars = elements.filter(({ controlType }) => controlType === "MenuBar")
  const taken: Array<Element["rect"]> = []
  return elements.flatMap((element, index) => {
    const { elementId, controlType, rect, depth, patterns, states } = element
    const holdsOthers = (elements[index + 1]?.depth ?? 0) > depth
    if (controlType === "Text" || ((holdsOthers || controlType === "Group") && patterns.length === 0)) return []
    if (rect.width === 0 || states.includes("offscreen")) return []
    const isEntry = controlType === "MenuItem"
    const beside = placeOf(element, isEntry && bars.some((bar) => contains(bar.rect, rect)), holdsOthers)
    const corner = contains(picture, beside) ? beside : rect
    if (!isEntry && menus.some((menu) => contains(menu.rect, corner))) return []
    const label = { x: corner.x, y: corner.y, width: elementId.length * CHARACTER_WIDTH + 2, height: LABEL.height }
    const place = clearOf(taken, label, rect, picture)
    taken.push(place)
    return [{ label: elementId, rect: place }]
  })
}
