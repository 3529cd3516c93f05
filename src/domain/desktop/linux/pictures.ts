/** Shrinks, labels and encodes the pixels that an X server gives. */
import { buffer } from "node:stream/consumers"
import { crc32, createDeflate, inflateSync } from "node:zlib"
import type { Rect } from "../protocol/shapes.ts"

/** Four bytes a pixel: blue, green, red, unused. */
export interface Picture {
  readonly width: number
  readonly height: number
  readonly pixels: Uint32Array
}

/** A picture whose rows lie wherever they arrived. Joining those of a screen costs as much as fetching them. */
export interface Raster {
  readonly width: number
  readonly rows: ReadonlyArray<Uint32Array>
}

export const rasterOf = ({ width, height, pixels }: Picture): Raster => ({
  width,
  rows: Array.from({ length: height }, (_, y) => pixels.subarray(y * width, (y + 1) * width)),
})

/** Each pixel is the mean of those that it replaces, which keeps small text readable. */
export const shrink = (whole: Raster, maxSide: number): Raster => {
  const scale = maxSide / Math.max(whole.width, whole.rows.length)
  if (scale >= 1) return whole
  const edges = (side: number) => {
    const parts = Math.max(1, Math.round(side * scale))
    return Uint32Array.from({ length: parts + 1 }, (_, part) => Math.round((part * side) / parts))
  }
  const [lefts, tops] = [edges(whole.width), edges(whole.rows.length)]
  const [width, height] = [lefts.length - 1, tops.length - 1]
  const small = rasterOf({ width, height, pixels: new Uint32Array(width * height) })
  small.rows.forEach((row, y) => fillWithMeans(row, whole.rows.slice(tops[y], tops[y + 1]), lefts))
  return small
}

const fillWithMeans = (row: Uint32Array, sources: ReadonlyArray<Uint32Array>, lefts: Uint32Array) => {
  const first = sources[0]!
  for (let x = 0; x < row.length; x++) {
    const left = lefts[x]!
    const right = lefts[x + 1]!
    const count = (right - left) * sources.length
    if (count === 1) {
      row[x] = first[left]!
      continue
    }
    let red = 0,
      green = 0,
      blue = 0
    for (let y = 0; y < sources.length; y++) {
      const source = sources[y]!
      for (let at = left; at < right; at++) {
        const pixel = source[at]!
        red += (pixel >> 16) & 255
        green += (pixel >> 8) & 255
        blue += pixel & 255
      }
    }
    row[x] = ((red / count) << 16) | ((green / count) << 8) | (blue / count)
  }
}

const CHARACTERS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
/** Three dots wide and five high: each octal digit is a row. */
const GLYPHS = (
  "75557 26227 71747 71717 55711 74717 74757 71122 75757 75717 25755 65656 34443 65556 74647 74644 34553 55755 " +
  "72227 11152 55655 44447 57755 65555 25552 65644 25573 65655 34216 72222 55557 55552 55775 55255 55222 71247"
).split(" ")
const DOT = 2
const [INK, PAPER] = [0xffffff, 0xc8001e]

/** Draws each mark's outline and label. `shown` is the part of the screen that the picture shows. */
export const drawMarks = (
  { width, rows }: Raster,
  shown: Rect,
  marks: ReadonlyArray<{ label: string; rect: Rect }>,
): void => {
  const scale = width / shown.width
  const fill = (x: number, y: number, w: number, h: number, color: number) => {
    const [left, right] = [Math.max(0, x), Math.min(width, x + w)]
    if (left >= right) return
    for (const row of rows.slice(Math.max(0, y), Math.max(0, y + h))) row.fill(color, left, right)
  }
  const placed = marks.map(({ label, rect }) => ({
    label: label.toUpperCase(),
    box: [rect.x - shown.x, rect.y - shown.y, rect.width, rect.height].map((n) => Math.round(n * scale)),
  }))
  for (const { box } of placed) {
    const [x, y, w, h] = box as [number, number, number, number]
    for (const edge of [y, y + h - 1]) fill(x, edge, w, 1, PAPER)
    for (const edge of [x, x + w - 1]) fill(edge, y, 1, h, PAPER)
  }
  for (const { label, box } of placed) {
    const [x, y] = [Math.max(0, box[0]!), Math.max(0, box[1]!)]
    fill(x, y, (label.length * 4 + 1) * DOT, 7 * DOT - 1, PAPER)
    label.split("").forEach((character, index) =>
      GLYPHS[CHARACTERS.indexOf(character)]?.split("").forEach((bits, row) => {
        for (const column of [0, 1, 2].filter((column) => Number(bits) & (4 >> column))) {
          fill(x + (1 + index * 4 + column) * DOT, y + (1 + row) * DOT, DOT, DOT, INK)
        }
      }),
    )
  }
}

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

/** PNG's filters for a row as it is, and for its difference from the one above. */
const [NONE, UP] = [0, 2]
const STRIP_BYTES = 1 << 20

const bytesOf = ({ buffer, byteOffset, byteLength }: Uint32Array) => new Uint8Array(buffer, byteOffset, byteLength)

/** Writes a byte past the line's end, so that each pixel is one write. */
const writeLine = (strip: Buffer, at: number, row: Uint32Array, above: Uint32Array | undefined) => {
  const repeats = above !== undefined && Buffer.compare(bytesOf(row), bytesOf(above)) === 0
  strip[at++] = repeats ? UP : NONE
  if (repeats) return void strip.fill(0, at, at + row.length * 3)
  const view = new DataView(strip.buffer, strip.byteOffset + at)
  for (let x = 0; x < row.length; x++) view.setUint32(x * 3, row[x]! << 8)
}

/** Another thread deflates each strip of lines while this one writes the next. */
export const encodePng = async ({ width, rows }: Raster): Promise<Uint8Array> => {
  const stride = 1 + width * 3
  const lines = Math.min(rows.length, Math.ceil(STRIP_BYTES / stride))
  const strips = [0, 1].map(() => Buffer.allocUnsafe(lines * stride + 1))
  const deflate = createDeflate({ level: 1, chunkSize: 1 << 18 })
  const deflated = buffer(deflate)
  let written: Promise<unknown> | undefined
  for (let top = 0; top < rows.length; top += lines) {
    const strip = strips.reverse()[0]!
    const count = Math.min(lines, rows.length - top)
    for (let y = top; y < top + count; y++) writeLine(strip, (y - top) * stride, rows[y]!, rows[y - 1])
    await written
    written = new Promise((done) => deflate.write(strip.subarray(0, count * stride), done))
  }
  deflate.end()
  return pngOf(await deflated, width, rows.length)
}

const paeth = (left: number, up: number, corner: number) => {
  const [toLeft, toUp, toCorner] = [Math.abs(up - corner), Math.abs(left - corner), Math.abs(left + up - 2 * corner)]
  return toLeft <= toUp && toLeft <= toCorner ? left : toUp <= toCorner ? up : corner
}

/** For a screenshot: eight bits a colour, not interlaced. Undefined for any other file. */
export const decodePng = (file: Uint8Array): Picture | undefined => {
  const png = Buffer.from(file)
  if (png.toString("latin1", 12, 16) !== "IHDR" || png[24] !== 8 || ![2, 6].includes(png[25]!) || png[28] !== 0)
    return undefined
  const [width, height, step] = [png.readUInt32BE(16), png.readUInt32BE(20), png[25] === 2 ? 3 : 4]
  const parts: Array<Buffer> = []
  for (let at = 8; at + 8 <= png.length; at += 12 + png.readUInt32BE(at)) {
    if (png.toString("latin1", at + 4, at + 8) === "IDAT")
      parts.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)))
  }
  const stride = 1 + width * step
  const rows = inflateSync(Buffer.concat(parts), { maxOutputLength: stride * height })
  const pixels = new Uint32Array(width * height)
  for (let y = 0; y < height; y++) {
    const start = y * stride + 1
    const filter = rows[start - 1]
    for (let at = start, end = filter === 0 ? start : start + stride - 1; at < end; at++) {
      const hasLeft = at - start >= step
      const left = hasLeft ? rows[at - step]! : 0
      const up = y > 0 ? rows[at - stride]! : 0
      rows[at]! +=
        filter === 1
          ? left
          : filter === 2
            ? up
            : filter === 3
              ? (left + up) >> 1
              : paeth(left, up, y > 0 && hasLeft ? rows[at - stride - step]! : 0)
    }
    for (let x = 0; x < width; x++) pixels[y * width + x] = rows.readUIntBE(start + x * step, 3)
  }
  return { width, height, pixels }
}

export const crop = ({ rows }: Raster, { x, y, width, height }: Rect): Raster => ({
  width,
  rows: rows.slice(y, y + height).map((row) => row.subarray(x, x + width)),
})

const [CHANNEL_TOLERANCE, MAX_CHANGED_SHARE] = [48, 0.12]

/** The limits let a caret or a hover tint pass. */
export const lookAlike = (a: Raster, b: Raster): boolean => {
  const [before, now] = [a, b].map(({ rows }) => rows.flatMap((row) => [...row]))
  const differs = (pixel: number, index: number) =>
    [0, 8, 16].some((shift) => Math.abs(((pixel >> shift) & 255) - ((now![index]! >> shift) & 255)) > CHANNEL_TOLERANCE)
  return before!.filter(differs).length <= before!.length * MAX_CHANGED_SHARE
}
