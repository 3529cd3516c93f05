/** Text fields, and the tick boxes and icons that stand beside text and must not be read as its first letter. */
import { centreOf, contains } from "../geometry.ts"
import type { Rect } from "../protocol/shapes.ts"
import { type Blob, BORDER, INK, type Sheet } from "./ink.ts"
import { TALLEST_LINE, type Tick } from "./scan.ts"

const CLEAR_CONTRAST = 40

const toneAt = ({ tones, width }: Sheet, x: number, y: number) => tones[Math.round(y) * width + Math.round(x)] ?? 0

/** The letters of a word stand closer together than this. */
export const standsAlone = ({ kinds, width: stride }: Sheet, { x, y, width, height }: Blob): boolean => {
  if (Math.min(width, height) < 10 || width > 1.7 * height || height > 1.7 * width) return false
  const gap = Math.max(3, height >> 3)
  for (let row = y; row < y + height; row++) {
    for (let step = 1; step <= gap; step++) {
      if (kinds[row * stride + x - step] === INK || kinds[row * stride + x + width - 1 + step] === INK) return false
    }
  }
  return true
}

/**
 * The radio buttons of Swing and of Tk on Windows have too few pixels to be sampled on circles. They have a hard edge,
 * unlike a smoothed O, and more than the two tones of an O that is not smoothed.
 */
export const asSmallRadio = (sheet: Sheet, blob: Blob): (Tick & { readonly rect: Blob }) | undefined => {
  const { x, y, width, height, area } = blob
  if (width !== height || width > 14 || Math.abs(area / width ** 2 - Math.PI / 4) > 0.03) return undefined
  const rows = Array.from({ length: height }, (_, row) => {
    const start = (y + row) * sheet.width + x
    return sheet.tones.subarray(start, start + width).filter((_, column) => sheet.kinds[start + column] === INK)
  })
  const isSymmetric = rows.every(({ length }, row) => length === rows.at(-1 - row)!.length)
  const hasHardEdge = rows.slice(0, height >> 1).every((row) => row[0] === rows[0]![0])
  if (!isSymmetric || !hasHardEdge || new Set(rows.flatMap((row) => [...row])).size < 3) return undefined
  const middle = rows[height >> 1]!
  const face = Math.max(...middle.subarray(1, width >> 1))
  if (face < 128) return undefined
  return { rect: blob, round: true, checked: face - middle[width >> 1]! > CLEAR_CONTRAST }
}

/** The radio button of Motif and of Tk's default theme. Unlike a bullet, it is lit from one side. */
export const asDiamond = (sheet: Sheet, blob: Blob): (Tick & { readonly rect: Blob }) | undefined => {
  const { x, y, width, height } = blob
  if (Math.abs(width - height) > 1 || width > 24) return undefined
  const rows = Array.from({ length: height }, (_, row) => {
    const start = (y + row) * sheet.width + x
    return sheet.tones.subarray(start, start + width).filter((_, column) => sheet.kinds[start + column] === INK)
  })
  const isDiamond = rows.every(({ length }, row) => Math.abs(width - Math.abs(2 * row + 1 - height) - length) <= 1)
  const [upper, lower] = [rows[height >> 2]![0]!, rows.at(-1 - (height >> 2))![0]!]
  if (!isDiamond || Math.abs(upper - lower) <= CLEAR_CONTRAST) return undefined
  const [paper, face] = [toneAt(sheet, x, y), toneAt(sheet, x + (width >> 1), y + (height >> 1))]
  return { rect: blob, round: true, checked: paper - face > CLEAR_CONTRAST / 2 }
}

/** 1 for a square that is lit as if raised, -1 for a sunken one, and 0 for a flat one. */
const reliefOf = (sheet: Sheet, { x, y, width, height }: Rect) => {
  const [column, row] = [x + (width >> 1), y + (height >> 1)]
  const light = [
    toneAt(sheet, x, row) - toneAt(sheet, x + width - 1, row),
    toneAt(sheet, column, y) - toneAt(sheet, column, y + height - 1),
  ]
  return Number(light.every((by) => by > CLEAR_CONTRAST)) - Number(light.every((by) => by < -CLEAR_CONTRAST))
}

/** An empty box may be shaded, but has no edges in its middle, as the lines on a document's icon are. */
const hasPattern = (sheet: Sheet, { x, y, width, height }: Rect) => {
  const inset = Math.ceil(0.3 * width)
  let edges = 0
  for (let row = y + inset; row < y + height - inset - 1; row++) {
    for (let column = x + inset; column < x + width - inset - 1; column++) {
      const others = [toneAt(sheet, column + 1, row), toneAt(sheet, column, row + 1)]
      edges += Number(others.some((tone) => Math.abs(tone - toneAt(sheet, column, row)) > CLEAR_CONTRAST / 2))
    }
  }
  return edges >= width / 2
}

/** A filled square or disc with a plain margin inside its rim. Its tick is a mark in the middle, or a dark filling. */
export const asTick = (sheet: Sheet, blob: Blob): (Tick & { readonly rect: Blob }) | undefined => {
  const { x, y, width, height, area } = blob
  if (Math.abs(width - height) > 1 || width > 32 || area < 0.72 * width * height) return undefined
  const circle = (share: number) =>
    Array.from({ length: 16 }, (_, n) =>
      toneAt(
        sheet,
        x + (width - 1) / 2 + share * width * Math.cos((n * Math.PI) / 8),
        y + (height - 1) / 2 + share * height * Math.sin((n * Math.PI) / 8),
      ),
    )
  const round = area < 0.9 * width * height
  const paper = toneAt(sheet, x - 2, y + (height >> 1))
  const isDrawn = (tone: number) => Math.abs(tone - paper) > 6
  // A Chinese character fills its box too, but has no unbroken rim.
  const sides = Array.from({ length: width - 4 }, (_, n) => [
    toneAt(sheet, x + 2 + n, y),
    toneAt(sheet, x + 2 + n, y + height - 1),
    toneAt(sheet, x, y + 2 + n),
    toneAt(sheet, x + width - 1, y + 2 + n),
  ])
  const [outer, inner] = [circle(0.5 - 0.5 / width), circle(0.5 - 1.2 / width)]
  const rim = round ? outer.map((tone, n) => isDrawn(tone) || isDrawn(inner[n]!)) : sides.flat().map(isDrawn)
  if (rim.filter(Boolean).length < 0.92 * rim.length) return undefined
  const isInk = (column: number, row: number) => sheet.kinds[(y + row) * sheet.width + x + column] === INK
  let lopsided = 0
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++)
      lopsided += Number(isInk(column, row) !== isInk(width - 1 - column, row))
  }
  if (lopsided > width) return undefined
  const lining = Array.from({ length: width - 2 }, (_, n) => [
    toneAt(sheet, x + 1 + n, y + 1),
    toneAt(sheet, x + 1 + n, y + height - 2),
    toneAt(sheet, x + 1, y + 1 + n),
    toneAt(sheet, x + width - 2, y + 1 + n),
  ]).flat()
  // Tk's tick leaves a margin of one pixel. Unlike the inside of a character, that is not the paper's tone.
  const isLined = !round && isDrawn(lining[0]!) && lining.every((tone) => tone === lining[0] && tone > paper)
  const margin = circle(0.31).toSorted((a, b) => a - b)
  const isPlain = (of: number) => margin.filter((tone) => Math.abs(tone - of) > CLEAR_CONTRAST).length <= 5
  if (!isPlain(margin[8]!) && !isLined) return undefined
  const ground = isPlain(margin[8]!) ? margin[8]! : lining[0]!
  const differs = (tone: number) => Math.abs(tone - ground) > CLEAR_CONTRAST
  const middle = [...circle(0.08), ...circle(0.2)]
  // Under the pointer, Swing lines a box with a pale ring. The lighter face inside that is no tick.
  const isRinged = !round && ground >= 192 && middle.every((tone) => tone > ground)
  const relief = round ? 0 : reliefOf(sheet, blob)
  // What is raised and has a picture on it is a button.
  if (!isRinged && middle.filter(differs).length >= 3)
    return relief > 0 ? undefined : { rect: blob, round, checked: true }
  if (hasPattern(sheet, blob)) return undefined
  const isFilled = paper >= 128 && paper - ground > 1.5 * CLEAR_CONTRAST
  // Tk's themes fill a sunken box. A flat patch of colour is a bullet or the key of a chart.
  return isFilled && relief >= 0 ? undefined : { rect: blob, round, checked: isFilled }
}

/** The arrows of a spin box or a drop-down list close its one line at the right. A tick box there has no caption. */
export const endsBox = (blob: Rect, boxes: ReadonlyArray<Rect>): boolean =>
  boxes.some(
    (box) =>
      contains(box, centreOf(blob)) &&
      box.height <= blob.height + 6 &&
      blob.x - box.x >= blob.width &&
      box.x + box.width - blob.x - blob.width <= 3,
  )

/** No stroke of a letter is four pixels thick over much of its box. */
export const isIcon = (sheet: Sheet, { x, y, width, height }: Blob): boolean => {
  const paper = toneAt(sheet, x - 1, y + (height >> 1))
  const isPainted = (column: number, row: number) => Math.abs(toneAt(sheet, column, row) - paper) > 12
  let thick = 0
  for (let row = y; row < y + height - 3; row++) {
    for (let column = x; column < x + width - 3; column++) {
      thick += Number([0, 1, 2, 3].every((n) => isPainted(column + n, row + n) && isPainted(column + 3 - n, row + n)))
    }
  }
  // Small Chinese type is as dense as an icon.
  return Math.min(width, height) >= 14 && thick > 0.3 * (width - 3) * (height - 3)
}

/** One line high, and ruled off above and below. A label that only has a colour of its own is not. */
export const isFrame = ({ kinds, width: stride }: Sheet, { x, y, width, height }: Rect): boolean =>
  height <= TALLEST_LINE && [y - 1, y + height].every((row) => kinds[row * stride + x + (width >> 1)] === BORDER)

/**
 * Flat, nearly white or black, and set off from what is round it. One of a single line has any text at its left. A
 * taller one counts only while it is empty, and so has no text that could be clicked.
 */
export const isField = (sheet: Sheet, box: Blob & { readonly tone: number }, runs: ReadonlyArray<Rect>): boolean => {
  const { x, y, width, height, tone } = box
  const beside = [x - 6, x + width + 5].map((column) => tone - toneAt(sheet, column, y + (height >> 1)))
  // Motif's fields are light grey, on a darker form.
  const isPlain = tone <= 56 || tone >= 250 || (tone >= 224 && beside.every((darker) => darker > CLEAR_CONTRAST))
  if (height < 12 || width < 1.15 * height || !isPlain) return false
  const isFlat = Math.abs(toneAt(sheet, x + width - 3, y + 2) - toneAt(sheet, x + width - 3, y + height - 3)) <= 1
  // In a tight form, there are other fields just above and below it.
  const standsOut =
    [y - 4, y + height + 3].some((row) => Math.abs(toneAt(sheet, x + (width >> 1), row) - tone) > 3) ||
    (width > 3 * height && beside.every((darker) => Math.abs(darker) > 3))
  // On a white form it has a frame of its own, where a table's lines run on.
  const isFramed =
    width > 3 * height &&
    [x - 5, x + width + 4].every((column) =>
      [y - 1, y + (height >> 1), y + height].every((row) => Math.abs(toneAt(sheet, column, row) - tone) <= 6),
    )
  const inside = runs.filter((run) => contains(box, centreOf(run)))
  // What starts in the corner is the window's own ground.
  if (height > TALLEST_LINE) return isFlat && inside.length === 0 && x + y > 0
  // A button or tab has its text in the middle, and a menu bar holds several.
  const [first] = inside.toSorted((a, b) => a.x - b.x)
  const isCentred = first && Math.abs(centreOf(first).x - centreOf(box).x) <= 2
  return (
    isFlat && (standsOut || isFramed) && inside.length <= 2 && !isCentred && (!first || first.x - x <= 0.4 * height)
  )
}
