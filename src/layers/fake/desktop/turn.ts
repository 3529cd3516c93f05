import * as Effect from "effect/Effect"
import type * as Semaphore from "effect/Semaphore"
import { InputBlocked } from "../../../domain/desktop/errors.ts"
import type { HelperOp, OpParams, Sender } from "../../../domain/desktop/protocol/ops.ts"
import type { FakeMachine } from "./FakeMachine.ts"

const POLL_MS = 10

const needsTurn = (machine: FakeMachine, op: HelperOp, params: object) => {
  if (op === "turn") return (params as OpParams<"turn">).keep
  if (op !== "act") return op === "input" || op === "launch"
  const { input, steps, window } = params as OpParams<"act">
  return (
    input !== "background" ||
    steps.some(({ kind }) => kind === "window") ||
    machine.foreground?.processId === window.processId
  )
}

const obstacleTo = ({ held, turn }: FakeMachine, { conversation, holder }: Sender) => {
  const holding = [...held.values()].find((other) => other.conversation !== conversation || other.holder !== holder)
  if (holding && holding.conversation === conversation) {
    return new InputBlocked({ reason: "held", detail: "this conversation or its script holds a key or button down" })
  }
  const doing = holding
    ? "holding a key or button down"
    : turn && turn.conversation !== conversation && "running a script"
  return doing ? new InputBlocked({ reason: "busy", detail: `another conversation is ${doing}` }) : undefined
}

/** Runs an operation as the helper would: one input at a time, and none while another conversation has the turn. */
export const inTurn = (lock: Semaphore.Semaphore, machine: FakeMachine, op: HelperOp, params: object) =>
  Effect.fnUntraced(function* <A>(operation: Effect.Effect<A>) {
    if (op !== "act" && !needsTurn(machine, op, params)) return yield* operation
    for (let left = machine.turnWaitMs; ; left -= POLL_MS) {
      const outcome = yield* lock.withPermit(
        Effect.suspend((): Effect.Effect<A | InputBlocked> => {
          const obstacle = needsTurn(machine, op, params) ? obstacleTo(machine, params) : undefined
          return obstacle ? Effect.succeed(obstacle) : operation
        }),
      )
      if (!(outcome instanceof InputBlocked)) return outcome
      if (outcome.reason === "held" || left <= 0) return yield* Effect.die(outcome)
      yield* Effect.sleep(POLL_MS)
    }
  })
