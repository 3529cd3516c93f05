/** Tables, and LibreOffice's sheets, which claim a million rows and make a cell only when it is asked for. */
import * as Effect from "effect/Effect"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import { implementsInterface, isSheet, Role } from "../../../domain/desktop/linux/accessibles.ts"
import { intersection } from "../../../domain/desktop/linux/rects.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { isNull, method, NAME, type Node, nodeAt, property, read, readConstant, type Reference } from "./apps.ts"
import { childrenOf, ROLE, textOf, WHOLE_TEXT } from "./contents.ts"
import { rectOf, type Seen } from "./elements.ts"
import type { Ask } from "./Pending.ts"
import { checkRows, NO_ROW_IN_SIGHT, OLD_ROWS } from "./qtRootedViews.ts"

const MAX_CELL_TEXT = 4000
const MAX_HIDDEN_COLUMNS = 8
/** Right of a row's header, and low enough for any row, in pixels. */
const [FIRST_COLUMN_X, MIN_ROW_HEIGHT] = [80, 14]

/** How many empty rows or columns end the part of a sheet that is read. */
const TABLE_GAP = { rows: 30, columns: 12 }
const LISTING_GAP = { rows: 4, columns: 3 }
const MAX_LISTED_CELLS = 80

const referenceAt = (ask: Ask, table: Node, row: number, column: number) =>
  read<Reference>(ask, table, method("Table", "GetAccessibleAt", "ii", row, column))

export const cellAt = (ask: Ask, sheet: Node, row: number, column: number) =>
  Effect.map(referenceAt(ask, sheet, row, column), (found): Node | undefined =>
    isNull(found)
      ? undefined
      : { app: sheet.app, path: found[1], key: `${sheet.key}@${row},${column}`, cell: { sheet, row, column } },
  )

/** The place of a cell with a name such as `B7`. */
export const placeOfCell = (name: string) => {
  const [, letters, row] = /^([a-z]{1,3})([1-9]\d{0,6})$/i.exec(name) ?? []
  const column = letters
    ?.toUpperCase()
    .split("")
    .reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0)
  return column === undefined ? undefined : { row: Number(row) - 1, column: column - 1 }
}

const range = (from: number, to: number) => Array.from({ length: Math.max(0, to - from) }, (_, index) => from + index)

/** The rows from a corner on, as far as they hold anything. A sheet does not say where its data ends. */
const usedPart = Effect.fnUntraced(function* (
  ask: Ask,
  sheet: Node,
  corner: { row: number; column: number },
  gap: typeof TABLE_GAP,
  maxCells: number,
) {
  const rows: Array<Array<string>> = []
  let [height, width] = [0, 0]
  for (;;) {
    const wantedRows = Math.min(
      height + Math.max(gap.rows, height >> 1),
      Math.floor(maxCells / Math.max(1, width)) + gap.rows,
    )
    const missing = range(0, Math.max(wantedRows, rows.length)).flatMap((row) =>
      range((rows[row] ??= []).length, Math.min(width, maxCells) + gap.columns).map((column) => [row, column] as const),
    )
    if (missing.length === 0) return { rows: rows.slice(0, height).map((row) => row.slice(0, width)), width }
    const cells = yield* Effect.all(
      missing.map(([row, column]) => cellAt(ask, sheet, corner.row + row, corner.column + column)),
    )
    const texts = yield* Effect.all(
      cells.map((cell) => (cell ? read<string>(ask, cell, WHOLE_TEXT) : Effect.undefined)),
    )
    missing.forEach(([row, column], index) => {
      if (!(rows[row]![column] = texts[index] ?? "")) return
      height = Math.max(height, row + 1)
      width = Math.max(width, column + 1)
    })
  }
})

/** The cells that a listing shows: those in use from the top left corner of the view, and an empty row and column. */
export const listedCells = Effect.fnUntraced(function* (ask: Ask, sheet: Seen) {
  const { node, around } = sheet
  const { x, y } = yield* rectOf(ask, sheet)
  const atCorner = method(
    "Component",
    "GetAccessibleAtPoint",
    "iiu",
    ...[x, y - (around.officeShift ?? 0)].map((length) => Math.round(length / around.scale) + 2),
    0,
  )
  const first = yield* read<Reference>(ask, node, atCorner)
  const name = isNull(first) ? undefined : yield* read<string>(ask, nodeAt(node.app, first[1]), NAME)
  const corner = placeOfCell(/[A-Z]+\d+/.exec(name ?? "")?.[0] ?? "A1")!
  const { rows, width } = yield* usedPart(ask, node, corner, LISTING_GAP, MAX_LISTED_CELLS)
  const places = range(0, rows.length + 1).flatMap((row) => range(0, width + 1).map((column) => [row, column] as const))
  const cells = places
    .slice(0, MAX_LISTED_CELLS)
    .map(([row, column]) => cellAt(ask, node, corner.row + row, corner.column + column))
  return (yield* Effect.all(cells)).filter((cell) => cell !== undefined)
})

/** A GTK cell may be several side by side, such as an icon and a text. */
const textOfCell = Effect.fnUntraced(function* (ask: Ask, table: Node, found: Reference | undefined) {
  if (isNull(found)) return ""
  const cell = nodeAt(table.app, found[1])
  const name = read<string>(ask, cell, NAME)
  const own = (yield* textOf(ask, cell, MAX_CELL_TEXT)) || (yield* name)
  if (own) return own.trim()
  const parts = yield* Effect.all((yield* childrenOf(ask, cell)).map((part) => read<string>(ask, part, NAME)))
  return parts.filter(Boolean).join(" ")
})

export const readTable = Effect.fnUntraced(function* (ask: Ask, table: Seen, firstRow: number, maxCells: number) {
  const { node } = table
  if (isSheet(table)) {
    const { rows, width } = yield* usedPart(ask, node, { row: firstRow, column: 0 }, TABLE_GAP, maxCells)
    const cells = rows.slice(0, Math.floor(maxCells / Math.max(1, width)))
    const note = `A sheet is read up to ${TABLE_GAP.rows} empty rows or ${TABLE_GAP.columns} empty columns. For data further down, give a later firstRow.`
    return { rowCount: firstRow + rows.length, columnCount: width, cells, note }
  }
  const [toldRows = 0, columnCount = 0] = yield* Effect.all(
    ["NRows", "NColumns"].map((name) => read<number>(ask, node, property("Table", name))),
  )
  const { counted, hasOldRows, showsNoRow } = yield* checkRows(ask, table)
  if (hasOldRows) return yield* new Unsupported({ detail: OLD_ROWS })
  const rowCount = counted?.rows ?? toldRows
  const columns = range(0, columnCount > maxCells ? 0 : columnCount)
  const texts = (references: Array<ReturnType<typeof referenceAt>>) =>
    Effect.forEach(references, (reference) => Effect.flatMap(reference, (found) => textOfCell(ask, node, found)), {
      concurrency: "unbounded",
    })
  const headers = texts(
    columns.map((column) => read<Reference>(ask, node, method("Table", "GetColumnHeader", "i", column))),
  )
  const rows = range(firstRow, Math.min(rowCount, firstRow + Math.floor(maxCells / Math.max(1, columnCount))))
  const cells = yield* Effect.all(
    rows.map((row) =>
      texts(columns.map((column) => counted?.cellAt(row, column) ?? referenceAt(ask, node, row, column))),
    ),
    { concurrency: "unbounded" },
  )
  const columnHeaders = yield* headers
  // A page's header row is also its first row.
  const repeatsHeaders = firstRow === 0 && cells[0]?.join() === columnHeaders.join()
  return {
    rowCount,
    columnCount,
    cells,
    ...(columnHeaders.some(Boolean) && !repeatsHeaders && { columnHeaders }),
    ...(showsNoRow && rowCount > 0 && { note: NO_ROW_IN_SIGHT }),
  }
})

/** The part of a scroller in which an element can be seen. A table's header stays put, and rows pass under it. */
export const viewOf = Effect.fnUntraced(function* (ask: Ask, scroller: Seen, { node, around, type }: Seen) {
  const view = yield* rectOf(ask, scroller)
  if (type === "HeaderItem") return view
  if (scroller.toolkit === "gtk4") {
    // The rows are in a list of their own below the header.
    const { parents } = node.app
    for (let at = parents.get(node.key); at && at.key !== scroller.node.key; at = parents.get(at.key)) {
      if ((yield* readConstant<number>(ask, at, ROLE)) !== Role.list) continue
      const shown = intersection(view, yield* rectOf(ask, { node: at, around }))
      return shown.width > 0 ? shown : view
    }
  }
  if (!["gtk3", "qt"].includes(scroller.toolkit) || !implementsInterface(scroller, "Table")) return view
  let header: Rect | undefined
  // A hidden column's header has no place.
  for (let column = 0; column < MAX_HIDDEN_COLUMNS && !header?.width; column++) {
    const told = yield* read<Reference>(ask, scroller.node, method("Table", "GetColumnHeader", "i", column))
    if (isNull(told)) break
    header = yield* rectOf(ask, { node: nodeAt(node.app, told[1]), around })
  }
  const hidden = header && Math.abs(header.y - view.y) < header.height ? header.y + header.height - view.y : 0
  return { ...view, y: view.y + hidden, height: view.height - hidden }
})

/** The numbers of a Qt table's children that are its headers or in sight. Undefined if it does not tell. */
export const childrenInSight = Effect.fnUntraced(function* (ask: Ask, table: Seen, countedRows?: number) {
  const { node, around, childCount } = table
  const [view, rows = 0] = yield* Effect.all([
    viewOf(ask, table, table),
    countedRows ? Effect.succeed(countedRows) : read<number>(ask, node, property("Table", "NRows")),
  ])
  const x = Math.round((view.x + Math.min(view.width / 2, FIRST_COLUMN_X)) / around.scale)
  const atTop = method("Component", "GetAccessibleAtPoint", "iiu", x, Math.round(view.y / around.scale) + 4, 0)
  const told = yield* read<Reference>(ask, node, atTop)
  const first = isNull(told) || told[1] === node.path ? undefined : nodeAt(node.app, told[1])
  const index = first && (yield* read<number>(ask, first, method("Accessible", "GetIndexInParent")))
  if (index === undefined || index < 0) return undefined
  const perRow = Math.floor(childCount / Math.max(1, rows))
  const end = Math.min(childCount, index + perRow * Math.ceil(view.height / MIN_ROW_HEIGHT))
  return [...new Set([...range(0, childCount - perRow * rows), ...range(Math.max(0, index - perRow), end)])]
})
