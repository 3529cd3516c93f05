/** What tells a list's row from the one that may have taken its place. */
import { REDACTED } from "./labels.ts"
import type { Observation, Seen } from "./Observation.ts"
import type { Element } from "./results.ts"

const isRow = ({ element }: Seen) => ["ListItem", "DataItem", "TreeItem"].includes(element.controlType)

/** A list's rows are known by their place. Where another row may have the same name, the other cells tell them apart. */
export const cellsToCheck = ({ seen, view, cut }: Observation, row: Element) => {
  const { controlType, name, value } = row
  if (controlType !== "ListItem" || !value || ["…", "⏎", REDACTED].some((mark) => value.includes(mark)))
    return undefined
  const mayHaveTwin =
    cut !== undefined ||
    Object.keys(view).length > 0 ||
    seen.some(({ element }) => element !== row && element.controlType === controlType && element.name === name)
  return mayHaveTwin ? { cells: value } : undefined
}

/**
 * Long lists refill the same rows with other data, Delete button and all. This gives the row round a control, then the
 * row's first text, because some toolkits give every row the same name. The matches of a search are no tree.
 */
export const rowAround = ({ seen, view }: Observation, control: Seen): Array<Seen> => {
  if (view.search || isRow(control)) return []
  let { depth } = control.element
  const start = seen.slice(0, seen.indexOf(control)).findLastIndex((other) => {
    if (other.element.depth >= depth) return false
    depth = other.element.depth
    return isRow(other)
  })
  const row = seen[start]
  if (row === undefined) return []
  const after = seen
    .slice(start + 1)
    .find(({ element }) => element.depth <= depth || (element.controlType === "Text" && element.name !== ""))
  return after && after.element.depth > depth ? [row, after] : [row]
}
