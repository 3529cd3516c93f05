import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import type { Change } from "../../domain/Change.ts"
import { optional } from "../../domain/config/fields.ts"
import type { Action } from "../../domain/desktop/actions.ts"
import { cleanLabel } from "../../domain/desktop/labels.ts"
import type { BasedOn, Basis, Observation } from "../../domain/desktop/Observation.ts"
import { type PlannedStep, planSteps } from "../../domain/desktop/planSteps.ts"
import type { ProcessIdentity } from "../../domain/desktop/protocol/shapes.ts"
import type { InputMode, Step, StepOutcome } from "../../domain/desktop/steps.ts"
import { counted } from "../../domain/counted.ts"
import { type Outcome, shownPath } from "../../domain/desktop/results.ts"
import { HardwareInputDisabled } from "../../domain/desktop/toolErrors.ts"
import { windowWords } from "../../domain/desktop/targets.ts"
import { InvalidInput } from "../../domain/errors.ts"
import { Desktop } from "../../services/desktop/Desktop.ts"
import { Observations } from "../../services/desktop/Observations.ts"
import { Watchers } from "../../services/desktop/Watchers.ts"
import { NamedSecrets } from "../../services/NamedSecrets.ts"
import { Settings } from "../../services/Settings.ts"
import { ownerAsSeen, ownerIdOf, stateAfter, wholeBefore } from "./stateAfter.ts"
import { coverOf } from "./cover.ts"
import { recordSteps } from "./recordSteps.ts"
import { withIds } from "./request.ts"
import { readOptions } from "./observe.ts"

export const hardwareField = optional(Schema.Boolean, "Force real input. Rarely needed.")

interface Batch {
  readonly basedOn: BasedOn
  readonly actions: ReadonlyArray<Action>
  readonly hardware?: boolean | undefined
  readonly continueOnError?: boolean | undefined
}

const manners: Record<InputMode, string> = {
  background: "",
  fallback: ", taking the focus if need be",
  real: ", with the real mouse and keyboard",
}

const describe = (planned: ReadonlyArray<PlannedStep>, { host, window }: Observation, input: InputMode): Change => {
  const place = `${windowWords(window)}${manners[input]}`
  const [only] = planned
  if (only && planned.length === 1) {
    const act =
      only.step.kind === "window"
        ? only.words.replace("the window", () => `the window ${place}`)
        : `${only.words} in ${place}`
    return { machine: host.label, act, ...(only.typed !== undefined && { detail: only.typed }) }
  }
  return {
    machine: host.label,
    act: `do ${counted(planned.length, "step")} in ${place}`,
    detail: planned
      .map(({ words, typed }, index) => `${index + 1}. ${words}${typed === undefined ? "" : `: ${typed}`}`)
      .join("\n"),
  }
}

const processOf = ({ processId, executablePath }: ProcessIdentity) => ({
  pid: processId,
  executablePath: shownPath(executablePath),
})

const outcomeOf = (basis: Basis, after: ProcessIdentity | null, outcome: StepOutcome, step: Step | undefined) => {
  if (!outcome.ok) return { ...outcome, error: withIds(basis)(outcome.error) }
  const { window } = basis.cited
  return {
    ...outcome,
    windowId: window.windowId,
    process: { before: processOf(window), after: after && processOf(after) },
    ...(outcome.detail !== undefined && { detail: cleanLabel(outcome.detail, 500) }),
    ...(step?.kind === "type" && { restored: false }),
  } satisfies Outcome
}

/** The step with the value of its named secret, provided that the config meant it for this machine and program. */
const withSecret = Effect.fnUntraced(function* ({ step, secretName }: PlannedStep, { host, window }: Observation) {
  if (step.kind !== "type" || secretName === undefined) return { step, asks: false }
  const destination = { host: host.name ?? null, program: window.executablePath }
  const { value, anyField, ask } = yield* (yield* NamedSecrets).use(secretName, destination)
  const filled: Step = { ...step, text: Redacted.value(value), secret: anyField ? "any field" : "password field" }
  return { step: filled, asks: ask }
})

/**
 * Plans actions on an observed window. The observation is looked up now, so that it cannot expire while the
 * person decides; the driver checks the window and each target again in the one request that acts.
 */
export const planActions = Effect.fnUntraced(function* ({
  basedOn,
  actions,
  hardware = false,
  continueOnError = false,
}: Batch) {
  const { config } = yield* Settings
  const observations = yield* Observations
  if (hardware && !config.allowHardwareInput) return yield* new HardwareInputDisabled()
  const basis = yield* observations.recall(basedOn)
  const { cited } = basis
  yield* (yield* Watchers).refuseIfStopped(cited.host)
  const planned = yield* Effect.forEach(planSteps(basis, config, hardware, actions), (step, index) =>
    Effect.fromResult(
      Result.mapError(step, (error) =>
        actions.length > 1 && error._tag === "InvalidInput"
          ? new InvalidInput({ problem: `step ${index + 1}: ${error.problem}` })
          : error,
      ),
    ),
  )
  const filled = yield* Effect.forEach(planned, (step) => withSecret(step, cited))
  const input: InputMode = hardware ? "real" : config.focusFallback === "allow" ? "fallback" : "background"
  const cover = yield* coverOf(planned, cited, hardware)

  const run = Effect.gen(function* () {
    const steps = filled.map(({ step }) => step)
    // Keeping the pixels costs a capture, so it is done only for a caller that works with coordinates.
    const keepFrame =
      config.staleCheckPixels &&
      steps.some((step) => "target" in step && step.target !== undefined && "x" in step.target)
    const read = { ...readOptions(config, cited.view), keepFrame }
    const { window, seen } = cited
    const ownerId = ownerIdOf(basis)
    const owner =
      ownerId === undefined ? undefined : { windowId: ownerId, read: readOptions(config, ownerAsSeen(basis)?.view) }
    const replaces = planned.flatMap((step) => step.replaces ?? [])
    const mayUseRealInput = (index: number) => cover.mayUseRealInput(describe(planned.slice(index), cited, "real"))
    const batch = { window, steps, input, mayUseRealInput, continueOnError, replaces, seen, read, owner }
    const whole = yield* wholeBefore(basis)
    const desktop = yield* Desktop
    const { afterStep, finish } = yield* recordSteps(desktop, { basis, actions, planned, hardware })
    const result = yield* Effect.onExit(desktop.act(cited.host, { ...batch, afterStep }), (exit) =>
      finish(exit._tag === "Success" ? exit.value : undefined),
    )
    const outcomes = result.steps.map((outcome, index) => outcomeOf(basis, result.process, outcome, steps[index]))
    return {
      outcomes,
      after: Effect.zipWith(stateAfter(basis, result, whole), cover.tip, (after, tip) => ({ ...after, ...tip })),
    }
  })
  const alwaysAsk = filled.some(({ asks }) => asks) && ({ alwaysAsk: true } as const)
  return { change: { ...describe(planned, cited, input), ...cover.coveredBy, ...alwaysAsk }, run }
})
