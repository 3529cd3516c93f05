/** Elements as lines of text. A model pays for each character, so a line leaves out what its neighbours imply. */
import type { NonEmptyArray } from "effect/Array"
import { counted } from "../counted.ts"
import { isLevel } from "./geometry.ts"
import { quoted, rectText } from "./labels.ts"
import type { Pattern } from "./protocol/shapes.ts"
import type { Element } from "./results.ts"
import { isFull, isTerminal } from "./terminal.ts"

export type Part = string | false | undefined

export const words = (...parts: ReadonlyArray<Part>): string => parts.filter(Boolean).join(" ")

/** Neighbours that belong together. */
export const runsOf = <A>(items: ReadonlyArray<A>, joins: (item: A, before: A) => boolean): Array<NonEmptyArray<A>> => {
  const runs: Array<NonEmptyArray<A>> = []
  for (const item of items) {
    const run = runs.at(-1)
    if (run && joins(item, run.at(-1)!)) run.push(item)
    else runs.push([item])
  }
  return runs
}

/** The others follow from the type or from a state. */
const notablePatterns: ReadonlyArray<Pattern> = ["scroll", "range-value", "text", "grid"]

/** What goes without saying for a type. An entry of a menu that was opened in the background is not drawn, yet can be clicked. */
const USUAL: Readonly<Record<string, ReadonlyArray<string>>> = {
  Edit: ["text", "scroll"],
  Document: ["text", "scroll"],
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
  readonly flags?: boolean
  readonly id?: boolean
  /** Show an automation id that is only a number. */
  readonly number?: boolean
  readonly implied?: ReadonlyArray<string>
}

/** A terminal's lines go under its own, each behind a bar, so that none can pass for an element. */
export const withScreen = (line: string, screen: ReadonlyArray<string>, isWhole: boolean): string =>
  [
    words(line, !isWhole && "(read_text has the lines before these)"),
    ...screen.map((row) => ` | ${row}`.trimEnd()),
  ].join("\n")

export const elementLine = (element: Element, shown: Shown = {}): string => {
  const { place, type = true, value = true, implied = [], number = place } = shown
  if (value && isTerminal(element) && element.value) {
    return withScreen(
      elementLine(element, { ...shown, value: false }),
      element.value.split("\n"),
      !isFull(element.value),
    )
  }
  const { elementId, controlType, name, automationId, rect, states } = element
  // A number is a dialog's control id or a handle, which helps only where nothing else names the element.
  const idHelps = automationId !== "" && (!/^\d+$/.test(automationId) || (number && name === ""))
  const flags = shown.flags === false ? [] : flagsOf(element, implied)
  return words(
    elementId,
    type && controlType,
    name !== "" && quoted(name),
    shown.id !== false && idHelps && `#${/^[\w.-]+$/.test(automationId) ? automationId : quoted(automationId)}`,
    value && element.value !== undefined && element.value !== name && `=${quoted(element.value)}`,
    flags.length > 0 && `[${flags.join(" ")}]`,
    place && rect.width > 0 && !states.includes("offscreen") && rectText(rect),
  )
}

const HIDDEN_ROWS_SHOWN = 5
const ROWS_WITH_CELLS = 12
const ROW = /^(?:List|Tree|Data|Tab|Header|Menu)Item$/
const IN_A_ROW = /^(?:Radio)?Button$/
/** With no name, these say no more than what they hold. */
const WRAPPER = /^(?:Pane|Group|Custom|MenuBar|StatusBar|ToolBar|Header|Tab)$/
/** These are worked without aiming, so its number will do. */
const PLAIN = /^(?:Button|Text|ScrollBar)$/
const SURFACE = /^(?:Pane|Image|Custom)$/

/** An element with its indent. `after` ends its line, and keeps it on a line of its own. */
export interface Row {
  readonly element: Element
  readonly indent: number
  readonly after?: Part
  /** What holds it and the rows that follow, where the indent cannot show that. */
  readonly holder?: string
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

const isBare = ({ element: { name, value, patterns }, children }: Node) =>
  children.length === 0 && name === "" && !value && !patterns.includes("value")

/** Its place is all that there is to say of it, or is what a click inside it needs. */
const needsPlace = (node: Node) =>
  (node.children.length === 0 && SURFACE.test(node.element.controlType)) ||
  (isBare(node) && !(PLAIN.test(node.element.controlType) && node.element.automationId !== ""))

const sharesLine = (parent: Node | undefined) => (node: Node, before: Node) =>
  isLeaf(node) &&
  isLeaf(before) &&
  node.holder === undefined &&
  node.element.controlType === before.element.controlType &&
  isHidden(node) === isHidden(before) &&
  (ROW.test(node.element.controlType) ||
    (IN_A_ROW.test(node.element.controlType) && !isHidden(node)) ||
    /^(?:Tool|Status)Bar$/.test(parent?.element.controlType ?? "") ||
    (node.element.states.includes("ocr") && isLevel(node.element.rect, before.element.rect)))

const andMore = (rest: number) => rest > 0 && `and ${rest} more`

/** The rows of a closed combo box are picked by their text, so they need no ids. A long list is only counted. */
const choicesOf = ({ element, children }: Node) => {
  const isChoice = (row: Node) => isLeaf(row) && isHidden(row) && row.element.enabled && row.element.name !== ""
  if (element.controlType !== "ComboBox" || children.length === 0 || !children.every(isChoice)) return undefined
  const others = children.map((row) => row.element.name).filter((name) => name !== element.value)
  if (others.length === 0 || others.length > HIDDEN_ROWS_SHOWN) return `(${counted(children.length, "choice")})`
  return `${others.length < children.length ? "or" : "choices:"} ${others.map(quoted).join(", ")}`
}

/** A menu bar's entries and a table's headings are picked by their text too. */
const captionsOf = ({ element, children }: Node) => {
  const isPlain = (row: Node) =>
    isLeaf(row) &&
    /^(?:Menu|Header)Item$/.test(row.element.controlType) &&
    elementLine(row.element, { type: false, implied: ["collapsed"] }) ===
      `${row.element.elementId} ${quoted(row.element.name)}`
  const names = new Set(children.map((row) => row.element.name))
  const fits = /^(?:MenuBar|Header)$/.test(element.controlType) && names.size === children.length
  return fits && names.size > 0 && children.every(isPlain) ? [...names].map(quoted).join(", ") : undefined
}

/** Its rows have names to tell them apart, and `read_table` gives their cells in fewer characters. */
const isLongTable = (run: NonEmptyArray<Node>, parent: Node | undefined) =>
  run.length > ROWS_WITH_CELLS &&
  parent?.element.patterns.includes("grid") &&
  run.every(({ element }) => element.controlType === "ListItem" && element.name !== "" && element.value)

const runLine = (run: NonEmptyArray<Node>, parent: Node | undefined) => {
  const [first] = run
  const hidden = isHidden(first) && run.length > 1
  const implied = [
    ...(hidden ? ["offscreen"] : []),
    ...(parent?.element.controlType === "Picture" ? ["ocr"] : []),
    ...(parent?.element.controlType === "MenuBar" ? ["collapsed"] : []),
  ]
  const shared = flagsOf(first.element, implied).filter(
    (flag) => run.length > 2 && run.every(({ element }) => flagsOf(element, implied).includes(flag)),
  )
  const shown = run.filter(
    ({ element }, index) => !hidden || index < HIDDEN_ROWS_SHOWN || element.states.includes("selected"),
  )
  const value = !isLongTable(run, parent)
  const parts = shown.map((node, index) =>
    elementLine(node.element, {
      // Qt gives every cell the id of its view.
      id: node.element.automationId !== shown[index - 1]?.element.automationId,
      place: needsPlace(node),
      number: isBare(node),
      type: node === first,
      value,
      implied: [...implied, ...shared],
    }),
  )
  return words(
    hidden && "out of sight:",
    parts.join(", "),
    andMore(run.length - shown.length),
    shared.length > 0 && `[all ${shared.join(" ")}]`,
    !value && "(cells: read_table)",
    first.after,
  )
}

const isWrapper = ({ element }: Node) =>
  WRAPPER.test(element.controlType) && elementLine(element, { type: false }) === element.elementId

const linesOf = (nodes: ReadonlyArray<Node>, parent?: Node): Array<string> => {
  const shown = nodes.filter((node, index) => node.holder !== undefined || !isEcho(node, nodes[index + 1]))
  return runsOf(shown, sharesLine(parent)).flatMap((run) => {
    const [first] = run
    const choices = choicesOf(first)
    const captions = captionsOf(first)
    const inside = choices || captions ? [] : linesOf(first.children, first)
    // A wrapper round several branches stays, since it tells which of them belong together.
    const isLeftOut = isWrapper(first) && inside.filter((line) => !line.startsWith(" ")).length === 1
    const [head, ...rest] = isLeftOut
      ? inside
      : [words(runLine(run, parent) + (captions ? `: ${captions}` : ""), choices), ...inside.map((line) => ` ${line}`)]
    return [words(head, first.holder && `(in ${first.holder})`), ...rest]
  })
}

/** A tree, with rows of one kind on one line. Of a long run of rows that are out of sight, only the first are named. */
export const outline = (rows: ReadonlyArray<Row>): Array<string> => linesOf(treeOf(rows))
