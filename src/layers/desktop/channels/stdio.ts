import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { existsSync } from "node:fs"
import { mkdir, readdir, rename, rm, stat, writeFile } from "node:fs/promises"
import { homedir } from "node:os"
import { join } from "node:path"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { HelperStartFailed } from "../../../domain/desktop/connectionErrors.ts"
import { START_TIMEOUT_MS, startErrorOf } from "../../../domain/desktop/ssh/setupCommand.ts"
import { helperFiles } from "../helperFiles.ts"
import { helperVersion } from "../helperVersion.ts"
import type { Channel } from "./Channel.ts"
import { clientMessages } from "./messages.ts"
import { framedStream } from "./stream.ts"

const EXIT_MS = 2_000
const NOT_INHERITED = /^(PSModulePath$|SSH_PASSWORD$|SSH_KEY_|W2M_|FARHAND_|DEEPSEEK_)/i
const KEEP_OLD_VERSIONS_MS = 7 * 24 * 3_600_000

export const localHelperRoot = (stateFolder: string) => join(stateFolder, "helper")

const removeOldVersions = async (root: string) => {
  for (const name of await readdir(root)) {
    const folder = join(root, name)
    const isOld = name !== helperVersion && Date.now() - (await stat(folder)).mtimeMs > KEEP_OLD_VERSIONS_MS
    if (isOld && name.startsWith("helper-")) await rm(folder, { recursive: true })
  }
}

const unpack = async (root: string) => {
  const folder = join(root, helperVersion)
  await mkdir(folder, { recursive: true })
  for (const [name, text] of Object.entries(helperFiles)) {
    const path = join(folder, name)
    if (existsSync(path)) continue
    const partial = join(folder, `${randomUUID()}.tmp`)
    await writeFile(partial, text)
    // Windows will not replace a file that another process has just put there and opened.
    await rename(partial, path).catch((error) => (existsSync(path) ? rm(partial) : Promise.reject(error)))
  }
  // One that is still in use cannot be removed, and is tried again at the next start.
  await removeOldVersions(root).catch(() => undefined)
  return folder
}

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
export const openStdio = Effect.fnUntraced(function* (host: string, stateFolder: string) {
  const failed = (problem: string) => new HelperStartFailed({ host, stage: "start", problem })
  const folder = yield* Effect.tryPromise({
    try: () => unpack(localHelperRoot(stateFolder)),
    catch: (cause) => failed(`the helper's files cannot be written (${cause}). Make the state folder writable.`),
  })

  const exited = yield* Deferred.make<string>()
  const exitedSoon = Effect.timeoutOption(Deferred.await(exited), EXIT_MS)
  let printed = ""
  const keep = (text: Buffer) => (printed = `${printed}${text}`.slice(-8_000))
  const child = yield* Effect.acquireRelease(
    Effect.sync(() => {
      const powershell = join(process.env.SystemRoot ?? "C:\\Windows", "System32/WindowsPowerShell/v1.0/powershell.exe")
      const options = ["-NoProfile", "-NonInteractive", "-InputFormat", "None", "-ExecutionPolicy", "Bypass"]
      // Launched apps must not inherit our secrets, nor Windows PowerShell the module paths of PowerShell 7.
      const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name)))
      const started = spawn(powershell, [...options, "-File", join(folder, "farhand.ps1"), "-Mode", "stdio"], {
        cwd: homedir(),
        env,
        windowsHide: true,
      })
      started.stderr.on("data", keep)
      started.on("error", (error) => Deferred.doneUnsafe(exited, Effect.succeed((printed = error.message))))
      // Not `close`: an app that the helper launched can hold its pipes open.
      return started.on("exit", () => Deferred.doneUnsafe(exited, Effect.succeed("the helper ended")))
    }),
    // Given the end of its input, the helper lets go of held keys before it leaves.
    (started) =>
      Effect.gen(function* () {
        started.stdin.end()
        yield* exitedSoon
        started.kill()
        started.stdout.destroy()
        started.stderr.destroy()
      }),
  )

  child.stdout.on("data", keep)
  const { link, hello } = yield* framedStream(
    child.stdout,
    child.stdin,
    Effect.tap(Deferred.await(exited), Effect.sleep(100)),
  )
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
