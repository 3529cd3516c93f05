import * as Effect from "effect/Effect"
import type * as Semaphore from "effect/Semaphore"
import { InputBlocked } from "../../../domain/desktop/errors.ts"
import type { DriverOp, OpParams, Sender } from "../../../domain/desktop/protocol/ops.ts"
import type { FakeMachine } from "./FakeMachine.ts"
import { heldBy } from "./rawInput.ts"

const POLL_MS = 10

const batches = new WeakMap<FakeMachine, string>()

const keepBatch = (machine: FakeMachine, id: string, keep: boolean) => {
  if (keep) batches.set(machine, id)
  else if (batches.get(machine) === id) batches.delete(machine)
}

export const keepTurn = (machine: FakeMachine, { batch, keep, ...sender }: OpParams<"turn">) => {
  if (batch !== undefined) keepBatch(machine, batch, keep && batches.get(machine) === batch)
  else if (keep || machine.turn?.conversation === sender.conversation) machine.turn = keep ? sender : undefined
  return {}
}

const takesTurn = (op: DriverOp, params: object) => {
  if (op !== "turn") return op === "perform" || op === "input" || op === "launch"
  const { keep, batch } = params as OpParams<"turn">
  return keep && batch === undefined
}

/** Work in the background on an app that is not in front meets nobody's keys. */
const staysOutOfTheWay = (machine: FakeMachine, { ways, window }: OpParams<"perform">) =>
  machine.foreground?.processId !== window.processId &&
  ways.every(({ real, calls }) => !real && calls.every(({ kind }) => kind !== "window" && kind !== "place"))

const blocked = (reason: "busy" | "held" | "released", detail: string) => new InputBlocked({ reason, detail })

const obstacleTo = (machine: FakeMachine, sender: Sender, performing: OpParams<"perform"> | undefined) => {
  const { conversation, holder } = sender
  if (sender.holding && heldBy(machine, sender).length === 0) return blocked("released", "its keys have been released")
  if (batches.has(machine) && batches.get(machine) !== performing?.batch?.id) {
    return blocked("busy", "a batch of steps is running")
  }
  if (performing && staysOutOfTheWay(machine, performing)) return undefined
  const holding = [...machine.held.values()].find(
    (other) => other.conversation !== conversation || other.holder !== holder,
  )
  if (holding && holding.conversation === conversation) {
    return blocked("held", "this conversation or its script holds a key or button down")
  }
  if (holding) return blocked("busy", "another conversation is holding a key or button down")
  const isKept = machine.turn && machine.turn.conversation !== conversation
  return isKept ? blocked("busy", "another conversation is running a script") : undefined
}

/** One input at a time, and none while another conversation has the turn. */
export const inTurn = (lock: Semaphore.Semaphore, machine: FakeMachine, op: DriverOp, params: object) =>
  Effect.fnUntraced(function* <A>(operation: Effect.Effect<A>) {
    if (!takesTurn(op, params)) return yield* operation
    const performing = op === "perform" ? (params as OpParams<"perform">) : undefined
    const attempt = Effect.suspend((): Effect.Effect<A | InputBlocked> => {
      const obstacle = obstacleTo(machine, params, performing)
      if (obstacle) return Effect.succeed(obstacle)
      if (performing?.batch) keepBatch(machine, performing.batch.id, !performing.batch.ends)
      return operation
    })
    for (let left = machine.turnWaitMs; ; left -= POLL_MS) {
      const outcome = yield* lock.withPermit(attempt)
      if (!(outcome instanceof InputBlocked)) return outcome
      if (outcome.reason !== "busy" || left <= 0) return yield* Effect.die(outcome)
      yield* Effect.sleep(POLL_MS)
    }
  })
