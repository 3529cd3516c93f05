/** A letter opens only a grid's cell of plain text. One with a date or with choices needs F2, and then has a field of its own. */
import * as Effect from "effect/Effect"
import { NeedsRealInput, NotApplied } from "../../../domain/desktop/errors.ts"
import { centreOf, contains } from "../../../domain/desktop/geometry.ts"
import type { Element } from "../../../domain/desktop/protocol/shapes.ts"
import { has } from "../../../domain/desktop/rules/delivery.ts"
import { wholeFilter } from "../../../domain/desktop/rules/selectors.ts"
import { isEditor, opensEditor } from "../../../domain/desktop/rules/typing.ts"
import type { InputMode } from "../../../domain/desktop/steps.ts"
import type { BatchRun } from "./BatchRun.ts"
import { asFound, deliverTo, type Found, refreshed } from "./delivering.ts"
import { withGuards } from "./finding.ts"

const [MAX_PARTS, MAX_BOXES] = [20, 500]

export const editorIn = Effect.fnUntraced(function* (run: BatchRun, key: string) {
  const { snapshot } = yield* run.look({
    list: { root: { key }, skip: 0, take: MAX_PARTS, maxDepth: 4, maxValueLength: 0 },
  })
  return snapshot?.elements.find((part) => part.key !== key && isEditor(part))
})

export const openEditor = Effect.fnUntraced(function* (run: BatchRun, cell: Element) {
  yield* deliverTo(run, asFound(cell), { deliver: () => [opensEditor] })
  return yield* editorIn(run, cell.key)
})

/** The combo box that takes a choice, for one that may only be a cell's face. The editor comes in its place. */
export const behindFace = Effect.fnUntraced(function* (run: BatchRun, box: Found, input: InputMode) {
  const { expected } = box
  const current = box.current ?? (expected.assumed ? undefined : yield* refreshed(run, expected))
  if (!has(current ?? expected.assumed!, "cellFace")) return { expected, current }
  if (input === "background") return yield* new NeedsRealInput({ detail: "a grid's cell opens its editor at a key" })
  // The focus may scroll it.
  yield* deliverTo(run, box, { deliver: () => [{ real: true, calls: [{ kind: "focus" }] }] })
  const face = yield* refreshed(run, expected)
  yield* deliverTo(run, { expected, current: face }, { deliver: () => [opensEditor] })
  const among = { window: run.batch.window, filter: wholeFilter({ controlType: "ComboBox" }), take: MAX_BOXES }
  const { surfaces } = yield* withGuards(run.send("find", among))
  const editor = surfaces.flatMap(({ elements }) => elements).find(({ rect }) => contains(rect, centreOf(face.rect)))
  if (!editor) return yield* new NotApplied({ detail: "nothing was typed, because the cell opened no combo box" })
  return asFound(editor)
})
