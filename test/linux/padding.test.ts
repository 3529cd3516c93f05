import { expect, it } from "vitest"
import { findOutline } from "../../src/domain/desktop/linux/outline.ts"
import * as Padding from "../../src/domain/desktop/linux/padding.ts"

const surePointIn = (told, holders, scale) =>
  Padding.surePointIn(told, Padding.doubtOf(holders, scale, Padding.ON_ONE_SIDE.likely))

const box = (x, y, width, height) => ({ x, y, width, height })

/** As GTK tells of it: its child's place has the margin in it, and not the padding. */
const holder = ({ across, down, margin = 0 }) => ({
  rect: box(0, 0, 200 + 2 * (across + margin), 20 + 2 * (down + margin)),
  children: [box(margin, margin, 200, 20)],
  isList: false,
})

it("gives a point inside the widget for every padding and margin, or none", () => {
  const lengths = [0, 1, 3, 6, 12, 13, 24, 50]
  for (const across of lengths)
    for (const down of lengths)
      for (const margin of lengths) {
        const point = surePointIn(box(margin, margin, 200, 20), [holder({ across, down, margin })], 1)
        if (down <= 12 || across === down) expect(point).toBeDefined()
        if (point === undefined) continue
        const [x, y] = [point.x - margin - across, point.y - margin - down]
        expect(x >= 0 && x < 200 && y >= 0 && y < 20, `${[across, down, margin]}`).toBe(true)
      }
})

it("gives none where the room below may be padding or may be unused", () => {
  expect(surePointIn(box(0, 0, 200, 20), [holder({ across: 0, down: 24 })], 1)).toBeUndefined()
})

it("does not take the room after a list's last row for padding", () => {
  expect(surePointIn(box(0, 0, 200, 20), [{ ...holder({ across: 0, down: 40 }), isList: true }], 1)?.y).toBeLessThan(20)
})

it("finds the outline of a box of a known size, unless another fits as well", () => {
  const pictureOf = (...boxes) => ({
    width: 120,
    rows: Array.from({ length: 90 }, (_, y) =>
      Uint32Array.from({ length: 120 }, (_, x) =>
        boxes.some((b) => x >= b.x && x < b.x + b.width && y >= b.y && y < b.y + b.height) ? 0xe6e6e6 : 0xfafafa,
      ),
    ),
  })
  const size = { width: 60, height: 30 }
  expect(findOutline(pictureOf(box(25, 33, 60, 30), box(25, 2, 60, 20)), size)).toEqual({ x: 25, y: 33 })
  expect(findOutline(pictureOf(box(25, 5, 60, 30), box(25, 45, 60, 30)), size)).toBeUndefined()
  expect(findOutline(pictureOf(box(25, 33, 61, 30)), size)).toBeUndefined()
})
