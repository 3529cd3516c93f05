import * as Cause from "effect/Cause"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Change } from "../../domain/Change.ts"
import { counted } from "../../domain/counted.ts"
import { cleanLabel } from "../../domain/desktop/labels.ts"
import { ApprovalUnavailable, type FarhandError, InvalidInput } from "../../domain/errors.ts"
import type { Row } from "../../domain/vimina/csvRows.ts"
import { ScriptFailed } from "../../domain/vimina/errors.ts"
import { LOG_PREFIX } from "../../domain/vimina/results.ts"
import { LIMITS } from "../../domain/vimina/vma/limits.ts"
import { givenTo, type Variables } from "../../domain/vimina/vma/parameters.ts"
import { linesOf, parseScript } from "../../domain/vimina/vma/parse.ts"
import { readTextFile } from "../../layers/readTextFile.ts"
import { ApprovalGate } from "../../services/ApprovalGate.ts"
import { Caller } from "../../services/Caller.ts"
import { viminaRunVma } from "../../tools/vimina/runVma.ts"
import { ToolsetsLive } from "../live.ts"
import { exitCodeOf, setExitCode } from "./exitCodes.ts"
import { CommandServices } from "./services.ts"
import { type RowFlags, rowsOf, variablesOf } from "./vmaRows.ts"

interface Options extends RowFlags {
  readonly file: string
  readonly host: string | undefined
  readonly check: boolean
  readonly yes: boolean
  readonly config: string | undefined
  readonly json: boolean
}

// Room for the longest script in UTF-16, or in Chinese.
const readScript = (file: string) =>
  Effect.mapError(readTextFile(file, 3 * LIMITS.sourceLength), (problem) => new InvalidInput({ problem }))

const noTerminal = new ApprovalUnavailable({ reason: "there is no terminal. Run it in one, or pass --yes." })

const span = (rows: ReadonlyArray<Row>) =>
  rows.length === 1 ? `row ${rows[0]?.number}` : `rows ${rows[0]?.number} to ${rows.at(-1)?.number}`

/**
 * One answer, or `--yes`, covers the script for all its rows. A question that comes up on its way, such as a new host
 * key, is still asked.
 */
const approvalOf = ({ yes, csv }: Options, rows: ReadonlyArray<Row> | undefined) =>
  Layer.effect(
    ApprovalGate,
    Effect.map(ApprovalGate, (gate) => {
      let isApproved = yes
      const forAllRows = (change: Change) =>
        rows ? { ...change, act: `${change.act}, for ${span(rows)} of ${csv}, starting with these values` } : change
      return ApprovalGate.of({
        ask: Effect.fnUntraced(function* (change) {
          if (!change.declared) return yield* gate.ask(change)
          if (!isApproved) yield* Effect.catchTag(gate.ask(forAllRows(change)), "ApprovalUnavailable", () => noTerminal)
          isApproved = true
        }),
      })
    }),
  )

/** Each `conversation` starts with no variables, so that no row sees what an earlier one left. */
const runOnce = (script: string, variables: Variables, conversation: string, { host, json }: Options) => {
  const progress = (message: string) =>
    message.startsWith(LOG_PREFIX) && !json ? Console.log(message.slice(LOG_PREFIX.length)) : Console.error(message)
  return viminaRunVma.run({ script, variables, ...(host !== undefined && { host }) }).pipe(
    // The log is already on the terminal.
    Effect.catchTag("ScriptFailed", (error) => Effect.fail(json ? error : new ScriptFailed({ ...error, log: [] }))),
    Effect.provideService(Caller, { conversation, readOnly: false, progress }),
  )
}

const warn = (warnings: Iterable<string>) => Effect.forEach(warnings, (warning) => Console.error(warning))

const howToGoOn = (rows: ReadonlyArray<Row>, index: number, hasBegun: boolean) => {
  const [number, next] = [rows[index]?.number, rows[index + 1]?.number]
  const done = index === 0 ? "No row is done." : `Done: ${span(rows.slice(0, index))}.`
  if (!hasBegun) return `${done} Nothing was done for row ${number}. Go on with --from-row ${number}.`
  const ifArrived = next === undefined ? "nothing is left to do" : `go on with --from-row ${next}`
  return `${done} Look at the app: if row ${number} has arrived, ${ifArrived}. If not, put the app as it was before that row, and go on with --from-row ${number}.`
}

const runRows = Effect.fnUntraced(function* (script: string, rows: ReadonlyArray<Row>, options: Options) {
  const { json } = options
  const warnings = new Set<string>()

  const reportFailure = Effect.fnUntraced(function* (index: number, error: FarhandError) {
    const row = rows[index]?.number
    const line = error instanceof ScriptFailed ? error.line : undefined
    const step = line === undefined ? undefined : cleanLabel(linesOf(script)[line - 1] ?? "", 200)
    const { _tag: tag, code, message } = error
    if (json) yield* Console.log(JSON.stringify({ ok: false, row, line, step, error: { tag, code, message } }))
    yield* Console.error(`Row ${row} stopped${step ? ` at ${step}` : "."}\n${message}`)
    yield* Console.error(howToGoOn(rows, index, line !== undefined))
    yield* setExitCode(exitCodeOf(error))
  })

  for (const [index, { number, variables }] of rows.entries()) {
    const report = yield* runOnce(script, variables, `cli:vma:row ${number}`, options).pipe(
      Effect.catch((error) => Effect.as(reportFailure(index, error), undefined)),
      Effect.onError((cause) => {
        const how = Cause.hasInterruptsOnly(cause) ? "was interrupted" : "stopped"
        return Console.error(`Row ${number} ${how}. ${howToGoOn(rows, index, true)}`)
      }),
    )
    if (report === undefined) return
    if (json) yield* Console.log(JSON.stringify({ ...report, row: number }))
    else yield* warn(report.warnings.filter((warning) => !warnings.has(warning) && warnings.add(warning)))
    if (!json) yield* Console.error(`Row ${number} is done (${index + 1} of ${rows.length}).`)
  }
})

export const runVma = Effect.fnUntraced(function* (options: Options) {
  const { file, csv, json } = options
  const variables = yield* variablesOf(options)
  const script = yield* readScript(file)
  if (script.trim() === "") return yield* new InvalidInput({ problem: `${file} is empty.` })
  const parsed = yield* Effect.cached(Effect.suspend(() => Effect.fromResult(parseScript(script))))
  const rows = csv === undefined ? undefined : yield* rowsOf(csv, options, yield* parsed, variables)

  if (options.check) {
    const { totalLines, warnings, parameters } = yield* parsed
    if (!rows && options.variables.length > 0) yield* Effect.fromResult(givenTo(parameters, variables))
    if (json) return yield* Console.log(JSON.stringify({ ok: true, totalLines, warnings, rows }))
    yield* warn(warnings)
    const verdict = warnings.length > 0 ? counted(warnings.length, "warning") : "no syntax errors"
    const ready = rows ? ` ${counted(rows.length, "row")} to run: ${span(rows)}.` : ""
    return yield* Console.log(`${file}: ${counted(totalLines, "line")}, ${verdict}.${ready}`)
  }

  const once = Effect.flatMap(runOnce(script, variables, "cli:vma", options), (report) =>
    json ? Console.log(JSON.stringify(report)) : Effect.asVoid(warn(report.warnings)),
  )
  const services = Layer.provideMerge(ToolsetsLive, CommandServices(options.config))
  yield* Effect.provide(
    rows ? runRows(script, rows, options) : once,
    Layer.provideMerge(approvalOf(options, rows), services),
  )
})
