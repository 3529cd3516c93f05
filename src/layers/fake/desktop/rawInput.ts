import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as E from "../../../domain/desktop/errors.ts"
import { smallestAt } from "../../../domain/desktop/geometry.ts"
import type { OpParams, Sender } from "../../../domain/desktop/protocol/ops.ts"
import type { RawStep } from "../../../domain/desktop/protocol/calls.ts"
import type { FakeMachine } from "./FakeMachine.ts"
import { placedIn } from "./elements.ts"
import { receiveChord, receiveClick, receiveText } from "./reacting.ts"
import * as Windows from "./windows.ts"

export const heldBy = ({ held }: FakeMachine, { conversation, holder }: Sender) =>
  [...held.values()].filter((by) => by.conversation === conversation && by.holder === holder)

export const release = (machine: FakeMachine, holder: string | undefined) => {
  const mine = [...machine.held].filter(([, heldBy]) => holder === undefined || heldBy.holder === holder)
  for (const [name] of mine) machine.held.delete(name)
  return { released: mine.length }
}

const send = (machine: FakeMachine, params: OpParams<"input">, step: Exclude<RawStep, { kind: "sleep" }>) => {
  Windows.requireUnlocked(machine)
  const at = ("at" in step ? step.at : undefined) ?? machine.cursor
  const window = ["keyDown", "keyUp", "keys", "text"].includes(step.kind)
    ? machine.foreground
    : Windows.windowAt(machine, at)
  if (step.kind !== "up" && step.kind !== "keyUp") {
    const expected = params.expect && Windows.expectedWindow(machine, params.expect)
    if (expected && window !== expected && window?.owner !== expected) {
      throw new E.InputBlocked({ detail: `"${window?.title ?? "the desktop"}" would have received it` })
    }
    if (window && step.kind !== "move") Windows.reachable(machine, window)
  }
  machine.cursor = step.kind === "drag" ? step.to : at
  const element = window && smallestAt(placedIn(window), at)
  const mouse = { real: true, window, control: element?.control, at }
  const hold = (name: string, down: boolean) => (down ? machine.held.set(name, params) : machine.held.delete(name))
  switch (step.kind) {
    case "click":
      if (window) machine.raise(window)
      receiveClick(machine, element, { ...mouse, button: step.button ?? "left", count: step.count ?? 1, modifiers: [] })
      break
    case "down":
    case "up":
      hold(step.button ?? "left", step.kind === "down")
      machine.received.push({ ...mouse, kind: step.kind, button: step.button ?? "left" })
      break
    case "move":
    case "drag":
      machine.received.push({ ...mouse, kind: step.kind, to: machine.cursor })
      break
    case "wheel": {
      const [forward, backward] = step.horizontal ? (["right", "left"] as const) : (["up", "down"] as const)
      machine.received.push({
        ...mouse,
        kind: "scroll",
        text: step.notches > 0 ? forward : backward,
        count: Math.abs(step.notches),
      })
      break
    }
    case "keyDown":
    case "keyUp":
      hold("char" in step.key ? step.key.char : step.key.name, step.kind === "keyDown")
      machine.received.push({ kind: step.kind, real: true, window, chord: { modifiers: [], key: step.key } })
      break
    case "keys":
      for (const chord of step.chords) receiveChord(machine, window, chord, true)
      break
    case "text":
      receiveText(machine, window, window?.focus, step.text, true)
  }
  return window && Windows.infoOf(machine, window)
}

export const input = (machine: FakeMachine, params: OpParams<"input">) =>
  Effect.gen(function* () {
    if (params.activate) machine.raise(Windows.reachable(machine, Windows.findWindow(machine, params.activate)))
    let receiver
    for (const step of params.steps) {
      if (step.kind === "sleep") yield* Effect.sleep(step.ms)
      else receiver = send(machine, params, step)
    }
    return { cursor: machine.cursor, ...(receiver && { receiver }), held: heldBy(machine, params).length }
  }).pipe(Effect.onExit((exit) => Effect.sync(() => Exit.isFailure(exit) && release(machine, params.holder))))
