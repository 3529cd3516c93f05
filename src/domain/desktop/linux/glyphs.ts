/** Reads a grid of characters that were drawn with a known bitmap font: a cell is a character only if every pixel agrees. */
import type { Rect } from "../protocol/shapes.ts"
import { UNKNOWN_CELL } from "../terminal.ts"
import type { Raster } from "./pictures.ts"

export type Size = Pick<Rect, "width" | "height">

/** A font's `CHARACTERS` side by side in one row, and after them what it draws for a character that it lacks. */
export interface Specimen {
  readonly picture: Raster
  readonly ascent: number
}

/** A number for each row of pixels, with the leftmost pixel in its lowest bit. */
type Shape = ReadonlyArray<number>

export const MAX_CELL_WIDTH = 30

const range = (first: number, last: number) =>
  String.fromCharCode(...Array.from({ length: last - first + 1 }, (_, index) => first + index))

const ASCII = range(0x20, 0x7e)
/** Of those that a font draws alike, the first is meant. Greek and Cyrillic are left out, since half would pass for Latin. */
export const CHARACTERS = ASCII + range(0xa1, 0x17f).replace("\xad", "") + range(0x2500, 0x257f) + "–—‘’“”•…€←↑→↓●✓✔✗"

const shapeAt = ({ rows }: Raster, left: number, top: number, { width, height }: Size): Shape => {
  const corner = rows[top]![left]! & 0xffffff
  const shape = new Array<number>(height).fill(0)
  for (let y = 0; y < height; y++) {
    const row = rows[top + y]!
    for (let x = 0; x < width; x++) if ((row[left + x]! & 0xffffff) !== corner) shape[y]! |= 1 << x
  }
  return shape
}

/** By the edges that a line reaches: 1 for left, 2 for right, 4 for top, 8 for bottom. */
const BOXES = new Map([
  [3, "─"],
  [12, "│"],
  [10, "┌"],
  [9, "┐"],
  [6, "└"],
  [5, "┘"],
  [14, "├"],
  [13, "┤"],
  [11, "┬"],
  [7, "┴"],
  [15, "┼"],
])

/** Where its font has no box drawing, xterm draws the lines itself: from near the cell's middle to its edges. */
const boxesOf = ({ width, height }: Size) => {
  const middles = (length: number) =>
    [-1, 0, 1].map((off) => (length >> 1) + off).filter((at) => at > 0 && at < length - 1)
  const shapeOf = (edges: number, x: number, y: number) =>
    Array.from({ length: height }, (_, row) => {
      if (row !== y) return edges & (row < y ? 4 : 8) ? 1 << x : 0
      return (1 << x) | (edges & 1 ? (1 << x) - 1 : 0) | (edges & 2 ? (1 << width) - (1 << x) : 0)
    })
  return [...BOXES].flatMap(([edges, character]) =>
    middles(width).flatMap((x) => middles(height).map((y) => ({ character, shape: shapeOf(edges, x, y) }))),
  )
}

/** Each character by the shapes that a terminal may give it. Reversed colours make no other shape. */
export const makeGlyphs = (specimens: ReadonlyArray<Specimen>, cell: Size): ReadonlyMap<string, string> => {
  const full = (1 << cell.width) - 1
  const keyOf = (shape: Shape) => shape.map((row) => (shape[0]! & 1 ? ~row & full : row)).join()
  const overstruck = (shape: Shape) => shape.map((row) => (row | (row << 1)) & full)
  const underlined = (shape: Shape, ascent: number) => shape.with(Math.min(ascent + 1, cell.height - 1), full)
  const inIdleCursor = (shape: Shape) =>
    shape.map((row, y) => (y === 0 || y === cell.height - 1 ? full : row | 1 | (1 << (cell.width - 1))))
  const styles: Array<(shape: Shape, ascent: number) => Shape> = [
    (shape) => shape,
    overstruck,
    underlined,
    (shape, ascent) => underlined(overstruck(shape), ascent),
    inIdleCursor,
  ]

  const fonts = specimens.flatMap(({ picture, ascent }) => {
    const drawn = (index: number) => {
      const left = index * cell.width
      const shape = shapeAt(picture, left, 0, cell)
      // A specimen is drawn on black, and a shape counts from its corner.
      return picture.rows[0]![left]! & 0xffffff ? shape.map((row) => ~row & full) : shape
    }
    const lacking = keyOf(drawn(CHARACTERS.length))
    const shapes = [...CHARACTERS]
      .map((character, index) => ({ character, shape: drawn(index) }))
      .filter(({ shape }, index) => index < ASCII.length || keyOf(shape) !== lacking)
    const tellsAsciiApart =
      new Set(shapes.slice(0, ASCII.length).map(({ shape }) => keyOf(shape))).size === ASCII.length
    return tellsAsciiApart ? [{ shapes, ascent }] : []
  })

  const glyphs = new Map<string, string>()
  // ASCII first, since one font's dash may be another's hyphen.
  for (const isAscii of [true, false]) {
    for (const style of styles) {
      const styled = new Map<string, string>()
      for (const { shapes, ascent } of fonts) {
        for (const { character, shape } of isAscii ? shapes.slice(0, ASCII.length) : shapes.slice(ASCII.length)) {
          const key = keyOf(style(shape, ascent))
          const other = styled.get(key) ?? character
          // A line can cover all that tells two letters apart.
          styled.set(key, isAscii && other !== character && other !== " " ? UNKNOWN_CELL : other)
        }
      }
      for (const [key, character] of styled) if (!glyphs.has(key)) glyphs.set(key, character)
    }
  }
  for (const { character, shape } of glyphs.size > 0 ? boxesOf(cell) : [])
    if (!glyphs.has(shape.join())) glyphs.set(shape.join(), character)
  return glyphs
}

/** The rows of `area`, each as long as the grid is wide. Undefined if the font is another, or nothing shows that it is not. */
export const readCells = (picture: Raster, area: Rect, cell: Size, glyphs: ReadonlyMap<string, string>) => {
  const rows = Array.from({ length: Math.floor(area.height / cell.height) }, (_, row) =>
    Array.from({ length: Math.floor(area.width / cell.width) }, (_, column) => {
      const shape = shapeAt(picture, area.x + column * cell.width, area.y + row * cell.height, cell)
      return shape.some(Boolean) ? (glyphs.get(shape.join()) ?? UNKNOWN_CELL) : " "
    }).join(""),
  )
  const text = rows.join("")
  // Lines and dots look alike in many fonts.
  const letters = text.match(/[A-Za-z\d$#%>]/g)?.length ?? 0
  return letters * 10 >= text.split(UNKNOWN_CELL).length ? rows : undefined
}
