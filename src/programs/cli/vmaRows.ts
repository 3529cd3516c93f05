/** What `farhand vma` gives a script: the values of `--var`, and the rows of `--csv`. */
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { decodeText } from "../../domain/decodeText.ts"
import { quotedLabel } from "../../domain/desktop/labels.ts"
import { InvalidInput } from "../../domain/errors.ts"
import { MAX_CSV_BYTES, readSheet } from "../../domain/vimina/csvRows.ts"
import { givenTo, parameterFor, type Variables } from "../../domain/vimina/vma/parameters.ts"
import type { Program } from "../../domain/vimina/vma/Program.ts"
import { readUsersFile } from "../../layers/readTextFile.ts"

export interface RowFlags {
  readonly variables: ReadonlyArray<string>
  readonly csv: string | undefined
  readonly fromRow: number | undefined
  readonly toRow: number | undefined
  readonly encoding: string | undefined
}

const invalid = (problem: string) => new InvalidInput({ problem })

export const variablesOf = Effect.fnUntraced(function* (flags: RowFlags) {
  if (flags.csv === undefined && (flags.fromRow ?? flags.toRow ?? flags.encoding) !== undefined)
    return yield* invalid("--from-row, --to-row and --encoding go with --csv.")
  // The text is not repeated, since it may be a password.
  if (flags.variables.some((pair) => pair.indexOf("=") < 1)) return yield* invalid("--var takes NAME=TEXT.")
  const pairs = flags.variables.map((pair) => [pair.split("=", 1)[0]!, pair.slice(pair.indexOf("=") + 1)] as const)
  const variables: Variables = Object.fromEntries(pairs)
  return Object.keys(variables).length < pairs.length ? yield* invalid("--var gives one name twice.") : variables
})

const notText = (file: string, bytes: Buffer, encoding: string | undefined) => {
  if (/^(?:504b0304|d0cf11e0)/.test(bytes.toString("hex", 0, 4)))
    return `${file} is a workbook. In Excel, save it as "CSV UTF-8".`
  return encoding === undefined
    ? `${file} is not UTF-8. In Excel, save it as "CSV UTF-8", or name its encoding, such as --encoding windows-1252 or --encoding gbk.`
    : `${file} cannot be read as ${quotedLabel(encoding)}. Name another, such as windows-1252, gbk or shift_jis.`
}

/** The chosen rows, each with the values of `--var` too. All are checked before any runs. */
export const rowsOf = Effect.fnUntraced(function* (
  file: string,
  { fromRow = 1, toRow = Infinity, encoding }: RowFlags,
  { parameters }: Program,
  fixed: Variables,
) {
  const taken = Object.keys(fixed).map((written) => parameterFor(parameters.keys(), written))
  const open = [...parameters.keys()].filter((name) => !taken.includes(name))
  if (open.length === 0)
    return yield* invalid('the script has no param left for the rows to fill. Declare one with "param".')
  const bytes = yield* Effect.mapError(readUsersFile(file, MAX_CSV_BYTES), invalid)
  const text = decodeText(bytes, encoding)
  if (text === undefined || text.includes("\0")) return yield* invalid(notText(file, bytes, encoding))
  const sheet = yield* Effect.mapError(Effect.fromResult(readSheet(text, open)), (why) => invalid(`${file}: ${why}`))
  yield* Effect.fromResult(givenTo(parameters, { ...sheet.rows[0]?.variables, ...fixed }))
  if (sheet.unused.length > 0)
    yield* Console.error(`These columns are not used: ${sheet.unused.slice(0, 30).map(quotedLabel).join(", ")}.`)
  const chosen = sheet.rows.filter(({ number }) => number >= fromRow && number <= toRow)
  if (chosen.length === 0) {
    const [first, last] = [sheet.rows[0]?.number, sheet.rows.at(-1)?.number]
    return yield* invalid(`--from-row and --to-row leave no row. ${file} has rows ${first} to ${last}.`)
  }
  return chosen.map(({ number, variables }) => ({ number, variables: { ...variables, ...fixed } }))
})
