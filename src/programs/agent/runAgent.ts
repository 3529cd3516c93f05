import { appendFileSync, readFileSync, renameSync, statSync } from "node:fs"
import * as tls from "node:tls"
import { setFlagsFromString } from "node:v8"
import * as Effect from "effect/Effect"
import { printable } from "../../domain/fleet/terminalText.ts"
import type { AgentFlags } from "../cli/commands/agent.ts"
import { Agent, agentLayer } from "./AgentLive.ts"
import { configFromFlags } from "./configFromFlags.ts"

const MAX_LOG_BYTES = 5_000_000
const INTERRUPTED = 130

const appendTo = (file: string, line: string) => {
  try {
    appendFileSync(file, `${new Date().toISOString()} ${printable(line)}\n`)
    if (statSync(file).size > MAX_LOG_BYTES) renameSync(file, `${file}.old`)
  } catch (error) {
    console.error(`Cannot write ${file}: ${(error as Error).message}`)
  }
}

/** Node reads the variable only as it starts, and a Windows task cannot be given one. */
const trustExtraCertificates = (file: string) =>
  Effect.try(() => tls.setDefaultCACertificates([...tls.getCACertificates(), readFileSync(file, "utf8")]))

/** Signal 0 sends nothing, and throws when there is no such process. */
const ended = (pid: number) =>
  Effect.try(() => process.kill(pid, 0)).pipe(Effect.andThen(Effect.sleep("500 millis")), Effect.forever, Effect.ignore)

export const runAgent = Effect.fnUntraced(function* ({ exitWithParent, ...flags }: AgentFlags) {
  const config = yield* configFromFlags(flags)
  const record = (line: string) => config.logFile !== undefined && appendTo(config.logFile, line)
  const log = (line: string) => {
    console.error(printable(line))
    record(line)
  }
  const certificates = config.env.NODE_EXTRA_CA_CERTS
  if (certificates && certificates !== process.env.NODE_EXTRA_CA_CERTS) {
    yield* Effect.catch(trustExtraCertificates(certificates), ({ cause }) =>
      Effect.sync(() => log(`Cannot use ${certificates}: ${cause}`)),
    )
  }
  // Under a flood of output V8 would keep growing both its generations, by some 250 MB in all, to hold garbage.
  setFlagsFromString("--heap-growing-percent=50 --semi-space-growth-factor=1")
  // Whoever read the messages may be gone, and the jobs must go on.
  process.stderr.on("error", () => {})
  // Being told to stop is how an agent is meant to end, and supervisors take any other code for a failure.
  process.on("exit", (code) => code === INTERRUPTED && (process.exitCode = 0))
  yield* Agent.use((agent) => agent.finished).pipe(
    Effect.provide(agentLayer(config, { log })),
    Effect.raceFirst(exitWithParent ? ended(process.ppid) : Effect.never),
    Effect.tapError((error) => Effect.sync(() => record(error.message))),
  )
})
