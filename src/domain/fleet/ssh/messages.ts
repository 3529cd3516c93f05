/**
 * What a dispatcher and the agent that it started say over the SSH session's input and output. Each message is one
 * marked line of ASCII, so it survives a shell that prints a greeting or changes the encoding.
 */
import * as Schema from "effect/Schema"
import { Id, LIMITS, Name, Sha256 } from "../wire/basics.ts"
import { Profile } from "../wire/device.ts"
import { Envelope } from "../wire/envelope.ts"
import type { DeviceEvent } from "../wire/events.ts"
import { Heartbeat, LiveOutput } from "../wire/messages.ts"
import { Admitted } from "./admitted.ts"

export const MARK = "FARHAND "
export const MAX_LINE_BYTES = LIMITS.resultBytes
/** Files travel in pieces of this size. */
export const PIECE_BYTES = 4 * 2 ** 20

export const HEARTBEAT_MS = 5000
/** The dispatcher gives a silent machine up after this long, and the agent ends its command a heartbeat later. */
export const SILENCE_MS = 4 * HEARTBEAT_MS

const message = <const Type extends string, Fields extends Schema.Struct.Fields>(type: Type, fields: Fields) =>
  Schema.Struct({ type: Schema.Literal(type), ...fields })

const id = Schema.Natural

/** Those with an `id` get a reply. */
export const FromMachine = Schema.Union([
  /** These four come from the commands that start the agent. */
  message("shell", {}),
  message("oldNode", { version: Schema.String }),
  message("noAgent", {}),
  message("failed", { problem: Schema.String }),
  message("hello", { profile: Profile }),
  message("output", { output: LiveOutput }),
  message("heartbeat", { id, beat: Heartbeat }),
  message("result", { id, envelope: Envelope }),
  message("download", { id, sha256: Sha256, offset: Schema.Natural }),
  message("upload", { id, sha256: Sha256, task_id: Id, data: Schema.String, last: Schema.Boolean }),
])
export type FromMachine = typeof FromMachine.Type

export const Start = message("start", { machine_id: Id, name: Name, admitted: Admitted })
export type Start = typeof Start.Type

/** `data` is Base64. */
export interface Piece {
  readonly data: string
  readonly last: boolean
}

export type Reply =
  | { readonly value: unknown }
  | { readonly refusal: { status: number; code: string; message: string } }

/** The agent is the dispatcher's own build, so these need no decoding. */
export type ToMachine =
  | Start
  | { readonly type: "event"; readonly event: DeviceEvent }
  /** A pack's first piece goes ahead of its offer, which saves a round trip. */
  | { readonly type: "pack"; readonly sha256: string; readonly piece: Piece }
  | ({ readonly type: "reply"; readonly id: number } & Reply)

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`

export const lineOf = (said: FromMachine | ToMachine): string =>
  `${MARK}${JSON.stringify(said).replace(/[\u007f-\uffff]/g, escaped)}\n`

/** The JSON of a marked line, else undefined. A greeting that lacks its line break may stand before the mark. */
export const readLine = (line: string): unknown => {
  const at = line.indexOf(`${MARK}{`)
  try {
    return at < 0 ? undefined : JSON.parse(line.slice(at + MARK.length))
  } catch {
    return undefined
  }
}

/** Takes a stream's chunks and passes on its lines. Gives false once a line is over the limit. */
export const lineSplitter = (onLine: (line: string) => void) => {
  let open = ""
  return (chunk: Buffer): boolean => {
    const [first = "", ...rest] = chunk.toString("latin1").split("\n")
    open += first
    for (const next of rest) {
      onLine(open)
      open = next
    }
    return open.length <= MAX_LINE_BYTES
  }
}
