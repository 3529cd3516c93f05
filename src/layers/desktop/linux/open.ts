/** The two ways to a Linux desktop. The driver and its packages are loaded by the first use of either. */
import { spawn } from "node:child_process"
import { connect } from "node:net"
import { Duplex } from "node:stream"
import * as Effect from "effect/Effect"
import { type Environment, SESSION_VARIABLES } from "../../../domain/desktop/linux/session.ts"
import type { SshFailure } from "../../../domain/desktop/ssh/SshFailure.ts"
import type { SshConnection } from "../../../services/desktop/SshTransport.ts"
import type { Env } from "../../findProgram.ts"
import { type Machine, NotOpened } from "./Machine.ts"

const driver = Effect.promise(() => import("./channel.ts"))

const notOpened = Effect.mapError(
  ({ message, kind }: SshFailure) => new NotOpened({ message, forbidden: kind === "forbidden" }),
)

/** Windows gives SFTP a home such as /C:/Users/ann, which spares it a command. A failure is left for the Windows route to explain. */
export const runsLinux = Effect.fnUntraced(
  function* (connection: SshConnection) {
    if (!connection.forwardSocket || !connection.spawn) return false
    const home = yield* Effect.orElseSucceed(
      Effect.flatMap(connection.files, (files) => files.home ?? Effect.succeed("")),
      () => "",
    )
    if (/^\/?[a-z]:/i.test(home)) return false
    return /^Linux\r?$/m.test((yield* connection.exec("uname -s")).stdout)
  },
  Effect.orElseSucceed(() => false),
)

export const openLinuxOverSsh = Effect.fnUntraced(function* (connection: SshConnection, label: string) {
  const machine: Machine = {
    label,
    connect: (path) =>
      path.startsWith("\0")
        ? Effect.fail(
            new NotOpened({ message: "it is an abstract socket, which SSH cannot reach; farhand agent --desktop can" }),
          )
        : notOpened(connection.forwardSocket!(path)),
    spawn: (script) =>
      Effect.mapError(connection.spawn!(`sh -c '${script}'`), ({ message }) => new NotOpened({ message })),
  }
  return yield* (yield* driver).openLinuxChannel(machine, undefined, connection.ended)
})

const opening = <A extends Duplex>(start: (opened: (stream: A) => void) => NodeJS.EventEmitter) =>
  Effect.callback<A, NotOpened>((resume) => {
    start((stream) => resume(Effect.succeed(stream))).on("error", ({ message }: Error) =>
      resume(Effect.fail(new NotOpened({ message }))),
    )
  })

export const openLinuxLocally = Effect.fnUntraced(function* (label: string, env: Env) {
  const isOfSession = new RegExp(`^(${SESSION_VARIABLES})$`)
  const session = Object.fromEntries(
    Object.entries(env).filter(([name, value]) => value && isOfSession.test(name)),
  ) as Environment
  // Farhand's own environment holds its secrets, which no app that it starts may inherit.
  const childEnv = {
    PATH: "/usr/bin:/bin",
    ...session,
    HOME: env.HOME,
    USER: env.USER,
    LOGNAME: env.LOGNAME,
    SHELL: env.SHELL,
  }
  const machine: Machine = {
    label,
    connect: (path) =>
      Effect.acquireRelease(
        opening((opened) => {
          const socket = connect(path, () => opened(socket))
          return socket
        }),
        (socket) => Effect.sync(() => socket.destroy()),
      ),
    // Not `startChild`, which kills: these scripts tidy up when their input ends, even if this process has died.
    spawn: (script) =>
      Effect.acquireRelease(
        opening((opened) => {
          const child = spawn("/bin/sh", ["-c", script], {
            env: childEnv,
            detached: true,
            stdio: ["pipe", "pipe", "ignore"],
          })
          child.unref()
          return child.on("spawn", () => opened(Duplex.from({ readable: child.stdout, writable: child.stdin })))
        }),
        (stream) => Effect.sync(() => stream.destroy()),
      ),
  }
  return yield* (yield* driver).openLinuxChannel(
    machine,
    session.DISPLAY || session.WAYLAND_DISPLAY ? session : undefined,
  )
})
