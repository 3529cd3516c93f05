// What the engine makes of trees that only real Windows gives.
import { expect, it } from "vitest"
import { likeliest } from "../../src/domain/desktop/rules/selectors.ts"
import { withEngine } from "../rig/helper/support/engine.ts"

it("does not take an element for gone from a page that has gone to sleep behind other windows", async () => {
  const window = { windowId: 1, kind: "window" }
  const waitThrough = (...surfaces) => {
    const request = withEngine(async () => ({
      surfaces: [{ window, source: "uia", elements: [], ...(surfaces.length > 1 ? surfaces.shift() : surfaces[0]) }],
    }))
    const until = { kind: "element", window, selector: { name: "Loading" }, gone: true }
    return request("wait", { until, timeoutMs: 500 }).then(({ met }) => met)
  }
  const loading = {
    elements: [{ key: "u1", name: "Loading", automationId: "", controlType: "Text", states: [], patterns: [] }],
  }
  expect([await waitThrough(loading, { note: "out of sight" }), await waitThrough(loading, {})]).toEqual([false, true])
})

it("takes a dialog's own Close button before its title bar's, and that one where there is no other", () => {
  const own = {
    key: "own",
    name: "Close",
    controlType: "Button",
    patterns: ["invoke"],
    states: [],
    rect: { width: 80 },
  }
  const frame = { ...own, key: "frame", traits: ["titleBar"] }
  expect([likeliest({ elements: [frame, own] }), likeliest({ elements: [frame] })]).toEqual([[own], [frame]])
})
