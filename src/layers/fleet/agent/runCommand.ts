import * as Effect from "effect/Effect"
import { type Findings, outputFields, runnerFields } from "../../../domain/fleet/agent/envelope.ts"
import { hidingFor } from "../../../domain/fleet/agent/hiding.ts"
import { outputCapture } from "../../../domain/fleet/agent/outputCapture.ts"
import { toTime } from "../../../domain/fleet/wire/basics.ts"
import type { Facts } from "../../../domain/fleet/wire/envelope.ts"
import type { OutputChunk } from "../../../domain/fleet/wire/events.ts"
import type { Job } from "../../../services/fleet/agent/Job.ts"
import { type CommandLine, startChild } from "../../child.ts"
import { type Env, onWindows } from "../../findProgram.ts"
import { killTree, MARKER_VARIABLE } from "./processTree.ts"

/** How long the children of a command that has exited may keep its output open. */
const LINGER = "2 seconds"

interface Setting {
  readonly cwd: string
  readonly env: Env
  readonly encoding: string
  readonly facts: Facts
}

/** Runs a job's command with no shell and no input. On timeout, cancel or interruption, its whole process tree is ended. */
export const runCommand = Effect.fnUntraced(function* (
  command: CommandLine,
  { offer, marker, cancelled, onOutput }: Job,
  { cwd, env, encoding, facts }: Setting,
) {
  const capture = (stream: OutputChunk["stream"]) =>
    outputCapture(encoding, {
      policy: offer.compare_policy,
      hiding: hidingFor(offer),
      hashKey: offer.secret_key,
      onText: (text) => onOutput({ stream, text }),
    })
  const [out, err] = [capture("stdout"), capture("stderr")]
  const startedAt = Date.now()
  const { process, exited, closed } = yield* startChild(command, {
    cwd,
    env: { ...env, PWD: cwd, [MARKER_VARIABLE]: marker },
    stdin: "ignore",
    detached: !onWindows,
    onStdout: out.write,
    onStderr: err.write,
  })
  const exitedAt = Effect.suspend(() =>
    process.exitCode === null && process.signalCode === null ? Effect.undefined : exited,
  )
  const kill = Effect.flatMap(exitedAt, (exitedAt) => killTree(marker, { pid: process.pid!, startedAt, exitedAt }))
  yield* Effect.addFinalizer((exit) => (exit._tag === "Success" ? Effect.void : kill))
  const closesSoon = Effect.isSuccess(Effect.timeout(closed, LINGER))

  const ending = yield* Effect.raceAll([
    Effect.as(exited, "exit" as const),
    Effect.as(Effect.sleep(offer.timeout_ms), "timeout" as const),
    Effect.as(cancelled, "cancelled" as const),
  ])
  const lingers = ending === "exit" && !(yield* closesSoon)
  if (ending !== "exit" || lingers) yield* Effect.andThen(kill, closesSoon)

  const endedAt = (yield* exitedAt) ?? Date.now()
  const exitCode = ending === "exit" ? process.exitCode : null
  for (const pipe of [process.stdout, process.stderr]) pipe.removeAllListeners("data")
  const [stdout, stderr] = [out.end(), err.end()]
  const message =
    ending === "timeout"
      ? `It was still running after ${offer.timeout_ms} ms. Raise the timeout if it needs longer.`
      : lingers && "Processes that it left behind kept its output open, and were ended."
  const isCut = stdout.output.omitted_bytes + stderr.output.omitted_bytes > 0
  return {
    status: ending !== "exit" ? ending : exitCode === null ? "crashed" : exitCode === 0 ? "ok" : "nonzero_exit",
    exit_code: exitCode,
    started_at: toTime(startedAt),
    ended_at: toTime(endedAt),
    duration_ms: Math.max(0, endedAt - startedAt),
    warnings: isCut ? ["OUTPUT_TRUNCATED"] : [],
    ...(process.signalCode && { signal: process.signalCode }),
    ...(message && { message }),
    ...outputFields(stdout, stderr),
    ...(isCut && runnerFields(offer.command_argv, stdout.whole(), stderr.whole(), facts)),
    facts,
  } satisfies Findings
}, Effect.scoped)
