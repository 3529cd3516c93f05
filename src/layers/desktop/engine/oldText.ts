/** Makes sure that what is typed into a field of a picture will take the place of its old text. */
import * as Effect from "effect/Effect"
import { NotApplied } from "../../../domain/desktop/errors.ts"
import { relativeTo } from "../../../domain/desktop/geometry.ts"
import { decodePng } from "../../../domain/desktop/linux/pictures.ts"
import { effectOfSelecting, isBlank, wasEmptied } from "../../../domain/desktop/ocr/selection.ts"
import type { Call } from "../../../domain/desktop/protocol/calls.ts"
import type { Element } from "../../../domain/desktop/protocol/shapes.ts"
import { END_OF_LINE, KILL_LINE, SELECT_LINE } from "../../../domain/desktop/rules/typingInPicture.ts"
import type { BatchRun } from "./BatchRun.ts"
import { attempt } from "./delivering.ts"
import { withGuards } from "./finding.ts"
import { type Located, untilDrawn } from "./pictureSteps.ts"

/** A caret stays dark for about half a second, so one of these pictures has it. */
const [LOOKS, BETWEEN_LOOKS] = [4, "200 millis"] as const

/** With the caret at the end of the line. Says whether the text is deleted, and not just selected. */
export const dropOldText = Effect.fnUntraced(function* (run: BatchRun, field: Located, { rect, value }: Element) {
  const { window = run.batch.window } = field
  const capture = withGuards(run.capture(window.windowId))
  const look = Effect.map(capture, ({ bytes }) => [decodePng(bytes)].filter((picture) => picture !== undefined))
  const watch = Effect.map(Effect.replicateEffect(Effect.delay(look, BETWEEN_LOOKS), LOOKS), (all) => all.flat())
  const press = (key: Call) => attempt(run, { window, guards: [], ways: [{ real: true, calls: [key] }] })
  const after = (key: Call) => press(key).pipe(Effect.andThen(untilDrawn(run, field)), Effect.andThen(look))

  const { result, bytes } = yield* capture
  const [first, area] = [decodePng(bytes), relativeTo(result.rect, rect)]
  if (!first || (!value && isBlank(first, area))) {
    yield* press(SELECT_LINE)
    yield* untilDrawn(run, field)
    return false
  }
  const [atEnd, atStart] = [[first], yield* after(SELECT_LINE)]
  if (!effectOfSelecting(atEnd, atStart, area)) {
    // Either the caret was dark, or what the field shows is only a hint.
    yield* press(END_OF_LINE)
    yield* untilDrawn(run, field)
    atEnd.push(...(yield* watch))
    atStart.push(...(yield* after(SELECT_LINE)), ...(yield* watch))
  }
  if (effectOfSelecting(atEnd, atStart, area) !== "moved") return false
  const [emptied] = yield* after(KILL_LINE)
  if (emptied && wasEmptied(atStart.at(-1)!, emptied, area)) return true
  return yield* new NotApplied({
    detail:
      "nothing was typed, because neither Shift+Home nor Ctrl+K takes this field's old text away. Empty it with End and Backspace, then type with mode: append",
  })
})
