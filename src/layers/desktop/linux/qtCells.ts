/**
 * A Qt cell's editor is no element, so its text is selected by keys. They are plain ones, which an editor keeps to
 * itself: an app may have a command on Ctrl+A.
 */
import * as Effect from "effect/Effect"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import { hasState } from "../../../domain/desktop/linux/accessibles.ts"
import { type ActionContext, again, labelOf } from "./ActionContext.ts"
import { NAME, read } from "./apps.ts"
import { rectOf, type Seen } from "./elements.ts"
import { pressOn } from "./partedFields.ts"
import { until } from "./Pending.ts"
import type { RealInput } from "./realInput.ts"

const OPENS_MS = 1500
/** More than text in the usual font takes for each byte of its UTF-8. */
const PIXELS_PER_BYTE = 10

/** An editor shows only in that the table loses the focus. A current cell says that it has the focus wherever that is. */
const stateOf = (context: ActionContext, cell: Seen) =>
  Effect.map(again(context, cell.node.key), ({ seen }) => {
    if (!hasState(seen?.states ?? [], "focused")) return "left"
    return hasState(seen?.around.scroller?.states ?? [], "focused") ? "closed" : "open"
  })

/** The text would go wherever the focus has gone, and no read-back would show it. */
const requireStillOpen = Effect.fnUntraced(function* (context: ActionContext, input: RealInput, cell: Seen) {
  yield* input.waitForApp
  if ((yield* stateOf(context, cell)) !== "open")
    return yield* new Unsupported({
      detail: `Nothing was typed: the editor of ${labelOf(cell)} closed as its caret was moved. It may take no text: click the cell, press F2, and look.`,
    })
})

/** Home and End keep to their line, so a text that may take several is crossed by this many arrow keys as well. */
const stepsAcross = Effect.fnUntraced(function* ({ desktop: { ask } }: ActionContext, cell: Seen) {
  const [text = "", { width }] = yield* Effect.all([read<string>(ask, cell.node, NAME), rectOf(ask, cell)])
  return /[\n\u2028]/.test(text) || Buffer.byteLength(text) * PIXELS_PER_BYTE * cell.around.scale > width
    ? text.length
    : 0
})

/** Opens a cell's editor with the caret at its end. Without an editor, keys would move on to other cells. */
export const openQtCell = Effect.fnUntraced(function* <E>(
  context: ActionContext,
  input: RealInput,
  cell: Seen,
  aim: Effect.Effect<unknown, E>,
) {
  const { devices, keyGate } = input
  const look = () => stateOf(context, cell)
  if ((yield* look()) !== "closed") {
    yield* aim
    yield* devices.click("left", 1)
    yield* input.waitForApp
  }
  yield* pressOn(input)("F2")
  yield* input.waitForApp
  if ((yield* until(OPENS_MS, look, (now) => now === "open")) !== "open")
    return yield* new Unsupported({ detail: `Nothing was typed: F2 opens no editor on ${labelOf(cell)}.` })
  const steps = yield* stepsAcross(context, cell)
  // An editor that has no caret passes an arrow key on to its table, so one is tried first.
  for (const times of steps > 0 ? [1, steps] : []) {
    yield* devices.chord({ modifiers: [], key: { name: "Right" } }, keyGate, times)
    yield* requireStillOpen(context, input, cell)
  }
  yield* pressOn(input)("End")
  yield* requireStillOpen(context, input, cell)
})

/** From the end of the text. */
export const selectInQtCell = Effect.fnUntraced(function* (context: ActionContext, input: RealInput, cell: Seen) {
  const steps = yield* stepsAcross(context, cell)
  yield* input.devices.chord({ modifiers: ["shift"], key: { name: "Left" } }, input.keyGate, steps)
  yield* pressOn(input)("Home", "shift")
  yield* requireStillOpen(context, input, cell)
})
