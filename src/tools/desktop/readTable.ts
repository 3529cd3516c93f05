import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { intBetween, withDefault } from "../../domain/config/fields.ts"
import { counted } from "../../domain/counted.ts"
import { cleanLabel } from "../../domain/desktop/labels.ts"
import { BasedOn } from "../../domain/desktop/Observation.ts"
import { lines } from "../../domain/desktop/rendering.ts"
import { elementFields } from "../../domain/desktop/targets.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { Desktop } from "../../services/desktop/Desktop.ts"
import { readingTool } from "../Tool.ts"
import { withIds } from "./request.ts"
import { onElement } from "./onElement.ts"

const Row = Schema.Array(Schema.String)

export const readTable = readingTool({
  name: "read_table",
  description: "Read the cells of a grid, table or list view, one row a line with tabs between cells.",
  input: Schema.Struct({
    basedOn: BasedOn,
    ...elementFields,
    firstRow: withDefault(intBetween(0, 100_000_000), 0, "For the next page."),
  }),
  output: Schema.Struct({
    ok: Schema.Literal(true),
    rowCount: Schema.Int,
    columnCount: Schema.Int,
    firstRow: Schema.Int,
    cells: Schema.Array(Row),
    columnHeaders: Schema.optionalKey(Row),
    truncated: Schema.Boolean,
    note: Schema.optionalKey(Schema.String),
  }),
  render: ({ rowCount, columnCount, firstRow, cells, columnHeaders, truncated, note }) =>
    lines(
      `${counted(rowCount, "row")}, ${counted(columnCount, "column")}${columnHeaders ? ", headers first" : ""}:`,
      untrusted([...(columnHeaders ? [columnHeaders] : []), ...cells].map((row) => row.join("\t")).join("\n")),
      truncated &&
        `Cut after ${counted(cells.length, "row")} (maxTableCells). Go on with firstRow: ${firstRow + cells.length}.`,
      note,
    ),
  read: Effect.fnUntraced(function* ({ firstRow, ...input }) {
    const { config, basis, host, params } = yield* onElement(input)
    const reading = (yield* Desktop).readTable(host, { ...params, firstRow, maxCells: config.maxTableCells })
    const result = yield* Effect.mapError(reading, withIds(basis))
    const clean = (row: ReadonlyArray<string>) => row.map((cell) => cleanLabel(cell, config.maxTextLength))
    return {
      ok: true as const,
      ...result,
      firstRow,
      cells: result.cells.map(clean),
      ...(result.columnHeaders && { columnHeaders: clean(result.columnHeaders) }),
    }
  }),
})
