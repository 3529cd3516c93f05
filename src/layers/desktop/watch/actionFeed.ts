/** The actions that other processes report for one machine. The latest are kept in memory, for a page that opens later. */
import { randomBytes } from "node:crypto"
import { createSocket } from "node:dgram"
import { once } from "node:events"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as PubSub from "effect/PubSub"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { MachineIdentity } from "../../../domain/desktop/watching.ts"
import type { ShownAction } from "./page/pageData.ts"
import { Datagram, type WatchFolder } from "./watchFolder.ts"

const KEPT = 200

const decode = Schema.decodeUnknownOption(Schema.fromJsonString(Datagram))

export const actionFeed = Effect.fnUntraced(function* (
  folder: WatchFolder,
  machine: MachineIdentity,
  onAction: (at: number) => void,
) {
  const key = randomBytes(16).toString("hex")
  const actions = yield* PubSub.sliding<ShownAction>({ capacity: 4 * KEPT, replay: KEPT })
  const socket = yield* Effect.acquireRelease(
    Effect.sync(() => createSocket("udp4")),
    (opened) => Effect.sync(() => opened.close()),
  )
  socket.on("message", (bytes) => {
    const datagram = Option.getOrUndefined(decode(bytes.toString()))
    if (datagram?.key !== key) return
    const at = Date.now()
    onAction(at)
    Effect.runSync(PubSub.publish(actions, { ...datagram.action, conversation: datagram.conversation, at }))
  })
  yield* Effect.tryPromise(() => {
    const listening = once(socket, "listening")
    socket.bind(0, "127.0.0.1")
    return listening
  })
  yield* Effect.acquireRelease(
    Effect.try(() => folder.addListener({ ...machine, pid: process.pid, port: socket.address().port, key })),
    Effect.sync,
  )
  return Stream.fromPubSub(actions)
})
