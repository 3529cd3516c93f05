/**
 * The one way to start a child process. Effect's own spawner will not do on Windows: it cannot start a `.cmd` file such
 * as `npm`, and it runs `taskkill` by its bare name, which Windows looks for in the current folder first.
 */
import type { ChildProcessByStdio } from "node:child_process"
import { isAbsolute } from "node:path"
import { Readable, type Writable } from "node:stream"
import { spawn } from "cross-spawn"
import * as Data from "effect/Data"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import type { Env } from "./findProgram.ts"

/** The program is a full path, as from `findProgram` or `systemProgram`, so that no current folder can choose it. */
export type CommandLine = readonly [program: string, ...args: ReadonlyArray<string>]

/** `code` is the system's, such as `ENOENT`. */
export class ChildNotStarted extends Data.TaggedError("ChildNotStarted")<{
  readonly code: string
  readonly message: string
}> {}

export interface ChildOptions {
  readonly cwd?: string
  /** Replaces this process's environment. */
  readonly env?: Env
  /** Default: a pipe. */
  readonly stdin?: "pipe" | "ignore"
  /** Makes it the leader of a process group. */
  readonly detached?: boolean
  /** These listen from the start. Node discards the output of a child that exits before anyone listens. */
  readonly onStdout?: (chunk: Buffer) => void
  readonly onStderr?: (chunk: Buffer) => void
}

export interface Child {
  readonly process: ChildProcessByStdio<Writable | null, Readable, Readable>
  /** Gives the time of the exit. */
  readonly exited: Effect.Effect<number>
  /** It has exited and its output has ended. A process that it started can put this off. */
  readonly closed: Effect.Effect<void>
}

const notStarted = (error: unknown) => {
  const { code = "EINVAL", message } = error as NodeJS.ErrnoException
  return Effect.fail(new ChildNotStarted({ code, message }))
}

const launch = ([program, ...args]: CommandLine, { stdin = "pipe", onStdout, onStderr, ...options }: ChildOptions) =>
  Effect.callback<Child, ChildNotStarted>((resume) => {
    const exited = Deferred.makeUnsafe<number>()
    const closed = Deferred.makeUnsafe<void>()
    // Node throws some errors and emits others.
    try {
      if (!isAbsolute(program)) throw new Error(`${program} is not a full path`)
      const process = spawn(program, args, { ...options, stdio: [stdin, "pipe", "pipe"], windowsHide: true })
      if (process.pid === undefined) return void process.on("error", (error) => resume(notStarted(error)))
      // A broken pipe tells nothing that the exit code will not.
      for (const part of [process, process.stdin, process.stdout, process.stderr]) part?.on("error", () => {})
      if (onStdout) process.stdout!.on("data", onStdout)
      if (onStderr) process.stderr!.on("data", onStderr)
      process.on("exit", () => Deferred.doneUnsafe(exited, Effect.succeed(Date.now())))
      process.on("close", () => Deferred.doneUnsafe(closed, Effect.void))
      const child = { process: process as Child["process"], exited: Deferred.await(exited) }
      resume(Effect.succeed({ ...child, closed: Deferred.await(closed) }))
    } catch (error) {
      resume(notStarted(error))
    }
  })

/**
 * Starts a program with no shell. Closing the scope kills it and waits for that, but leaves alone what it has started.
 * For a gentler end, add a finalizer after this call: it runs first.
 */
export const startChild = (command: CommandLine, options: ChildOptions = {}) =>
  Effect.acquireRelease(launch(command, options), ({ process, exited }) =>
    Effect.map(
      Effect.suspend(() => (process.kill("SIGKILL") ? exited : Effect.void)),
      () => [process.stdin, process.stdout, process.stderr].forEach((pipe) => pipe?.destroy()),
    ),
  )

export interface RunOptions extends Pick<ChildOptions, "cwd" | "env"> {
  readonly input?: string | Uint8Array | Readable | undefined
  readonly timeoutMs: number
  /** Of stdout and stderr together. Default: 256 MiB. */
  readonly maxBytes?: number | undefined
}

export interface Ran {
  /** Null when a signal or a limit ended it. */
  readonly exitCode: number | null
  /** The limit that ended it. */
  readonly exceeded: "timeoutMs" | "maxBytes" | undefined
  readonly stdout: Buffer
  readonly stderr: Buffer
}

/** Runs a program to its end and gives what it printed. An exit code other than 0 is a value, not a failure. */
export const runChild = Effect.fnUntraced(function* (
  command: CommandLine,
  { input, timeoutMs, maxBytes = 2 ** 28, ...options }: RunOptions,
) {
  const stdout: Array<Buffer> = []
  const stderr: Array<Buffer> = []
  const ended = Deferred.makeUnsafe<Ran["exceeded"]>()
  const end = (exceeded?: Ran["exceeded"]) => Deferred.doneUnsafe(ended, Effect.succeed(exceeded))
  let bytes = 0
  const into = (chunks: Array<Buffer>) => (chunk: Buffer) =>
    (bytes += chunk.length) > maxBytes ? end("maxBytes") : chunks.push(chunk)

  const { process, closed } = yield* startChild(command, { ...options, onStdout: into(stdout), onStderr: into(stderr) })
  const stdin = process.stdin!
  if (input instanceof Readable) input.on("error", () => stdin.end()).pipe(stdin)
  else stdin.end(input)
  // A child runs in real time, so its limit must not wait for a test's clock.
  const timer = setTimeout(end, timeoutMs, "timeoutMs")
  const exceeded = yield* Effect.raceFirst(Deferred.await(ended), Effect.as(closed, undefined)).pipe(
    Effect.ensuring(Effect.sync(() => clearTimeout(timer))),
  )
  const exitCode = exceeded ? null : process.exitCode
  return { exitCode, exceeded, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr) } satisfies Ran
}, Effect.scoped)
