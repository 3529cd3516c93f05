/** One D-Bus connection over any stream. `dbus-native` encodes the messages; its own login sends the wrong machine's uid. */
import { unescape } from "node:querystring"
import type { Duplex } from "node:stream"
// @ts-expect-error The package has no types for this module.
import untyped from "dbus-native/lib/message.js"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { NotOpened } from "./Machine.ts"
import { pending, type Query } from "./Pending.ts"

export interface Message {
  readonly type: number
  readonly serial: number
  readonly replySerial?: number
  readonly sender?: string
  readonly path?: string
  readonly member?: string
  readonly errorName?: string
  readonly body?: ReadonlyArray<unknown>
}

const { marshall, unmarshalMessages } = untyped as {
  marshall: (message: object) => Buffer
  unmarshalMessages: (from: Duplex, onMessage: (message: Message) => void, options: object, onError: () => void) => void
}

const [METHOD_CALL, METHOD_RETURN, ERROR, SIGNAL] = [1, 2, 3, 4]
const SERIAL_AT = 8
/** A peer that has owed an answer and sent nothing for this long is not responding. */
const SILENT_MS = 6000

export class CallFailed extends Data.TaggedError("CallFailed")<{
  readonly silent: boolean
  readonly message: string
}> {}

export type Method = readonly [
  iface: string,
  member: string,
  signature?: string | undefined,
  ...body: ReadonlyArray<unknown>,
]

const PROPERTIES = "org.freedesktop.DBus.Properties"
/** One at a time: `GetAll` crashes a Qt 6.8 app. */
export const getProperty = (iface: string, name: string): Method => [PROPERTIES, "Get", "ss", iface, name]
export const setProperty = (iface: string, name: string, type: string, value: unknown): Method => [
  PROPERTIES,
  "Set",
  "ssv",
  iface,
  name,
  [type, value],
]

const encode = (destination: string, path: string, [iface, member, signature, ...body]: Method) =>
  marshall({ serial: 1, type: METHOD_CALL, destination, path, interface: iface, member, signature, body })

const logIn = (stream: Duplex) =>
  Effect.callback<void, NotOpened>((resume) => {
    let said = Buffer.alloc(0)
    const refuse = (message: string) => resume(Effect.fail(new NotOpened({ message })))
    const listen = () => {
      for (let byte; (byte = stream.read(1));) {
        const lines = (said = Buffer.concat([said, byte])).toString()
        if (/^(?:REJECTED|ERROR)/m.test(lines)) return refuse("the bus does not accept this user")
        if (!/^OK \w+\r\n/m.test(lines)) continue
        stream.off("readable", listen).write("BEGIN\r\n")
        return resume(Effect.void)
      }
    }
    stream.on("readable", listen).on("close", () => refuse("the bus closed the connection"))
    // An empty identity means whoever is at the socket's other end.
    stream.write("\0AUTH EXTERNAL\r\nDATA\r\n")
  })

/** `onEnd` is absent for a connection straight to an app, which ends with the app. */
export const openBus = Effect.fnUntraced(function* (stream: Duplex, onEnd?: (reason: string) => void) {
  stream.on("error", () => stream.destroy())
  yield* logIn(stream)
  const waiting = new Map<
    number,
    { peer: string; since: number; settle: (reply: Effect.Effect<never, CallFailed>) => void }
  >()
  const lastHeard = new Map<string, number>()
  const listeners = new Set<(signal: Message) => void>()
  let serial = 0
  let outgoing: Array<Buffer> = []
  let ended = false

  const write = (encoded: Buffer) => {
    // ssh2 sends each write as a packet of its own.
    if (outgoing.push(encoded) === 1) {
      process.nextTick(() => {
        const first = serial - outgoing.length + 1
        const joined = Buffer.concat(outgoing)
        let at = 0
        outgoing.forEach(({ length }, index) => {
          joined.writeUInt32LE(first + index, at + SERIAL_AT)
          at += length
        })
        outgoing = []
        if (stream.writable) stream.write(joined)
      })
    }
    return ++serial
  }

  const fail = (serial: number, message: string, silent = false) => {
    waiting.get(serial)?.settle(Effect.fail(new CallFailed({ silent, message })))
    waiting.delete(serial)
  }

  const receive = (message: Message) => {
    const { type, replySerial = 0, body = [] } = message
    if (type === SIGNAL) return listeners.forEach((listener) => listener(message))
    if (type === METHOD_CALL) {
      // Other clients ping whoever has the turn.
      return void write(
        marshall({ serial: 1, type: METHOD_RETURN, destination: message.sender, replySerial: message.serial }),
      )
    }
    const call = waiting.get(replySerial)
    if (call === undefined) return
    lastHeard.set(call.peer, Date.now())
    if (type === ERROR) return fail(replySerial, `${message.errorName}: ${body[0] ?? ""}`)
    waiting.delete(replySerial)
    call.settle(Effect.succeed((body.length > 1 ? body : body[0]) as never))
  }

  const end = () => {
    ended = true
    onEnd?.("a D-Bus connection closed")
    for (const serial of waiting.keys()) fail(serial, "the connection closed")
  }
  unmarshalMessages(stream, receive, {}, () => stream.destroy())
  stream.on("close", end).on("end", end)

  const watchdog = setInterval(() => {
    const longAgo = Date.now() - SILENT_MS
    for (const [serial, { peer, since }] of waiting) {
      if (Math.max(since, lastHeard.get(peer) ?? 0) < longAgo) fail(serial, "no answer came", true)
    }
    if (waiting.size === 0) lastHeard.clear()
  }, 1000).unref()
  yield* Effect.addFinalizer(() => Effect.sync(() => clearInterval(watchdog)))

  const send = <A>(peer: string, encoded: Buffer) => {
    const { answer, settle } = pending<A, CallFailed>()
    const serial = write(encoded)
    waiting.set(serial, { peer, since: Date.now(), settle })
    if (ended) fail(serial, "the connection closed")
    return answer
  }

  /** Gives the one value of the reply, or a list of several. */
  const call = <A = unknown>(peer: string, path: string, method: Method) => send<A>(peer, encode(peer, path, method))

  const query = <A>(peer: string, path: string, method: Method): Query<A, CallFailed> => {
    let encoded: Buffer | undefined
    return {
      id: `${peer}${path} ${method.join()}`,
      send: () => send<A>(peer, (encoded ??= encode(peer, path, method))),
    }
  }

  const daemon = <A>(member: string, signature?: string, ...body: ReadonlyArray<unknown>) =>
    query<A>("org.freedesktop.DBus", "/org/freedesktop/DBus", ["org.freedesktop.DBus", member, signature, ...body])

  const name = onEnd ? daemon<string>("Hello").send() : Effect.succeed("")
  return { call, query, daemon, name, listeners, isOpen: () => !ended }
})

export type Bus = Effect.Success<ReturnType<typeof openBus>>

/** The socket of an address such as `unix:path=/run/user/1000/bus,guid=...`. An abstract one starts with a zero byte. */
export const socketOf = (address: string) => {
  const [, kind, name] = /(?:^|;)unix:(?:[^;]*,)?(path|abstract)=([^,;]+)/.exec(address) ?? []
  return name && `${kind === "abstract" ? "\0" : ""}${unescape(name)}`
}
