/** Shrinks, labels and compares the pixels that an X server gives, and reads those of a PNG. */
import { inflateSync } from "node:zlib"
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

/** Where red, green and blue lie in a screen's pixel, and how many bytes that has. */
export interface PixelFormat {
  readonly bytes: number
  readonly masks: ReadonlyArray<number>
}

export const USUAL_FORMAT: PixelFormat = { bytes: 4, masks: [0xff0000, 0xff00, 0xff] }

export const isUsual = (format: PixelFormat | undefined) =>
  format?.bytes === USUAL_FORMAT.bytes && format.masks.join() === USUAL_FORMAT.masks.join()

/** For a screen with 16 or 30 bits of colour, as VNC and deep colour give. The rows of `data` may be padded. */
export const converted = (data: Buffer, width: number, height: number, { bytes, masks }: PixelFormat): Picture => {
  const stride = data.length / height
  const pixels = new Uint32Array(width * height)
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const pixel = data.readUIntLE(y * stride + x * bytes, bytes)
      let color = 0
      for (const mask of masks) color = (color << 8) | Math.round((((pixel & mask) >>> 0) * 255) / mask)
      pixels[y * width + x] = color
    }
  }
  return { width, height, pixels }
}

const bytesOf = ({ buffer, byteOffset, byteLength }: Uint32Array) => new Uint8Array(buffer, byteOffset, byteLength)

export const isSameRow = (a: Uint32Array, b: Uint32Array) => a === b || Buffer.compare(bytesOf(a), bytesOf(b)) === 0

/** Pictures are fetched and deflated in strips of this height. */
export const STRIP_ROWS = 32

/** Successive pictures share the rows that have not changed. This keeps what was made of them, so none may be written to. */
export const remembering = <A, Rest extends Array<unknown>>(
  make: (rows: Raster["rows"], width: number, ...rest: Rest) => A,
) => {
  const made = new WeakMap<Uint32Array, { rows: Raster["rows"]; width: number; value: A }>()
  return (rows: Raster["rows"], width: number, ...rest: Rest): A => {
    const last = made.get(rows[0]!)
    if (last?.width === width && last.rows.length === rows.length && last.rows.every((row, y) => row === rows[y]))
      return last.value
    const value = make(rows, width, ...rest)
    made.set(rows[0]!, { rows, width, value })
    return value
  }
}

/** Where each of `parts` parts of a side begins, and where the last ends. */
const edgeOf = (part: number, parts: number, side: number) => Math.round((part * side) / parts)

/** Each pixel is the mean of those that it replaces, which keeps small text readable. */
export const shrink = (whole: Raster, maxSide: number): Raster => {
  const scale = maxSide / Math.max(whole.width, whole.rows.length)
  if (scale >= 1) return whole
  const sideOf = (side: number) => Math.max(1, Math.round(side * scale))
  const [width, height] = [sideOf(whole.width), sideOf(whole.rows.length)]
  const topOf = (y: number) => edgeOf(y, height, whole.rows.length)
  const edges = Int32Array.from({ length: width + 1 }, (_, x) => edgeOf(x, width, whole.width))
  return {
    width,
    rows: Array.from({ length: height }, (_, y) => meansOf(whole.rows.slice(topOf(y), topOf(y + 1)), width, edges)),
  }
}

const meansOf = remembering((sources, width, edges: Int32Array) => {
  const row = new Uint32Array(width)
  // Most of a screen is runs of one colour, so a mean is taken only where a run ends.
  const ends = sources.map(() => 0)
  for (let x = 0; x < width;) {
    const start = edges[x]!
    const pixel = sources[0]![start]!
    let end = edges[width]!
    for (let y = 0; y < sources.length; y++) {
      if (ends[y]! <= start) ends[y] = endOfRun(sources[y]!, start)
      end = sources[y]![start] === pixel ? Math.min(end, ends[y]!) : start
    }
    const from = x
    while (x < width && edges[x + 1]! <= end) row[x++] = pixel
    if (x === from) row[x] = meanOf(sources, start, edges[++x]!)
  }
  return row
})

const endOfRun = (row: Uint32Array, start: number) => {
  const pixel = row[start]
  let end = start + 1
  while (end < row.length && row[end] === pixel) end++
  return end
}

const meanOf = (rows: Raster["rows"], left: number, right: number) => {
  let red = 0,
    green = 0,
    blue = 0
  for (const row of rows) {
    for (let at = left; at < right; at++) {
      const pixel = row[at]!
      red += (pixel >> 16) & 255
      green += (pixel >> 8) & 255
      blue += pixel & 255
    }
  }
  const count = (right - left) * rows.length
  return ((red / count) << 16) | ((green / count) << 8) | (blue / count)
}

const CHARACTERS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
/** Three dots wide and five high: each octal digit is a row. */
const GLYPHS = (
  "75557 26227 71747 71717 55711 74717 74757 71122 75757 75717 25755 65656 34443 65556 74647 74644 34553 55755 " +
  "72227 11152 55655 44447 57755 65555 25552 65644 25573 65655 34216 72222 55557 55552 55775 55255 55222 71247"
).split(" ")
const DOT = 2
const [INK, PAPER] = [0xffffff, 0xc8001e]

/** A copy with each mark's outline and label. `shown` is the part of the screen that the picture shows. */
export const withMarks = (
  picture: Raster,
  shown: Rect,
  marks: ReadonlyArray<{ label: string; rect: Rect }>,
): Raster => {
  if (marks.length === 0) return picture
  const { width } = picture
  const rows = picture.rows.map((row) => row.slice())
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
  return { width, rows }
}

const paeth = (left: number, up: number, corner: number) => {
  const [toLeft, toUp, toCorner] = [Math.abs(up - corner), Math.abs(left - corner), Math.abs(left + up - 2 * corner)]
  return toLeft <= toUp && toLeft <= toCorner ? left : toUp <= toCorner ? up : corner
}

const inflated = (data: Buffer, maxOutputLength: number) => {
  try {
    return inflateSync(data, { maxOutputLength })
  } catch {
    return undefined
  }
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
  const rows = inflated(Buffer.concat(parts), stride * height)
  if (width === 0 || rows?.length !== stride * height) return undefined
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
