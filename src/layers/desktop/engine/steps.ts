/** Runs one step of a batch. */
import * as Effect from "effect/Effect"
import { NeedsRealInput, NotApplied, Unsupported } from "../../../domain/desktop/errors.ts"
import { contains } from "../../../domain/desktop/geometry.ts"
import { isFromPicture } from "../../../domain/desktop/ocr/keys.ts"
import * as Deliver from "../../../domain/desktop/rules/delivery.ts"
import * as Stale from "../../../domain/desktop/rules/staleness.ts"
import type * as S from "../../../domain/desktop/steps.ts"
import { type BatchRun } from "./BatchRun.ts"
import { largestScrollable } from "./finding.ts"
import { unmoved } from "./pictureSteps.ts"
import { wait } from "./waiting.ts"
import {
  type Plan,
  asFound,
  isPoint,
  find,
  aimAt,
  pointAim,
  deliverTo,
  deliver,
  hasFailed,
  outcomeOf,
} from "./delivering.ts"
import { requireInRange } from "./rangeChecks.ts"
import { afterFailedWrite, type } from "./typeStep.ts"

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
  const target = step.target ? yield* aimAt(run, step.target) : current && asFound(current)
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
      const states = step.selectionMode && step.selectionMode !== "select" ? (["selected"] as const) : []
      const plan: Plan = { deliver: (subject) => Deliver.click(step, input, subject), states }
      const target = yield* aimAt(run, step.target)
      const first = yield* deliver(run, target, plan)
      // As for a person, the first click on a grid's tick box only chooses its cell.
      const choseCell = hasFailed(first.finding) && first.after && Deliver.isTickOfCell(first.after)
      return outcomeOf(choseCell ? yield* deliver(run, target, plan) : first)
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
      const found = yield* find(run, target)
      if (isFromPicture(found.expected)) {
        return yield* new Unsupported({ detail: "What was read from a picture has no patterns. Click it." })
      }
      if (pattern !== "setRangeValue")
        return outcomeOf(yield* deliverTo(run, found, { deliver: (subject) => Deliver.byPattern(subject!, pattern) }))
      yield* requireInRange(run, found, Number(value), "set")
      const set = yield* deliverTo(run, found, { deliver: (subject) => Deliver.setRangeValue(subject!, Number(value)) })
      return hasFailed(set.finding) ? yield* afterFailedWrite(run, step, set) : outcomeOf(set)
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
