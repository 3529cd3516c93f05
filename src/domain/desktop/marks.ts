import type { Element } from "./results.ts"

const LABEL_WIDTH = 30

/** Their text starts at the left, where a label would hide it. */
const leftAligned = ["Edit", "Document", "ComboBox", "ListItem", "DataItem", "HeaderItem", "MenuItem"]

/** Where to draw ids on a picture: on what can be operated, not on labels and containers. */
export const marksFor = (elements: ReadonlyArray<Element>) =>
  elements.flatMap(({ elementId, controlType, rect, depth, patterns, states }, index) => {
    const isContainer = (elements[index + 1]?.depth ?? 0) > depth && patterns.length === 0
    if (controlType === "Text" || isContainer || rect.width === 0 || states.includes("offscreen")) return []
    const inset = leftAligned.includes(controlType) ? Math.max(0, rect.width - LABEL_WIDTH) : 0
    return [{ label: elementId, rect: { ...rect, x: rect.x + inset, width: rect.width - inset } }]
  })
