/** Runs steps one after the other in one turn, and says what became of their window. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { type OpResult, Refusal } from "../../../domain/desktop/protocol/ops.ts"
import type { Snapshot } from "../../../domain/desktop/protocol/shapes.ts"
import { listingOf } from "../../../domain/desktop/rules/paging.ts"
import { explain, guardsOf } from "../../../domain/desktop/rules/staleness.ts"
import type { BatchResult, ReadOptions, Step, StepError, StepOutcome } from "../../../domain/desktop/steps.ts"
import type { BatchRun } from "./BatchRun.ts"
import { editedRows } from "./editedRows.ts"
import { visiblePage } from "./hiddenText.ts"
import { putBack } from "./putBack.ts"
import { cleanError, lettingGo } from "./requests.ts"
import { runStep } from "./steps.ts"
import { withSuccessor } from "./successor.ts"
import { withOutput } from "./terminalOutput.ts"
import type { Tracer } from "./tracer.ts"
import { renewing } from "./turn.ts"
import type { TypedFields } from "./typedFields.ts"

const isRefusal = Schema.is(Refusal)

const isLinkError = (error: StepError) => !isRefusal(error) && error._tag !== "SecretWouldBeLost"

/** The window or the turn cannot be had, whatever the step. */
const concernsAllSteps = (error: StepError) =>
  isLinkError(error) ||
  ["ProcessChanged", "DesktopLocked", "ElevatedTarget", "AppHung", "HelperTimeout"].includes(error._tag) ||
  (error._tag === "StaleObservation" && error.closed === true) ||
  (error._tag === "InputBlocked" && error.reason !== undefined)

const runAsking = (run: BatchRun, fields: TypedFields, step: Step, index: number) => {
  const running = Effect.suspend(() => {
    run.notes = {}
    return Effect.andThen(fields.before(step, index), runStep(run, step))
  })
  return Effect.catchTag(
    running,
    "NeedsRealInput",
    Effect.fnUntraced(function* (refusal) {
      // `invoke` asks for a pattern outright, and has no real way.
      const mayAsk = run.input === "background" && step.kind !== "invoke" ? run.batch.mayUseRealInput : undefined
      if (!mayAsk || !(yield* mayAsk(index))) return yield* refusal
      run.input = "fallback"
      run.borrowedFrom = yield* Effect.orElseSucceed(run.send("pointer", {}), () => undefined)
      return yield* running
    }),
  )
}

export const runSteps = Effect.fnUntraced(function* (run: BatchRun, tracer: Tracer, fields: TypedFields) {
  const { steps, continueOnError } = run.batch
  const outcomes: Array<StepOutcome> = []
  const rows = editedRows(run)
  yield* fields.begin
  if (steps[0]?.kind === "wait" || steps[0]?.kind === "sleep") yield* run.prepare([])
  for (const [index, step] of steps.entries()) {
    run.isLast = index === steps.length - 1
    const outcome = yield* Effect.catch(tracer.trace(step, index, runAsking(run, fields, step, index)), (error) =>
      index === 0 && !run.hasSent && concernsAllSteps(error)
        ? Effect.fail(error)
        : Effect.succeed<StepOutcome>({ ok: false, error }),
    )
    outcomes.push(outcome.ok ? outcome : { ...outcome, error: cleanError(outcome.error) })
    yield* fields.after(step, index, outcome)
    yield* rows.after(step, index, outcome)
    if (!outcome.ok && (!continueOnError || isLinkError(outcome.error))) break
  }
  return rows.finish(yield* fields.finish(outcomes))
})

/** The steps' outcomes stand whatever goes wrong here. */
const stateAfter = Effect.fnUntraced(function* (run: BatchRun, steps: ReadonlyArray<StepOutcome>) {
  const { window: expected, read } = run.batch
  const last = steps.at(-1)
  const isCutOff =
    last?.ok === false && (isLinkError(last.error) || (run.isUnanswered && last.error._tag === "UnknownOutcome"))
  const looking: Effect.Effect<OpResult<"look">, StepError> = isCutOff ? Effect.fail(last.error) : run.lastLook
  const look = yield* Effect.result(looking)
  const unread = ({ message }: { readonly message: string }) => `The window could not be read afterwards: ${message}`
  if (Result.isFailure(look)) {
    return { steps, closed: false, process: expected, opened: [], note: unread(look.failure) } satisfies BatchResult
  }
  const { window, process, opened, openedSnapshots, problem } = look.success
  const visible = (listed: Snapshot | undefined, read: ReadOptions | undefined) =>
    listed && read
      ? Effect.orElseSucceed(visiblePage(run.send, listed, listingOf(read)), () => undefined)
      : Effect.succeed(listed)
  const snapshot = yield* visible(look.success.snapshot, run.batch.read)
  const ownerSnapshot = yield* visible(look.success.ownerSnapshot, run.batch.owner?.read)
  const cause = problem?._tag === "GuardFailed" ? explain(problem, read?.root ? guardsOf(read.root) : []) : problem
  return {
    steps,
    closed: window === undefined,
    process,
    opened,
    ...(snapshot && { snapshot }),
    ...(openedSnapshots && { openedSnapshots }),
    ...(ownerSnapshot && { ownerSnapshot }),
    ...(cause && { note: unread(cause) }),
  } satisfies BatchResult
})

const inOneTurn = (run: BatchRun, tracer: Tracer, fields: TypedFields): Effect.Effect<BatchResult, StepError> => {
  const work = Effect.flatMap(runSteps(run, tracer, fields), (steps) => stateAfter(run, steps))
  if (run.id === undefined) return work
  const turn = (keep: boolean) => run.send("turn", { batch: run.id, keep })
  return Effect.raceFirst(work, renewing(turn(true))).pipe(
    Effect.ensuring(Effect.suspend(() => (run.mayHaveTurn ? lettingGo(turn(false)) : Effect.void))),
  )
}

export const runBatch = Effect.fnUntraced(function* (run: BatchRun, tracer: Tracer, fields: TypedFields) {
  const first = yield* inOneTurn(run, tracer, fields)
  const lookAgain: Effect.Effect<BatchResult> = Effect.suspend(() => {
    run.finalSight = undefined
    return stateAfter(run, first.steps)
  })
  const printed = run.hasSent ? yield* withOutput(first, lookAgain) : first
  const result = run.hasSent && run.batch.read && run.wasOnlyWindow ? yield* withSuccessor(printed, lookAgain) : printed
  return run.borrowedFrom && (yield* putBack(run, run.borrowedFrom, result)) ? yield* lookAgain : result
})
