/**
 * The background process of `farhand call`. It saves later calls the loading of the code and the SSH login, and keeps
 * nothing else: each call reads the config, asks and is audited as it would in a process of its own.
 */
import { randomBytes, timingSafeEqual } from "node:crypto"
import { once } from "node:events"
import { rmSync } from "node:fs"
import { type AddressInfo, type Socket, createServer } from "node:net"
import { dirname, parse } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Queue from "effect/Queue"
import { keptLogins } from "../../../layers/desktop/ssh/keptLogins.ts"
import { replaceFile } from "../../../layers/replaceFile.ts"
import { announcementFile, identity, readAnnouncement, send } from "./link.ts"
import { serveCall } from "./serveCall.ts"

const CHECK_EVERY_MS = 500
const KEY_WITHIN_MS = 1000

const newKey = () => randomBytes(16).toString("hex")

/** Serves until it keeps no login, or until its file is deleted or names another process. */
export const serveCalls = Effect.fnUntraced(function* ({ firstCallMs }: { readonly firstCallMs: number }) {
  const [file, ownIdentity, callerKey, serverKey] = [announcementFile(), identity(), newKey(), newKey()]
  // Windows cannot delete a folder that a process is in.
  const leaveFolder = () => process.chdir(parse(dirname(file)).root)
  const logins = yield* keptLogins
  const callers = yield* Queue.unbounded<Socket>()
  let isBusy = false

  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    socket
      .unref()
      .on("error", () => {})
      .setTimeout(KEY_WITHIN_MS, () => socket.destroy())
    socket.once("data", (key: Buffer) => {
      const isCaller = key.length === callerKey.length && timingSafeEqual(key, Buffer.from(callerKey))
      // A caller that is turned away makes its call itself.
      if (!isCaller || isBusy) return socket.destroy()
      isBusy = true
      Queue.offerUnsafe(callers, socket.pause().setTimeout(0))
    })
  })
  const isAnnounced = () => readAnnouncement(file)?.serverKey === serverKey
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      if (isAnnounced()) rmSync(file, { force: true })
      server.close()
    }),
  )
  yield* Effect.promise(() => Promise.all([once(server.listen(0, "127.0.0.1"), "listening"), import("../callTool.ts")]))
  const { port } = server.address() as AddressInfo
  replaceFile(file, JSON.stringify({ pid: process.pid, port, callerKey, serverKey }), { flush: false })

  const keepEndingUnused = Effect.forever(Effect.delay(Effect.uninterruptible(logins.endUnused), CHECK_EVERY_MS))
  let staysUntil = Date.now() + firstCallMs
  while (isAnnounced() && ((yield* logins.endUnused) || Date.now() < staysUntil)) {
    leaveFolder()
    const caller = yield* Effect.timeoutOption(Queue.take(callers), CHECK_EVERY_MS)
    if (Option.isNone(caller)) continue
    // A login may have run out during the wait, as when the computer slept.
    yield* logins.endUnused
    send(caller.value, { serverKey, identity: ownIdentity })
    yield* Effect.raceFirst(serveCall(caller.value, logins.Transport), keepEndingUnused)
    caller.value.end()
    isBusy = false
    staysUntil = 0
  }
}, Effect.scoped)
