/**
 * Looks at one field that was typed in, for what speaks against its text. Until the field is left, each step gives it
 * a fate, and the fate a doubt. A mark outranks that doubt, and lasts only as long as the app is seen to show it.
 */
import * as Effect from "effect/Effect"
import type { Host } from "../../../domain/desktop/Host.ts"
import * as Doubts from "../../../domain/desktop/rules/doubts.ts"
import type { Followed } from "../../../domain/desktop/rules/doubts.ts"
import { hasErrorDisc, hasErrorMark } from "../../../domain/desktop/rules/errorMark.ts"
import * as Leaving from "../../../domain/desktop/rules/leaving.ts"
import { MAX_READ_BACK } from "../../../domain/desktop/rules/typing.ts"
import type { Driver } from "../../../services/desktop/Driver.ts"
import type { BatchRun } from "./BatchRun.ts"
import { markingAt } from "./errorMarks.ts"
import { FIRST_ROWS } from "./finding.ts"

const MAX_CELLS = 5000
const CLOSED: Leaving.FieldSight = { now: undefined, isBlocked: false, isBehind: false, isClosed: true }

export const fieldDoubts = (driver: Driver["Service"], host: Host, run: BatchRun) => {
  /** Without a key, at the field that has the focus. Only a batch that reads has waited for the app to take its input. */
  const lookAt = (key: string | undefined, followsInput = false) =>
    run
      .look({
        subject: { key, maxValueLength: MAX_READ_BACK },
        ...(followsInput && !run.batch.read && { settle: true, afterInput: true }),
      })
      .pipe(
        Effect.map(({ subject, window }): Leaving.FieldSight => ({
          now: subject ?? undefined,
          isBlocked: subject?.blocked ?? window?.enabled === false,
          isBehind: window?.foreground === false,
          isClosed: window === undefined,
        })),
        Effect.orElseSucceed(() => CLOSED),
      )

  const markOn = Effect.fnUntraced(function* (
    one: Followed,
    hasErrorIcon: boolean,
    isJustLeft = false,
    isBehind = false,
  ) {
    const { typed } = one
    if (hasErrorIcon) return Doubts.marked(typed, "an error icon")
    const drawsMark = typed.checks?.drawsMark
    const behindIn = isBehind ? run.batch.window.windowId : undefined
    const place = drawsMark
      ? { rect: typed.field.rect, shows: hasErrorMark }
      : typed.gridRow && { rect: typed.gridRow, shows: hasErrorDisc, behindIn }
    if (!place) return undefined
    one.marking = yield* markingAt(driver, host, typed, place, isJustLeft ? one.marking : undefined)
    if (one.marking.isMarked) return Doubts.marked(typed, drawsMark ? "a red mark" : "an error icon")
    return drawsMark || one.marking.picture ? undefined : Doubts.rowUnseen(typed)
  })

  const afterTyping = Effect.fnUntraced(function* (one: Followed) {
    const { typed } = one
    const mark = yield* markOn(one, typed.hasErrorIcon)
    if (!typed.gridRow) return mark
    // A grid has checked nothing yet, so its icon is an earlier text's.
    one.typed = { ...typed, hadErrorIcon: typed.hadErrorIcon || one.marking?.isMarked === true }
    return mark?.sign === "mark" ? Doubts.marked(one.typed, "an error icon") : undefined
  })

  /** As for a selector, long lists are searched to their end only when their first rows will not do. */
  const cellUnder = Effect.fnUntraced(
    function* (typed: Leaving.TypedText) {
      for (const maxRows of [FIRST_ROWS, undefined]) {
        const search = { window: run.batch.window, filter: { pattern: "value" }, take: MAX_CELLS, maxRows } as const
        const { surfaces } = yield* run.send("find", search)
        const cell = Leaving.cellUnder(
          typed,
          surfaces.flatMap(({ elements }) => elements),
        )
        if (cell || !surfaces.some(({ cut }) => cut === "rows")) return cell
      }
      return undefined
    },
    Effect.orElseSucceed(() => undefined),
  )

  const afterStep = Effect.fnUntraced(function* (one: Followed, index: number, occasion: Leaving.Occasion) {
    const { typed, leftAt } = one
    const validates = typed.checks?.whenLeft === "validates"
    const seen = yield* lookAt(typed.field.key, true)
    const hasMovedOn = leftAt === undefined && seen.now && Leaving.servesAnother(typed, seen.now.element, occasion.move)
    const sight = hasMovedOn ? { ...seen, now: undefined } : seen
    const now = sight.isBlocked ? undefined : sight.now
    const fate =
      leftAt === undefined
        ? Leaving.fateOf(typed, occasion, sight)
        : leftAt === index && Leaving.hasFocusBack(typed, occasion, sight)
          ? "held"
          : "untouched"
    const isJustLeft = leftAt === undefined && (Leaving.isOver(fate, sight) || Leaving.isUsed(typed, occasion, sight))
    if (isJustLeft) one.leftAt = index
    one.isBlocked = sight.isBlocked
    if (now) {
      const { rect, name } = now.element
      const field = fate === "edited" ? now.element : { ...typed.field, rect, name: typed.field.name || name }
      one.typed = { ...typed, field, gridRow: now.gridRow ?? typed.gridRow }
    }
    // A cell's editor goes away when it is left. Its row stays, and its cell then shows what the app took.
    const isAloneGone = !now && !sight.isBlocked && !sight.isClosed
    const isInSight = now !== undefined || (isAloneGone && typed.gridRow !== undefined)
    const mark = isInSight ? yield* markOn(one, now?.hasErrorIcon === true, isJustLeft, sight.isBehind) : undefined
    const earlier = isInSight && one.doubt?.sign === "mark" ? undefined : one.doubt
    const isHandedOver = validates && isJustLeft && isAloneGone && occasion.move !== "dismisses"
    const cell = isHandedOver && !mark ? yield* cellUnder(typed) : undefined
    const doubt =
      mark ?? (cell ? Doubts.inCell(typed, cell) : Doubts.doubtOf(fate, typed, occasion.move, sight, earlier))
    return validates || doubt?.sign === "rewritten" ? doubt : undefined
  })

  return { lookAt, afterTyping, afterStep }
}
