/** What the compositor tells every program of its screens. A portal tells only of those that the user shares. */
import { posix } from "node:path"
import * as Effect from "effect/Effect"
import { NotOpened } from "./Machine.ts"
import { pause, pending } from "./Pending.ts"
import type { Session } from "./Session.ts"

/** The objects' ids, which Wayland wants in the order in which they are made. */
const [DISPLAY, REGISTRY, LISTED, MANAGER, OUTPUT, XDG_OUTPUT, DESCRIBED] = [1, 2, 3, 4, 5, 6, 7]
const [SYNC, GET_REGISTRY, BIND, GET_XDG_OUTPUT] = [0, 1, 0, 1]
const [GLOBAL, MODE, LOGICAL_SIZE, CURRENT_MODE] = [0, 1, 1, 1]
const ANSWER_MS = 5000

const words = (...values: Array<number>) => Buffer.from(Uint32Array.from(values).buffer)

const request = (object: number, opcode: number, ...parts: Array<Buffer>) => {
  const body = Buffer.concat(parts)
  return Buffer.concat([words(object, ((8 + body.length) << 16) | opcode), body])
}

const bind = ({ name, iface }: { name: number; iface: string }, id: number) => {
  const padded = Buffer.from(iface.padEnd((iface.length + 4) & ~3, "\0"))
  return request(REGISTRY, BIND, words(name, iface.length + 1), padded, words(1, id))
}

export const readOutputs = Effect.fnUntraced(function* ({ machine, env }: Session) {
  const stream = yield* machine.connect(posix.resolve(env.XDG_RUNTIME_DIR ?? "/", env.WAYLAND_DISPLAY ?? "wayland-0"))
  const events: Array<{ object: number; opcode: number; body: Buffer }> = []
  const synced = new Map([LISTED, DESCRIBED].map((id) => [id, pending<void>()]))
  let unread = Buffer.alloc(0)
  stream.on("data", (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk])
    for (let size; unread.length >= 8 && unread.length >= (size = Math.max(8, unread.readUInt16LE(6)));) {
      const object = unread.readUInt32LE(0)
      events.push({ object, opcode: unread.readUInt16LE(4), body: unread.subarray(8, size) })
      synced.get(object)?.settle(Effect.void)
      unread = unread.subarray(size)
    }
  })
  const exchange = (callback: number, ...requests: Array<Buffer>) => {
    stream.write(Buffer.concat([...requests, request(DISPLAY, SYNC, words(callback))]))
    const silent = Effect.andThen(pause(ANSWER_MS), new NotOpened({ message: "the compositor gave no answer" }))
    return Effect.raceFirst(synced.get(callback)!.answer, silent)
  }
  const said = (id: number, event: number) =>
    events.flatMap(({ object, opcode, body }) => (object === id && opcode === event ? [body] : []))

  yield* exchange(LISTED, request(DISPLAY, GET_REGISTRY, words(REGISTRY)))
  const globals = said(REGISTRY, GLOBAL).map((body) => ({
    name: body.readUInt32LE(0),
    iface: body.toString("latin1", 8, 7 + body.readUInt32LE(4)),
  }))
  const outputs = globals.filter(({ iface }) => iface === "wl_output")
  const manager = globals.find(({ iface }) => iface === "zxdg_output_manager_v1")
  if (manager && outputs[0]) {
    const describe = request(MANAGER, GET_XDG_OUTPUT, words(XDG_OUTPUT, OUTPUT))
    yield* exchange(DESCRIBED, bind(manager, MANAGER), bind(outputs[0], OUTPUT), describe)
  }
  const [size] = said(XDG_OUTPUT, LOGICAL_SIZE)
  const mode = said(OUTPUT, MODE).find((body) => body.readUInt32LE(0) & CURRENT_MODE)
  /** Of the first screen, in the units in which windows give their sizes. */
  const logical = size && { width: size.readInt32LE(0), height: size.readInt32LE(4) }
  const isScaled = !mode || !logical || mode.readInt32LE(4) * mode.readInt32LE(8) !== logical.width * logical.height
  return { count: outputs.length, logical, isScaled }
}, Effect.scoped)
