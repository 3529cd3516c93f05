/** An edit in a grid's row stays confirmed only if a later step of its batch is seen to hand the row to the app. */
import * as Effect from "effect/Effect"
import { fateOfRow, isEdit, type Row, rowDoubts, type RowFate, rowOf } from "../../../domain/desktop/rules/heldRows.ts"
import type { Step, StepOutcome } from "../../../domain/desktop/steps.ts"
import type { BatchRun } from "./BatchRun.ts"

export const editedRows = (run: BatchRun) => {
  /** By the index of the step. */
  const edits = new Map<number, { row: Row; fate: RowFate }>()

  const lookAtFocus = () =>
    run.look({ subject: { ofAnyKind: true, maxValueLength: 0 }, settle: true, afterInput: true }).pipe(
      Effect.map(({ subject, window }) => (window?.enabled && subject) || undefined),
      Effect.orElseSucceed(() => undefined),
    )

  const after = Effect.fnUntraced(function* (step: Step, index: number, outcome: StepOutcome) {
    const { target } = run.notes
    if (!outcome.ok || outcome.delivered === "none") return
    const row = outcome.confirmed && target && isEdit(step, target) ? run.notes.row : undefined
    const held = [...edits.values()].filter(({ fate }) => fate === "held")
    if (row === undefined && held.length === 0) return
    const focus = yield* lookAtFocus()
    for (const edit of held) {
      edit.fate = fateOfRow(edit.row, step, target, focus)
      // It may have scrolled.
      edit.row = rowOf(focus) ?? edit.row
    }
    // Typing in the empty last row makes a new one.
    if (row !== undefined) edits.set(index, { row: rowOf(focus) ?? row, fate: "held" })
  })

  const finish = (outcomes: ReadonlyArray<StepOutcome>) =>
    outcomes.map((outcome, index): StepOutcome => {
      const fate = edits.get(index)?.fate ?? "taken"
      return fate !== "taken" && outcome.ok && outcome.confirmed
        ? { ...outcome, confirmed: false, detail: rowDoubts[fate] }
        : outcome
    })

  return { after, finish }
}
