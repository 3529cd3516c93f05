/** One connection to an X server over any stream, as typed requests on top of the `x11` package. */
import type { EventEmitter } from "node:events"
import type { Socket } from "node:net"
import type { Duplex } from "node:stream"
import * as Effect from "effect/Effect"
// @ts-expect-error The package has no types.
import fdpass from "x11/lib/fdpass.js"
// @ts-expect-error The package has no types.
import untyped from "x11/lib/xcore.js"
import { type PixelFormat, USUAL_FORMAT } from "../../../domain/desktop/linux/pictures.ts"
import { NotOpened } from "./Machine.ts"
import { pending, type Query } from "./Pending.ts"

type Callback<A> = (error: Error | null | undefined, value: A) => unknown
type Requests = Record<string, (...args: ReadonlyArray<unknown>) => void>

interface Visual {
  readonly red_mask: number
  readonly green_mask: number
  readonly blue_mask: number
}

interface Screen {
  readonly root: number
  readonly root_depth: number
  readonly root_visual: number
  readonly depths: Record<number, Record<number, Visual>>
}

interface Display {
  readonly screen: ReadonlyArray<Screen>
  readonly format: Record<number, { bits_per_pixel: number }>
  readonly min_keycode: number
  readonly max_keycode: number
}

type Client = EventEmitter & Requests & { atoms: object; atom_names: object; AllocID: () => number }

const { createClient } = untyped as { createClient: (options: object, done: Callback<Display>) => Client }

/** A socket that can pass a file descriptor, or null where this Node cannot. */
export const { connect: socketForX } = fdpass as { connect: (path: string) => Socket | null }

/** Memory that the server writes a picture into. `readback` brings that into `buffer`. */
export interface Segment {
  readonly shmseg: number
  readonly size: number
  readonly buffer: Buffer
  readonly readback: (offset: number, length: number) => void
  readonly detach: () => void
}

/** The replies that the driver reads. An extension's request has its name in front. */
export interface Replies {
  InternAtom: number
  GetAtomName: string
  GetProperty: { type: number; data: Buffer; bytesAfter: number }
  GetGeometry: { depth: number; width: number; height: number }
  GetWindowAttributes: { mapState: number; overrideRedirect: number; klass: number }
  TranslateCoordinates: { child: number; destX: number; destY: number }
  QueryTree: { parent: number; children: Array<number> }
  QueryPointer: { rootX: number; rootY: number; keyMask: number }
  GetInputFocus: { focus: number }
  GetImage: { data: Buffer; depth: number }
  GetKeyboardMapping: Array<Array<number>>
  GetPointerMapping: Array<number>
  GetSelectionOwner: number
  GrabKeyboard: number
  GrabPointer: number
  ListFontsWithInfo: Array<{
    name: string
    fontAscent: number
    fontDescent: number
    maxBounds: { characterWidth: number }
  }>
  "shm.createSegment": Segment
  "shm.GetImage": { depth: number; size: number }
  "xkb.GetState": { baseMods: number; latchedMods: number; lockedMods: number; lockedGroup: number }
  "xkb.GetControls": { numGroups: number }
  "xinerama.QueryScreens": Array<{ x: number; y: number; width: number; height: number }>
  "res.QueryClientIds": Array<{ value: Array<number> }>
}

export interface XEvent {
  readonly name?: string
  readonly wid?: number
  readonly atom?: number
  readonly message_type?: number
  readonly data?: ReadonlyArray<number>
  readonly requestor?: number
  readonly selection?: number
  readonly target?: number
  readonly property?: number
  readonly time?: number
  readonly state?: number
  readonly detail?: number
}

export const TEXT_MIME = "text/plain;charset=utf-8"

const ATOMS = [
  ...[
    "CLIENT_LIST_STACKING",
    "ACTIVE_WINDOW",
    "CLOSE_WINDOW",
    "MOVERESIZE_WINDOW",
    "WORKAREA",
    "CURRENT_DESKTOP",
    "WM_DESKTOP",
    "SUPPORTED",
    "REQUEST_FRAME_EXTENTS",
    "FRAME_EXTENTS",
  ],
  ...["WM_NAME", "WM_PID", "WM_PING", "WM_STATE", "WM_STATE_HIDDEN", "WM_STATE_MODAL"],
  ...[
    "WM_STATE_MAXIMIZED_VERT",
    "WM_STATE_MAXIMIZED_HORZ",
    "WM_WINDOW_TYPE",
    "WM_WINDOW_TYPE_NORMAL",
    "WM_WINDOW_TYPE_DIALOG",
    "WM_WINDOW_TYPE_SPLASH",
  ],
  ...["WM_WINDOW_TYPE_MENU", "WM_WINDOW_TYPE_POPUP_MENU", "WM_WINDOW_TYPE_DROPDOWN_MENU", "WM_WINDOW_TYPE_COMBO"],
  ...["WM_WINDOW_TYPE_TOOLTIP", "WM_WINDOW_TYPE_NOTIFICATION", "WM_WINDOW_TYPE_DOCK", "WM_WINDOW_TYPE_DESKTOP"],
]
  .map((name) => `_NET_${name}`)
  .concat("WM_NAME", "WM_STATE", "WM_CLASS", "WM_TRANSIENT_FOR", "WM_PROTOCOLS", "WM_CHANGE_STATE", "WM_NORMAL_HINTS")
  .concat("CLIPBOARD", "UTF8_STRING", "STRING", "TARGETS", "INCR", "ATOM")
  .concat("XdndEnter", "XdndPosition", "XdndStatus", "XdndDrop", "XdndFinished")
  .concat("XdndSelection", "XdndActionCopy", TEXT_MIME)
  .concat("_GTK_FRAME_EXTENTS", "_KDE_NET_WM_WINDOW_TYPE_OVERRIDE", "FARHAND", "FARHAND_UNLEFT")

/** The mode of a grab that freezes no device, and the answer when somebody else has one. */
export const [ASYNC, ALREADY_GRABBED] = [1, 1]
/** The WM_STATE of a window that is not shown. */
export const ICONIC = 3

const EXTENSIONS = ["xtest", "xkb", "composite", "xinerama", "res"]
const [STRUCTURE_NOTIFY, SUBSTRUCTURE_NOTIFY] = [0x20000, 0x80000]
const PROPERTY_CHANGE = 0x400000
const MAX_PROPERTY_WORDS = 1 << 20

/** Undefined where a pixel is a place in a palette. A translucent window has 32 bits on any screen. */
const formatOf = ({ screen, format }: Display, depth: number): PixelFormat | undefined => {
  const { root_depth, root_visual, depths } = screen[0]!
  if (depth !== root_depth) return depth === 24 || depth === 32 ? USUAL_FORMAT : undefined
  const { red_mask, green_mask, blue_mask } = depths[depth]![root_visual]!
  const bytes = format[depth]!.bits_per_pixel / 8
  return depth > 8 && red_mask ? { bytes, masks: [red_mask, green_mask, blue_mask] } : undefined
}

/** Gives an extension `raw`, which sends a request that the package lacks and that has no reply. It fills in the first byte. */
const withRaw = (client: Client, extension: Requests) => {
  const wire = client as unknown as {
    seq_num: number
    pack_stream: { put: (bytes: Buffer) => void; submit: () => void }
  }
  const raw = (request: Buffer) => {
    request[0] = Number(extension.majorOpcode)
    wire.seq_num++
    wire.pack_stream.put(request)
    wire.pack_stream.submit()
  }
  return Object.assign(extension, { raw })
}

export const openX11 = Effect.fnUntraced(function* (
  stream: Duplex,
  cookie: Uint8Array | undefined,
  onEnd: (reason: string) => void,
) {
  const auth = { name: cookie ? "MIT-MAGIC-COOKIE-1" : "", data: Buffer.from(cookie ?? []).toString("latin1") }
  const opened = pending<Display, NotOpened>()
  const refused = ({ message }: Error) => opened.settle(Effect.fail(new NotOpened({ message })))
  const sharesMemory = "sendFds" in stream
  // By itself the package would write after 5 ms, which can be between a press and its release.
  const bufferRequests = { maxDelay: Infinity, flushOnReply: false }
  const options = { stream, auth, display: ":0", shm: sharesMemory, disableBigRequests: true, bufferRequests }
  const client = createClient(options, (error, display) =>
    error ? refused(error) : opened.settle(Effect.succeed(display)),
  )
  // After the greeting, an error is about a window that has just closed.
  client.on("error", refused).setMaxListeners(0)
  const display = yield* opened.answer
  stream.on("close", () => onEnd("the X connection closed"))
  // The package shares its table of atoms between all servers.
  Object.assign(client, { atoms: {}, atom_names: {} })

  const extensions = new Map<string, Requests>()
  let flushing = false
  /** Sends a request that has no reply, or whose callback is its last argument. */
  const send = (name: string, ...args: ReadonlyArray<unknown>) => {
    const [extension, request] = name.split(".") as [string, string?]
    if (!flushing) {
      flushing = true
      process.nextTick(() => {
        flushing = false
        if (stream.writable) client.flush!(() => {})
      })
    }
    const target = request ? extensions.get(extension) : client
    target?.[request ?? name]!(...args)
    return target !== undefined
  }

  /** Undefined when the server refuses, as it does for a window that has closed. */
  const call = <Name extends keyof Replies>(name: Name, ...args: ReadonlyArray<unknown>) => {
    const { answer, settle } = pending<Replies[Name] | undefined>()
    const done: Callback<Replies[Name]> = (error, value) => (settle(Effect.succeed(error ? undefined : value)), true)
    if (!send(name, ...args, done)) settle(Effect.undefined)
    return answer
  }

  const query = <Name extends keyof Replies>(
    name: Name,
    ...args: ReadonlyArray<number>
  ): Query<Replies[Name] | undefined> => ({ id: `${name} ${args.join()}`, send: () => call(name, ...args) })

  const interned = ATOMS.map((name) => call("InternAtom", false, name))
  const loaded = [...EXTENSIONS, ...(sharesMemory ? ["shm"] : [])].map((name) => {
    const { answer, settle } = pending<void>()
    send("require", name, (error: unknown, extension: Requests) => {
      if (!error) extensions.set(name, withRaw(client, extension))
      settle(Effect.void)
    })
    return answer
  })
  yield* Effect.all(loaded)
  const atoms = new Map((yield* Effect.all(interned)).map((atom, index) => [ATOMS[index], atom!]))
  const atom = (name: string) => atoms.get(name)!
  const { root } = display.screen[0]!
  // Apps answer a ping to the root window: Qt under the first mask, the others under the second.
  send("ChangeWindowAttributes", root, { eventMask: STRUCTURE_NOTIFY | SUBSTRUCTURE_NOTIFY })
  const ownWindow = client.AllocID()
  send("CreateWindow", ownWindow, root, -1, -1, 1, 1, 0, 0, 2, 0, { eventMask: PROPERTY_CHANGE })

  const listen = (listener: (event: XEvent) => void) => {
    client.on("event", listener)
    return () => void client.off("event", listener)
  }

  /** Calls `start`, then waits for the first event that passes `test`. */
  const nextEvent = (ms: number, test: (event: XEvent) => boolean, start: () => void) =>
    Effect.callback<XEvent | undefined>((resume) => {
      const end = (event?: XEvent) => {
        stop()
        clearTimeout(timer)
        resume(Effect.succeed(event))
      }
      const stop = listen((event) => test(event) && end(event))
      const timer = setTimeout(end, ms)
      start()
      return Effect.sync(end)
    })

  return {
    root,
    ownWindow,
    keycodes: { first: display.min_keycode, count: display.max_keycode - display.min_keycode + 1 },
    atom,
    send,
    call,
    query,
    listen,
    nextEvent,
    formatOf: (depth: number) => formatOf(display, depth),
    has: (extension: string) => extensions.has(extension),
    newId: () => client.AllocID(),
    property: (window: number, name: string) => query("GetProperty", 0, window, atom(name), 0, 0, MAX_PROPERTY_WORDS),
    /** Asks the window manager. */
    request: (window: number, message: string, ...data: ReadonlyArray<number>) =>
      void send("SendClientMessage", root, window, atom(message), 32, data),
  }
})

export type X11 = Effect.Success<ReturnType<typeof openX11>>

export const numbersIn = (property: { data: Buffer } | undefined) =>
  Array.from({ length: (property?.data.length ?? 0) >> 2 }, (_, index) => property!.data.readUInt32LE(index * 4))

export const textIn = (x: X11, property: { type: number; data: Buffer } | undefined) =>
  property?.data.toString(property.type === x.atom("UTF8_STRING") ? "utf8" : "latin1") ?? ""
