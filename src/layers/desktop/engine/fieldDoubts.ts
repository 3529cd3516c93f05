/** Looks at one field that was typed in, for what speaks against its text after a step. */
import * as Effect from "effect/Effect"
import type { Host } from "../../../domain/desktop/Host.ts"
import { has } from "../../../domain/desktop/rules/delivery.ts"
import { drawsErrorMarks, hasErrorDisc, hasErrorMark } from "../../../domain/desktop/rules/errorMark.ts"
import * as Leaving from "../../../domain/desktop/rules/leaving.ts"
import { MAX_READ_BACK } from "../../../domain/desktop/rules/typing.ts"
import type { Driver } from "../../../services/desktop/Driver.ts"
import type { BatchRun } from "./BatchRun.ts"
import { type Marking, markingAt } from "./errorMarks.ts"

export interface Followed {
  typed: Leaving.TypedText
  /** The step of this call that left it, or -1 for an earlier call. */
  leftAt?: number
  marking?: Marking | undefined
  doubt?: Leaving.Doubt | undefined
  /** What an earlier call's result has said of it. That stops no step again. */
  told?: string | undefined
}

/** What a step has done, or is about to. */
export interface Occasion {
  readonly index: number
  readonly move: Leaving.Move
  readonly pressesCommand: boolean
  /** That command takes no focus. */
  readonly sparesFocus: boolean
}

export const fieldDoubts = (driver: Driver["Service"], host: Host, run: BatchRun) => {
  const isWpf = drawsErrorMarks(run.batch.window)

  /** Without a key, at the field that has the focus. Only a batch that reads has waited for the app to take its input. */
  const lookAt = (key: string | undefined, followsInput = false) =>
    run
      .look({
        subject: { key, maxValueLength: MAX_READ_BACK },
        ...(followsInput && !run.batch.read && { settle: true, afterInput: true }),
      })
      .pipe(
        Effect.map(({ subject, window }) => ({
          now: subject ?? undefined,
          isBlocked: subject?.blocked ?? window?.enabled === false,
          isBehind: window?.foreground === false,
          isClosed: window === undefined,
        })),
        Effect.orElseSucceed(() => ({ now: undefined, isBlocked: false, isBehind: false, isClosed: true })),
      )

  const markOn = Effect.fnUntraced(function* (
    one: Followed,
    hasErrorIcon: boolean,
    isJustLeft = false,
    isBehind = false,
  ) {
    const { typed } = one
    if (hasErrorIcon) return Leaving.marked(typed, "an error icon")
    const behindIn = isBehind ? run.batch.window.windowId : undefined
    const place = isWpf
      ? { rect: typed.field.rect, shows: hasErrorMark }
      : typed.gridRow && { rect: typed.gridRow, shows: hasErrorDisc, behindIn }
    if (!place) return undefined
    one.marking = yield* markingAt(driver, host, place, isJustLeft ? one.marking : undefined)
    if (one.marking.isMarked) return Leaving.marked(typed, isWpf ? "a red mark" : "an error icon")
    return isWpf || one.marking.pixels ? undefined : Leaving.rowUnseen(typed)
  })

  const afterTyping = Effect.fnUntraced(function* (one: Followed) {
    const { typed } = one
    const mark = yield* markOn(one, typed.hasErrorIcon)
    if (!typed.gridRow) return mark
    // A grid has checked nothing yet, so its icon is an earlier text's.
    one.typed = { ...typed, hadErrorIcon: typed.hadErrorIcon || one.marking?.isMarked === true }
    return mark?.isMark ? Leaving.marked(one.typed, "an error icon") : undefined
  })

  const afterStep = Effect.fnUntraced(function* (
    one: Followed,
    { index, move, pressesCommand, sparesFocus }: Occasion,
  ) {
    const { typed, leftAt } = one
    const wasLeft = leftAt !== undefined
    const { now, isBlocked, isBehind, isClosed } = yield* lookAt(typed.field.key, true)
    if (!now && typed.gridRow && !isBlocked && !isClosed) {
      // A cell's editor goes away when it is left, and its row stays.
      one.doubt = (yield* markOn(one, false, !wasLeft, isBehind)) ?? (one.doubt?.isMark ? undefined : one.doubt)
    }
    if (!now || isBlocked) {
      if (wasLeft) return one.doubt
      if (move === "leaves" || !isBlocked) one.leftAt = index
      if (move === "leaves") return isBlocked ? Leaving.answeredWithDialog(typed) : one.doubt
      return one.doubt ?? (move === "submits" ? Leaving.wentAway(typed, isBlocked) : undefined)
    }
    const { element, gridRow = typed.gridRow } = now
    const isAsTyped = element.value === typed.field.value
    const focus = sparesFocus ? "stayed" : Leaving.focusOf(element, isBehind && !isWpf, run.tookFocus)
    const stays = focus !== "left"
    // Tab and Enter may be text there.
    const edits = move === "edits" || (stays && !isAsTyped && has(element, "multiline"))
    const moves = !edits && (move === "leaves" || move === "submits")
    if (moves && !(stays && isAsTyped)) one.leftAt ??= index
    one.typed = { ...typed, gridRow, field: edits && !wasLeft ? element : { ...typed.field, rect: element.rect } }
    const mark = yield* markOn(one, now.hasErrorIcon === true, one.leftAt !== leftAt, isBehind)
    if (mark) return mark
    // A toolbar only borrows the focus, and the field does not count that as being left.
    if (leftAt === index && focus === "stayed" && isAsTyped) return Leaving.neverLeft(typed)
    if (wasLeft || !moves) return one.doubt?.isMark ? undefined : one.doubt
    if (!stays || !isAsTyped) return Leaving.changed(typed, element.value, move)
    if (move !== "leaves" && !pressesCommand && run.tookFocus !== false)
      return one.doubt?.isMark ? undefined : one.doubt
    return focus === "unseen" ? Leaving.leavingUnseen(typed) : Leaving.neverLeft(typed)
  })

  return { lookAt, afterTyping, afterStep }
}
