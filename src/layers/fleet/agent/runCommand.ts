import { spawn } from "cross-spawn"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import { type Findings, outputFields } from "../../../domain/fleet/agent/envelope.ts"
import { OfferRefused } from "../../../domain/fleet/agent/errors.ts"
import { outputCapture } from "../../../domain/fleet/agent/outputCapture.ts"
import { toTime } from "../../../domain/fleet/wire/basics.ts"
import type { OutputChunk } from "../../../domain/fleet/wire/events.ts"
import type { ComparePolicy } from "../../../domain/fleet/wire/task.ts"
import { type Env, onWindows } from "../findProgram.ts"
import { killTree, MARKER_VARIABLE } from "./processTree.ts"

export interface Command {
  /** A full path, from `findProgram`. */
  readonly program: string
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  readonly env: Env
  readonly marker: string
  readonly timeoutMs: number
  readonly encoding: string
  readonly policy?: ComparePolicy | undefined
  readonly onOutput?: (chunk: OutputChunk) => void
  /** Completes when the command should be stopped. */
  readonly cancelled?: Effect.Effect<unknown>
}

/** How long the children of a command that has exited may keep its output open. */
const LINGER = "2 seconds"

const start = (command: Command) => {
  const startedAt = Date.now()
  const child = spawn(command.program, [...command.args], {
    cwd: command.cwd,
    env: { ...command.env, PWD: command.cwd, [MARKER_VARIABLE]: command.marker },
    stdio: ["ignore", "pipe", "pipe"],
    detached: !onWindows,
    windowsHide: true,
  })
  const exited = Deferred.makeUnsafe<void>()
  const closed = Deferred.makeUnsafe<void>()
  const seen: { exitedAt?: number; error?: Error } = {}
  const capture = (stream: OutputChunk["stream"]) => {
    const taken = outputCapture(command.encoding, command.policy)
    child[stream]
      ?.on("error", () => {})
      .on("data", (chunk: Buffer) => {
        const text = taken.write(chunk)
        command.onOutput?.({ stream, text })
      })
    return () => {
      child[stream]?.removeAllListeners("data").destroy()
      return taken.end()
    }
  }
  const onExit = () => {
    seen.exitedAt ??= Date.now()
    Deferred.doneUnsafe(exited, Effect.void)
  }
  child
    .on("exit", onExit)
    .on("close", () => Deferred.doneUnsafe(closed, Effect.void))
    .on("error", (error) => {
      seen.error = error
      onExit()
    })
  const kill = Effect.promise(async () => {
    if (child.pid !== undefined) await killTree(command.marker, { pid: child.pid, startedAt, exitedAt: seen.exitedAt })
    child.kill("SIGKILL")
  })
  const closesSoon = Effect.map(Effect.timeoutOption(Deferred.await(closed), LINGER), (done) => done._tag === "Some")
  return {
    child,
    startedAt,
    seen,
    exited,
    closesSoon,
    kill,
    endStdout: capture("stdout"),
    endStderr: capture("stderr"),
  }
}

/** Runs a program with no shell and no input. On timeout, cancel or interruption, its whole process tree is ended. */
export const runCommand = (command: Command): Effect.Effect<Findings, OfferRefused> =>
  Effect.acquireUseRelease(
    Effect.try({
      try: () => start(command),
      // Such as a line break for a `.cmd` file, or more arguments than the system takes.
      catch: (error) =>
        new OfferRefused({
          reason: "COMMAND_NOT_STARTABLE",
          problem: `Cannot start ${command.program}: ${(error as Error).message}.`,
        }),
    }),
    Effect.fnUntraced(function* ({ child, startedAt, seen, exited, closesSoon, kill, endStdout, endStderr }) {
      const ending = yield* Effect.raceAll([
        Effect.as(Deferred.await(exited), "exit" as const),
        Effect.as(Effect.sleep(command.timeoutMs), "timeout" as const),
        Effect.as(command.cancelled ?? Effect.never, "cancelled" as const),
      ])
      const lingers = ending === "exit" && !(yield* closesSoon)
      if (ending !== "exit" || lingers) yield* Effect.andThen(kill, closesSoon)

      const endedAt = seen.exitedAt ?? Date.now()
      const exitCode = ending === "exit" && !seen.error ? child.exitCode : null
      const [stdout, stderr] = [endStdout(), endStderr()]
      const message = seen.error
        ? `Cannot start ${command.program}: ${seen.error.message}.`
        : ending === "timeout"
          ? `It was still running after ${command.timeoutMs} ms. Raise the timeout if it needs longer.`
          : lingers && "Processes that it left behind kept its output open, and were ended."
      return {
        status: ending !== "exit" ? ending : exitCode === null ? "crashed" : exitCode === 0 ? "ok" : "nonzero_exit",
        exit_code: exitCode,
        started_at: toTime(startedAt),
        ended_at: toTime(endedAt),
        duration_ms: Math.max(0, endedAt - startedAt),
        warnings: [
          ...(seen.error ? ["PATH_INVALID"] : []),
          ...(stdout.output.omitted_bytes + stderr.output.omitted_bytes > 0 ? ["OUTPUT_TRUNCATED"] : []),
        ],
        ...(child.signalCode && { signal: child.signalCode }),
        ...(message && { message }),
        ...outputFields(stdout, stderr),
      } satisfies Findings
    }),
    ({ kill }, exit) => (exit._tag === "Success" ? Effect.void : kill),
  )
