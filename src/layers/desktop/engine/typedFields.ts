/** Follows each field that was typed in until the app has had its say: when the field is left, and at the next command. */
import * as Effect from "effect/Effect"
import { NotApplied } from "../../../domain/desktop/errors.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import { isFromPicture } from "../../../domain/desktop/ocr/keys.ts"
import type { Inspection } from "../../../domain/desktop/protocol/looks.ts"
import { can, inBackground } from "../../../domain/desktop/rules/delivery.ts"
import type { Doubt, Followed } from "../../../domain/desktop/rules/doubts.ts"
import * as Leaving from "../../../domain/desktop/rules/leaving.ts"
import type { Step, StepOutcome } from "../../../domain/desktop/steps.ts"
import type { Driver } from "../../../services/desktop/Driver.ts"
import type { FollowedFields } from "../../../services/desktop/FollowedFields.ts"
import type { BatchRun } from "./BatchRun.ts"
import { asFound, deliverTo, find, type Found, refreshed } from "./delivering.ts"
import { fieldDoubts } from "./fieldDoubts.ts"

const FIELDS_KEPT = 32

const isOpen = ({ leftAt }: Followed) => leftAt === undefined

const withDoubt = (outcome: StepOutcome, { detail }: Doubt, isOwn: boolean): StepOutcome =>
  outcome.ok
    ? {
        ...outcome,
        confirmed: outcome.confirmed && !isOwn,
        detail: outcome.detail === undefined ? detail : `${outcome.detail}; ${detail}`,
      }
    : outcome

export const makeTypedFields = (driver: Driver["Service"], memory: FollowedFields["Service"]) =>
  Effect.fnUntraced(function* (host: Host, run: BatchRun) {
    const { windowId, processId } = run.batch.window
    const id = `${host.id} ${processId} ${windowId}`
    const { lookAt, afterTyping, afterStep } = fieldDoubts(driver, host, run)
    const recalled = yield* memory.recall(id)
    let fields = recalled
    /** The step whose outcome tells of a field: the one that typed in it, else the one that found the doubt. */
    const tellers = new Map<Followed, { readonly index: number; readonly isOwn: boolean }>()
    let pressesCommand = false
    let sparesFocus = false

    const judge = Effect.fnUntraced(function* (one: Followed, move: Leaving.Move, index: number) {
      one.doubt = yield* afterStep(one, index, {
        move,
        pressesCommand,
        sparesFocus,
        tookFocus: run.notes.tookFocus,
        wasBlocked: one.isBlocked === true,
      })
      if (one.doubt && !tellers.has(one)) tellers.set(one, { index, isOwn: false })
    })

    /** Gives a button the focus, as its click would, while the window is still there to show what the app makes of that. */
    const focusFirst = Effect.fnUntraced(function* (button: Found, index: number) {
      const open = fields.filter(isOpen)
      const real = open.some(({ typed }) => typed.checks?.needsRealFocus)
      // The click asks for real input, and then comes here again.
      if (open.length === 0 || (real && run.input === "background")) return
      const deliver = () => [{ real, calls: [{ kind: "focus" } as const] }]
      const focused = yield* Effect.option(run.withMoreToCome(deliverTo(run, button, { deliver })))
      sparesFocus = focused._tag === "Some" && focused.value.reply.delivered === undefined
      for (const one of open) yield* judge(one, "leaves", index)
    })

    /** Before a command that cannot be given the focus first, such as Enter. */
    const commitFirst = Effect.fnUntraced(function* (index: number) {
      for (const one of fields.filter((each) => isOpen(each) && each.typed.checks?.commits)) {
        const deliver = () => [inBackground([{ kind: "commit" }])]
        yield* Effect.ignore(run.withMoreToCome(deliverTo(run, asFound(one.typed.field), { deliver })))
        yield* judge(one, "leaves", index)
      }
    })

    /** Lets the app have its say before a step that presses a command. True if the step does. */
    const leaveFor = Effect.fnUntraced(function* (step: Step, index: number) {
      if (step.kind !== "click" && step.kind !== "invoke" && step.kind !== "key") return false
      const found = step.kind === "key" || "x" in step.target ? undefined : yield* find(run, step.target)
      if (found && !isFromPicture(found.expected)) {
        const current = found.current ?? (yield* refreshed(run, found.expected))
        sparesFocus = Leaving.sparesFocus(current)
        if (!Leaving.isCommand(current)) return false
        if (step.kind === "click" && (step.button ?? "left") === "left" && Leaving.canBeFocusedFirst(current)) {
          return yield* Effect.as(focusFirst({ ...found, current }, index), true)
        }
      }
      return yield* Effect.as(commitFirst(index), true)
    })

    return {
      /** What became of a text between two calls is not the app's answer to it. */
      begin: Effect.forEach(
        fields.filter(isOpen),
        Effect.fnUntraced(function* (one) {
          const { now, isBlocked } = yield* lookAt(one.typed.field.key)
          one.isBlocked = isBlocked
          if (now) one.typed = { ...one.typed, field: now.element }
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
        run.notes.typedIn = Leaving.typedText(before?.element.key === now.element.key ? before : undefined, now)
      }),

      /** Fails in place of a step that would submit a text which the app has rejected. */
      before: Effect.fnUntraced(function* (step: Step, index: number) {
        pressesCommand = sparesFocus = false
        if (fields.length === 0 || Leaving.moveOf(step) !== "submits") return
        // Whatever is wrong with its target, the step itself will say.
        pressesCommand = yield* Effect.orElseSucceed(leaveFor(step, index), () => false)
        const rejected = fields.filter(({ doubt, told }) => doubt?.isRejection && doubt.sign !== told)
        if (!pressesCommand || rejected.length === 0) return
        pressesCommand = false
        const reasons = rejected.map(({ doubt }) => doubt!.detail).join("; ")
        return yield* new NotApplied({
          detail: `nothing was pressed, because ${reasons}. Correct the text, or repeat this step to go on regardless`,
        })
      }),

      after: Effect.fnUntraced(function* (step: Step, index: number, outcome: StepOutcome) {
        const typed = run.notes.typedIn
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
        if (hasSubmitted) for (const one of fields) one.typed = { ...one.typed, isSubmitted: true }
        if (hasSubmitted || move === "dismisses") fields = fields.filter(isOpen)
        if (!typed?.checks) return
        const one: Followed = { typed }
        one.doubt = yield* afterTyping(one)
        tellers.set(one, { index, isOwn: true })
        fields = [...fields, one].slice(-FIELDS_KEPT)
      }),

      /** The outcomes, with what has since come out about each text. */
      finish: Effect.fnUntraced(function* (outcomes: ReadonlyArray<StepOutcome>) {
        const told = [...outcomes]
        for (const [one, { index, isOwn }] of tellers) {
          if (one.doubt && one.doubt.sign !== one.told) told[index] = withDoubt(told[index]!, one.doubt, isOwn)
          one.told = one.doubt?.sign
        }
        for (const one of fields) {
          if (!isOpen(one)) one.leftAt = -1
          one.isBlocked = false
        }
        if (fields.length + recalled.length > 0) yield* memory.keep(id, fields)
        return told
      }),
    }
  })

export type TypedFields = Effect.Success<ReturnType<ReturnType<typeof makeTypedFields>>>
