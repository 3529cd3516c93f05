/** The `input` operation: real input that cites no observation. */
import * as Effect from "effect/Effect"
import type { RawStep } from "../../../domain/desktop/protocol/calls.ts"
import type { OpParams } from "../../../domain/desktop/protocol/ops.ts"
import { heldOf, release } from "./devices.ts"
import { pause } from "./Pending.ts"
import { activate, makeRealInput, pointerOf, type RealInput } from "./realInput.ts"
import type { Session } from "./Session.ts"
import { type Claim, holderOf, turnOf } from "./turn.ts"
import { expectedWindow, findWindow, readUnlocked } from "./desktop.ts"

const sendStep = Effect.fnUntraced(function* ({ x, devices, aim, keyGate }: RealInput, step: RawStep) {
  switch (step.kind) {
    case "move":
      return devices.move(step.at)
    case "up":
      if (step.at) devices.move(step.at)
      return yield* devices.button(step.button ?? "left", false)
    case "keyDown":
    case "keyUp":
      if (step.kind === "keyDown") yield* Effect.asVoid(keyGate)
      return yield* devices.key(step.key, step.kind === "keyDown")
    case "keys":
      return yield* Effect.forEach(step.chords, (chord) => devices.chord(chord, keyGate), { discard: true })
    case "text":
      return yield* devices.text(step.text, keyGate)
    case "sleep":
      return yield* pause(step.ms)
  }
  yield* aim(step.at ?? (yield* pointerOf(x)))
  switch (step.kind) {
    case "click":
      return yield* devices.click(step.button ?? "left", step.count ?? 1)
    case "down":
      return yield* devices.button(step.button ?? "left", true)
    case "drag":
      return yield* devices.drag(step.at, step.to, step.button ?? "left")
    case "wheel":
      return devices.wheel(step.horizontal ?? false, step.notches)
  }
})

export const rawInput = (session: Session, params: OpParams<"input">, client: string) => {
  const claim: Claim = { ...params, client }
  const holder = holderOf(claim)
  const turn = turnOf(session)
  const work = Effect.fnUntraced(function* () {
    const desktop = yield* readUnlocked(session)
    const input = yield* makeRealInput(
      session,
      holder,
      params.expect && (yield* expectedWindow(desktop, params.expect)),
    )
    if (params.activate) yield* activate(input.x, desktop, yield* findWindow(desktop, params.activate))
    for (const step of params.steps) yield* sendStep(input, step)
    yield* Effect.ignore(input.waitForApp)
    const receiver = input.receiver()?.info
    const held = heldOf(session).down.filter((each) => each.holder === holder).length
    return { cursor: yield* pointerOf(input.x), held, ...(receiver && { receiver }) }
  })
  return Effect.onError(
    turn.during(claim, () => {}, work),
    () =>
      Effect.map(
        release(session, (held) => held.holder === holder),
        turn.publish,
      ),
  )
}
