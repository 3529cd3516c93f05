import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { withDefault } from "../../domain/config/fields.ts"
import { Action } from "../../domain/desktop/actions.ts"
import { BasedOn } from "../../domain/desktop/Observation.ts"
import { lines, renderStateAfter, renderOutcome } from "../../domain/desktop/rendering.ts"
import { StateAfter, Outcome } from "../../domain/desktop/results.ts"
import { InvalidInput } from "../../domain/errors.ts"
import { Settings } from "../../services/Settings.ts"
import { changingTool } from "../Tool.ts"
import { hardwareField, planActions } from "./planActions.ts"

const Failure = Schema.Struct({
  ok: Schema.Literal(false),
  error: Schema.String,
  code: Schema.String,
  restored: Schema.optionalKey(Schema.Boolean),
})

const renderStep = (step: Outcome | typeof Failure.Type) =>
  step.ok
    ? renderOutcome(step)
    : `FAILED. ${step.code}: ${step.error}${step.restored ? " The old value was put back." : ""}`

/** Steps that ended alike share a line. */
const stepLines = (texts: ReadonlyArray<string>) =>
  [...Map.groupBy(texts.keys(), (index) => texts[index])].map(
    ([text, indexes]) => `${indexes.map((index) => index + 1).join(", ")}. ${text}`,
  )

export const multiAction = changingTool({
  name: "multi_action",
  description:
    "Do several steps in one window under one approval. A step takes the parameters of the tool that its kind names. Names also reach a menu or dialog that an earlier step opened.",
  input: Schema.Struct({
    basedOn: BasedOn,
    steps: Schema.Array(Action).check(Schema.isMinLength(1), Schema.isMaxLength(100)),
    continueOnError: withDefault(Schema.Boolean, false, ""),
    hardware: hardwareField,
  }),
  output: Schema.Struct({
    ok: Schema.Boolean,
    steps: Schema.Array(Schema.Union([Outcome, Failure])),
    notRun: Schema.Int,
    ...StateAfter.fields,
  }),
  render: (result) =>
    lines(
      !result.ok && "Not all steps succeeded. Those that did are not undone.",
      ...stepLines(result.steps.map(renderStep)),
      result.notRun > 0 && `Steps from ${result.steps.length + 1} on were not run.`,
      renderStateAfter(result),
    ),
  audit: ({ observationId, windowId, steps, notRun }) => ({
    observationId,
    windowId,
    steps: steps.map((step) => (step.ok ? step.delivered : step.code)).join(" "),
    notRun,
  }),
  plan: Effect.fnUntraced(function* ({ steps: actions, ...batch }) {
    const { maxMultiActionSteps } = (yield* Settings).config
    if (actions.length > maxMultiActionSteps) {
      return yield* new InvalidInput({
        problem: `there are ${actions.length} steps and maxMultiActionSteps is ${maxMultiActionSteps}. Split the batch.`,
      })
    }
    const { change, run } = yield* planActions({ ...batch, actions })
    return {
      change,
      run: Effect.gen(function* () {
        const { outcomes, after } = yield* run
        const steps = outcomes.map((step) =>
          step.ok ? step : { ...step, error: step.error.message, code: step.error.code },
        )
        const notRun = actions.length - steps.length
        return { ok: notRun === 0 && steps.every(({ ok }) => ok), steps, notRun, ...(yield* after) }
      }),
    }
  }),
})
