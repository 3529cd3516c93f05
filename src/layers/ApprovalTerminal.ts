import { createInterface } from "node:readline"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Semaphore from "effect/Semaphore"
import { type Change, question } from "../domain/Change.ts"
import { ApprovalDenied, ApprovalUnavailable } from "../domain/errors.ts"
import { ApprovalGate } from "../services/ApprovalGate.ts"

const readAnswer = (change: Change) =>
  Effect.acquireUseRelease(
    Effect.sync(() => createInterface({ input: process.stdin, output: process.stderr })),
    (terminal) =>
      Effect.callback<string>((resume) => {
        process.stderr.write(`${question(change)}\n`)
        // readline takes Ctrl+C for itself, and would close as if the answer were no.
        terminal.once("SIGINT", () => process.emit("SIGINT", "SIGINT") || terminal.close())
        terminal.once("close", () => resume(Effect.succeed("")))
        terminal.question("Allow? [y/N] ", (answer) => resume(Effect.succeed(answer)))
      }),
    (terminal) => Effect.sync(() => terminal.close()),
  )

const ask = Effect.fnUntraced(function* (change: Change) {
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    const reason = `there is no terminal. Run it in one, or set an allow rule in the config. The question was: ${question(
      { machine: change.machine, act: change.act },
    )}`
    return yield* new ApprovalUnavailable({ reason })
  }
  if (!/^y(es)?$/i.test((yield* readAnswer(change)).trim()))
    return yield* new ApprovalDenied({ reason: "the answer was no." })
})

/** Asks on stderr, one question at a time, and refuses when there is no terminal. */
export const ApprovalTerminal = Layer.effect(
  ApprovalGate,
  Effect.map(Semaphore.make(1), (turn) => ({ ask: (change) => turn.withPermit(ask(change)) })),
)
