/** Elements as lines of text. A model pays for each character, so a line leaves out what its neighbours imply. */
import { isLevel } from "./geometry.ts"
import { quoted, rectText } from "./labels.ts"
import type { Pattern } from "./protocol/shapes.ts"
import type { Element } from "./results.ts"
import { isFull, isTerminal } from "./terminal.ts"

export type Part = string | false | undefined

export const words = (...parts: ReadonlyArray<Part>): string => parts.filter(Boolean).join(" ")

/** The others follow from the type or from a state. */
const notablePatterns: ReadonlyArray<Pattern> = ["scroll", "range-value", "text", "grid"]

/** What goes without saying for a type. An entry of a menu that was opened in the background is not drawn, yet can be clicked. */
const USUAL: Readonly<Record<string, ReadonlyArray<string>>> = {
  Edit: ["text"],
  Document: ["text"],
  Terminal: ["text"],
  ComboBox: ["collapsed"],
  MenuItem: ["offscreen"],
}

const flagsOf = ({ controlType, states, enabled, patterns }: Element, implied: ReadonlyArray<string>) =>
  [...states, ...(enabled ? [] : ["disabled"]), ...patterns.filter((one) => notablePatterns.includes(one))].filter(
    (flag) => !implied.includes(flag) && !USUAL[controlType]?.includes(flag),
  )

interface Shown {
  readonly place?: boolean
  readonly type?: boolean
  readonly value?: boolean
  readonly implied?: ReadonlyArray<string>
}

/** A terminal's lines go under its own, each behind a bar, so that none can pass for an element. */
export const withScreen = (line: string, screen: ReadonlyArray<string>, isWhole: boolean): string =>
  [
    words(line, !isWhole && "(read_text has the lines before these)"),
    ...screen.map((row) => ` | ${row}`.trimEnd()),
  ].join("\n")

export const elementLine = (element: Element, shown: Shown = {}): string => {
  const { place, type = true, value = true, implied = [] } = shown
  if (value && isTerminal(element) && element.value) {
    return withScreen(
      elementLine(element, { ...shown, value: false }),
      element.value.split("\n"),
      !isFull(element.value),
    )
  }
  const { elementId, controlType, name, automationId, rect, states } = element
  // A number is a dialog's control id or a handle, which helps only where nothing else names the element.
  const idHelps = automationId !== "" && (!/^\d+$/.test(automationId) || (place && name === ""))
  const flags = flagsOf(element, implied)
  return words(
    elementId,
    type && controlType,
    name !== "" && quoted(name),
    idHelps && `#${/^[\w.-]+$/.test(automationId) ? automationId : quoted(automationId)}`,
    value && element.value !== undefined && element.value !== name && `=${quoted(element.value)}`,
    flags.length > 0 && `[${flags.join(" ")}]`,
    place && rect.width > 0 && !states.includes("offscreen") && rectText(rect),
  )
}

const HIDDEN_ROWS_SHOWN = 5
const ROW = /^(?:List|Tree|Data|Tab|Header|Menu)Item$/
const SURFACE = /^(?:Pane|Image|Custom)$/

/** An element with its indent. `after` ends its line, and keeps it on a line of its own. */
export interface Row {
  readonly element: Element
  readonly indent: number
  readonly after?: Part
}

interface Node extends Row {
  readonly children: Array<Node>
}

const treeOf = (rows: ReadonlyArray<Row>) => {
  const roots: Array<Node> = []
  const open: Array<Node> = []
  for (const row of rows) {
    while (open.length > 0 && open.at(-1)!.indent >= row.indent) open.pop()
    const node = { ...row, children: [] }
    ;(open.at(-1)?.children ?? roots).push(node)
    open.push(node)
  }
  return roots
}

const isLeaf = ({ children, after }: Node) => children.length === 0 && !after
const isHidden = ({ element }: Node) => element.states.includes("offscreen") && element.controlType !== "MenuItem"

const bears = (node: Node | undefined, name: string): boolean =>
  node !== undefined &&
  (node.element.name === "" ? bears(node.children[0], name) : node.element.name === name) &&
  node.element.controlType !== "Text"

/** A label that only repeats the name of the field after it. */
const isEcho = (node: Node, next: Node | undefined) =>
  node.element.controlType === "Text" && isLeaf(node) && !node.element.value && bears(next, node.element.name)

/** Its place is all that there is to say of it, or is what a click inside it needs. */
const needsPlace = ({ element: { name, value, controlType, patterns }, children }: Node) =>
  children.length === 0 && (SURFACE.test(controlType) || (name === "" && !value && !patterns.includes("value")))

const sharesLine = (node: Node, before: Node | undefined, parent: Node | undefined) =>
  before !== undefined &&
  isLeaf(node) &&
  isLeaf(before) &&
  node.element.controlType === before.element.controlType &&
  isHidden(node) === isHidden(before) &&
  (ROW.test(node.element.controlType) ||
    parent?.element.controlType === "ToolBar" ||
    (node.element.states.includes("ocr") && isLevel(node.element.rect, before.element.rect)))

const andMore = (rest: number) => rest > 0 && `and ${rest} more`

/** The rows of a closed combo box are picked by their text, so they need no ids. */
const choicesOf = ({ element, children }: Node) => {
  const isChoice = (row: Node) => isLeaf(row) && isHidden(row) && row.element.enabled && row.element.name !== ""
  if (element.controlType !== "ComboBox" || children.length === 0 || !children.every(isChoice)) return undefined
  const shown = children.slice(0, HIDDEN_ROWS_SHOWN).map((row) => quoted(row.element.name))
  return words("choices:", shown.join(", "), andMore(children.length - shown.length))
}

const runLine = (run: ReadonlyArray<Node>, parent: Node | undefined) => {
  const hidden = isHidden(run[0]!) && run.length > 1
  const implied = [
    ...(hidden ? ["offscreen"] : []),
    ...(parent?.element.controlType === "Picture" ? ["ocr"] : []),
    ...(parent?.element.controlType === "MenuBar" ? ["collapsed"] : []),
  ]
  const shown = run.filter(
    ({ element }, index) => !hidden || index < HIDDEN_ROWS_SHOWN || element.states.includes("selected"),
  )
  const parts = shown.map((node, index) =>
    elementLine(node.element, { place: needsPlace(node), type: index === 0, implied }),
  )
  return words(hidden && "out of sight:", parts.join(", "), andMore(run.length - shown.length), run[0]!.after)
}

const linesOf = (nodes: ReadonlyArray<Node>, parent?: Node): Array<string> => {
  const runs: Array<Array<Node>> = []
  nodes.forEach((node, index) => {
    if (isEcho(node, nodes[index + 1])) return
    const run = runs.at(-1)
    if (run && sharesLine(node, run.at(-1), parent)) run.push(node)
    else runs.push([node])
  })
  return runs.flatMap((run) => {
    const { indent, children } = run[0]!
    const choices = choicesOf(run[0]!)
    return [" ".repeat(indent) + words(runLine(run, parent), choices), ...(choices ? [] : linesOf(children, run[0]))]
  })
}

/** A tree, with rows of one kind on one line. Of a long run of rows that are out of sight, only the first are named. */
export const outline = (rows: ReadonlyArray<Row>): Array<string> => linesOf(treeOf(rows))
