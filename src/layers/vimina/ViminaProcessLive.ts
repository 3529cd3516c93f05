import { statSync } from "node:fs"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import { ViminaStartRefused } from "../../domain/vimina/errors.ts"
import { type ViminaReply, readReply, requestLine } from "../../domain/vimina/wire.ts"
import { Settings } from "../../services/Settings.ts"
import { type RunningVimina, ViminaProcess } from "../../services/vimina/ViminaProcess.ts"
import { type Child, startChild } from "../child.ts"
import { childEnvironment, findVimina } from "./process/findVimina.ts"

const MAX_LINE_LENGTH = 32 * 1024 * 1024
const NOISE_KEPT = 4000
const EXIT_GRACE_MS = 500
/** How long the last output may take to arrive after an exit. A process that the child started can keep the pipe open. */
const DRAIN_MS = 200

/** Speaks JSON lines with the child, and passes over whatever else it prints. */
const serve = Effect.fnUntraced(function* ({ process: child }: Child) {
  const stdin = child.stdin!
  const ended = yield* Deferred.make<Effect.Success<RunningVimina["ended"]>>()
  const pipes = [stdin, child.stdout, child.stderr]
  let waiting: { readonly id: number; readonly answer: (reply: ViminaReply) => void } | undefined
  let lastId = 0
  let partial = ""
  let noise = ""
  let how: string | undefined

  const killNow = () => void child.kill("SIGKILL")
  const finish = () => {
    for (const pipe of pipes) pipe.destroy()
    Deferred.doneUnsafe(ended, Exit.succeed({ how: how ?? "ended", lastOutput: noise }))
  }
  const keepNoise = (text: string) => (noise = (noise + text).slice(-NOISE_KEPT))
  const receive = (text: string) => {
    const [first = "", ...rest] = text.split("\n")
    const lines = [partial + first, ...rest]
    partial = lines.pop() ?? ""
    for (const line of lines) {
      const reply = readReply(line)
      if (reply === undefined) keepNoise(`${line}\n`)
      else if (reply.id === waiting?.id) waiting.answer(reply)
    }
    if (partial.length <= MAX_LINE_LENGTH) return
    partial = ""
    how ??= `was ended for writing a line of over ${MAX_LINE_LENGTH} characters`
    killNow()
  }

  process.once("exit", killNow)
  child.once("close", finish).once("exit", (code, signal) => {
    process.off("exit", killNow)
    how ??= `exited with ${signal ?? `code ${code}`}`
    setTimeout(finish, DRAIN_MS).unref()
  })
  // A child that has closed a pipe can serve nothing more.
  for (const pipe of pipes) pipe.on("error", killNow)
  child.stdout.setEncoding("utf8").on("data", receive)
  child.stderr.setEncoding("utf8").on("data", keepNoise)

  yield* Effect.addFinalizer(() =>
    Effect.gen(function* () {
      if (how === undefined) stdin.end(requestLine(++lastId, "exit"))
      const deadline = setTimeout(killNow, EXIT_GRACE_MS)
      yield* Deferred.await(ended)
      clearTimeout(deadline)
    }),
  )

  const running: RunningVimina = {
    request: (method, params) =>
      Effect.callback((resume) => {
        noise = ""
        waiting = { id: ++lastId, answer: (reply) => resume(Effect.succeed(reply)) }
        stdin.write(requestLine(lastId, method, params))
      }),
    ended: Deferred.await(ended),
    isAlive: () => how === undefined,
    kill: Effect.suspend(() => {
      how ??= "was ended"
      killNow()
      return Effect.asVoid(Deferred.await(ended))
    }),
  }
  return running
})

/** `Vimina.exe serve` as a child of this process, which it does not outlive. */
export const ViminaProcessLive = Layer.effect(
  ViminaProcess,
  Effect.map(Settings, ({ config, env }) =>
    ViminaProcess.of({
      find: Effect.suspend(() => Effect.fromResult(findVimina(config.vimina.exePath, env))).pipe(
        Effect.map((path) => ({ path, build: `${path} ${statSync(path, { throwIfNoEntry: false })?.mtimeMs}` })),
        Effect.withSpan("ViminaProcess.find"),
      ),
      start: Effect.fn("ViminaProcess.start")(function* ({ path }, folder) {
        const child = yield* startChild([path, "serve"], { cwd: folder, env: childEnvironment(env) }).pipe(
          Effect.mapError(({ code }) => new ViminaStartRefused({ path, reason: code })),
        )
        return yield* serve(child)
      }, Effect.uninterruptible),
    }),
  ),
)
