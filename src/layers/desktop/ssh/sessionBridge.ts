/** ssh2 speaks SFTP only over a connection of its own. So it gets one here, to a server inside this process. */
import { generateKeyPairSync } from "node:crypto"
import { Duplex } from "node:stream"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import type * as Scope from "effect/Scope"
import ssh2, { type ServerChannel } from "ssh2"
import type { Child } from "../../child.ts"
import { handshake } from "./handshake.ts"

export type Session = { readonly command: string } | { readonly subsystem: string }

/** Node's `duplexPair` delivers inside `write`, and ssh2 cannot take a reply while it is still sending. */
const socketPair = () => {
  const endTo = (other: () => Duplex): Duplex =>
    new Duplex({
      read() {},
      write: (chunk, _, done) => void setImmediate(() => (other().push(chunk), done())),
      destroy: (error, done) => (other().destroy(), done(error)),
    })
  const near: Duplex = endTo(() => far)
  const far: Duplex = endTo(() => near)
  return [near, far] as const
}

/** A logged-in client, each of whose sessions is served by the child that `start` gives. It opens no port. */
export const sessionBridge = Effect.fnUntraced(function* (
  start: (session: Session) => Effect.Effect<Child, unknown, Scope.Scope>,
  keepaliveMs: number,
) {
  const fork = yield* FiberSet.makeRuntime()
  const serve = (channel: ServerChannel, session: Session) => {
    const serving = Effect.gen(function* () {
      const { process, closed } = yield* start(session)
      channel.pipe(process.stdin!)
      process.stdout.pipe(channel, { end: false })
      process.stderr.pipe(channel.stderr, { end: false })
      yield* closed
      channel.exit(process.exitCode ?? 255)
    })
    const fiber = fork(Effect.ignore(Effect.scoped(serving)))
    fiber.addObserver(() => channel.end())
    channel.on("error", () => {}).on("close", () => fiber.interruptUnsafe())
  }

  const hostKey = generateKeyPairSync("ec", { namedCurve: "prime256v1" }).privateKey.export({
    type: "sec1",
    format: "pem",
  })
  const server = new ssh2.Server({ hostKeys: [hostKey] }, (client) =>
    client
      .on("error", () => {})
      .on("authentication", (attempt) => attempt.accept())
      .on("session", (open) =>
        open()
          .on("exec", (accept, _, { command }) => serve(accept(), { command }))
          .on("subsystem", (accept, _, { name }) => serve(accept() as ServerChannel, { subsystem: name })),
      ),
  )
  const [socket, far] = socketPair()
  server.injectSocket(far as never)
  const shaken = yield* handshake(socket, {
    user: "bridge",
    keyTypes: ["ecdsa-sha2-nistp256"],
    accepts: () => true,
    credentials: [{ label: "none", method: { type: "none", username: "bridge" } }],
    keepaliveMs,
  })
  return shaken.outcome === "ready" ? { client: shaken.client, socket } : yield* Effect.die(shaken)
})
