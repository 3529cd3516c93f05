/** The bytes to a host's sshd: over TCP, through a jump host, or through the `ProxyCommand` of `~/.ssh/config`. */
import { connect } from "node:net"
import { Duplex } from "node:stream"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { cleanPath, quoted } from "../../../domain/desktop/labels.ts"
import type { SshFailure } from "../../../domain/desktop/ssh/SshFailure.ts"
import { type Child, type CommandLine, startChild } from "../../child.ts"
import { findProgram, onWindows } from "../../findProgram.ts"
import type { Hop } from "./hops.ts"
import { type Env, userHome } from "./userFiles.ts"

export interface JumpHost {
  readonly forwardTo: (host: string, port: number) => Effect.Effect<Duplex, SshFailure, Scope.Scope>
}

const reasonByCode: Record<string, string> = {
  ECONNREFUSED: "nothing listens on that port",
  ENOTFOUND: "there is no such host name",
  EAI_AGAIN: "its name could not be looked up",
  EHOSTUNREACH: "there is no route to it",
  ENETUNREACH: "there is no route to it",
}

const openTcp = ({ host, port }: Hop) =>
  Effect.acquireRelease(
    Effect.callback<Duplex, string>((resume) => {
      const socket = connect({ host, port, noDelay: true }, () => resume(Effect.succeed(socket)))
      socket.on("error", (error: NodeJS.ErrnoException) =>
        resume(Effect.fail(reasonByCode[error.code ?? ""] ?? error.message)),
      )
      return Effect.sync(() => socket.destroy())
    }),
    (socket) => Effect.sync(() => socket.destroy()),
    { interruptible: true },
  )

export const stdioOf = ({ process }: Child) =>
  Duplex.from({ readable: process.stdout, writable: process.stdin! }).on("error", () => {})

/** The end of what a program wrote to stderr, fit for an error. */
export const lastWords = (stderr: string) => quoted(cleanPath(stderr, 300))

/** As OpenSSH runs it: by the shell, but on Windows as it stands. */
const proxyCommandLine = (command: string, env: Env): CommandLine => {
  if (!onWindows) return ["/bin/sh", "-c", `exec ${command}`]
  const [name = "", ...args] = Array.from(command.matchAll(/(?:"[^"]*"|[^\s"])+/g), ([word]) =>
    word.replaceAll('"', ""),
  )
  return [findProgram(name, userHome(env), env) ?? name, ...args]
}

const openProxy = Effect.fnUntraced(function* (command: string, env: Env) {
  let stderr = ""
  const child = yield* startChild(proxyCommandLine(command, env), {
    cwd: userHome(env),
    env,
    onStderr: (chunk) => (stderr = `${stderr}${chunk}`.slice(-4000)),
  }).pipe(Effect.mapError(({ message }) => `its ProxyCommand did not start: ${message}`))
  // An sshd speaks first, so a command that ends in silence never reached one.
  const hasSpoken = Effect.callback<boolean>((resume) => {
    const { stdout } = child.process
    stdout.once("readable", () => resume(Effect.succeed(stdout.readableLength > 0)))
    stdout.once("close", () => resume(Effect.succeed(false)))
  })
  if (yield* hasSpoken) return stdioOf(child)
  yield* Effect.timeoutOption(child.closed, "1 second")
  return yield* Effect.fail(`its ProxyCommand ended, saying ${lastWords(stderr)}`)
})

/** Fails with the reason, worded to follow "Cannot reach HOST". */
export const dial = (hop: Hop, via: JumpHost | undefined, env: Env): Effect.Effect<Duplex, string, Scope.Scope> => {
  if (via)
    return Effect.mapError(
      via.forwardTo(hop.host, hop.port),
      ({ message }) => `the jump host could not reach it (${message})`,
    )
  return hop.proxyCommand === undefined ? openTcp(hop) : openProxy(hop.proxyCommand, env)
}
