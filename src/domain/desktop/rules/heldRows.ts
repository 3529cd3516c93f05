/** A .NET grid shows a cell's new value at once, but may keep it from the app until the whole row is left. */
import { centreOf, contains } from "../geometry.ts"
import type { Inspection } from "../protocol/looks.ts"
import type { Rect } from "../protocol/shapes.ts"
import type { Step } from "../steps.ts"
import { hasTick, type Subject } from "./delivery.ts"
import { isClosedCell, isCommand, moveOf, sparesFocus } from "./leaving.ts"

/** A row's key. In Windows Forms an editor is no part of its row, and only its place tells which that is. */
export type Row = string | Rect

export const rowOf = (seen: Inspection | undefined): Row | undefined => seen?.heldRow ?? seen?.gridRow

const isSameRow = (row: Row, other: Row | undefined) =>
  typeof row === "string" || typeof other !== "object" ? row === other : contains(other, centreOf(row))

/** A click on a cell or a row only selects it. */
export const isEdit = (step: Step, target: Subject): boolean =>
  step.kind === "type" ||
  (step.kind === "invoke" && step.pattern === "setValue") ||
  ((step.kind === "click" || step.kind === "invoke") && (hasTick(target) || target.controlType === "ListItem"))

/**
 * What a step came to for a row with edits.
 * - `taken`: the grid has handed them over.
 * - `held`: it has not, and a later step may still make it.
 * - `missed`: a command or Esc came first.
 */
export type RowFate = "taken" | "held" | "missed"

const isEnter = (step: Step) =>
  step.kind === "key" && "name" in step.chord.key && step.chord.key.name.toLowerCase() === "enter"

/** `focus` is what has the focus after the step. It is absent when a dialog blocks the window, or that has closed. */
export const fateOfRow = (
  row: Row,
  step: Step,
  target: Subject | undefined,
  focus: Inspection | undefined,
): RowFate => {
  const move = moveOf(step)
  if (move === "none") return "held"
  const pressesCommand = target !== undefined && move === "submits" && isCommand(target)
  if (move === "dismisses" || (pressesCommand && (step.kind === "invoke" || sparesFocus(target)))) return "missed"
  // A button has taken the focus before it runs.
  if (focus === undefined) return pressesCommand ? "taken" : move === "submits" ? "missed" : "held"
  if (sparesFocus(focus.element)) return "missed"
  if (!isSameRow(row, rowOf(focus))) return "taken"
  // In the last row Enter has nowhere to go. In an open editor it may only have closed a list.
  if (isEnter(step)) return isClosedCell(focus) ? "taken" : "held"
  // A shortcut or a click at a point may have run anything.
  return move === "submits" && (target === undefined || pressesCommand) ? "missed" : "held"
}

export const rowDoubts = {
  held: "the cell shows it, but its grid may keep a row's edits from the app until the row is left. Press Enter before you save from a menu, a toolbar or a shortcut",
  missed:
    "a later step ran while the grid's row was still being edited, so the app may not have had this edit. Press Enter in the row, and check what the app kept",
}
