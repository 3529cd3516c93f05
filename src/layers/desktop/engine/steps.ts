/** Runs one step: finds its element, chooses how to deliver it, sends that under a guard, and reads it back. */
import * as Effect from "effect/Effect"
import { NeedsRealInput, NotApplied, StaleObservation, Unsupported } from "../../../domain/desktop/errors.ts"
import { contains } from "../../../domain/desktop/geometry.ts"
import { isFromPicture } from "../../../domain/desktop/ocr/keys.ts"
import type { Place } from "../../../domain/desktop/protocol/calls.ts"
import type { Look } from "../../../domain/desktop/protocol/looks.ts"
import type { OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { Element, ExpectedWindow, Point, State } from "../../../domain/desktop/protocol/shapes.ts"
import * as Deliver from "../../../domain/desktop/rules/delivery.ts"
import { confirmed, type Finding, sent } from "../../../domain/desktop/rules/readBack.ts"
import { wholeFilter } from "../../../domain/desktop/rules/selectors.ts"
import * as Stale from "../../../domain/desktop/rules/staleness.ts"
import * as Typing from "../../../domain/desktop/rules/typing.ts"
import { typeInPicture } from "../../../domain/desktop/rules/typingInPicture.ts"
import type * as S from "../../../domain/desktop/steps.ts"
import { hasMarker } from "../../../domain/secrets/redact.ts"
import { restoreSecrets } from "../../../domain/secrets/restore.ts"
import { type Attempt, type BatchRun, unseen } from "./BatchRun.ts"
import { asExpected, largestScrollable, select, withGuards } from "./finding.ts"
import { hasOnlyPicture, locateInPicture, type Located, unmoved, untilDrawn } from "./pictureSteps.ts"
import { wait } from "./waiting.ts"

const MAX_PLANS = 3
const SHORT_VALUE = 1000
/** Every delivery may depend on these. */
const DECIDING_STATES: ReadonlyArray<State> = ["readonly", "password", "expanded"]

const deliveredAs = { accessibility: "uia", message: "posted", real: "hardware" } as const
const cutShort = new Set(["AppHung", "HelperTimeout", "UiaFailed"])

/** An element that a step is for. `current` is absent while only an observation has described it. */
interface Found {
  readonly expected: S.ExpectedElement
  readonly current?: Element | undefined
}

interface Plan {
  readonly deliver: (subject: Deliver.Subject | undefined) => Deliver.Delivery
  readonly look?: Omit<NonNullable<Look["subject"]>, "key">
  /** More states that the delivery depends on. */
  readonly states?: ReadonlyArray<State>
  readonly guards?: ReadonlyArray<Stale.Guard>
}

/** A request that was not refused, and what reading it back showed. */
interface Delivered {
  readonly reply: OpResult<"perform">
  readonly finding: Finding
  readonly real: boolean
  readonly after: Element | undefined
}

const isPoint = (target: S.Target | Found): target is Located => "x" in target

const inspect = Effect.fnUntraced(function* (run: BatchRun, key: string | undefined, maxValueLength: number) {
  const { window, subject, problem } = yield* run.look({ subject: { key, maxValueLength } })
  if (problem) return yield* withGuards(Effect.fail(problem))
  if (window === undefined) {
    return yield* new StaleObservation({ reason: "window", detail: "the window has closed", closed: true })
  }
  return subject?.element
})

const refreshed = Effect.fnUntraced(function* (
  run: BatchRun,
  expected: S.ExpectedElement,
  maxValueLength = SHORT_VALUE,
) {
  const current = yield* inspect(run, expected.key, maxValueLength)
  const failure = Stale.staleness(expected, current) ?? (current && Stale.disabled(current))
  return failure ? yield* failure : current!
})

const find = (run: BatchRun, target: S.ElementTarget, window = run.batch.window) =>
  "selector" in target
    ? Effect.map(select(run.send, window, target.selector), (current): Found => {
        return { expected: asExpected(current, target.selector), current }
      })
    : Effect.succeed<Found>({ expected: target })

const aimAt = Effect.fnUntraced(function* (run: BatchRun, target: S.Target, window?: ExpectedWindow) {
  const aim: Found | Located = "x" in target ? target : yield* find(run, target, window)
  return !isPoint(aim) && isFromPicture(aim.expected) ? yield* locateInPicture(run, aim.expected) : aim
})

const pointAim = ({ over, x, y, frame }: S.PointTarget): { on: Place; guards: Array<Stale.Guard> } => ({
  on: { x, y, frame, over: over?.key },
  guards: over ? Stale.guardsOf(over) : [],
})

/** The element in the reply instead, when it differs from what the ways were chosen for. */
const attempt = Effect.fnUntraced(function* (run: BatchRun, request: Attempt, point?: Point) {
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
  const delivered: Delivered = { reply, finding, real: way?.real ?? false, after: sight.subject?.element }
  return delivered
})

/** Plans from what was observed, and from what the driver says only when that turns out to differ. */
const deliverTo = Effect.fnUntraced(function* (run: BatchRun, { expected, current }: Found, plan: Plan) {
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
    if (!("outdated" in result)) return result
    current = result.outdated
  }
  return yield* Stale.keepsChanging()
})

const deliver = Effect.fnUntraced(function* (run: BatchRun, target: Found | Located | undefined, plan: Plan) {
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

const hasFailed = (finding: Finding): finding is Extract<Finding, { state: "pending" }> =>
  finding.state === "pending" && !finding.harmless

const outcomeOf = ({ reply: { delivered, remark }, finding }: Delivered): S.StepOutcome => {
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

const focusedField = Effect.fnUntraced(function* (run: BatchRun, input: S.InputMode) {
  // The real focus is only known once the window is in front.
  if (input === "real") yield* run.prepare([{ real: true, calls: [] }])
  const current = yield* inspect(run, undefined, SHORT_VALUE)
  if (current === undefined) {
    // A canvas that has the keyboard is no element, and GTK tells of no focus in a window that is not in front.
    if (input !== "background" || (yield* hasOnlyPicture(run))) return undefined
    return yield* new NeedsRealInput({ detail: "no element says that it has the focus" })
  }
  const found: Found = { expected: asExpected(current), current }
  return found
})

/** Puts the old text back unless the field has changed again, and says what it holds in the end. */
const afterFailedWrite = Effect.fnUntraced(function* (run: BatchRun, step: S.StepOf<"type">, failed: Delivered) {
  const { finding, real, after } = failed
  const before = failed.reply.before?.element.value
  if (before === undefined || after?.value === undefined || after.value === before) return outcomeOf(failed)
  let now: string | undefined = after.value
  if (step.rollback && Typing.canRestore(after, real) && before.length < Typing.MAX_READ_BACK - 1) {
    const undone = yield* Effect.option(
      deliverTo(
        run,
        { expected: asExpected(after), current: after },
        {
          deliver: () => [Deliver.inBackground([{ kind: "restore", value: before }], Typing.holdsAgain(before))],
          look: { maxValueLength: Typing.MAX_READ_BACK },
          guards: after.checksum === undefined ? [] : [Stale.sameText(after.key, after.checksum)],
        },
      ),
    )
    now = undone._tag === "Some" ? undone.value.after?.value : undefined
  }
  const restored = now === before
  const holds =
    now === undefined ? "What it holds now is not known" : `It now holds ${Typing.textWords(step, after, now)}`
  const detail = restored
    ? finding.detail!
    : `${finding.detail}. ${holds}; before, it held ${Typing.textWords({}, after, before)}`
  const outcome: S.StepOutcome = { ok: false, error: new NotApplied({ detail }), restored }
  return outcome
})

/** Keys do not find a choice that is an app's own object, and a closed box has none to click. A person opens it. */
const pickChoice = Effect.fnUntraced(function* (
  run: BatchRun,
  step: S.StepOf<"type">,
  box: Element,
  failure: S.StepOutcome,
) {
  const opening = (pattern: "expand" | "collapse") =>
    deliverTo(run, { expected: asExpected(box) }, { deliver: (subject) => Deliver.byPattern(subject!, pattern) })
  const { isLast } = run
  run.isLast = false
  const opened = yield* Effect.option(opening("expand"))
  run.isLast = isLast
  if (opened._tag === "None") return failure
  const filter = wholeFilter({ controlType: "ListItem", name: step.text })
  const { snapshot } = yield* run.look({
    list: { root: { key: box.key }, filter, skip: 0, take: 2, maxDepth: 2, maxValueLength: 0 },
  })
  const [choice, twin] = snapshot?.elements ?? []
  if (choice === undefined || twin !== undefined) return yield* Effect.as(Effect.ignore(opening("collapse")), failure)
  const click: S.StepOf<"click"> = { kind: "click", target: asExpected(choice) }
  const clicked = yield* deliverTo(
    run,
    { expected: asExpected(choice), current: choice },
    { deliver: (subject) => Deliver.click(click, run.input, subject) },
  )
  const shown = (yield* inspect(run, box.key, SHORT_VALUE))?.value
  return outcomeOf({ ...clicked, finding: shown === choice.name ? confirmed : sent("its choice was clicked") })
})

/** Into a field of a picture, or into a window that cannot say what has the focus. */
const typeBlind = Effect.fnUntraced(function* (run: BatchRun, step: S.StepOf<"type">, expected?: S.ExpectedElement) {
  // A picture cannot give back the secret that a marker stands for.
  if (!step.secret) yield* Effect.fromResult(restoreSecrets(step.text, ""))
  const field = expected && (yield* locateInPicture(run, expected))
  const calls = typeInPicture(step, run.input, field?.element)
  if ("_tag" in calls) return yield* calls
  if (field && calls.aiming.length > 0) {
    const { isLast } = run
    run.isLast = false
    yield* deliver(run, field, { deliver: () => [{ real: true, calls: calls.aiming }] }).pipe(
      Effect.ensuring(Effect.sync(() => (run.isLast = isLast))),
    )
    // Text may travel another way than clicks and keys, as it does to Tk, and would overtake them.
    yield* untilDrawn(run, field)
  }
  const typed = yield* attempt(run, { window: field?.window, guards: [], ways: [{ real: true, calls: calls.typing }] })
  return "outdated" in typed ? yield* Stale.keepsChanging() : outcomeOf(typed)
})

const type = Effect.fnUntraced(function* (run: BatchRun, asked: S.StepOf<"type">, input: S.InputMode) {
  let found = yield* asked.target ? find(run, asked.target) : focusedField(run, input)
  if (found === undefined || isFromPicture(found.expected)) return yield* typeBlind(run, asked, found?.expected)
  let step = asked
  const guards: Array<Stale.Guard> = []
  const restoresSecrets = !asked.secret && hasMarker(asked.text)
  if (restoresSecrets || (asked.mode === "fill" && found.current === undefined)) {
    const current = yield* refreshed(run, found.expected, Typing.MAX_READ_BACK)
    found = { ...found, current }
    if (current.checksum !== undefined) guards.push(Stale.sameText(current.key, current.checksum))
  }
  if (restoresSecrets) {
    // Real keys may replace a selection of the whole text. Anything else that adds text would copy the secret.
    const replaces = asked.mode === "insert" ? input === "real" : asked.mode !== "append"
    const text = yield* Effect.fromResult(restoreSecrets(asked.text, (replaces && found.current?.value) || ""))
    if (text !== asked.text) step = { ...asked, text, secret: "any field" }
  }
  const delivered = yield* deliverTo(run, found, {
    deliver: (subject) => Typing.type(step, input, subject!),
    look: { maxValueLength: Typing.MAX_READ_BACK },
    guards,
  })
  const { finding, after } = delivered
  if (!hasFailed(finding)) {
    run.typedIn = after
    return outcomeOf(delivered)
  }
  const failure = yield* afterFailedWrite(run, step, delivered)
  return after && Typing.mayBeChoice(step, after) && delivered.real
    ? yield* pickChoice(run, step, after, failure)
    : failure
})

const drag = Effect.fnUntraced(function* (run: BatchRun, { target, to, into }: S.StepOf<"drag">) {
  if (into && run.input === "background") {
    return yield* new NeedsRealInput({ detail: "a drag into another window follows the real pointer" })
  }
  const from = yield* aimAt(run, target)
  const goal = yield* aimAt(run, to, into)
  if (isPoint(from)) yield* unmoved(run.batch.window, from)
  if (isPoint(goal)) yield* unmoved(into ?? run.batch.window, goal)
  const end = isPoint(goal)
    ? pointAim(goal)
    : { on: { key: goal.expected.key }, guards: Stale.guardsOf(goal.expected, { enabled: true }) }
  if (!into) return yield* deliver(run, from, { deliver: () => Deliver.drag(end.on, run.input), guards: end.guards })
  const drop = yield* run.pointAt(into, end.on, end.guards)
  const { rect } = run.batch.window
  if (rect && contains(rect, drop)) {
    const detail =
      "Nothing was dragged: this window lies over the place to drop on. Move one of the two with window_control."
    return yield* new Unsupported({ detail })
  }
  return yield* deliver(run, from, { deliver: () => Deliver.dragInto(into.windowId, drop) })
})

const scroll = Effect.fnUntraced(function* (run: BatchRun, step: S.StepOf<"scroll">) {
  const current = step.target ? undefined : yield* largestScrollable(run.send, run.batch.window)
  const target = step.target ? yield* aimAt(run, step.target) : current && { expected: asExpected(current), current }
  return yield* deliver(run, target, {
    deliver: (subject) => Deliver.scroll(step, run.input, subject),
    look: { maxValueLength: 0, axis: Deliver.isHorizontal(step) ? "horizontal" : "vertical" },
  })
})

const waited: S.StepDone = { ok: true, delivered: "none", confirmed: true }

export const runStep = Effect.fnUntraced(function* (run: BatchRun, step: S.Step) {
  const { input } = run
  const { window } = run.batch
  switch (step.kind) {
    case "click": {
      const states = step.selectionMode === "toggle" ? (["selected"] as const) : []
      const plan: Plan = { deliver: (subject) => Deliver.click(step, input, subject), states }
      return outcomeOf(yield* deliver(run, yield* aimAt(run, step.target), plan))
    }
    case "move":
      return outcomeOf(yield* deliver(run, yield* aimAt(run, step.target), { deliver: () => Deliver.move(input) }))
    case "drag":
      return outcomeOf(yield* drag(run, step))
    case "scroll":
      return outcomeOf(yield* scroll(run, step))
    case "key":
      return outcomeOf(yield* deliver(run, undefined, { deliver: () => Deliver.key(step, input) }))
    case "window":
      return outcomeOf(yield* deliver(run, undefined, { deliver: () => Deliver.window(step) }))
    case "type":
      return yield* type(run, step, input)
    case "invoke": {
      const { target, pattern, value } = step
      if (pattern === "setValue") {
        return yield* type(
          run,
          { kind: "type", target, text: String(value), mode: "replace", byPattern: true },
          "background",
        )
      }
      const usePattern: Plan["deliver"] = (subject) =>
        pattern === "setRangeValue"
          ? Deliver.setRangeValue(subject!, Number(value))
          : Deliver.byPattern(subject!, pattern)
      const found = yield* find(run, target)
      if (isFromPicture(found.expected)) {
        return yield* new Unsupported({ detail: "What was read from a picture has no patterns. Click it." })
      }
      return outcomeOf(yield* deliverTo(run, found, { deliver: usePattern }))
    }
    case "sleep":
      return yield* Effect.as(Effect.sleep(step.ms), waited)
    case "wait": {
      const until = { window: { windowId: window.windowId }, ...step.until }
      const { met, inPicture } = yield* wait(run.send, { until, timeoutMs: step.timeoutMs })
      if (met) return inPicture ? { ...waited, confirmed: false, detail: "as read from the picture" } : waited
      return yield* new NotApplied({
        detail: `what the step waited for did not happen within its ${step.timeoutMs} ms`,
      })
    }
  }
})
