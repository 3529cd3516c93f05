/** What tells a list's row from the one that may have taken its place. */
import type { Page, Seen } from "../Observation.ts"
import type { Element } from "../protocol/shapes.ts"

export const isRow = ({ controlType }: { readonly controlType: string }): boolean =>
  ["ListItem", "DataItem", "TreeItem"].includes(controlType)

/** A list's rows are known by their place. Where another row may have the same name, the other cells tell them apart. */
export const cellsToCheck = ({ seen, view, cut }: Page, { element: row, checksum }: Seen) => {
  const { controlType, name } = row
  if (controlType !== "ListItem" || checksum === undefined) return undefined
  const mayHaveTwin =
    cut !== undefined ||
    Object.keys(view).length > 0 ||
    seen.some(({ element }) => element !== row && element.controlType === controlType && element.name === name)
  return mayHaveTwin ? { cells: checksum } : undefined
}

/** A scan asks about every control of one tree, so each tree is searched for rows once. */
const hasRows = new WeakMap<object, boolean>()

type InTree = Pick<Element, "depth" | "controlType" | "name">

/**
 * Long lists refill the same rows with other data, Delete button and all. This gives the row round a control, then the
 * row's first text, because some toolkits give every row the same name.
 */
export const rowAround = <A>(tree: ReadonlyArray<A>, index: number, elementOf: (item: A) => InTree): Array<A> => {
  if (!hasRows.has(tree)) hasRows.set(tree, tree.map(elementOf).some(isRow))
  const control = elementOf(tree[index]!)
  if (!hasRows.get(tree) || isRow(control) || control.depth === 0) return []
  let { depth } = control
  const start = tree.slice(0, index).findLastIndex((item) => {
    const element = elementOf(item)
    if (element.depth >= depth) return false
    depth = element.depth
    return isRow(element)
  })
  const row = tree[start]
  if (row === undefined) return []
  const after = tree.slice(start + 1).find((item) => {
    const element = elementOf(item)
    return element.depth <= depth || (element.controlType === "Text" && element.name !== "")
  })
  return after && elementOf(after).depth > depth ? [row, after] : [row]
}
