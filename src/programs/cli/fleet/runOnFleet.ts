import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import { InvalidInput } from "../../../domain/errors.ts"
import { flakyLines } from "../../../domain/fleet/reports/brief.ts"
import { setupOf, stepsOf } from "../../../domain/fleet/setup.ts"
import { wordsOfLine } from "../../../domain/fleet/shellSyntax.ts"
import { printable } from "../../../domain/fleet/terminalText.ts"
import { mayHideCodeIn, redactVariables } from "../../../domain/fleet/variables.ts"
import { shownArgv, shownCommand } from "../../../domain/fleet/wording.ts"
import { redactArgv } from "../../../domain/secrets/redact.ts"
import { LiveOutput } from "../../../services/fleet/LiveOutput.ts"
import { forTerminal } from "../../../tools/fleet/run/hints.ts"
import { inputOfFlags, stated, withJob } from "../../../tools/fleet/run/job.ts"
import { closingEvidence, headline, type RunOutcome } from "../../../tools/fleet/run/outcome.ts"
import { mayHideCode } from "../../../tools/fleet/run/question.ts"
import { MAX_WAIT_MS, type RunInput } from "../../../tools/fleet/run/RunInput.ts"
import { w2mRun } from "../../../tools/fleet/w2mRun.ts"
import { setExitCode } from "../exitCodes.ts"
import type { FleetFlags } from "./flags.ts"
import { labelledLines } from "./labelledLines.ts"
import type { RunFlags } from "./runFlags.ts"
import { EXIT_CODES, print, withFleet } from "./withFleet.ts"

/** A name by itself takes its value from here, which keeps a secret out of the argv that other users can read. */
const variableOf = (text: string) => {
  const at = text.indexOf("=")
  const value = at < 0 ? process.env[text] : text.slice(at + 1)
  if (value !== undefined) return Effect.succeed([at < 0 ? text : text.slice(0, at), value] as const)
  const which = /^[A-Z][A-Z_]{0,40}$/.test(text) ? `${text} is` : "it names a variable that is"
  return Effect.fail(new InvalidInput({ problem: `--env has no value, and ${which} not set here. Write NAME=VALUE.` }))
}

export const variablesOf = (texts: ReadonlyArray<string>) =>
  texts.length === 0
    ? Effect.undefined
    : Effect.map(Effect.forEach(texts, variableOf), (all) => Object.fromEntries(all))

const inputOf = Effect.fnUntraced(function* (flags: RunFlags) {
  if (flags.command.length === 0 && flags.job === undefined)
    return yield* new InvalidInput({ problem: "give a command, as in `farhand run -- npm test`, or --job NAME." })
  const work = inputOfFlags({
    ...flags,
    run: flags.command,
    setup: flags.setup.map(wordsOfLine),
    env: yield* variablesOf(flags.env),
    label: flags.labels,
    item: flags.items,
    items: flags.itemsGlob,
    "lock-file": flags.lockFiles,
    "wait-for-machines": flags.waitForMachines,
    "batch-size": flags.batchSize,
    "timeout-ms": flags.timeoutMs,
  })
  const given = yield* Effect.mapError(Effect.fromResult(work), (problem) => new InvalidInput({ problem }))
  const switches = {
    sync: flags.sync,
    clean: flags.clean,
    online: flags.online,
    wait_for_machines: flags.waitForMachines,
  }
  const turnedOff = Record.filter(switches, (value) => value === false) as Partial<RunInput>
  const filled = yield* withJob({ ...given, ...stated({ job: flags.job, ssh: flags.ssh, include: flags.include }) }, {})
  const input = { ...filled, ...turnedOff }
  if (flags.job !== undefined) yield* announce(`Job ${flags.job}`, input)
  return input
})

/** Spells out a command that the person did not type, even under `--quiet`: naming it was the approval. */
export const announce = (title: string, { command_argv = [], env, ...input }: Partial<RunInput>) =>
  Console.error(
    [
      `${title}: ${shownCommand({ command_argv: shownWords(command_argv), env: env && { ...redactVariables(env), ...mayHideCodeIn(env) } })}`,
      ...stepsOf(setupOf(input)).map((step) => `  after the setup step: ${shownArgv(shownWords(step))}`),
    ].join("\n"),
  )

const shownWords = (argv: ReadonlyArray<string>) => (mayHideCode(argv) ? argv : redactArgv(argv))

/** A terminal that closes, or Ctrl+Break on Windows, then cancels the run as Ctrl+C does. */
const interruptOnHangUp = () => {
  for (const signal of ["SIGHUP", "SIGBREAK"] as const) process.on(signal, () => process.emit("SIGINT"))
}

const endingOf = (outcome: RunOutcome, quiet: boolean, alreadySeen: ReadonlySet<string>) => {
  const hint = forTerminal(outcome.hint, outcome.task_id)
  const details = quiet && outcome.ok ? flakyLines(outcome).map(printable) : ["", closingEvidence(outcome, alreadySeen)]
  return [...details, ...(hint ? [hint] : []), headline(outcome)].join("\n")
}

/** Runs it with its output live, prints its verdict and sets the exit code. */
export const runAndReport = Effect.fnUntraced(function* (
  input: Partial<RunInput>,
  flags: FleetFlags & Pick<RunFlags, "detach" | "quiet">,
) {
  if (flags.detach && input.ssh)
    return yield* new InvalidInput({ problem: "a run over SSH ends with this command, so it cannot --detach." })
  interruptOnHangUp()
  const split = Boolean(input.mode === "split" || input.items || input.items_glob || input.assignments)
  const lines = labelledLines(split, (stream, text) => process[flags.json ? "stderr" : stream].write(text))
  const outcome = yield* w2mRun.run({ ...input, wait: !flags.detach, wait_ms: MAX_WAIT_MS }).pipe(
    Effect.provideService(LiveOutput, flags.quiet ? undefined : (update) => Effect.sync(() => lines.add(update))),
    Effect.ensuring(Effect.sync(lines.end)),
    Effect.onInterrupt(() => Console.error("Interrupted. Whatever had started was told to stop.")),
  )
  yield* print(
    flags,
    outcome,
    outcome.state === "pending" ? outcome.task_id : endingOf(outcome, flags.quiet, lines.labels),
  )
  yield* setExitCode(outcome.ok ? 0 : EXIT_CODES[outcome.state])
})

export const runOnFleet = Effect.fnUntraced(function* (flags: RunFlags) {
  yield* runAndReport(yield* inputOf(flags), flags)
}, withFleet)
