/** The two ways to a Linux desktop. The driver and its packages are loaded by the first use of either. */
import { connect, type Socket } from "node:net"
import { Duplex } from "node:stream"
import * as Effect from "effect/Effect"
import { type Environment, SESSION_VARIABLES } from "../../../domain/desktop/linux/session.ts"
import type { SshFailure } from "../../../domain/desktop/ssh/SshFailure.ts"
import type { SshConnection } from "../../../services/desktop/SshTransport.ts"
import { startChild } from "../../child.ts"
import type { Env } from "../../findProgram.ts"
import { type Machine, NotOpened } from "./Machine.ts"
import { pause } from "./Pending.ts"

const TIDY_MS = 5000

const driver = Effect.promise(() => import("./channel.ts"))

const notOpened = Effect.mapError(
  ({ message, kind }: SshFailure) => new NotOpened({ message, forbidden: kind === "forbidden" }),
)

/** A kept login is asked only once. */
const toLinux = new WeakSet<SshConnection>()

/** Windows gives SFTP a home such as /C:/Users/ann, which spares it a command. A failure is left for the Windows route to explain. */
export const runsLinux = Effect.fnUntraced(
  function* (connection: SshConnection) {
    if (!connection.forwardSocket || !connection.spawn) return false
    if (toLinux.has(connection)) return true
    const home = yield* Effect.orElseSucceed(
      Effect.flatMap(connection.files, (files) => files.home ?? Effect.succeed("")),
      () => "",
    )
    if (/^\/?[a-z]:/i.test(home)) return false
    if (/^Linux\r?$/m.test((yield* connection.exec("uname -s")).stdout)) toLinux.add(connection)
    return toLinux.has(connection)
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

const connectLocally = (open: () => Socket) =>
  Effect.acquireRelease(
    Effect.callback<Duplex, NotOpened>((resume) => {
      const socket = open().once("connect", () => resume(Effect.succeed(socket)))
      socket.on("error", ({ message }) => resume(Effect.fail(new NotOpened({ message }))))
    }),
    (socket) => Effect.sync(() => socket.destroy()),
  )

/** The scripts tidy up when their input ends. In a group of their own they do so even after Ctrl+C has ended Farhand. */
export const spawnLocally = Effect.fnUntraced(function* (script: string, env: Env) {
  const { process, exited } = yield* Effect.mapError(
    startChild(["/bin/sh", "-c", script], { env, detached: true, onStderr: () => {} }),
    ({ message }) => new NotOpened({ message }),
  )
  yield* Effect.addFinalizer(() => {
    process.stdin!.destroy()
    process.stdout.destroy()
    return Effect.raceFirst(exited, pause(TIDY_MS))
  })
  return Duplex.from({ readable: process.stdout, writable: process.stdin! })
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
  const { openLinuxChannel, socketForX } = yield* driver
  const machine: Machine = {
    label,
    connect: (path) => connectLocally(() => connect(path)),
    connectToX: (path) => connectLocally(() => socketForX(path) ?? connect(path)),
    spawn: (script) => spawnLocally(script, childEnv),
  }
  return yield* openLinuxChannel(machine, session.DISPLAY || session.WAYLAND_DISPLAY ? session : undefined)
})
