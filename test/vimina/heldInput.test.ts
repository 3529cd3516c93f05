import { expect, it } from "vitest"
import { heldInput } from "../../src/layers/desktop/heldInput.ts"

const [channel, next] = [{}, {}]
const input = { op: "input", params: { holder: "a", steps: [{ kind: "keyDown" }] } }

const holding = () => {
  const held = heldInput()
  held.answered(input, channel, { held: 1 }, 0)
  return held
}

it("tells the holder of a lost key, though another conversation acted first", () => {
  const held = holding()
  expect(
    [{ op: "act", params: { input: "real" } }, input, input].map((request) => held.wasLostFor(request, next, 1)),
  ).toEqual([false, true, false])
})

it("counts a key as lost once its holder has been silent for as long as the helper's lease", () => {
  const turn = { op: "turn", params: { holder: "a", keep: true } }
  const [silent, renewed] = [holding(), holding()]
  expect([silent.wasLostFor(turn, channel, 300_000), silent.wasLostFor(input, channel, 300_001)]).toEqual([false, true])
  expect([renewed.wasLostFor(turn, channel, 200_000), renewed.wasLostFor(input, channel, 400_000)]).toEqual([
    false,
    false,
  ])
})
