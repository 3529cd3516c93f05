/** Finds a step's element, chooses how to deliver it, sends that under a guard, and reads it back. */
import * as Effect from "effect/Effect"
import { NotApplied } from "../../../domain/desktop/errors.ts"
import { isFromPicture } from "../../../domain/desktop/ocr/keys.ts"
import type { Place } from "../../../domain/desktop/protocol/calls.ts"
import type { Inspection, Look } from "../../../domain/desktop/protocol/looks.ts"
import type { OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { Element, ExpectedWindow, Point, State } from "../../../domain/desktop/protocol/shapes.ts"
import * as Deliver from "../../../domain/desktop/rules/delivery.ts"
import { rowOf } from "../../../domain/desktop/rules/heldRows.ts"
import { type Finding, sent } from "../../../domain/desktop/rules/readBack.ts"
import * as Stale from "../../../domain/desktop/rules/staleness.ts"
import type * as S from "../../../domain/desktop/steps.ts"
import { type Attempt, type BatchRun, unseen } from "./BatchRun.ts"
import { asExpected, select, type Suiting, withGuards } from "./finding.ts"
import { locateInPicture, type Located } from "./pictureSteps.ts"

const MAX_PLANS = 3
const ENABLING = { ms: 1000, everyMs: 100 }
export const SHORT_VALUE = 1000
/** Every delivery may depend on these. */
const DECIDING_STATES: ReadonlyArray<State> = ["readonly", "password", "expanded"]

const ON_ITS_WORD = sent("the app says that it already was, which may be out of date. If it is not, click it")

const deliveredAs = { accessibility: "uia", message: "posted", real: "hardware" } as const
const cutShort = new Set(["AppHung", "HelperTimeout", "UiaFailed"])

/** An element that a step is for. `current` is absent while only an observation has described it. */
export interface Found {
  readonly expected: S.ExpectedElement
  readonly current?: Element | undefined
}

export const asFound = (current: Element, selector?: S.Selector): Found => ({
  expected: asExpected(current, selector),
  current,
})

export interface Plan {
  readonly deliver: (subject: Deliver.Subject | undefined) => Deliver.Delivery
  readonly look?: Omit<NonNullable<Look["subject"]>, "key">
  /** More states that the delivery depends on. */
  readonly states?: ReadonlyArray<State>
  readonly guards?: ReadonlyArray<Stale.Guard>
}

/** A request that was not refused, and what reading it back showed. */
export interface Delivered {
  readonly reply: OpResult<"perform">
  readonly finding: Finding
  readonly real: boolean
  readonly after: Element | undefined
  readonly inspected: Inspection | undefined
}

export const isPoint = (target: S.Target | Found): target is Located => "x" in target

export const inspect = Effect.fnUntraced(function* (run: BatchRun, key: string | undefined, maxValueLength: number) {
  const { window, subject, problem } = yield* run.look({ subject: { key, maxValueLength } })
  if (problem) return yield* withGuards(Effect.fail(problem))
  if (window === undefined) return yield* Stale.windowClosed()
  return subject?.element
})

export const refreshed = Effect.fnUntraced(function* (
  run: BatchRun,
  expected: S.ExpectedElement,
  maxValueLength = SHORT_VALUE,
) {
  const current = yield* inspect(run, expected.key, maxValueLength)
  const failure = Stale.staleness(expected, current) ?? (current && Stale.disabled(current))
  return failure ? yield* failure : current!
})

export const find = (run: BatchRun, target: S.ElementTarget, window = run.batch.window, suiting?: Suiting) =>
  "selector" in target
    ? Effect.map(select(run.send, window, target.selector, suiting), (current) => asFound(current, target.selector))
    : Effect.succeed<Found>({ expected: target })

export const aimAt = Effect.fnUntraced(function* (run: BatchRun, target: S.Target, window?: ExpectedWindow) {
  const aim: Found | Located = "x" in target ? target : yield* find(run, target, window)
  return !isPoint(aim) && isFromPicture(aim.expected) ? yield* locateInPicture(run, aim.expected) : aim
})

export const pointAim = ({ over, x, y, frame }: S.PointTarget): { on: Place; guards: Array<Stale.Guard> } => ({
  on: { x, y, frame, over: over?.key },
  guards: over ? Stale.guardsOf(over) : [],
})

/** The element in the reply instead, when it differs from what the ways were chosen for. */
export const attempt = Effect.fnUntraced(function* (run: BatchRun, request: Attempt, point?: Point) {
  const subject = request.ways.some(({ readBack }) => readBack) ? request.subject : undefined
  const { reply, guards } = yield* run.perform({ ...request, subject })
  const { refusal } = reply
  if (refusal?._tag === "GuardFailed") {
    const failure = Stale.explain(refusal, guards, point)
    return failure ? yield* failure : { outdated: refusal.now }
  }
  if (refusal) return yield* reply.delivered && cutShort.has(refusal._tag) ? unseen(refusal.message) : refusal
  const way = request.ways[reply.way ?? 0]
  const unchecked = { finding: way ? sent() : ({ state: "confirmed" } as const), sight: reply }
  const { finding, sight } = way?.readBack ? yield* run.readBack(way.readBack, reply, subject) : unchecked
  const inspected = sight.subject ?? undefined
  const delivered: Delivered = { reply, finding, real: way?.real ?? false, after: inspected?.element, inspected }
  return delivered
})

/** Plans from what was observed, and from what the driver says only when that turns out to differ. */
const deliverNow = Effect.fnUntraced(function* (run: BatchRun, { expected, current }: Found, plan: Plan) {
  const { key, controlType, name = "", assumed } = expected
  for (let plans = 0; plans < MAX_PLANS; plans++) {
    const observed = assumed && controlType !== undefined ? { key, controlType, name, ...assumed } : undefined
    const subject: Deliver.Subject = current ?? observed ?? (current = yield* refreshed(run, expected))
    const ways = plan.deliver(subject)
    if ("_tag" in ways) {
      if (current) return yield* Stale.disabled(current) ?? ways
      current = yield* refreshed(run, expected)
      continue
    }
    const states = [...DECIDING_STATES, ...(plan.states ?? [])]
    const guards = Stale.guardsOf(expected, {
      controlType: subject.controlType,
      enabled: true,
      patterns: subject.patterns,
      traits: subject.traits ?? [],
      has: states.filter((state) => Deliver.is(subject, state)),
      lacks: states.filter((state) => !Deliver.is(subject, state)),
    })
    const result = yield* attempt(run, {
      guards: [...guards, ...(plan.guards ?? [])],
      on: { key },
      ways,
      subject: { key, maxValueLength: SHORT_VALUE, ...plan.look },
    })
    if (!("outdated" in result)) {
      run.notes.target = subject
      run.notes.row = rowOf(result.inspected) ?? rowOf(result.reply.before) ?? run.notes.row
      return ways.length === 0 && Deliver.has(subject, "unproven") ? { ...result, finding: ON_ITS_WORD } : result
    }
    current = result.outdated
  }
  return yield* Stale.keepsChanging()
})

/**
 * An app may enable a control a moment after an earlier step, as a file dialog does Save once it has checked the name.
 * A dialog inside a window takes a moment to fade.
 */
export const deliverTo = Effect.fnUntraced(function* (run: BatchRun, found: Found, plan: Plan) {
  for (let waited = 0; ; waited += ENABLING.everyMs) {
    const result = yield* Effect.result(deliverNow(run, waited === 0 ? found : { expected: found.expected }, plan))
    const failure = result._tag === "Failure" && result.failure
    const mayCome = failure instanceof Stale.BehindDialog || (failure instanceof Stale.Disabled && run.hasSent)
    if (!mayCome || waited >= ENABLING.ms) return yield* Effect.fromResult(result)
    yield* Effect.sleep(ENABLING.everyMs)
  }
})

export const deliver = Effect.fnUntraced(function* (run: BatchRun, target: Found | Located | undefined, plan: Plan) {
  if (target && !isPoint(target)) return yield* deliverTo(run, target, plan)
  const ways = plan.deliver(undefined)
  if ("_tag" in ways) return yield* ways
  const { on, guards = [] } = target ? pointAim(target) : {}
  const result = yield* attempt(
    run,
    { on, window: target?.window, ways, guards: [...guards, ...(plan.guards ?? [])] },
    target,
  )
  return "outdated" in result ? yield* Stale.keepsChanging() : result
})

export const hasFailed = (finding: Finding): finding is Extract<Finding, { state: "pending" }> =>
  finding.state === "pending" && !finding.harmless

export const outcomeOf = ({ reply: { delivered, remark }, finding }: Delivered): S.StepOutcome => {
  if (hasFailed(finding)) return { ok: false, error: new NotApplied({ detail: finding.detail }) }
  const isConfirmed = finding.state === "confirmed"
  const detail = finding.detail ?? remark ?? (isConfirmed && !delivered ? "it already was" : undefined)
  return {
    ok: true,
    delivered: delivered ? deliveredAs[delivered] : "none",
    confirmed: isConfirmed,
    ...(detail && { detail }),
  }
}
