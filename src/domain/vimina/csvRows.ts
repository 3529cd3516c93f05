/** The rows of a CSV file as values for a script's params. Rows are numbered as a spreadsheet shows them. */
import { CsvError, parse } from "csv-parse/sync"
import * as Result from "effect/Result"
import { counted } from "../counted.ts"
import { quotedLabel } from "../desktop/labels.ts"
import { parameterFor, type Variables } from "./vma/parameters.ts"

export const MAX_CSV_BYTES = 10_000_000
const MAX_ROWS = 100_000
/** A title or a note may stand above the header. */
const HEADER_WITHIN = 10
/** Excel writes a semicolon where the decimal mark is a comma, and a tab in "Unicode Text". */
const DELIMITERS = [",", ";", "\t"]
/** What Excel saves of a long number, such as an account's, in a cell that is not formatted as text. */
const SHORTENED_NUMBER = /^-?\d(?:[.,]\d+)?E\+\d\d$/
const FORMULA_ERROR = /^#(?:N\/A|REF!|VALUE!|DIV\/0!|NAME\?|NUM!|NULL!|SPILL!|#{3,})$/
const SUM = /^\s*(?:(?:grand )?totals?|sum|合计|总计)[:：\s]*$/i

export interface Row {
  readonly number: number
  readonly variables: Variables
}

export interface Sheet {
  readonly rows: ReadonlyArray<Row>
  /** Headings that name no param. */
  readonly unused: ReadonlyArray<string>
}

type Records = ReadonlyArray<ReadonlyArray<string>>

const recordsOf = (text: string, delimiter: string, to: number): Result.Result<Records, string> => {
  try {
    const options = { delimiter, to, record_delimiter: ["\r\n", "\n", "\r"], relax_column_count: true }
    return Result.succeed(parse(text, options))
  } catch (error) {
    if (!(error instanceof CsvError)) throw error
    return Result.fail(
      `row ${Number(error.records) + 1} has a stray quote. Put quotes round that cell, and double each quote in it.`,
    )
  }
}

/** The row and the delimiter that name the most params. */
const headerOf = (text: string, parameters: ReadonlyArray<string>) => {
  let best = { delimiter: ",", index: 0, named: 0, width: 0 }
  for (let index = 0; index < HEADER_WITHIN && best.named < parameters.length; index++) {
    for (const delimiter of DELIMITERS) {
      const cells = Result.getOrElse(recordsOf(text, delimiter, index + 1), () => [])[index] ?? []
      const named = new Set(cells.slice(0, 1000).flatMap((cell) => parameterFor(parameters, cell) ?? [])).size
      const isWider = index === best.index && named === best.named && cells.length > best.width
      if (named > best.named || isWider) best = { delimiter, index, named, width: cells.length }
    }
  }
  return best
}

const isBlank = (cell: string) => cell.trim() === ""

const cellProblem = (cell: string) =>
  SHORTENED_NUMBER.test(cell)
    ? "which is how Excel shortens a long number. Format that column as text, enter the numbers again and save"
    : FORMULA_ERROR.test(cell) && "which is a spreadsheet's error. Correct that cell"

/** Every one of `parameters` needs a column: a misspelled heading must not send the recorded value with each row. */
export const readSheet = (saved: string, parameters: ReadonlyArray<string>): Result.Result<Sheet, string> =>
  Result.gen(function* () {
    // Excel takes this line as an order, and does not count it as a row.
    const text = saved.replace(/^sep=.(?:\r\n?|\n)/i, "")
    const { delimiter, index } = headerOf(text, parameters)
    const records = yield* recordsOf(text, delimiter, MAX_ROWS + 1)
    if (records.length > MAX_ROWS) return yield* Result.fail(`it has over ${MAX_ROWS} rows. Split it.`)
    const header = records[index] ?? []
    const columns = header.map((heading) => parameterFor(parameters, heading))
    const missing = parameters.filter((name) => !columns.includes(name))
    if (missing.length > 0) {
      return yield* Result.fail(
        `it has no column for ${missing.join(", ")}. Its headings are: ${header.slice(0, 30).map(quotedLabel).join(", ") || "none"}. Add the column, or give every row the same value with --var ${missing[0]}=TEXT.`,
      )
    }
    const twice = parameters.find((name) => columns.indexOf(name) !== columns.lastIndexOf(name))
    if (twice !== undefined) return yield* Result.fail(`it has two columns for ${twice}. Rename one.`)

    const places = parameters.map((name) => [name, columns.indexOf(name)] as const)
    const width = header.findLastIndex((heading) => !isBlank(heading)) + 1
    const rows: Array<Row> = []
    for (const [place, cells] of records.entries()) {
      if (place <= index || cells.every(isBlank)) continue
      const number = place + 1
      if (cells.length < width || !cells.slice(header.length).every(isBlank)) {
        return yield* Result.fail(
          `row ${number} has ${counted(cells.length, "cell")} and the header has ${header.length}. Put quotes round a cell that holds ${JSON.stringify(delimiter)}, and keep the empty cells.`,
        )
      }
      const values = places.map(([name, column]) => [name, cells[column]!.trim().replace(/\r\n?/g, "\n")] as const)
      for (const [name, cell] of values) {
        const problem = cellProblem(cell)
        if (problem) return yield* Result.fail(`${name} in row ${number} is ${cell}, ${problem}.`)
      }
      if (values.some(([, cell]) => cell !== "")) rows.push({ number, variables: Object.fromEntries(values) })
    }
    const last = rows.at(-1)
    if (last === undefined) return yield* Result.fail("it has no row under its header.")
    if (SUM.test(records[last.number - 1]?.find((cell) => !isBlank(cell)) ?? ""))
      return yield* Result.fail(`row ${last.number} looks like a total. Delete it, or move it up if it is a record.`)
    return { rows, unused: header.filter((heading, column) => columns[column] === undefined && !isBlank(heading)) }
  })
