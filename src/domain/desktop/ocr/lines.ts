/** Groups ink into runs of text: one for each label, button, tab, cell or line of a document. */
import { grown, union } from "../geometry.ts"
import type { Rect } from "../protocol/shapes.ts"
import { type Blob, BORDER, INK, type Sheet } from "./ink.ts"

interface Run {
  rect: Rect
  /** The height of its tallest blob, which stands for the size of its type. */
  size: number
  blobs: Array<Blob>
}

const [SHORTEST_LETTER, TALLEST_LETTER] = [6, 64]

const right = ({ x, width }: Rect) => x + width
const bottom = ({ y, height }: Rect) => y + height
export const sharesColumn = (a: Rect, b: Rect): boolean => a.x < right(b) && b.x < right(a)
const sharedHeight = (a: Rect, b: Rect) => Math.min(bottom(a), bottom(b)) - Math.max(a.y, b.y)

const hasBorderBetween = ({ kinds, width }: Sheet, a: Rect, b: Rect) => {
  const row = ((Math.max(a.y, b.y) + Math.min(bottom(a), bottom(b))) >> 1) * width
  return kinds.subarray(row + right(a), row + Math.max(right(a), b.x)).includes(BORDER)
}

const isLevel = (a: Run, b: Run) => {
  const [small, large] = a.rect.height < b.rect.height ? [a, b] : [b, a]
  const shared = sharedHeight(a.rect, b.rect)
  // A dot or an accent may float just above its line, and an underscore below.
  if (small.rect.height < Math.max(SHORTEST_LETTER, large.size / 3)) return shared >= -2
  return shared >= small.rect.height / 2
}

/** Joins each run, from left to right, to the nearest one before it that `belongs` accepts. */
const joined = (runs: ReadonlyArray<Run>, belongs: (before: Run, next: Run, gap: number) => boolean) => {
  const all: Array<Run> = []
  let open: Array<Run> = []
  for (const next of runs.toSorted((a, b) => a.rect.x - b.rect.x)) {
    open = open.filter(({ rect }) => next.rect.x - right(rect) <= TALLEST_LETTER)
    const [before] = open
      .filter((run) => isLevel(run, next) && belongs(run, next, next.rect.x - right(run.rect)))
      .toSorted((a, b) => sharedHeight(b.rect, next.rect) - sharedHeight(a.rect, next.rect))
    if (before === undefined) {
      all.push(next)
      open.push(next)
      continue
    }
    before.rect = union(before.rect, next.rect)
    before.size = Math.max(before.size, next.size)
    before.blobs.push(...next.blobs)
  }
  return all
}

/** The step of a typewriter font, if the letters stand on one. Its spaces are as wide as the gaps between labels. */
const pitchOf = (blobs: ReadonlyArray<Blob>, size: number) => {
  const centres = blobs.filter(({ width }) => width <= size).map(({ x, width }) => x + width / 2)
  if (centres.length < 7) return undefined
  for (let pitch = size * 0.5; pitch <= size * 1.1; pitch += 0.04) {
    const sum = (part: (angle: number) => number) =>
      centres.reduce((total, centre) => total + part((2 * Math.PI * centre) / pitch), 0)
    if (Math.hypot(sum(Math.cos), sum(Math.sin)) > 0.85 * centres.length) return pitch
  }
  return undefined
}

/** Lines that are set so tightly that their letters touch part where there is least ink. */
const unstacked = (sheet: Sheet, rect: Rect): Array<Rect> => {
  const { x, y, width, height } = rect
  if (height < 20 || width < 2 * height) return [rect]
  const inks = Array.from({ length: height }, (_, row) => {
    const start = (y + row) * sheet.width + x
    return sheet.kinds.subarray(start, start + width).filter((kind) => kind === INK).length
  })
  const least = Math.min(...inks.slice(8, -8))
  const at = inks.indexOf(least, 8)
  if (least > Math.min(Math.max(...inks.slice(0, at)), Math.max(...inks.slice(at))) / 8) return [rect]
  return [
    { ...rect, height: at },
    { ...rect, y: y + at + 1, height: height - at - 1 },
  ].flatMap((part) => unstacked(sheet, part))
}

/** A caret is a solid bar at one end that reaches from above the letters to below their feet. */
const withoutCaret = (blobs: ReadonlyArray<Blob>) => {
  const feet = blobs.map(bottom).toSorted((a, b) => a - b)[(blobs.length - 1) >> 1]!
  const top = Math.min(...blobs.map(({ y }) => y))
  const ends = [Math.min(...blobs.map(({ x }) => x)), Math.max(...blobs.map(right))]
  return blobs.filter((blob) => {
    const isBar = blob.width <= 2 && blob.height >= 12 && blob.area === blob.width * blob.height
    const isAtEnd = blob.x === ends[0] || right(blob) === ends[1]
    return !(isBar && isAtEnd && blob.y === top && (blobs.length === 1 || bottom(blob) >= feet + 2))
  })
}

/** The bar between two cells or two parts of a status line is far taller than the text beside it. */
export const isSeparator = (blob: Blob, all: ReadonlyArray<Blob>): boolean =>
  blob.width <= 3 &&
  blob.height >= 16 &&
  !all.some(
    (other) =>
      other.width > 3 &&
      other.height * 1.5 > blob.height &&
      sharedHeight(other, blob) > other.height / 2 &&
      Math.abs(other.x - blob.x) < 3 * blob.height,
  )

const linesOf = (sheet: Sheet, blobs: ReadonlyArray<Blob>) => {
  const isNear = (share: number) => (before: Run, next: Run, gap: number) =>
    gap <= share * Math.max(before.size, next.size, 8) && !hasBorderBetween(sheet, before.rect, next.rect)
  const letters = blobs
    .filter(({ height }) => height <= TALLEST_LETTER)
    .map((blob): Run => ({ rect: blob, size: blob.height, blobs: [blob] }))
  // The second pass joins what began apart, such as the upper and lower half of a Chinese character.
  const phrases = joined(joined(letters, isNear(0.5)), isNear(0.85))
  return joined(phrases, (before, next, gap) => {
    if (!isNear(2)(before, next, gap)) return false
    const pitch = pitchOf([...before.blobs.slice(-16), ...next.blobs.slice(0, 16)], Math.max(before.size, next.size))
    return pitch !== undefined && gap < 2.1 * pitch
  })
}

const isLetter = ({ height }: Rect) => height >= SHORTEST_LETTER

/** Several letters on one baseline, which the parts of a few Chinese characters are not. */
const isWord = ({ blobs }: Run) =>
  [...Map.groupBy(blobs.filter(isLetter), bottom).values()].some(({ length }) => length >= 3)

/**
 * What stands beside several rows, such as a brace or a column of icons that touch, would join them into one run that
 * cannot be read, and what towers over one row would shrink it. Neither is a letter.
 */
const rowsOf = (sheet: Sheet, line: Run): Array<Run> => {
  const heights = line.blobs.filter(isLetter).map(({ height }) => height)
  const tall = Math.max(16, 2 * (heights.toSorted((a, b) => a - b)[heights.length >> 1] ?? Infinity))
  // Letters of two rows that touch are tall as well, and those rows can be parted with no loss.
  if (line.size < tall || unstacked(sheet, line.rect).every(({ height }) => height < tall)) return [line]
  const { beside = [], letters = [] } = Object.groupBy(line.blobs, ({ height }) =>
    height < tall ? "letters" : "beside",
  )
  const rows = linesOf(sheet, letters)
  const words = rows.filter(isWord).map(({ rect }) => rect)
  const texts = rows.map(({ rect }) => rect).filter(isLetter)
  // The halves of large Chinese characters are stacked too, but other letters of their line reach into both.
  const areRows = (a: Rect, b: Rect) =>
    sharedHeight(a, b) <= 0 && !texts.some((text) => [a, b].every((row) => sharedHeight(text, row) > 2))
  const isStacked = words.some((word) => texts.some((text) => sharesColumn(word, text) && areRows(word, text)))
  const isApart = !words.some((word) => beside.some((blob) => sharesColumn(word, grown(blob, 2))))
  const isDwarfed = words.length > 0 && texts.every(({ height }) => line.size >= 2.5 * height)
  return (isStacked || isDwarfed) && isApart ? rows : [line]
}

export const findRuns = (sheet: Sheet, blobs: ReadonlyArray<Blob>): Array<Rect> =>
  linesOf(sheet, blobs)
    .flatMap((line) => rowsOf(sheet, line))
    .map((line) => withoutCaret(line.blobs))
    .filter((kept) => kept.length > 0)
    .flatMap((kept) => unstacked(sheet, kept.reduce<Rect>(union, kept[0]!)))
    .filter(({ width, height }) => height >= SHORTEST_LETTER && height <= TALLEST_LETTER && width >= 3)
