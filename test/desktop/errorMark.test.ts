import { expect, it } from "vitest"
import { hasErrorDisc, hasErrorMark } from "../../src/domain/desktop/rules/errorMark.ts"

const field = { x: 20, y: 4, width: 100, height: 20 }
const [width, height] = [140, 28]

const painted = (colour: number, boxes: ReadonlyArray<ReadonlyArray<number>>) => {
  const pixels = new Uint32Array(width * height).fill(0xffffff)
  for (const [x, y, across, down] of boxes)
    for (let row = y; row < y + down; row++) pixels.fill(colour, row * width + x, row * width + x + across)
  return { width, height, pixels }
}

const box = (x, y, across, down) => [x, y, across, down]
const [above, below] = [box(19, 3, 102, 1), box(19, 24, 102, 1)]

it.for([
  ["a red frame", 0xff0000, [above, below], true],
  ["a theme's darker frame, on the field's own edge", 0xd32f2f, [box(20, 4, 100, 1), box(20, 23, 100, 1)], true],
  ["an exclamation mark before it", 0xff0000, [box(14, 7, 2, 9), box(14, 18, 2, 2)], true],
  ["an exclamation mark after it", 0xff0000, [box(124, 7, 2, 9), box(124, 18, 2, 2)], true],
  ["a blue frame", 0x0078d7, [above, below], false],
  ["an orange frame", 0xe95420, [above, below], false],
  ["a red underline", 0xff0000, [below], false],
  ["a required field's asterisk", 0xff0000, [box(10, 7, 5, 5)], false],
  ["a red label's colon", 0xff0000, [box(14, 10, 2, 2), box(14, 17, 2, 2)], false],
  ["a red button beside it", 0xff0000, [box(124, 6, 14, 14)], false],
  ["the side of a neighbour's frame", 0xff0000, [box(126, 3, 1, 22)], false],
] as const)("judges %s", ([, colour, boxes, isMark]) => {
  expect(hasErrorMark(painted(colour, boxes), field)).toBe(isMark)
})

const drawn = (rows: string) =>
  rows.split(" ").flatMap((row, y) => [...row].flatMap((char, x) => (char === "#" ? [box(40 + x, 8 + y, 1, 1)] : [])))

it.for([
  [
    "a disc with a cross, as faint as a first paint",
    ".....#..... ..#######.. .#########. .##..#..##. .##.....##. ####...#### .##.....##. .#...#...#. .##.###.##. ..#######.. ....###....",
    true,
  ],
  [
    "a disc with an exclamation mark",
    "....####.... ..###..###.. .####..####. .####..####. #####..##### #####..##### ############ .####..####. .####..####. ..########.. ....####....",
    true,
  ],
  ["a status lamp", "...###... .#######. .#######. ######### ######### ######### .#######. .#######. ...###...", false],
  ["a red O", "...###... .##...##. .#.....#. #.......# #.......# #.......# .#.....#. .##...##. ...###...", false],
  ["a bold red 8", ".####. ##..## ##..## .####. ##..## ##..## ##..## ##..## .####.", false],
] as const)("judges %s in a grid's row", ([, rows, isIcon]) => {
  expect(hasErrorDisc(painted(0xe51400, drawn(rows)), field)).toBe(isIcon)
})

it.for([
  ["a white sign", 0xffffff, true],
  ["a sign so thin that it is pink", 0xff8080, true],
  ["no sign", 0xff0000, false],
] as const)("judges a red disc beside a field with %s", ([, sign, isMark]) => {
  const picture = painted(0xff0000, [box(126, 7, 6, 14), box(124, 9, 10, 10), box(122, 11, 14, 6)])
  for (let row = 10; row < 17; row++) picture.pixels[row * width + 129] = sign
  expect(hasErrorMark(picture, field)).toBe(isMark)
})
