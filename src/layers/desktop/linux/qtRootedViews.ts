/**
 * A Qt 5 list or table that shows a branch of its model, such as one folder, misreports it in two ways. It counts the
 * rows at the top of the model, though it hands out every cell of the branch by its number. And when it goes on to
 * another branch, it keeps handing out the cells of the last. Trees do neither, nor does Qt 6.8.
 */
import * as Effect from "effect/Effect"
import type { AppHung } from "../../../domain/desktop/errors.ts"
import { centreOf } from "../../../domain/desktop/geometry.ts"
import { implementsInterface } from "../../../domain/desktop/linux/accessibles.ts"
import type { Point, Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { isNull, method, property, read, type Reference } from "./apps.ts"
import { ownNodes } from "./contents.ts"
import { rectOf, type Seen } from "./elements.ts"
import type { Ask } from "./Pending.ts"

export const OLD_ROWS =
  "Rows are missing: a list or table has gone on to other rows, such as another folder's, and Qt still describes the old ones. Work from its picture."

export const NO_ROW_IN_SIGHT =
  "None of these rows was found in sight. Qt may still describe rows that the view showed earlier, so check its picture."

const MISREPORTS = /^(5|6\.[0-7])\./
const [MAX_INDEX, PROBES] = [2 ** 31 - 1, 16]
const CELLS_AWAY = [1, 1.5]
const SHARES_OF_VIEW = [0.1, 0.3, 0.5, 0.7, 0.9]
/** In the first row, with and without headers. */
const FROM_CORNER = [
  { x: 20, y: 10 },
  { x: 60, y: 35 },
]

/** Where the first row and the one after `last` would be, and places that rows fill once the view has scrolled. */
const placesIn = (view: Rect, last: Rect | undefined, scale: number): Array<Point> => [
  ...FROM_CORNER.map(({ x, y }) => ({ x: view.x + scale * x, y: view.y + scale * y })),
  ...SHARES_OF_VIEW.map((share) => ({ x: view.x + share * view.width, y: view.y + share * view.height })),
  ...(last?.width ? CELLS_AWAY : []).flatMap((away) => {
    const { x, y } = centreOf(last!)
    return [
      { x, y: y + away * last!.height },
      { x: x + away * last!.width, y },
    ]
  }),
]

/** Asks by place, not by number: a flat model may never have been asked for a row past its end, and may crash. */
const cellsInSight = Effect.fnUntraced(function* (ask: Ask, view: Seen, last: Reference | undefined) {
  const { node, around } = view
  const [whole, lastRect] = yield* Effect.all(
    [node, ...ownNodes(node.app, [last])].map((node) => rectOf(ask, { node, around })),
  )
  const hits = yield* Effect.all(
    placesIn(whole!, lastRect, around.scale).map(({ x, y }) => {
      const place = [x, y].map((length) => Math.round(length / around.scale))
      return read<Reference>(ask, node, method("Component", "GetAccessibleAtPoint", "iiu", ...place, 0))
    }),
  )
  const cells = ownNodes(node.app, hits).filter(({ key }) => key !== node.key)
  const facts = cells.map((node) =>
    Effect.zipWith(
      read<number>(ask, node, method("Accessible", "GetIndexInParent")),
      rectOf(ask, { node, around }),
      (index = -1, { width }) => ({ index, isPlaced: width > 0 }),
    ),
  )
  return { hits: yield* Effect.all(facts), isLastPlaced: Boolean(lastRect?.width) }
})

type CellAt = (row: number, column: number) => Effect.Effect<Reference | undefined, AppHung>

/** The number of rows, given that it is from `least` to `most`. It is mostly near the first. */
const countRows = Effect.fnUntraced(function* (cellAt: CellAt, least: number, most: number) {
  for (let step = 1; least < most; step *= PROBES) {
    step = Math.min(step, Math.ceil((most - least) / PROBES))
    const counts = Array.from({ length: PROBES }, (_, at) => least + (at + 1) * step).filter((count) => count <= most)
    const found = yield* Effect.all(counts.map((count) => cellAt(count - 1, 0)))
    least = counts.findLast((_, at) => !isNull(found[at])) ?? least
    most = (counts.find((count) => count > least) ?? most + 1) - 1
  }
  return least
})

interface Checked {
  /** What the view holds, where that is seen to differ from what Qt says. */
  readonly counted?: { readonly rows: number; readonly childCount: number; readonly cellAt: CellAt }
  readonly hasOldRows?: boolean
  /** As when the branch that it has gone on to is empty, or its rows are hidden. */
  readonly showsNoRow?: boolean
}

export const checkRows = Effect.fnUntraced(function* (ask: Ask, view: Seen): Effect.fn.Return<Checked, AppHung> {
  const { node, toolkit, type, childCount } = view
  const isFlatView = type !== "Tree" && implementsInterface(view, "Table") && !view.around.comboBox
  if (toolkit !== "qt" || !MISREPORTS.test(node.app.version) || !isFlatView) return {}
  const [told = 0, columns = 0] = yield* Effect.all(
    ["NRows", "NColumns"].map((name) => read<number>(ask, node, property("Table", name))),
  )
  if (told <= 0 || columns <= 0) return {}
  // A table's children include a row and a column of headers.
  const headers = childCount > told * columns ? 1 : 0
  const perRow = columns + headers
  const cellAt: CellAt = (row, column) =>
    read(ask, node, method("Accessible", "GetChildAtIndex", "i", (row + headers) * perRow + headers + column))
  const last = yield* cellAt(told - 1, 0)
  const { hits, isLastPlaced } = yield* cellsInSight(ask, view, last)
  // A cell that is found at a place, and says that it has none, belongs to another branch.
  const checked = { hasOldRows: hits.some(({ isPlaced }) => !isPlaced), showsNoRow: hits.length === 0 && !isLastPlaced }
  if (!isNull(last) && hits.every(({ index }) => index < childCount)) return checked
  const rows = yield* isNull(last)
    ? countRows(cellAt, 0, told - 1)
    : countRows(cellAt, told, Math.floor(MAX_INDEX / perRow) - 2)
  return { ...checked, counted: { rows, childCount: (rows + headers) * perRow, cellAt } }
})
