/** The `input` operation: real input that cites no observation. */
import * as Effect from "effect/Effect"
import type { RawStep } from "../../../domain/desktop/protocol/calls.ts"
import type { OpParams } from "../../../domain/desktop/protocol/ops.ts"
import { heldOf, release } from "./devices.ts"
import { pause } from "./Pending.ts"
import { openInput } from "./openInput.ts"
import type { RealInput } from "./realInput.ts"
import { requireKnownPlace } from "./waylandScreen.ts"
import type { Session } from "./Session.ts"
import { type Claim, holderOf, turnOf } from "./turn.ts"
import { expectedWindow, findWindow, inFront, readUnlocked } from "./desktop.ts"

const WITHOUT_MOUSE = new Set(["keyDown", "keyUp", "keys", "text", "sleep"])

const sendStep = Effect.fnUntraced(function* ({ devices, aim, keyGate }: RealInput, step: RawStep) {
  switch (step.kind) {
    case "move":
      return yield* devices.move(step.at)
    case "up":
      if (step.at) yield* devices.move(step.at)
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
  if (step.kind === "drag") yield* aim(step.to, { into: step.into, whileMenuIsOpen: true })
  yield* aim(step.at)
  switch (step.kind) {
    case "click":
      return yield* devices.click(step.button ?? "left", step.count ?? 1)
    case "down":
      return yield* devices.button(step.button ?? "left", true)
    case "drag":
      return yield* devices.drag(step.at, step.to, step.button ?? "left")
    case "wheel":
      return yield* devices.wheel(step.horizontal ?? false, step.notches)
  }
})

export const rawInput = (session: Session, params: OpParams<"input">, client: string) => {
  const claim: Claim = { ...params, client }
  const holder = holderOf(claim)
  const turn = turnOf(session)
  const work = Effect.fnUntraced(function* () {
    const before = yield* readUnlocked(session)
    const expected = params.expect && (yield* expectedWindow(before, params.expect))
    const ofMouse = params.steps.filter(({ kind }) => !WITHOUT_MOUSE.has(kind))
    const points = ofMouse.flatMap((step) => ["at" in step ? step.at : undefined, ...("to" in step ? [step.to] : [])])
    if (!session.x) for (const at of points) yield* requireKnownPlace(before, expected ?? inFront(before), at)
    const input = yield* openInput(session, holder, expected, ofMouse.length > 0)
    const desktop = input.hadToAsk ? yield* readUnlocked(session) : before
    if (params.activate) yield* input.activate(desktop, yield* findWindow(desktop, params.activate))
    for (const step of params.steps) yield* sendStep(input, step)
    yield* Effect.catchTag(input.waitForApp, "AppHung", () => Effect.void)
    const receiver = input.receiver()?.info
    const held = heldOf(session).down.filter((each) => each.holder === holder).length
    const cursor = yield* input.pointer
    return { ...(cursor && { cursor }), held, ...(receiver && { receiver }) }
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
