/** Looks for the app's red mark at a field that was typed in: at once, and again until a step has left the field. */
import * as Effect from "effect/Effect"
import { relativeTo } from "../../../domain/desktop/geometry.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import { elementLabel } from "../../../domain/desktop/labels.ts"
import { decodePng } from "../../../domain/desktop/linux/pictures.ts"
import type { Element } from "../../../domain/desktop/protocol/shapes.ts"
import { drawsErrorMarks, hasErrorMark, markArea } from "../../../domain/desktop/rules/errorMark.ts"
import type { Step, StepOutcome } from "../../../domain/desktop/steps.ts"
import type { Driver } from "../../../services/desktop/Driver.ts"
import type { BatchRun } from "./BatchRun.ts"

const WINDOWS_KEPT = 16
const mayStayInField = new Set<Step["kind"]>(["key", "wait", "sleep", "move"])
const maySubmit = new Set<Step["kind"]>(["click", "invoke", "key"])

const hasClosed = (run: BatchRun) =>
  (run.finalSight ? Effect.succeed(run.finalSight) : run.look({})).pipe(
    Effect.map(({ window }) => !window),
    Effect.orElseSucceed(() => false),
  )

const withWarning = (outcome: Extract<StepOutcome, { ok: true }>, warning: string) => ({
  ...outcome,
  detail: outcome.detail === undefined ? warning : `${outcome.detail}; ${warning}`,
})

export const makeErrorMarks = (driver: Driver["Service"]) => {
  /** By window, since the step that leaves a field often comes in the next call. */
  const lastTyped = new Map<string, Element>()

  // The step's outcome stands whatever goes wrong here.
  const isMarked = (host: Host, { rect }: Element) =>
    driver.request(host, "capture", { region: markArea(rect) }).pipe(
      Effect.map(({ result, bytes }) => {
        const picture = decodePng(bytes)
        return picture !== undefined && hasErrorMark(picture, relativeTo(result.rect, rect))
      }),
      Effect.orElseSucceed(() => false),
    )

  return (host: Host) =>
    Effect.fnUntraced(function* (run: BatchRun, step: Step, outcome: StepOutcome): Effect.fn.Return<StepOutcome> {
      const typed = run.typedIn
      run.typedIn = undefined
      if (!outcome.ok || !drawsErrorMarks(run.batch.window)) return outcome
      const id = `${host.id} ${run.batch.window.windowId}`
      const earlier = lastTyped.get(id)
      if (earlier && !typed && maySubmit.has(step.kind) && (yield* hasClosed(run))) {
        lastTyped.delete(id)
        return withWarning(
          outcome,
          `the window closed before it could show whether the app accepted the text in ${elementLabel(earlier)}, so check what the app kept`,
        )
      }
      const fields = [earlier?.key === typed?.key ? undefined : earlier, typed].filter((field) => field !== undefined)
      const marked = yield* Effect.filter(fields, (field) => isMarked(host, field))

      const next = typed ?? (mayStayInField.has(step.kind) ? earlier : undefined)
      lastTyped.delete(id)
      if (next && !marked.includes(next)) lastTyped.set(id, next)
      for (const old of [...lastTyped.keys()].slice(0, -WINDOWS_KEPT)) lastTyped.delete(old)

      if (marked.length === 0) return outcome
      const warning = `the app shows a red mark at ${marked.map(elementLabel).join(" and at ")}, so it may have rejected the text and kept its old value`
      return {
        ...withWarning(outcome, warning),
        confirmed: outcome.confirmed && !marked.some((field) => field === typed),
      }
    })
}

export type WithErrorMarks = ReturnType<ReturnType<typeof makeErrorMarks>>
