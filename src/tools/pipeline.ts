import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import type * as Schema from "effect/Schema"
import type * as Types from "effect/Types"
import type { Change } from "../domain/Change.ts"
import { decodeStrictly } from "../domain/decodeStrictly.ts"
import {
  type ApprovalDenied,
  type ApprovalUnavailable,
  type AuditUnwritable,
  type FarhandError,
  InvalidInput,
  ReadOnlyMode,
} from "../domain/errors.ts"
import { shortened } from "../domain/shortened.ts"
import { sizeProblem } from "../domain/inputLimits.ts"
import { redact } from "../domain/secrets/redact.ts"
import { ApprovalGate } from "../services/ApprovalGate.ts"
import { ApprovalWaits } from "../services/ApprovalWaits.ts"
import { Audit, type AuditFacts, type AuditRecord } from "../services/Audit.ts"
import { Caller } from "../services/Caller.ts"
import { Settings } from "../services/Settings.ts"

const MAX_AUDITED_ACT = 8000

export interface Plan<A, E, R> {
  /** `undefined` when this call only reads, as `clipboard` with `get` does. */
  readonly change: Change | undefined
  readonly run: Effect.Effect<A, E, R>
}

export type GateError = ApprovalDenied | ApprovalUnavailable | ReadOnlyMode | AuditUnwritable
export type GateServices = ApprovalGate | Audit | Settings

interface Subject<I, A> {
  readonly name: string
  readonly input: Schema.Codec<I, unknown>
  readonly audit?: (output: A) => AuditFacts
}

/** The audit record of one call, filled in as the call passes each stage. */
type Trail = Types.Mutable<Omit<AuditRecord, "outcome">>

/** A result that says `ok: false`, as a batch with a failed step does. */
export const reportsFailure = (output: unknown): boolean => Predicate.hasProperty(output, "ok") && output.ok === false

const ending = <A>(exit: Exit.Exit<A, FarhandError>, facts: Subject<unknown, A>["audit"]) => {
  if (Exit.isSuccess(exit))
    return { outcome: reportsFailure(exit.value) ? "error" : "ok", facts: facts?.(exit.value) } as const
  if (Cause.hasInterruptsOnly(exit.cause)) return { outcome: "cancelled" } as const
  return {
    outcome: "error",
    error: Option.getOrUndefined(Cause.findErrorOption(exit.cause))?.code ?? "INTERNAL",
  } as const
}

const audited = <I, A, E extends FarhandError, R>(
  tool: Subject<I, A>,
  body: (input: I, trail: Trail) => Effect.Effect<A, E, R>,
) => {
  const strictly = decodeStrictly(tool.input)
  const decode = (raw: unknown) => {
    const problem = sizeProblem(raw)
    return problem === undefined ? strictly(raw) : Result.fail(problem)
  }
  return Effect.fn(`Tool.${tool.name}`)(function* (raw: unknown) {
    const audit = yield* Audit
    const { conversation } = yield* Caller
    const trail: Trail = { call: crypto.randomUUID(), conversation, tool: tool.name }
    return yield* Effect.fromResult(Result.mapError(decode(raw), (problem) => new InvalidInput({ problem }))).pipe(
      Effect.flatMap((input) => body(input, trail)),
      // What happened has happened: a full disk must not turn it into a failure that invites a retry.
      Effect.onExit((exit) => Effect.ignore(audit.record({ ...trail, ...ending(exit, tool.audit) }))),
    )
  })
}

const approve = Effect.fnUntraced(function* (tool: string, change: Change) {
  if ((yield* Caller).readOnly && !change.readsOnly) return yield* new ReadOnlyMode({ tool })
  if (!change.alwaysAsk && change.grant !== undefined) return "grant" as const
  if (!change.alwaysAsk && !(yield* Settings).config.requireApproval) return "none" as const
  if (!change.alwaysAsk && change.allowedBy !== undefined) return "allowlist" as const
  yield* (yield* ApprovalWaits).during((yield* ApprovalGate).ask({ ...change, declared: true }))
  return "approval" as const
})

export const readPipeline = <I, A, E extends FarhandError, R>(
  tool: Subject<I, A>,
  read: (input: I) => Effect.Effect<A, E, R>,
) => audited(tool, (input) => read(input))

export const changePipeline = <I, A, E1 extends FarhandError, R1, E2 extends FarhandError, R2>(
  tool: Subject<I, A>,
  plan: (input: I) => Effect.Effect<Plan<A, E2, R2>, E1, R1>,
) =>
  audited(
    tool,
    Effect.fnUntraced(function* (input: I, trail: Trail) {
      const { change, run } = yield* plan(input)
      if (change !== undefined) {
        trail.machine = change.machine
        // Redacted first: a cut could part a secret from the name that marks it.
        trail.act = change.act.length > MAX_AUDITED_ACT ? shortened(redact(change.act), MAX_AUDITED_ACT) : change.act
        trail.approved = yield* approve(tool.name, change)
        if (change.grant !== undefined) trail.grant = change.grant
        // Written first, so that no change goes unrecorded even if this process dies during it.
        yield* (yield* Audit).record({ ...trail, outcome: "started" })
      }
      return yield* run
    }, Effect.scoped),
  )
