import { homedir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { HelperStartFailed } from "../../../domain/desktop/connectionErrors.ts"
import { START_TIMEOUT_MS, startErrorOf } from "../../../domain/desktop/ssh/setupCommand.ts"
import { startChild } from "../../child.ts"
import { type Env, systemProgram } from "../../findProgram.ts"
import { unpackHelper } from "../localHelperFiles.ts"
import type { Channel } from "./Channel.ts"
import { clientMessages } from "./messages.ts"
import { framedStream } from "./stream.ts"

const EXIT_MS = 2_000
const NOT_INHERITED = /^(PSModulePath$|SSH_PASSWORD$|SSH_KEY_|W2M_|FARHAND_|DEEPSEEK_)/i
const OPTIONS = ["-NoProfile", "-NonInteractive", "-InputFormat", "None", "-ExecutionPolicy", "Bypass"]

const inSessionZero = Schema.is(Schema.Struct({ result: Schema.Struct({ sessionId: Schema.Literal(0) }) }))

/** In session 0 every window list is empty and nothing fails, which would pass for a desktop with no windows. */
export const requireUserSession = Effect.fnUntraced(function* (host: string, channel: Channel) {
  const { id, frame } = clientMessages().request("status", {}, START_TIMEOUT_MS)
  if (!inSessionZero((yield* channel.exchange(id, frame)).message)) return channel
  const problem =
    "Farhand runs there as a service or over SSH, in a session with no desktop. Start it from the user's own desktop."
  return yield* new HelperStartFailed({ host, stage: "start", problem })
})

/** The helper as a child of this process, which must run on Windows in the user's session. */
export const openStdio = Effect.fnUntraced(function* (host: string, stateFolder: string, variables: Env = process.env) {
  const failed = (problem: string) => new HelperStartFailed({ host, stage: "start", problem })
  const folder = yield* Effect.try({
    try: () => unpackHelper(stateFolder),
    catch: (cause) => failed(`the helper's files cannot be written (${cause}). Make the state folder writable.`),
  })

  let printed = ""
  const keep = (text: Buffer) => (printed = `${printed}${text}`.slice(-8_000))
  const powershell = systemProgram("WindowsPowerShell\\v1.0\\powershell.exe")
  // Launched apps must not inherit our secrets, nor Windows PowerShell the module paths of PowerShell 7.
  const env = Object.fromEntries(Object.entries(variables).filter(([name]) => !NOT_INHERITED.test(name)))
  const { process: child, exited } = yield* startChild(
    [powershell, ...OPTIONS, "-File", join(folder, "farhand.ps1"), "-Mode", "stdio"],
    { cwd: homedir(), env, onStdout: keep, onStderr: keep },
  ).pipe(Effect.mapError(({ message }) => startErrorOf(host, message)))
  const stdin = child.stdin!
  const exitedSoon = Effect.timeoutOption(exited, EXIT_MS)
  // Given the end of its input, the helper lets go of held keys before it leaves.
  yield* Effect.addFinalizer(() => Effect.suspend(() => (stdin.end(), exitedSoon)))

  const ended = Effect.as(Effect.andThen(exited, Effect.sleep(100)), "the helper ended")
  const { link, hello } = yield* framedStream(child.stdout, stdin, ended)
  const explainExit = Effect.flatMap(exitedSoon, () =>
    Effect.fail(startErrorOf(host, /FARHAND_ERROR (.*)/.exec(printed)?.[1] ?? printed)),
  )
  const tooSlow = `the helper did not come up within ${START_TIMEOUT_MS / 1000} s. Check whether an antivirus holds powershell.exe.`
  return yield* hello.pipe(
    Effect.tap(() => Effect.sync(() => child.stdout.off("data", keep))),
    Effect.flatMap(({ instance }) => requireUserSession(host, { ...link, kind: "stdio", instance })),
    Effect.catchTag("ChannelBroken", () => explainExit),
    Effect.timeoutOrElse({ duration: START_TIMEOUT_MS, orElse: () => failed(tooSlow) }),
  )
})
