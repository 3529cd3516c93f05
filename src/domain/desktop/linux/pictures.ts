/** Shrinks, labels and encodes the pixels that an X server gives. */
import { crc32, deflateSync, inflateSync } from "node:zlib"
import type { Rect } from "../protocol/shapes.ts"

/** Four bytes a pixel: blue, green, red, unused. */
export interface Picture {
  readonly width: number
  readonly height: number
  readonly pixels: Uint32Array
}

/** Each pixel is the mean of those that it replaces, which keeps small text readable. */
export const shrink = (picture: Picture, maxSide: number): Picture => {
  const scale = maxSide / Math.max(picture.width, picture.height)
  if (scale >= 1) return picture
  const [width, height] = [picture.width, picture.height].map((side) => Math.max(1, Math.round(side * scale))) as [
    number,
    number,
  ]
  const source = picture.pixels
  const pixels = new Uint32Array(width * height)
  const lefts = Uint32Array.from({ length: width + 1 }, (_, x) => Math.round((x * picture.width) / width))
  for (let y = 0, to = 0; y < height; y++) {
    const top = Math.round((y * picture.height) / height) * picture.width
    const bottom = Math.round(((y + 1) * picture.height) / height) * picture.width
    for (let x = 0; x < width; x++) {
      let red = 0,
        green = 0,
        blue = 0,
        count = 0
      for (let row = top; row < bottom; row += picture.width) {
        for (let at = row + lefts[x]!, end = row + lefts[x + 1]!; at < end; at++, count++) {
          const pixel = source[at]!
          red += (pixel >> 16) & 255
          green += (pixel >> 8) & 255
          blue += pixel & 255
        }
      }
      pixels[to++] = ((red / count) << 16) | ((green / count) << 8) | (blue / count)
    }
  }
  return { width, height, pixels }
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
export const drawMarks = (picture: Picture, shown: Rect, marks: ReadonlyArray<{ label: string; rect: Rect }>): void => {
  const { width, height, pixels } = picture
  const scale = width / shown.width
  const fill = (x: number, y: number, w: number, h: number, color: number) => {
    const [left, right] = [Math.max(0, x), Math.min(width, x + w)]
    if (left >= right) return
    for (let row = Math.max(0, y); row < Math.min(height, y + h); row++)
      pixels.fill(color, row * width + left, row * width + right)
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

/** `rows` are PNG's scan lines: a filter byte, then three bytes a pixel. */
export const pngOfRows = (rows: Uint8Array, width: number, height: number): Uint8Array =>
  Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([uint32(width), uint32(height), Uint8Array.of(8, 2, 0, 0, 0)])),
    chunk("IDAT", deflateSync(rows, { level: 1, chunkSize: 1 << 18 })),
    chunk("IEND", new Uint8Array()),
  ])

export const encodePng = ({ width, height, pixels }: Picture): Uint8Array => {
  const rows = new Uint8Array((1 + width * 3) * height)
  for (let y = 0, from = 0, to = 0; y < height; y++) {
    to++
    for (const end = from + width; from < end; from++) {
      const pixel = pixels[from]!
      rows[to++] = pixel >> 16
      rows[to++] = pixel >> 8
      rows[to++] = pixel
    }
  }
  return pngOfRows(rows, width, height)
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

export const crop = (picture: Picture, { x, y, width, height }: Rect): Picture => {
  const pixels = new Uint32Array(width * height)
  for (let row = 0; row < height; row++) {
    const from = (y + row) * picture.width + x
    pixels.set(picture.pixels.subarray(from, from + width), row * width)
  }
  return { width, height, pixels }
}

const [CHANNEL_TOLERANCE, MAX_CHANGED_SHARE] = [48, 0.12]

/** The limits let a caret or a hover tint pass. */
export const lookAlike = (a: Picture, b: Picture): boolean => {
  const differs = (pixel: number, index: number) =>
    [0, 8, 16].some(
      (shift) => Math.abs(((pixel >> shift) & 255) - ((b.pixels[index]! >> shift) & 255)) > CHANNEL_TOLERANCE,
    )
  return a.pixels.filter(differs).length <= a.pixels.length * MAX_CHANGED_SHARE
}
