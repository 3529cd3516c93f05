import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { cleanLabel } from "../../../domain/desktop/labels.ts"
import { ViminaLost, ViminaStartRefused } from "../../../domain/vimina/errors.ts"
import { type Reply, readReply, requestLine } from "../../../domain/vimina/wire.ts"

const MAX_LINE_LENGTH = 32 * 1024 * 1024
const NOISE_KEPT = 400
const EXIT_GRACE_MS = 500
/** How long the last output may take to arrive after an exit. A process that the child started can keep the pipe open. */
const DRAIN_MS = 200

export interface Launch {
  readonly path: string
  readonly cwd: string
  readonly env: NodeJS.ProcessEnv
}

/** One run of `Vimina.exe serve`. It takes one request at a time, and nothing of it outlives it. */
export class Child {
  private readonly process: ChildProcessWithoutNullStreams
  private readonly ended = Deferred.makeUnsafe<string>()
  private waiting: { readonly id: number; readonly answer: (reply: Reply) => void } | undefined
  private lastId = 0
  private partial = ""
  private noise = ""
  private endedFor: string | undefined

  static start(launch: Launch): Effect.Effect<Child, ViminaStartRefused> {
    return Effect.callback((resume) => {
      const refused = (error: unknown) =>
        resume(
          Effect.fail(
            new ViminaStartRefused({
              path: launch.path,
              reason: (error as NodeJS.ErrnoException).code ?? String(error),
            }),
          ),
        )
      // Node throws some errors, EPERM among them, and emits others.
      try {
        const started = spawn(launch.path, ["serve"], { cwd: launch.cwd, env: launch.env, windowsHide: true })
        started.on("error", refused).once("spawn", () => resume(Effect.succeed(new Child(started))))
      } catch (error) {
        refused(error)
      }
    })
  }

  private constructor(started: ChildProcessWithoutNullStreams) {
    this.process = started
    const killNow = () => started.kill("SIGKILL")
    const finish = () => {
      for (const pipe of [started.stdin, started.stdout, started.stderr]) pipe.destroy()
      Deferred.doneUnsafe(this.ended, Exit.succeed(this.endedFor ?? "ended"))
    }
    process.once("exit", killNow)
    started.once("close", finish).once("exit", (code, signal) => {
      process.off("exit", killNow)
      this.endedFor ??= `exited with ${signal ?? `code ${code}`}`
      setTimeout(finish, DRAIN_MS).unref()
    })
    // A child that has closed a pipe can serve nothing more.
    for (const pipe of [started.stdin, started.stdout, started.stderr]) pipe.on("error", killNow)
    started.stdout.setEncoding("utf8").on("data", (text: string) => this.receive(text))
    started.stderr.setEncoding("utf8").on("data", (text: string) => this.hear(text))
  }

  get alive(): boolean {
    return this.endedFor === undefined
  }

  get awaitEnd(): Effect.Effect<unknown> {
    return Deferred.await(this.ended)
  }

  /** Ends the process when it is late or the caller leaves, since nothing else withdraws a request. */
  request(method: string, params: object, timeoutMs: number): Effect.Effect<Reply, ViminaLost> {
    const answered = Effect.callback<Reply>((resume) => {
      this.noise = ""
      this.waiting = { id: ++this.lastId, answer: (reply) => resume(Effect.succeed(reply)) }
      this.process.stdin.write(requestLine(this.lastId, method, params))
    })
    const lost = (reason: "timeout" | "exited", what: string) => {
      const lastOutput =
        this.noise.trim() === ""
          ? ""
          : ` (its last other output: ${JSON.stringify(cleanLabel(this.noise, NOISE_KEPT))})`
      return Effect.fail(new ViminaLost({ reason, detail: `${what} during ${method}${lastOutput}` }))
    }
    return Effect.raceFirst(
      answered,
      Effect.flatMap(Deferred.await(this.ended), (why) => lost("exited", why)),
    ).pipe(
      Effect.timeoutOrElse({
        duration: timeoutMs,
        orElse: () => lost("timeout", `was ended after ${timeoutMs} ms without an answer`),
      }),
      Effect.onError(() => this.kill("was ended")),
    )
  }

  /** Returns once the process is gone. */
  kill(why: string): Effect.Effect<void> {
    return Effect.suspend(() => {
      this.endedFor ??= why
      this.process.kill("SIGKILL")
      return Effect.asVoid(this.awaitEnd)
    })
  }

  quit(): Effect.Effect<void> {
    return Effect.gen({ self: this }, function* () {
      if (this.alive) this.process.stdin.end(requestLine(++this.lastId, "exit"))
      const deadline = setTimeout(() => this.process.kill("SIGKILL"), EXIT_GRACE_MS)
      yield* this.awaitEnd
      clearTimeout(deadline)
    })
  }

  private hear(text: string): void {
    this.noise = (this.noise + text).slice(-NOISE_KEPT)
  }

  private receive(text: string): void {
    const [first = "", ...rest] = text.split("\n")
    const lines = [this.partial + first, ...rest]
    this.partial = lines.pop() ?? ""
    for (const line of lines) {
      const reply = readReply(line)
      if (reply === undefined) this.hear(`${line}\n`)
      else if (reply.id === this.waiting?.id) this.waiting.answer(reply)
    }
    if (this.partial.length <= MAX_LINE_LENGTH) return
    this.partial = ""
    this.endedFor ??= `was ended for writing a line of over ${MAX_LINE_LENGTH} characters`
    this.process.kill("SIGKILL")
  }
}
