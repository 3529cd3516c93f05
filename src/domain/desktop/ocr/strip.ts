/** Prepares one run of text for the recogniser: dark on white, with nothing but its letters, large, and with a margin. */
import type { Rect } from "../protocol/shapes.ts"
import { BORDER, type Grey, type Sheet, SURFACE } from "./ink.ts"

/** The run alone, at its own size and full contrast. Equal text in equal type gives equal strips, wherever it stands. */
export const stripOf = (sheet: Sheet, { x, y, width, height }: Rect): Grey => {
  const counts = new Uint32Array(256)
  const each = (margin: number, visit: (tone: number, to: number, kind: number) => void) => {
    for (let row = -margin; row < height + margin; row++) {
      for (let column = -margin; column < width + margin; column++) {
        const at = (y + row) * sheet.width + x + column
        const kind = sheet.kinds[at] ?? BORDER
        if (kind !== BORDER) visit(sheet.tones[at]!, row * width + column, kind)
      }
    }
  }
  const around: Array<number> = []
  each(1, (tone, _, kind) => (kind === SURFACE ? around.push(tone) : counts[tone]!++))
  // On a shaded button no tone of the surface is as common as the ink's.
  const paper = Uint8Array.from(around).toSorted()[around.length >> 1] ?? counts.indexOf(Math.max(...counts))
  const sign = Math.sign(counts.reduce((sum, count, tone) => sum + count * (tone - paper) ** 3, 0)) || 1
  const contrast = Math.max(1, sign * ((sign > 0 ? counts.findLastIndex(Boolean) : counts.findIndex(Boolean)) - paper))
  const tones = new Uint8Array(width * height).fill(255)
  each(0, (tone, to, kind) => {
    if (kind !== SURFACE) tones[to] = 255 - Math.max(0, (255 * sign * (tone - paper)) / contrast)
  })
  return withoutUnderline(withoutCaret({ width, height, tones }))
}

const DARK = 160

const inkPerRow = ({ width, height, tones }: Grey) =>
  Array.from(
    { length: height },
    (_, row) => tones.subarray(row * width, (row + 1) * width).filter((tone) => tone < DARK).length,
  )

/** The last row on which most letters still have ink. */
const baselineOf = (inks: ReadonlyArray<number>) => inks.findLastIndex((ink) => ink >= 0.4 * Math.max(...inks))

const withoutBlankRows = (strip: Grey): Grey => {
  const inks = inkPerRow(strip)
  const [top, end] = [inks.findIndex(Boolean), inks.findLastIndex(Boolean) + 1]
  return end - top < 5
    ? strip
    : { ...strip, height: end - top, tones: strip.tones.slice(top * strip.width, end * strip.width) }
}

/** A caret that touches a letter: a solid bar, alone on the top row, that reaches below the letters' feet. */
const withoutCaret = (strip: Grey): Grey => {
  const { width, height, tones } = strip
  const inks = inkPerRow(strip)
  const [x, thickness = 0] = [tones.findIndex((tone) => tone < DARK), inks[0]]
  if (thickness === 0 || thickness > 2 || height < 12 || baselineOf(inks) > height - 3) return strip
  const bar = Array.from({ length: height * thickness }, (_, n) => (n % height) * width + x + Math.floor(n / height))
  const isBeside = (column: number) =>
    column < 0 || column >= width || inks.some((_, row) => tones[row * width + column]! < DARK)
  // A pipe sign has room on both sides.
  if (!bar.every((at) => tones[at] === tones[x]) || ![x - 2, x - 1, x + thickness, x + thickness + 1].some(isBeside))
    return strip
  for (const at of bar) tones[at] = 255
  return withoutBlankRows(strip)
}

/** The line under an access key turns F into E and O into Q. Unlike an underscore, it has a letter above it. */
const withoutUnderline = (strip: Grey): Grey => {
  const { width, height, tones } = strip
  const isInk = (row: number, from: number, to: number) =>
    tones.subarray(row * width + from, row * width + to).some((tone) => tone < DARK)
  const inks = inkPerRow(strip)
  for (let row = Math.max(6, height - 3); row < height; row++) {
    for (let [from, to] = [0, 1]; to <= width; to++) {
      const tone = tones[row * width + from]!
      if (to < width && tones[row * width + to] === tone) continue
      const length = to - from
      const isAlone =
        inks[row]! - length < 0.25 * Math.max(...inks) && length >= 4 && length <= height && width > length + 2
      // The tail of a g joins its letter at one end. Brackets touch an underline at both.
      const isTail = isInk(row - 1, to - 1, to + 1) && !isInk(row - 1, from - 1, from + 1)
      if (tone < DARK && isAlone && !isTail && !isInk(row - 1, from + 1, to - 1) && isInk(row - 3, from, to)) {
        tones.fill(255, row * width + from, row * width + to)
        return withoutBlankRows(strip)
      }
      from = to
    }
  }
  return strip
}

/** The middle of each gap between letters that is at least `narrowest` wide. The default is a space. */
export const gapsIn = ({ width, height, tones }: Grey, narrowest = Math.max(3, 0.3 * height)): Array<number> => {
  const gaps: Array<number> = []
  for (let [x, start] = [0, 0]; x < width; x++) {
    let row = 0
    while (row < height && tones[row * width + x]! >= DARK) row++
    if (row === height) continue
    if (start > 0 && x - start >= narrowest) gaps.push((start + x) / 2)
    start = x + 1
  }
  return gaps
}

/** Catmull-Rom, which keeps thin strokes apart better than a straight line between pixels does. */
const weight = (distance: number) => {
  const d = Math.abs(distance)
  return d < 1 ? 1.5 * d ** 3 - 2.5 * d ** 2 + 1 : d < 2 ? -0.5 * d ** 3 + 2.5 * d ** 2 - 4 * d + 2 : 0
}

/** Scales the rows, adds white at their ends, and turns them into columns. */
const stretchedAndTurned = ({ width, height, tones }: Grey, scale: number, margin: number): Grey => {
  const length = Math.round(width * scale) + 2 * margin
  const turned = new Uint8ClampedArray(length * height)
  for (let to = 0; to < length; to++) {
    const centre = (to - margin + 0.5) / scale - 0.5
    const first = Math.floor(centre) - 1
    const weights = [0, 1, 2, 3].map((n) => (first + n < 0 || first + n >= width ? 0 : weight(first + n - centre)))
    for (let row = 0; row < height; row++) {
      let ink = 0
      for (let n = 0; n < 4; n++) if (weights[n] !== 0) ink += weights[n]! * (255 - tones[row * width + first + n]!)
      turned[to * height + row] = 255 - ink
    }
  }
  return { width: height, height: length, tones: new Uint8Array(turned.buffer) }
}

/** The strip at another size, with margins. */
export const resized = (strip: Grey, { width, height }: Pick<Grey, "width" | "height">, across: number, down: number) =>
  stretchedAndTurned(stretchedAndTurned(strip, width / strip.width, across), height / strip.height, down)
