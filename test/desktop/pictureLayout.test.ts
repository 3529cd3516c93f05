// Controls drawn pixel for pixel as Swing and Tk draw them.
import { expect, it } from "vitest"
import { layoutOf } from "../../src/domain/desktop/ocr/layout.ts"

const [width, height] = [240, 80]
const TONES = { o: 0x86, ".": 0xf6, "#": 0x33 }

const layoutOn = (paper, draw) => {
  const tones = new Uint8Array(width * height).fill(paper)
  draw((x, y, across, down, tone) => {
    for (let row = y; row < y + down; row++) tones.fill(tone, row * width + x, row * width + x + across)
  })
  return layoutOf({ width, height, tones }, { areas: [{ x: 0, y: 0, width, height }], masks: [] })
}

const UPPER_HALF = ["    oooo", "  oo....oo", " o........o", " o..####..o", "o..######..o", "o..######..o"]

const ticksOf = (tones) =>
  layoutOn(0xee, (fill) =>
    [...UPPER_HALF, ...UPPER_HALF.toReversed()].forEach((row, y) =>
      [...row].forEach((sign, x) => sign !== " " && fill(20 + x, 20 + y, 1, 1, tones[sign])),
    ),
  ).ticks

it("reads the state of Swing's radio button, and takes no letter O for one", () => {
  expect(ticksOf(TONES)).toMatchObject([{ round: true, checked: true }])
  expect(ticksOf({ ...TONES, "#": 0xf0 })).toMatchObject([{ round: true, checked: false }])
  expect(ticksOf({ o: 0, ".": 0xee, "#": 0xee })).toEqual([])
})

it("finds Tk's sunken field, whose light edge has the field's own tone, on a coloured form", () => {
  const { fields } = layoutOn(0xcc, (fill) => {
    fill(60, 20, 124, 19, 0xff)
    fill(60, 20, 123, 1, 0xa6)
    fill(60, 20, 1, 18, 0xa6)
  })
  expect(fields).toMatchObject([{ x: 60, y: 20, width: 124, height: 19 }])
})

it("finds a white field on a white form, but no cell of a white table", () => {
  const framed = (fill) => {
    fill(60, 20, 124, 21, 0x80)
    fill(61, 21, 122, 19, 0xff)
  }
  expect(layoutOn(0xff, framed).fields).toHaveLength(1)
  const ruled = (fill) => [framed(fill), fill(10, 20, 220, 1, 0x80), fill(10, 40, 220, 1, 0x80)]
  expect(layoutOn(0xff, ruled).fields).toEqual([])
})

it("finds a field that has others just above and below it", () => {
  const { fields } = layoutOn(0xd9, (fill) => [4, 27, 50].forEach((y) => fill(60, y, 124, 21, 0xff)))
  expect(fields.map(({ y }) => y)).toEqual([4, 27, 50])
})

it("finds Motif's light grey field on a darker form, but no such panel on a light one", () => {
  const draw = (fill) => fill(60, 20, 124, 25, 0xe5)
  expect([0xb3, 0xd9, 0xff].map((paper) => layoutOn(paper, draw).fields.length)).toEqual([1, 0, 0])
})

it("reads the state of a diamond, and takes no bullet for one", () => {
  const diamond = (upper, face, lower) =>
    layoutOn(0xd9, (fill) => {
      for (let row = 0; row < 11; row++) {
        const inset = Math.abs(row - 5)
        fill(20 + inset, 20 + row, 12 - 2 * inset, 1, row < 5 ? upper : lower)
        if (inset < 5) fill(21 + inset, 20 + row, 10 - 2 * inset, 1, face)
      }
    }).ticks
  expect(diamond(0x82, 0x62, 0xff)).toMatchObject([{ round: true, checked: true }])
  expect(diamond(0x82, 0xff, 0xff)).toMatchObject([{ round: true, checked: false }])
  expect(diamond(0, 0, 0)).toEqual([])
})

it.each([true, false])("reads Swing's tick box under the pointer (ticked: %s)", (checked) => {
  const { ticks } = layoutOn(238, (fill) => {
    fill(20, 20, 13, 13, 134)
    fill(21, 21, 11, 11, 202)
    for (const [row, tone] of [255, 246, 237, 229, 225, 221, 218].entries()) fill(23, 23 + row, 7, 1, tone)
    if (!checked) return
    fill(23, 25, 2, 5, 51)
    for (let step = 0; step < 5; step++) fill(25 + step, 27 - step, 1, 2, 51)
  })
  expect(ticks).toMatchObject([{ round: false, checked }])
})

const bevelled = (fill, size, upper, face, lower) => {
  fill(20, 20, size, size, upper)
  fill(21, 21, size - 1, size - 1, lower)
  fill(21, 21, size - 2, size - 2, face)
}

it("reads a sunken box that is filled dark as ticked, as Tk's themes draw it, and a flat patch as no box", () => {
  const box = (...tones) => layoutOn(0xd9, (fill) => bevelled(fill, 10, ...tones)).ticks
  expect(box(0x82, 0x62, 0xff)).toMatchObject([{ checked: true }])
  expect(box(0x82, 0xff, 0xff)).toMatchObject([{ checked: false }])
  expect(box(0xff, 0xd9, 0x82)).toMatchObject([{ checked: false }])
  expect(box(0x62, 0x62, 0x62)).toEqual([])
})

it("takes neither a document's icon nor a toolbar's button for a tick box", () => {
  const page = (lines) => (fill) => {
    bevelled(fill, 14, 0x81, 0xec, 0x81)
    for (const y of lines) fill(23, y, 8, 1, 0xc6)
  }
  expect(layoutOn(0xff, page([])).ticks).toHaveLength(1)
  expect(layoutOn(0xff, page([23, 25, 27, 29])).ticks).toEqual([])
  const marked = (upper, lower) => (fill) => [bevelled(fill, 24, upper, 0xd9, lower), fill(28, 28, 8, 8, 0)]
  expect(layoutOn(0xd9, marked(0x82, 0xff)).ticks).toMatchObject([{ checked: true }])
  expect(layoutOn(0xd9, marked(0xff, 0x82)).ticks).toEqual([])
})

it("loses no letter where those of two tight rows touch", () => {
  const { runs } = layoutOn(0xff, (fill) => {
    for (let n = 0; n < 12; n++) for (const y of [20, 32]) fill(20 + 9 * n, y, 5, 8, 0)
    fill(20, 28, 1, 4, 0)
  })
  expect(runs.map(({ x, width }) => [x, width])).toEqual([
    [20, 104],
    [20, 104],
  ])
})
