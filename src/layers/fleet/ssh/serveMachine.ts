/** The embedded relay's side of one agent's session: what the device routes are to a paired machine. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { validationErrors } from "../../../domain/fleet/relay/validationErrors.ts"
import { type Piece, PIECE_BYTES, type Reply } from "../../../domain/fleet/ssh/messages.ts"
import type { Profile } from "../../../domain/fleet/wire/device.ts"
import { refusal, type RelayRefusal } from "../../../domain/fleet/wire/errors.ts"
import type { DeviceEvent } from "../../../domain/fleet/wire/events.ts"
import { BlobStore } from "../../../services/fleet/relay/BlobStore.ts"
import { DeviceStore } from "../../../services/fleet/relay/DeviceStore.ts"
import { DeviceStreams } from "../../../services/fleet/relay/DeviceStreams.ts"
import { Runs } from "../../../services/fleet/relay/Runs.ts"
import type { StartedAgent } from "./startAgent.ts"

/** A dispatcher fetches no larger artifact. */
const MAX_UPLOAD_BYTES = 256 * 2 ** 20

/** Makes a machine known to the relay, as yet offline. Gives its token. */
export const enrol = Effect.fnUntraced(function* (machine_id: string, profile: Profile) {
  const [devices, now] = [yield* DeviceStore, yield* Clock.currentTimeMillis]
  const { code } = yield* devices.addCode(now)
  return yield* devices.pair({ ...profile, machine_id, pairing_code: code }, now)
})

const pieceOf = (pack: Uint8Array, offset: number): Piece => ({
  data: Buffer.from(pack.subarray(offset, offset + PIECE_BYTES)).toString("base64"),
  last: offset + PIECE_BYTES >= pack.length,
})

/** Brings the machine online, and gives the program that serves it until its session ends. */
export const serveMachine = Effect.fnUntraced(function* (
  machineId: string,
  { profile, heard, send }: StartedAgent,
  packs: ReadonlyMap<string, Uint8Array>,
) {
  const [devices, streams, runs, blobs] = yield* Effect.all([DeviceStore, DeviceStreams, Runs, BlobStore])
  const events = yield* streams.open(machineId, yield* enrol(machineId, profile))
  const offered = new Set<string>()
  const uploads = new Map<string, Array<Buffer>>()

  const tell = (event: DeviceEvent) => {
    for (const sha256 of (event.type === "task.offer" && event.sync?.packs) || []) {
      const pack = packs.get(sha256)
      if (pack && !offered.has(sha256)) send({ type: "pack", sha256, piece: pieceOf(pack, 0) })
      offered.add(sha256)
    }
    send({ type: "event", event })
  }

  const answer = Effect.fnUntraced(function* (message: Effect.Success<ReturnType<typeof take>>) {
    if (message.type === "output") return yield* runs.output(machineId, message.output)
    if (message.type === "heartbeat") {
      const { beat } = message
      yield* devices.seen(machineId, yield* Clock.currentTimeMillis, beat.task_id !== undefined)
      return beat.task_id === undefined || !(yield* runs.heartbeat(machineId, beat.task_id, beat)).cancel
    }
    if (message.type === "result") {
      const errors = validationErrors(message.envelope, Object(message.sent).envelope)
      return void (yield* runs.report(machineId, message.envelope, errors))
    }
    if (message.type === "download") {
      const pack = offered.has(message.sha256) && packs.get(message.sha256)
      return pack ? pieceOf(pack, message.offset) : yield* refusal("NOT_FOUND", "No such pack was offered.")
    }
    if (message.type !== "upload") return
    const { sha256, task_id: taskId, data, last } = message
    const pieces = [...(uploads.get(sha256) ?? []), Buffer.from(data, "base64")]
    uploads.delete(sha256)
    yield* runs.requireLease(machineId, taskId)
    if (pieces.reduce((bytes, piece) => bytes + piece.length, 0) > MAX_UPLOAD_BYTES)
      return yield* refusal("FRAME_TOO_LARGE", `An artifact may have ${MAX_UPLOAD_BYTES} bytes.`)
    if (last) yield* blobs.put(sha256, Stream.fromIterable(pieces), { taskId, machineId })
    else uploads.set(sha256, pieces)
  })

  const take = () => Queue.take(heard)
  const replyOf = Effect.match({
    onSuccess: (value: unknown): Reply => ({ value }),
    onFailure: ({ status, code, message }: RelayRefusal): Reply => ({ refusal: { status, code, message } }),
  })
  const listen = Effect.gen(function* () {
    const message = yield* take()
    const reply = yield* replyOf(answer(message))
    if ("id" in message) send({ type: "reply", id: message.id, ...reply })
  })

  return Effect.raceFirst(
    Effect.ignore(Effect.forever(listen)),
    Stream.runForEach(events, (event) => Effect.sync(() => tell(event))),
  )
})
