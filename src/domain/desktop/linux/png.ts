/** Writes a PNG in strips that are deflated each on its own, so that only those that have changed cost anything. */
import { promisify } from "node:util"
import { constants, crc32, deflateRaw } from "node:zlib"
import { isSameRow, type Raster, remembering, STRIP_ROWS } from "./pictures.ts"

/** PNG's filters for a byte's difference from that of the pixel to the left, and from that of the one above. */
const [LEFT, UP] = [1, 2]
const ADLER_BASE = 65521
const [ZLIB_HEADER, LAST_BLOCK] = [Uint8Array.of(0x78, 0x01), Uint8Array.of(0x03, 0x00)]

const uint32 = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex")

const chunk = (type: string, data: Uint8Array) => {
  const body = Buffer.concat([Buffer.from(type), data])
  return Buffer.concat([uint32(data.length), body, uint32(crc32(body))])
}

/** `data` is the deflated scan lines: each a filter byte, then three bytes a pixel. */
export const pngOf = (data: Uint8Array, width: number, height: number): Uint8Array =>
  Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([uint32(width), uint32(height), Uint8Array.of(8, 2, 0, 0, 0)])),
    chunk("IDAT", data),
    chunk("IEND", new Uint8Array()),
  ])

/** Adler-32 of some bytes, in a form that can be joined. Node has no call for it. */
interface Adler {
  readonly length: number
  readonly sum: number
  /** The sum of the running sums. */
  readonly sums: number
}

const join = (a: Adler, b: Adler): Adler => ({
  length: a.length + b.length,
  sum: (a.sum + b.sum) % ADLER_BASE,
  sums: (a.sums + a.sum * b.length + b.sums) % ADLER_BASE,
})

/** `line` starts as zeros, and most of a screen's stay so: only where the colour changes is there anything to do. */
const writeLine = (line: Uint8Array, row: Uint32Array, above: Uint32Array | undefined): Adler => {
  const { length } = line
  const repeats = above !== undefined && isSameRow(row, above)
  let sum = (line[0] = repeats ? UP : LEFT)
  let sums = sum * length
  if (repeats) return { length, sum, sums }
  for (let x = 0, left = 0, width = row.length; x < width; x++) {
    const pixel = row[x]! | 0
    if (pixel === left) continue
    const at = 1 + x * 3
    const red = (line[at] = ((pixel >> 16) - (left >> 16)) & 255)
    const green = (line[at + 1] = ((pixel >> 8) - (left >> 8)) & 255)
    const blue = (line[at + 2] = (pixel - left) & 255)
    sum += red + green + blue
    sums += (red + green + blue) * (length - at) - green - 2 * blue
    left = pixel
  }
  return { length, sum, sums }
}

const deflate = promisify(deflateRaw)
/** A strip is short, so a small table is a fifth faster, for half a percent more bytes. */
const QUICKLY = { level: 1, memLevel: 5, finishFlush: constants.Z_SYNC_FLUSH }

/** Megabytes of new buffers for each picture would cost more in garbage collection than the lines take to write. */
const spare: Array<Uint8Array> = []
const MAX_SPARE = 40

const stripOf = remembering(async (rows, width) => {
  const stride = 1 + width * 3
  const size = stride * rows.length
  const used = spare.pop()
  const lines = used && used.length >= size ? used.fill(0, 0, size) : new Uint8Array(size)
  const adler = rows
    .map((row, y) => writeLine(lines.subarray(y * stride, (y + 1) * stride), row, rows[y - 1]))
    .reduce(join)
  const data = await deflate(lines.subarray(0, size), QUICKLY)
  if (spare.length < MAX_SPARE) spare.push(lines)
  return { adler, data }
})

export const encodePng = async ({ width, rows }: Raster): Promise<Uint8Array> => {
  const strips = await Promise.all(
    Array.from({ length: Math.ceil(rows.length / STRIP_ROWS) }, (_, index) =>
      stripOf(rows.slice(index * STRIP_ROWS, (index + 1) * STRIP_ROWS), width),
    ),
  )
  const { sum, sums } = strips.map(({ adler }) => adler).reduce(join, { length: 0, sum: 1, sums: 0 })
  const parts = [ZLIB_HEADER, ...strips.map(({ data }) => data), LAST_BLOCK, uint32(sums * 0x10000 + sum)]
  return pngOf(Buffer.concat(parts), width, rows.length)
}
