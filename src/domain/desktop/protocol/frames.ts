/** The frames that every channel carries. See docs/helper-protocol.md. */
import { createHmac } from "node:crypto"

const MAGIC = Buffer.from("FHD1")
const HEADER_BYTES = 12
const MAX_JSON_BYTES = 32 << 20
const MAX_RAW_BYTES = 128 << 20
export const MAX_FRAME_BYTES = HEADER_BYTES + MAX_JSON_BYTES + MAX_RAW_BYTES
export const NO_BYTES: Uint8Array = new Uint8Array()

export interface Frame {
  readonly message: unknown
  readonly bytes: Uint8Array
}

export const encodeFrame = (message: unknown, bytes: Uint8Array = NO_BYTES): Buffer => {
  const json = JSON.stringify(message)
  const jsonBytes = Buffer.byteLength(json)
  const frame = Buffer.allocUnsafe(HEADER_BYTES + jsonBytes + bytes.length)
  MAGIC.copy(frame)
  frame.writeUInt32LE(jsonBytes, 4)
  frame.writeUInt32LE(bytes.length, 8)
  frame.write(json, HEADER_BYTES)
  frame.set(bytes, HEADER_BYTES + jsonBytes)
  return frame
}

/** The whole length of the frame that `data` starts with. Throws when that is no frame or too large a one. */
export const frameLength = (data: Buffer): number => {
  if (data.length < HEADER_BYTES || MAGIC.compare(data, 0, MAGIC.length) !== 0)
    throw new Error("the data is not a frame")
  const jsonBytes = data.readUInt32LE(4)
  const rawBytes = data.readUInt32LE(8)
  if (jsonBytes > MAX_JSON_BYTES || rawBytes > MAX_RAW_BYTES)
    throw new Error("a frame holds over 32 MiB of text or 128 MiB of bytes")
  return HEADER_BYTES + jsonBytes + rawBytes
}

/** Throws unless `data` is exactly one frame. The error never quotes the data, which may be screen text. */
export const decodeFrame = (data: Buffer): Frame => {
  if (frameLength(data) !== data.length) throw new Error("a frame is cut short or runs over")
  const jsonEnd = HEADER_BYTES + data.readUInt32LE(4)
  try {
    return { message: JSON.parse(data.toString("utf8", HEADER_BYTES, jsonEnd)), bytes: data.subarray(jsonEnd) }
  } catch {
    throw new Error("a frame holds no JSON")
  }
}

/**
 * Turns the chunks of a stream into frames, copying each byte about once. Throws on damage. What comes before the
 * first frame is skipped, because PowerShell can print a banner or a byte order mark.
 */
export const frameReader = () => {
  let chunks: Array<Buffer> = []
  let size = 0
  let needed = HEADER_BYTES
  let started = false
  return (chunk: Buffer): Array<Frame> => {
    chunks.push(chunk)
    size += chunk.length
    if (size < needed) return []
    let data = chunks.length === 1 ? chunk : Buffer.concat(chunks, size)
    if (!started) {
      const start = data.indexOf(MAGIC)
      started = start >= 0
      data = data.subarray(started ? start : 1 - MAGIC.length)
    }
    const frames: Array<Frame> = []
    while (data.length >= (needed = data.length < HEADER_BYTES ? HEADER_BYTES : frameLength(data))) {
      frames.push(decodeFrame(data.subarray(0, needed)))
      data = data.subarray(needed)
    }
    chunks = data.length > 0 ? [data] : []
    size = data.length
    return frames
  }
}

/** Shows that one side of a TCP connection can read `ready.json`. */
export const proofOf = (side: "helper" | "client", secret: string, clientNonce: string, helperNonce: string): string =>
  createHmac("sha256", secret).update(`${side}:${clientNonce}:${helperNonce}`).digest("hex")
