/** Makes sure that what is typed into a field of a picture will take the place of its old text. */
import * as Effect from "effect/Effect"
import { NotApplied } from "../../../domain/desktop/errors.ts"
import { relativeTo } from "../../../domain/desktop/geometry.ts"
import { decodePng } from "../../../domain/desktop/linux/pictures.ts"
import { differsIn, movedWithoutSelecting } from "../../../domain/desktop/ocr/selection.ts"
import type { Call } from "../../../domain/desktop/protocol/calls.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { KILL_LINE, SELECT_LINE } from "../../../domain/desktop/rules/typingInPicture.ts"
import type { BatchRun } from "./BatchRun.ts"
import { attempt } from "./delivering.ts"
import { withGuards } from "./finding.ts"
import { type Located, untilDrawn } from "./pictureSteps.ts"

/** With the caret at the end of the line. Says whether the text is deleted, and not just selected. */
export const dropOldText = Effect.fnUntraced(function* (run: BatchRun, field: Located, rect: Rect) {
  const { window = run.batch.window } = field
  const look = Effect.map(withGuards(run.capture(window.windowId)), ({ result, bytes }) => ({
    picture: decodePng(bytes),
    area: relativeTo(result.rect, rect),
  }))
  const after = (key: Call) =>
    attempt(run, { window, guards: [], ways: [{ real: true, calls: [key] }] }).pipe(
      Effect.andThen(untilDrawn(run, field)),
      Effect.andThen(look),
    )
  const { picture: atEnd } = yield* look
  const { picture: atStart, area } = yield* after(SELECT_LINE)
  if (!atEnd || !atStart || !movedWithoutSelecting(atEnd, atStart, area)) return false
  const { picture: emptied } = yield* after(KILL_LINE)
  if (emptied && differsIn(atStart, emptied, area)) return true
  return yield* new NotApplied({
    detail:
      "nothing was typed, because neither Shift+Home nor Ctrl+K takes this field's old text away. Empty it with End and Backspace, then type with mode: append",
  })
})
