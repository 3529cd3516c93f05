/**
 * Tells what is drawn on a window from what it is drawn on. An interface is made of flat or gently shaded surfaces, so
 * whatever belongs to none is ink, light or dark. Long straight ink is a border, not a letter.
 */
import type { Picture } from "../linux/pictures.ts"
import type { Rect } from "../protocol/shapes.ts"

export interface Grey {
  readonly width: number
  readonly height: number
  readonly tones: Uint8Array
}

export const [SURFACE, INK, BORDER] = [0, 1, 2]

export interface Sheet extends Grey {
  /** `SURFACE`, `INK` or `BORDER` for each pixel. */
  readonly kinds: Uint8Array
}

/** Pixels that hang together. */
export interface Blob extends Rect {
  readonly area: number
}

/** Neighbours on one surface differ by no more. */
const SAME_TONE = 6
const [LONGEST_ACROSS, LONGEST_DOWN, FEWEST_DOTS] = [40, 32, 5]

export const greyOf = ({ width, height, pixels }: Picture): Grey => {
  const tones = new Uint8Array(pixels.length)
  for (let at = 0; at < tones.length; at++) {
    const pixel = pixels[at]!
    tones[at] = (((pixel >> 16) & 255) * 77 + ((pixel >> 8) & 255) * 150 + (pixel & 255) * 29) >> 8
  }
  return { width, height, tones }
}

/** Visits each group of neighbours whose values are within `tolerance`. `members` is valid only during the visit. */
const eachGroup = (
  { width, height, tones }: Grey,
  done: Uint8Array,
  { tolerance, diagonal }: { readonly tolerance: number; readonly diagonal: boolean },
  visit: (blob: Blob, members: Int32Array) => void,
) => {
  const queue = new Int32Array(tones.length)
  let [end, tone] = [0, 0]
  const reach = (at: number) => {
    if (done[at] !== 0 || Math.abs(tones[at]! - tone) > tolerance) return
    done[at] = 1
    queue[end++] = at
  }
  for (let start = done.indexOf(0); start >= 0; start = done.indexOf(0, start)) {
    let [left, right, bottom] = [width, 0, 0]
    end = 0
    tone = tones[start]!
    reach(start)
    for (let next = 0; next < end; next++) {
      const at = queue[next]!
      const y = (at / width) | 0
      const x = at - y * width
      if (x < left) left = x
      if (x > right) right = x
      if (y > bottom) bottom = y
      tone = tones[at]!
      if (x > 0) reach(at - 1)
      if (x < width - 1) reach(at + 1)
      for (let row = y - 1; row <= y + 1; row += 2) {
        if (row < 0 || row === height) continue
        reach(row * width + x)
        if (diagonal && x > 0) reach(row * width + x - 1)
        if (diagonal && x < width - 1) reach(row * width + x + 1)
      }
    }
    const top = (start / width) | 0
    visit({ x: left, y: top, width: right - left + 1, height: bottom - top + 1, area: end }, queue.subarray(0, end))
  }
}

/** A stroke of a letter is thin, and the hole in one is small or about square. */
const isSurface = ({ width, height, area }: Blob, members: Int32Array, { tones, width: stride }: Grey) => {
  if (Math.max(width, height) <= 48 && (width < 20 || height < 9 || width < 1.15 * height)) return false
  if (Math.min(width, height) < 5) return false
  const isNear = (at: number, step: number) => Math.abs((tones[at + step] ?? -99) - tones[at]!) <= 2 * SAME_TONE
  let thick = 0
  for (const at of members) {
    if (isNear(at, -2) && isNear(at, 2) && isNear(at, -2 * stride) && isNear(at, 2 * stride) && isNear(at, stride + 1))
      if (++thick > Math.min(300, area / 8)) return true
  }
  return false
}

/** Whether the surface runs along all four sides of its box, rounded corners aside. */
const isBox = ({ x, y, width, height }: Blob, members: Int32Array, stride: number) => {
  const [rows, columns] = [new Uint32Array(height), new Uint32Array(width)]
  for (const at of members) {
    rows[((at / stride) | 0) - y]!++
    columns[(at % stride) - x]!++
  }
  // The light edge of a sunken field has the field's own tone, and reaches a pixel past the dark one.
  const onSides = (lines: Uint32Array) => Math.max(lines[0]!, lines[1]!) + lines.at(-1)!
  return onSides(rows) + onSides(columns) >= 1.6 * (width + height)
}

/** Changes one kind of pixel into another within a box. */
export const repaint = ({ width, height, kinds }: Sheet, box: Rect, from: number, to: number): void => {
  for (let y = Math.max(0, box.y); y < Math.min(height, box.y + box.height); y++) {
    const end = y * width + Math.min(width, box.x + box.width)
    for (let at = y * width + Math.max(0, box.x); at < end; at++) if (kinds[at] === from) kinds[at] = to
  }
}

const sidesOf = ({ x, y, width, height }: Rect): Array<Rect> => [
  { x: x - 2, y: y - 2, width: width + 4, height: 2 },
  { x: x - 2, y: y + height, width: width + 4, height: 2 },
  { x: x - 2, y, width: 2, height },
  { x: x + width, y, width: 2, height },
]

/** Marks straight lines, and the dotted ones that show the focus, in the direction of `step`. */
const markLines = ({ tones, kinds }: Sheet, step: number, across: number, longest: number) => {
  const isDrawn = (at: number) => (kinds[at] ?? SURFACE) !== SURFACE
  const isDot = (at: number) =>
    isDrawn(at) && !isDrawn(at + step) && !(isDrawn(at - across) && isDrawn(at + across)) && !isDrawn(at - step)
  const follows = (at: number) => isDrawn(at) && Math.abs(tones[at]! - tones[at - step]!) <= SAME_TONE
  const isLone = (at: number) => !isDrawn(at - across) && !isDrawn(at + across)
  for (let start = 0; start < kinds.length; start++) {
    if (kinds[start] === SURFACE || (isDrawn(start - step) && follows(start))) continue
    let length = 1
    while (follows(start + length * step)) length++
    if (length >= longest) for (let n = 0; n < length; n++) kinds[start + n * step] = BORDER
    if (length > 1 || isDot(start - 2 * step)) continue
    let [dots, lone] = [0, 0]
    for (; isDot(start + 2 * dots * step); dots++) lone += Number(isLone(start + 2 * dots * step))
    if (lone >= FEWEST_DOTS) for (let n = 0; n < dots; n++) kinds[start + 2 * n * step] = BORDER
  }
}

/** What is left of a frame: a corner, the stub before a group's title, or the side of a tab. */
const isPartOfBorder = ({ kinds, width: stride }: Sheet, { width, height, area }: Blob, members: Int32Array) => {
  const isFlat = height <= 4
  const isUpright = height >= 13 && (width * 4 <= height || (height > 2 * width && area <= 1.5 * (width + height)))
  const steps = isFlat ? [-1, 0, 1] : [-1, 1]
  return (
    (isFlat || isUpright) &&
    members.some((at) =>
      steps.some((down) => [-1, 0, 1].some((across) => kinds[at + down * stride + across] === BORDER)),
    )
  )
}

/** `boxes` are the rectangular surfaces: fields, buttons, cells and panels. */
export const findInk = (grey: Grey) => {
  const { width, tones } = grey
  const sheet: Sheet = { ...grey, kinds: new Uint8Array(tones.length).fill(INK) }
  const { kinds } = sheet
  const boxes: Array<Blob & { readonly tone: number }> = []
  eachGroup(grey, new Uint8Array(tones.length), { tolerance: SAME_TONE, diagonal: false }, (blob, members) => {
    if (!isSurface(blob, members, grey)) return
    for (const at of members) kinds[at] = SURFACE
    if (isBox(blob, members, width)) boxes.push({ ...blob, tone: tones[members[members.length >> 1]!]! })
  })
  markLines(sheet, 1, width, LONGEST_ACROSS)
  markLines(sheet, width, 1, LONGEST_DOWN)
  for (const side of boxes.flatMap(sidesOf)) repaint(sheet, side, INK, BORDER)

  const blobs: Array<Blob> = []
  const notInk = kinds.map((kind) => Number(kind !== INK))
  eachGroup(grey, notInk, { tolerance: 255, diagonal: true }, (blob, members) => {
    if (isPartOfBorder(sheet, blob, members)) for (const at of members) kinds[at] = BORDER
    else blobs.push(blob)
  })
  return { sheet, blobs, boxes }
}
