import { expect, it } from "vitest"
import { marksFor } from "../../src/domain/desktop/marks.ts"

const picture = { x: 0, y: 0, width: 400, height: 300 }
const element = (controlType, name, [x, y, width, height], depth = 0) => ({
  elementId: name,
  controlType,
  name,
  rect: { x, y, width, height },
  depth,
  patterns: [],
  states: [],
})
const corners = (...elements) =>
  Object.fromEntries(marksFor(elements, picture).map(({ label, rect }) => [label, [rect.x, rect.y]]))

it("draws an id where it hides no text, and inside the picture", () => {
  expect(
    corners(
      element("MenuBar", "bar", [0, 30, 400, 18]),
      element("MenuItem", "Edit", [40, 30, 32, 18], 1),
      element("TreeItem", "Software", [20, 60, 50, 15]),
      element("ListItem", "Wide", [100, 60, 200, 15]),
      element("TreeItem", "At the edge", [340, 90, 60, 15]),
    ),
  ).toEqual({ Edit: [40, 19], Software: [70, 60], Wide: [272, 60], "At the edge": [340, 90] })
})

it("keeps the ids of small neighbours apart, and draws none on a group box's caption", () => {
  expect(
    corners(
      element("Button", "e102", [10, 50, 23, 21]),
      element("Button", "e103", [33, 50, 23, 21]),
      element("Button", "e104", [56, 50, 23, 21]),
      element("Group", "e105", [10, 100, 200, 60]),
    ),
  ).toEqual({ e102: [10, 50], e103: [33, 71], e104: [56, 50] })
})

it("draws no id of another element on an open menu", () => {
  expect(
    corners(
      element("Menu", "menu", [50, 50, 150, 100]),
      element("MenuItem", "Delete", [50, 50, 150, 17], 1),
      element("Button", "Hidden", [60, 100, 75, 23]),
    ),
  ).toEqual({ Delete: [172, 50] })
})
