/** Makes elements of what was found in a picture. They have no patterns, so nothing is ever read back from one. */
import { crc32 } from "node:zlib"
import { redactLabelled, withMarkers } from "../../secrets/redact.ts"
import { centreOf, contains, isLevel, union } from "../geometry.ts"
import type { Element, Point, Rect, State, WindowInfo } from "../protocol/shapes.ts"
import { endOf, TERMINAL, TERMINAL_VALUE_LENGTH, UNKNOWN_CELL, unwrapped } from "../terminal.ts"
import { pictureKey } from "./keys.ts"
import { labelOf } from "./labels.ts"
import { nearlyHolds } from "./likeness.ts"
import { type Line, type Scan, TALLEST_LINE } from "./scan.ts"
import { secretsInPicture } from "./secrets.ts"

type Found = Pick<Scan, "lines" | "ticks" | "fields">

interface Item {
  readonly controlType: string
  readonly name: string
  readonly rect: Rect
  readonly value?: string
  readonly state?: State
}

export const PICTURE_TYPES = ["Picture", "Text", "Edit", "Pane", "CheckBox", "RadioButton", TERMINAL]
const TITLE_BAR_HEIGHT = 48

/** A table's cell and a list's selected row look like a field too. They are known by their text alone. */
export const isUnlabelled = ({ controlType, name }: Pick<Item, "controlType" | "name">): boolean =>
  controlType === "Edit" && name === ""

/** A tick box may take no click on its caption, as on a web page. */
export const pointToClick = ({ controlType, rect }: Pick<Item, "controlType" | "rect">): Point =>
  controlType === "CheckBox" || controlType === "RadioButton" ? { ...centreOf(rect), x: rect.x + 5 } : centreOf(rect)

const right = ({ x, width }: Rect) => x + width

/** From the top, and each row from the left. */
const inRows = <A extends { readonly rect: Rect }>(items: ReadonlyArray<A>): Array<Array<A>> => {
  const rows: Array<Array<A>> = []
  for (const item of items.toSorted((a, b) => centreOf(a.rect).y - centreOf(b.rect).y)) {
    const row = rows.at(-1)
    if (row && isLevel(row[0]!.rect, item.rect)) row.push(item)
    else rows.push([item])
  }
  return rows.map((row) => row.toSorted((a, b) => a.rect.x - b.rect.x))
}

/** A secret may span lines, or follow its label at a distance. */
const withoutSecrets = (rows: ReadonlyArray<ReadonlyArray<Line>>): Array<Line> => {
  const page = rows.map((row) => row.map(({ text }) => text).join(" ")).join("\n")
  const spans = secretsInPicture(page)
  let end = -1
  return rows.flatMap((row) =>
    row.map(({ text, ...line }, index) => {
      const start = end + 1
      end = start + text.length
      const shown = withMarkers(page, spans, {}, start, end)
      return { ...line, text: index > 0 ? redactLabelled(row[index - 1]!.text, shown) : shown }
    }),
  )
}

/** Windows draws the title bar into the picture. The title is known exactly, and the buttons beside it are no text. */
const titleBarEnd = ([first = []]: ReadonlyArray<ReadonlyArray<Line>>, { title }: WindowInfo) => {
  // A bar shows a title from its start, and a heading may repeat any part of it.
  const startUpTo = (index: number) =>
    title.slice(
      0,
      first.slice(0, index + 1).reduce((length, { text }) => length + text.length + 4, 0),
    )
  const line = first.find(
    ({ text }, index) => text.length >= Math.min(12, title.length - 1) && nearlyHolds(startUpTo(index), text),
  )
  return line && line.rect.y < TITLE_BAR_HEIGHT / 2 ? line.rect.y + line.rect.height : 0
}

const itemsOf = (scan: Found, window: WindowInfo): Array<Item> => {
  const rows = inRows(scan.lines)
  const top = titleBarEnd(rows, window)
  const isBelowTitle = (rect: Rect) => centreOf(rect).y > top
  const lines = withoutSecrets(rows).filter(({ rect }) => isBelowTitle(rect))
  // The frame of a short menu looks like a field's.
  const boxes = scan.fields.filter(
    (rect) => window.kind !== "menu" && isBelowTitle(rect) && rect.height <= TALLEST_LINE,
  )
  const labels = lines.filter(({ rect }) => !boxes.some((box) => contains(box, centreOf(rect))))
  const used = new Set<Line>()
  const ticks = scan.ticks.flatMap(({ rect, round, checked }): Array<Item> => {
    const gapTo = (line: Line) => line.rect.x - right(rect)
    const label = labels.find((line) => isLevel(line.rect, rect) && gapTo(line) >= 0 && gapTo(line) <= 1.2 * rect.width)
    // The round icon of a message box is far larger than its text.
    if (!label || rect.height > Math.max(24, 2 * label.rect.height)) return []
    used.add(label)
    const [controlType, state] = [round ? "RadioButton" : "CheckBox", checked ? "checked" : "unchecked"] as const
    return [{ controlType, name: label.text, rect: union(rect, label.rect), state }]
  })
  const form = { labels, fields: boxes, captions: used }
  const fields = boxes.map((rect): Item => {
    const label = labelOf(rect, form)
    const [name, inside] = [label?.text ?? "", lines.filter((line) => contains(rect, centreOf(line.rect)))]
    return { controlType: "Edit", name, rect, value: redactLabelled(name, inside.map(({ text }) => text).join(" ")) }
  })
  // It may be a list as well as a text area, so it is no Edit.
  const emptyBoxes = scan.fields
    .filter(({ height }) => height > TALLEST_LINE)
    .flatMap((rect): Array<Item> => {
      const prompts = labels.filter(({ text }) => /[:：]$/.test(text))
      const label = labelOf({ ...rect, height: TALLEST_LINE / 2 }, { ...form, labels: prompts })
      return label ? [{ controlType: "Pane", name: label.text, rect }] : []
    })
  const texts = labels
    .filter((line) => !used.has(line))
    .map(({ text, rect }) => ({ controlType: "Text", name: text, rect }))
  return [...texts, ...ticks, ...fields, ...emptyBoxes]
}

/**
 * A `Picture` element, and under it what was read. `shown` is the part of the screen that the picture shows. An
 * element keeps its key while its text stays. One of several with the same text must also keep its place and its row.
 */
export const pictureElements = (scan: Found, window: WindowInfo, shown: Rect, area: Rect): Array<Element> => {
  const { Pane: boxes = [], other = [] } = Object.groupBy(itemsOf(scan, window), ({ controlType }) =>
    controlType === "Pane" ? controlType : "other",
  )
  // A tall box is level with several rows, and would join them.
  const rows = [...inRows(other), ...boxes.map((box) => [box])]
  const nameOf = ({ controlType, name }: Item) => `${controlType} ${name}`
  const textIn = (item: Item) => (isUnlabelled(item) ? `${nameOf(item)}=${item.value}` : nameOf(item))
  const namesakes = Map.groupBy(rows.flat(), nameOf)
  const common = { automationId: "", enabled: true, patterns: [] }
  const read = rows.flatMap((row) =>
    row.map((item): Element => {
      const { state, rect, ...described } = item
      const { x, y } = centreOf(rect)
      const hasTwin = namesakes.get(nameOf(item))!.length > 1
      // An empty field must outlast the filling of those beside it.
      const place = hasTwin ? `${x} ${y} ${row.map(item.value === "" ? nameOf : textIn).join()}` : ""
      return {
        ...common,
        ...described,
        key: pictureKey(window.windowId, `${crc32(textIn(item))}.${crc32(place)}`),
        depth: 1,
        rect: { x: rect.x + shown.x, y: rect.y + shown.y, width: rect.width, height: rect.height },
        states: state ? ["ocr", state] : ["ocr"],
      }
    }),
  )
  const key = pictureKey(window.windowId, "all")
  return [{ ...common, key, depth: 0, controlType: "Picture", name: "", rect: area, states: ["ocr"] }, ...read]
}

/** A terminal whose cells the driver has read. One that it could not may have broken the shape of a secret. */
export const terminalElement = (rows: ReadonlyArray<Line>, { windowId, rect }: WindowInfo): Element => {
  const text = endOf(unwrapped(rows.map((row) => row.text)), TERMINAL_VALUE_LENGTH)
  const value = text.includes(UNKNOWN_CELL) ? withMarkers(text, secretsInPicture(text), {}) : text
  const key = pictureKey(windowId, "terminal")
  return {
    key,
    depth: 0,
    controlType: TERMINAL,
    name: "",
    automationId: "",
    enabled: true,
    rect,
    patterns: [],
    states: [],
    value,
  }
}

/** The text of some elements, a row to a line. */
export const textOf = (elements: ReadonlyArray<Element>): string =>
  inRows(elements.filter(({ controlType }) => controlType !== "Picture" && controlType !== "Pane"))
    .map((row) =>
      row
        .map(({ name, value = name }) => value)
        .join("  ")
        .trim(),
    )
    .join("\n")
