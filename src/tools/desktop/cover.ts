/** What spares the person a question about actions in an observed window: an allow rule, or a grant. */
import * as Effect from "effect/Effect"
import type { Change } from "../../domain/Change.ts"
import { appOf } from "../../domain/desktop/grants.ts"
import type { Observation } from "../../domain/desktop/Observation.ts"
import type { PlannedStep } from "../../domain/desktop/planSteps.ts"
import { allowingRuleNow, allowsRealInput, type WindowRule } from "../../domain/desktop/windowRules.ts"
import { ApprovalGate } from "../../services/ApprovalGate.ts"
import { ApprovalWaits } from "../../services/ApprovalWaits.ts"
import { Grants } from "../../services/desktop/Grants.ts"
import { Settings } from "../../services/Settings.ts"
import { request } from "./request.ts"

const QUESTIONS_BEFORE_TIP = 2
const TIP = "Tip: app_grant asks only once."

const waitsMs = (planned: ReadonlyArray<PlannedStep>) =>
  planned.reduce(
    (sum, { step }) => sum + (step.kind === "sleep" ? step.ms : step.kind === "wait" ? step.timeoutMs : 0),
    0,
  )

const ruleAmong = (rules: ReadonlyArray<WindowRule>, { host, window }: Observation) => {
  const now = request(host, "window", { window: { windowId: window.windowId } }).pipe(
    Effect.map(({ result }) => result),
    Effect.catchTag(["NotFound", "Ambiguous"], () => Effect.undefined),
  )
  return allowingRuleNow(rules, host.name ?? host.label, window, now)
}

export const coverOf = Effect.fnUntraced(function* (
  planned: ReadonlyArray<PlannedStep>,
  cited: Observation,
  hardware: boolean,
) {
  const { autoApproveWindows, focusFallback, requireApproval } = (yield* Settings).config
  const [grants, gate, waits] = [yield* Grants, yield* ApprovalGate, yield* ApprovalWaits]
  const leavesWindow = planned.some(({ systemWide }) => systemWide)
  const rules = leavesWindow ? [] : autoApproveWindows
  const app = leavesWindow ? undefined : appOf(cited.host, cited.window)

  const realRule = yield* ruleAmong(rules.filter(allowsRealInput), cited)
  const allowedBy = realRule ?? (yield* ruleAmong(rules, cited))
  const grant = yield* grants.covering(app, { realInput: hardware, lastsMs: waitsMs(planned) })

  /** A question of its own, because whether the background will do is known only when the step is tried. */
  const mayUseRealInput = Effect.fnUntraced(function* (question: Change) {
    if (focusFallback !== "ask") return false
    if (realRule !== undefined) return true
    if (grant !== undefined && grant === (yield* grants.covering(app, { realInput: true }))) return true
    return requireApproval && (yield* Effect.isSuccess(waits.during(gate.ask(question))))
  })

  /** Counts this call's question, and names `app_grant` to the model once for each app. */
  const tip =
    app && requireApproval && allowedBy === undefined && grant === undefined
      ? Effect.map(grants.countQuestion(app), (count) => count === QUESTIONS_BEFORE_TIP && { tip: TIP })
      : Effect.succeed(false as const)

  return { coveredBy: { allowedBy, ...(grant !== undefined && { grant }) }, mayUseRealInput, tip }
})
