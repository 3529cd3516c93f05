/** Follows each field that was typed in until the app has had its say: when the field is left, and at the next command. */
import * as Effect from "effect/Effect"
import { NotApplied } from "../../../domain/desktop/errors.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import { isFromPicture } from "../../../domain/desktop/ocr/keys.ts"
import type { Inspection } from "../../../domain/desktop/protocol/looks.ts"
import { can } from "../../../domain/desktop/rules/delivery.ts"
import type { Doubt } from "../../../domain/desktop/rules/doubts.ts"
import * as Leaving from "../../../domain/desktop/rules/leaving.ts"
import type { Step, StepOutcome } from "../../../domain/desktop/steps.ts"
import type { Driver } from "../../../services/desktop/Driver.ts"
import type { BatchRun } from "./BatchRun.ts"
import { deliverTo, find, refreshed } from "./delivering.ts"
import { fieldDoubts, type Followed } from "./fieldDoubts.ts"
import { withMoreToCome } from "./typeStep.ts"

const [WINDOWS_KEPT, FIELDS_KEPT] = [16, 32]

const isOpen = ({ leftAt }: Followed) => leftAt === undefined

const withDoubt = (outcome: StepOutcome, { detail }: Doubt, isOwn: boolean): StepOutcome =>
  outcome.ok
    ? {
        ...outcome,
        confirmed: outcome.confirmed && !isOwn,
        detail: outcome.detail === undefined ? detail : `${outcome.detail}; ${detail}`,
      }
    : outcome

export const makeTypedFields = (driver: Driver["Service"]) => {
  /** By window, since the step that leaves a field often comes in the next call. */
  const byWindow = new Map<string, Array<Followed>>()

  return (host: Host, run: BatchRun) => {
    const id = `${host.id} ${run.batch.window.windowId}`
    const { lookAt, afterTyping, afterStep } = fieldDoubts(driver, host, run)
    let fields = byWindow.get(id) ?? []
    /** The step whose outcome tells of a field: the one that typed in it, else the one that found the doubt. */
    const tellers = new Map<Followed, { readonly index: number; readonly isOwn: boolean }>()
    let pressesCommand = false
    let sparesFocus = false

    const judge = Effect.fnUntraced(function* (one: Followed, move: Leaving.Move, index: number) {
      one.doubt = yield* afterStep(one, index, { move, pressesCommand, sparesFocus, tookFocus: run.tookFocus })
      if (one.doubt && !tellers.has(one)) tellers.set(one, { index, isOwn: false })
    })

    /** Gives a button the focus, as its click would, while the window is still there to show what the app makes of that. */
    const leaveFor = Effect.fnUntraced(function* (step: Step, index: number) {
      if (step.kind !== "click" && step.kind !== "invoke") return step.kind === "key"
      if ("x" in step.target) return true
      const { expected, current } = yield* find(run, step.target)
      if (isFromPicture(expected)) return true
      const target = current ?? (yield* refreshed(run, expected))
      sparesFocus = target.controlType === "MenuItem"
      const open = fields.filter(isOpen)
      const isPlainClick = step.kind === "click" && (step.button ?? "left") === "left"
      const real = open.some(({ typed }) => typed.checks?.needsRealFocus)
      // The click asks for real input, and then comes here again.
      const mayFocus = !real || run.input !== "background"
      if (open.length > 0 && isPlainClick && mayFocus && Leaving.canBeFocusedFirst(target)) {
        const deliver = () => [{ real, calls: [{ kind: "focus" } as const] }]
        const focused = yield* Effect.option(
          withMoreToCome(run, deliverTo(run, { expected, current: target }, { deliver })),
        )
        sparesFocus = focused._tag === "Some" && focused.value.reply.delivered === undefined
        for (const one of open) yield* judge(one, "leaves", index)
      }
      return Leaving.isCommand(target)
    })

    return {
      /** What became of a text between two calls is not the app's answer to it. */
      begin: Effect.forEach(
        fields.filter(isOpen),
        Effect.fnUntraced(function* (one) {
          const field = (yield* lookAt(one.typed.field.key)).now?.element
          if (field) one.typed = { ...one.typed, field }
          else one.leftAt = -1
        }),
      ),

      focused: Effect.map(
        Effect.suspend(() => lookAt(undefined)),
        ({ now }) => now,
      ),

      /** For raw keys, which name no field: takes the one that has the focus for the one that they went into. */
      noteKeys: Effect.fnUntraced(function* (before: Inspection | undefined) {
        const { now } = yield* lookAt(undefined, true)
        if (!now || !can(now.element, "value")) return
        run.typedIn = Leaving.typedText(before?.element.key === now.element.key ? before : undefined, now)
      }),

      /** Fails in place of a step that would submit a text which the app has rejected. */
      before: Effect.fnUntraced(function* (step: Step, index: number) {
        pressesCommand = sparesFocus = false
        run.tookFocus = undefined
        if (fields.length === 0 || Leaving.moveOf(step) !== "submits") return
        // Whatever is wrong with its target, the step itself will say.
        pressesCommand = yield* Effect.orElseSucceed(leaveFor(step, index), () => false)
        const rejected = fields.filter(({ doubt, told }) => doubt?.isRejection && doubt.detail !== told)
        if (!pressesCommand || rejected.length === 0) return
        pressesCommand = false
        const reasons = rejected.map(({ doubt }) => doubt!.detail).join("; ")
        return yield* new NotApplied({
          detail: `nothing was pressed, because ${reasons}. Correct the text, or repeat this step to go on regardless`,
        })
      }),

      after: Effect.fnUntraced(function* (step: Step, index: number, outcome: StepOutcome) {
        const typed = run.typedIn
        run.typedIn = undefined
        for (const one of fields) if (one.typed.field.key === typed?.field.key) tellers.delete(one)
        fields = fields.filter((one) => one.typed.field.key !== typed?.field.key)
        // Text that was not read back may have gone into the same field.
        const move = step.kind === "type" && !typed ? "edits" : Leaving.moveOf(step)
        // A step that fails has often left the field first, and been stopped by the app's answer to that.
        const isCutShort = !outcome.ok && outcome.error._tag === "StaleObservation" && outcome.error.reason === "window"
        const hasSubmitted = outcome.ok && pressesCommand
        for (const one of fields) {
          if (outcome.ok ? isOpen(one) || hasSubmitted : isCutShort && isOpen(one)) {
            yield* judge(one, outcome.ok ? move : "leaves", index)
          }
        }
        if (hasSubmitted || move === "dismisses") fields = fields.filter(isOpen)
        if (!typed?.checks) return
        const one: Followed = { typed }
        one.doubt = yield* afterTyping(one)
        tellers.set(one, { index, isOwn: true })
        fields = [...fields, one].slice(-FIELDS_KEPT)
      }),

      /** The outcomes, with what has since come out about each text. */
      finish: (outcomes: ReadonlyArray<StepOutcome>) => {
        const told = [...outcomes]
        for (const [one, { index, isOwn }] of tellers) {
          if (one.doubt && one.doubt.detail !== one.told) told[index] = withDoubt(told[index]!, one.doubt, isOwn)
          one.told = one.doubt?.detail
        }
        for (const one of fields) if (!isOpen(one)) one.leftAt = -1
        byWindow.delete(id)
        if (fields.length > 0) byWindow.set(id, fields)
        for (const old of [...byWindow.keys()].slice(0, -WINDOWS_KEPT)) byWindow.delete(old)
        return told
      },
    }
  }
}

export type TypedFields = ReturnType<ReturnType<typeof makeTypedFields>>
