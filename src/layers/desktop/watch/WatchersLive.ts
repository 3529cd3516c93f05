import { createSocket, type Socket } from "node:dgram"
import { hostname } from "node:os"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { MachineStopped } from "../../../domain/desktop/connectionErrors.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import { cleanLabel } from "../../../domain/desktop/labels.ts"
import { isSameMachine, type MachineIdentity, type WatchedAction } from "../../../domain/desktop/watching.ts"
import { Caller } from "../../../services/Caller.ts"
import { Driver } from "../../../services/desktop/Driver.ts"
import { Watchers } from "../../../services/desktop/Watchers.ts"
import { Settings } from "../../../services/Settings.ts"
import { type Datagram, type Listener, watchFolder } from "./watchFolder.ts"

const make = Effect.gen(function* () {
  const driver = yield* Driver
  const folder = watchFolder((yield* Settings).home)
  const identities = new Map<string, MachineIdentity>()
  let socket: Socket | undefined
  yield* Effect.addFinalizer(() => Effect.sync(() => socket?.close()))

  /** Asked once, and only while somebody watches or something is stopped. */
  const identify = Effect.fnUntraced(function* (host: Host) {
    const known = identities.get(host.id)
    if (known) return known
    // Vimina.exe has no driver to ask.
    const { machine } =
      host.id === "vimina.exe" ? { machine: hostname() } : (yield* driver.request(host, "status", {})).result
    const identity: MachineIdentity = { hostId: host.id, ...(machine && { machine }) }
    identities.set(host.id, identity)
    return identity
  })

  /** A datagram waits for no answer, so a watcher that hangs cannot hold an action up. */
  const send = (port: number, datagram: typeof Datagram.Type) =>
    Effect.callback<void>((resume) => {
      socket ??= createSocket("udp4")
        .on("error", () => {})
        .unref()
      socket.send(JSON.stringify(datagram), port, "127.0.0.1", () => resume(Effect.void))
    })

  const tellAll = Effect.fnUntraced(function* (listeners: ReadonlyArray<Listener>, host: Host, action: WatchedAction) {
    const isKnown = listeners.every(({ hostId }) => hostId === host.id)
    const identity = isKnown
      ? { hostId: host.id }
      : (identities.get(host.id) ?? (yield* Effect.timeout(identify(host), 1000)))
    const conversation = cleanLabel((yield* Caller).conversation, 16)
    for (const listener of listeners)
      if (isSameMachine(listener, identity)) yield* send(listener.port, { key: listener.key, conversation, action })
  })

  return Watchers.of({
    refuseIfStopped: Effect.fnUntraced(function* (host) {
      if (!folder.hasStops()) return
      if (folder.isStopped({ hostId: host.id }) || folder.isStopped(yield* identify(host)))
        return yield* new MachineStopped({ host: host.label })
    }),
    // What has happened must not fail because it could not be shown.
    tell: (host, describe) =>
      Effect.suspend(() => {
        const listeners = folder.listeners()
        return listeners.length === 0 ? Effect.void : tellAll(listeners, host, describe())
      }).pipe(Effect.ignoreCause),
  })
})

export const WatchersLive = Layer.effect(Watchers, make)
