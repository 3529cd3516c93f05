import { expect, it } from "vitest"
import { abilitiesOf, Role } from "../../src/domain/desktop/linux/accessibles.ts"

const [FOCUSABLE, SHOWING, VISIBLE] = [1 << 11, 1 << 25, 1 << 30]

it("takes an icon that Caja never calls sensitive for enabled, but not such a button", () => {
  const states = [FOCUSABLE | SHOWING | VISIBLE, 0]
  const icon = { toolkit: "gtk3", role: Role.icon, states, interfaces: [], childCount: 0, action: "open" }
  expect(abilitiesOf(icon)).toMatchObject({ enabled: true, patterns: ["invoke"], traits: ["handlers"] })
  expect(abilitiesOf({ ...icon, role: Role.toggleButton }).enabled).toBe(false)
})

it("shows the tick of a Qt menu entry, whose role is that of any other", () => {
  const [CHECKED, CHECKABLE] = [1 << 4, 1 << 9]
  const entry = { toolkit: "qt", role: Role.menuItem, interfaces: [], childCount: 0, action: "Press" }
  const statesOf = (low, high) => abilitiesOf({ ...entry, states: [SHOWING | low, high] }).states
  expect([statesOf(CHECKED, 0), statesOf(0, CHECKABLE), statesOf(0, 0)]).toEqual([["checked"], ["unchecked"], []])
})
