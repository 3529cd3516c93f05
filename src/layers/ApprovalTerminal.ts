import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Semaphore from "effect/Semaphore"
import { type Change, question } from "../domain/Change.ts"
import { ApprovalDenied, ApprovalUnavailable } from "../domain/errors.ts"
import { ApprovalGate } from "../services/ApprovalGate.ts"
import { askAtTerminal, hasTerminal } from "./askAtTerminal.ts"

export interface Terminal {
  readonly isPresent: () => boolean
  /** Gives the line that the person typed. */
  readonly ask: (question: string) => Effect.Effect<string>
}

const ask = Effect.fnUntraced(function* (terminal: Terminal, change: Change) {
  if (!terminal.isPresent()) {
    const reason = `there is no terminal. Run it in one, or set an allow rule in the config. The question was: ${question(
      { machine: change.machine, act: change.act },
    )}`
    return yield* new ApprovalUnavailable({ reason })
  }
  if (!/^y(es)?$/i.test((yield* terminal.ask(question(change))).trim()))
    return yield* new ApprovalDenied({ reason: "the answer was no." })
})

export const approvalAt = (terminal: Terminal) =>
  Layer.effect(
    ApprovalGate,
    Effect.map(Semaphore.make(1), (turn) => ({ ask: (change) => turn.withPermit(ask(terminal, change)) })),
  )

/** Asks on stderr, one question at a time, and refuses when there is no terminal. */
export const ApprovalTerminal = approvalAt({
  isPresent: hasTerminal,
  ask: (text) => Effect.promise((signal) => askAtTerminal(text, signal)),
})
