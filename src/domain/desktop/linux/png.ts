/** Writes a PNG in strips that are deflated each on its own, so that only those that have changed cost anything. */
import { promisify } from "node:util"
import { constants, crc32, deflateRaw } from "node:zlib"
import { type Raster, remembering, STRIP_ROWS } from "./pictures.ts"

/** PNG's filters for a row as it is, and for its difference from the one above. */
const [NONE, UP] = [0, 2]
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

const bytesOf = ({ buffer, byteOffset, byteLength }: Uint32Array) => new Uint8Array(buffer, byteOffset, byteLength)

/** `line` starts as zeros. A byte past its end is written too, so that each pixel is one write. */
const writeLine = (line: DataView, row: Uint32Array, above: Uint32Array | undefined): Adler => {
  const length = 1 + row.length * 3
  const repeats = above !== undefined && Buffer.compare(bytesOf(row), bytesOf(above)) === 0
  line.setUint8(0, repeats ? UP : NONE)
  if (repeats) return { length, sum: UP, sums: UP * length }
  let [sum, sums] = [0, 0]
  for (let x = 0; x < row.length; x++) {
    const pixel = row[x]!
    line.setUint32(1 + x * 3, pixel << 8)
    sums += sum += (pixel >> 16) & 255
    sums += sum += (pixel >> 8) & 255
    sums += sum += pixel & 255
  }
  return { length, sum, sums }
}

const deflate = promisify(deflateRaw)

const stripOf = remembering(async (rows, width) => {
  const stride = 1 + width * 3
  const lines = new ArrayBuffer(stride * rows.length + 1)
  const adler = rows.map((row, y) => writeLine(new DataView(lines, y * stride), row, rows[y - 1])).reduce(join)
  const options = { level: 1, finishFlush: constants.Z_SYNC_FLUSH }
  return { adler, data: await deflate(new Uint8Array(lines, 0, adler.length), options) }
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
