import { expect, it } from "vitest"
import { abilitiesOf, Role } from "../../src/domain/desktop/linux/accessibles.ts"

const [FOCUSABLE, SHOWING, VISIBLE] = [1 << 11, 1 << 25, 1 << 30]

it("takes an icon that Caja never calls sensitive for enabled, but not such a button", () => {
  const states = [FOCUSABLE | SHOWING | VISIBLE, 0]
  const icon = { toolkit: "gtk3", role: Role.icon, states, interfaces: [], childCount: 0, action: "open" }
  expect(abilitiesOf(icon)).toMatchObject({ enabled: true, patterns: ["invoke"], traits: ["handlers"] })
  expect(abilitiesOf({ ...icon, role: Role.toggleButton }).enabled).toBe(false)
})
