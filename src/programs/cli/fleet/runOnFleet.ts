import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { InvalidInput } from "../../../domain/errors.ts"
import { wordsOfLine } from "../../../domain/fleet/shellSyntax.ts"
import { LiveOutput } from "../../../services/fleet/LiveOutput.ts"
import { forTerminal } from "../../../tools/fleet/run/hints.ts"
import { evidence, headline } from "../../../tools/fleet/run/outcome.ts"
import { MAX_WAIT_MS, type RunInput } from "../../../tools/fleet/run/RunInput.ts"
import { w2mRun } from "../../../tools/fleet/w2mRun.ts"
import { setExitCode } from "../exitCodes.ts"
import { labelledLines } from "./labelledLines.ts"
import type { RunFlags } from "./runFlags.ts"
import { EXIT_CODES, print, withFleet } from "./withFleet.ts"

const pairs = (flag: string, texts: ReadonlyArray<string>, form: RegExp, example: string) =>
  Effect.forEach(texts, (text) => {
    const [, name, value] = form.exec(text) ?? []
    return name && value
      ? Effect.succeed([name, value] as const)
      : Effect.fail(new InvalidInput({ problem: `${flag} ${text} must look like ${example}` }))
  })

/** A name by itself takes its value from here, which keeps a secret out of the argv that other users can read. */
const variableOf = (text: string) => {
  const at = text.indexOf("=")
  const value = at < 0 ? process.env[text] : text.slice(at + 1)
  if (value !== undefined) return Effect.succeed([at < 0 ? text : text.slice(0, at), value] as const)
  const which = /^[A-Z][A-Z_]{0,40}$/.test(text) ? `${text} is` : "it names a variable that is"
  return Effect.fail(new InvalidInput({ problem: `--env has no value, and ${which} not set here. Write NAME=VALUE.` }))
}

const inputOf = Effect.fnUntraced(function* (flags: RunFlags) {
  const toolchain = yield* pairs(
    "--require",
    flags.require,
    /^([\w.-]+) ?@?((?<=@).+|[<>=^~].+)$/,
    `"node>=22" or node@22`,
  )
  const assigned = yield* pairs("--assign", flags.assign, /^(.+)=(\d+(?:,\d+)*)$/, "mac=0,1")
  const input: { [Key in keyof RunInput]?: RunInput[Key] | undefined } = {
    command_argv: flags.command,
    wait: !flags.detach,
    wait_ms: MAX_WAIT_MS,
    sync: flags.sync,
    setup: flags.setup.map(wordsOfLine),
    env: flags.env.length > 0 ? Object.fromEntries(yield* Effect.forEach(flags.env, variableOf)) : undefined,
    clean: flags.clean,
    include: flags.include,
    lock_files: flags.lockFiles,
    machines: flags.on,
    os: flags.os,
    labels: flags.labels,
    online: flags.online,
    wait_for_machines: flags.waitForMachines,
    requirements: toolchain.length > 0 ? { toolchain: Object.fromEntries(toolchain) } : undefined,
    mode: flags.split === undefined ? undefined : "split",
    index_total: flags.split,
    assignments:
      assigned.length === 0
        ? undefined
        : Object.fromEntries(
            [...Map.groupBy(assigned, ([name]) => name)].map(([name, all]) => [
              name,
              all.flatMap(([, list]) => list.split(",").map(Number)),
            ]),
          ),
    items: flags.items,
    items_glob: flags.itemsGlob,
    batch_size: flags.batchSize,
    compare: flags.compare,
    junit: flags.junit,
    artifacts: flags.artifacts,
    cwd_rel: flags.cwd,
    timeout_ms: flags.timeoutMs,
    write: flags.write.length > 0,
    write_scope: flags.write,
  }
  const given = Object.entries(input).filter(
    ([, value]) => value !== undefined && !(Array.isArray(value) && value.length === 0),
  )
  return { ...Object.fromEntries(given), command_argv: flags.command }
})

/** A terminal that closes, or Ctrl+Break on Windows, then cancels the run as Ctrl+C does. */
const interruptOnHangUp = () => {
  for (const signal of ["SIGHUP", "SIGBREAK"] as const) process.on(signal, () => process.emit("SIGINT"))
}

export const runOnFleet = Effect.fnUntraced(function* (flags: RunFlags) {
  interruptOnHangUp()
  const split =
    flags.split !== undefined || flags.itemsGlob !== undefined || flags.items.length + flags.assign.length > 0
  const lines = labelledLines(split, (stream, text) => process[flags.json ? "stderr" : stream].write(text))
  const outcome = yield* w2mRun.run(yield* inputOf(flags)).pipe(
    Effect.provideService(LiveOutput, flags.quiet ? undefined : (update) => Effect.sync(() => lines.add(update))),
    Effect.ensuring(Effect.sync(lines.end)),
    Effect.onInterrupt(() => Console.error("Interrupted. Whatever had started was told to stop.")),
  )
  const details = flags.quiet && outcome.ok ? [] : ["", evidence(outcome, lines.labels)]
  const hint = forTerminal(outcome.hint, outcome.task_id)
  const ending = [...details, ...(hint ? [hint] : []), headline(outcome)].join("\n")
  yield* print(flags, outcome, outcome.state === "pending" ? outcome.task_id : ending)
  yield* setExitCode(outcome.ok ? 0 : EXIT_CODES[outcome.state])
}, withFleet)
