/** The `type` step: into an element, a field of a picture, or whatever has the focus. */
import * as Effect from "effect/Effect"
import { NeedsRealInput, NotApplied } from "../../../domain/desktop/errors.ts"
import { isFromPicture } from "../../../domain/desktop/ocr/keys.ts"
import type { Element } from "../../../domain/desktop/protocol/shapes.ts"
import * as Deliver from "../../../domain/desktop/rules/delivery.ts"
import { typedText } from "../../../domain/desktop/rules/leaving.ts"
import { confirmed, sent } from "../../../domain/desktop/rules/readBack.ts"
import { wholeFilter } from "../../../domain/desktop/rules/selectors.ts"
import * as Stale from "../../../domain/desktop/rules/staleness.ts"
import * as Typing from "../../../domain/desktop/rules/typing.ts"
import { typeInPicture } from "../../../domain/desktop/rules/typingInPicture.ts"
import type * as S from "../../../domain/desktop/steps.ts"
import { hasMarker } from "../../../domain/secrets/redact.ts"
import { restoreSecrets } from "../../../domain/secrets/restore.ts"
import { type BatchRun } from "./BatchRun.ts"
import { behindFace, editorIn, openEditor } from "./cellEditors.ts"
import { fieldsMeant } from "./fieldFinding.ts"
import { asExpected } from "./finding.ts"
import { dropOldText } from "./oldText.ts"
import { hasOnlyPicture, locateInPicture, untilDrawn } from "./pictureSteps.ts"
import { requireInRange } from "./rangeChecks.ts"
import {
  SHORT_VALUE,
  asFound,
  type Found,
  type Delivered,
  inspect,
  refreshed,
  find,
  attempt,
  deliverTo,
  deliver,
  hasFailed,
  outcomeOf,
} from "./delivering.ts"

const focusedField = Effect.fnUntraced(function* (run: BatchRun, input: S.InputMode) {
  // The real focus is only known once the window is in front.
  if (input === "real") yield* run.prepare([{ real: true, calls: [] }])
  const current = yield* inspect(run, undefined, SHORT_VALUE)
  if (current === undefined) {
    // A canvas that has the keyboard is no element, and GTK tells of no focus in a window that is not in front.
    if (input !== "background" || (yield* hasOnlyPicture(run))) return undefined
    return yield* new NeedsRealInput({ detail: "no element says that it has the focus" })
  }
  return asFound(current)
})

/** A Windows Forms spinner has no text itself. It holds a field and two arrows. */
const fieldOfSpinner = Effect.fnUntraced(function* (run: BatchRun, spinner: Found) {
  const known = spinner.current ?? spinner.expected.assumed
  if (known?.patterns.includes("value")) return spinner
  const current = spinner.current ?? (yield* refreshed(run, spinner.expected))
  const field = Deliver.can(current, "value") ? undefined : yield* editorIn(run, current.key)
  const found: Found = field ? { expected: asExpected(field) } : { ...spinner, current }
  return found
})

/** Puts the old text back unless the field has changed again, and says what it holds in the end. */
export const afterFailedWrite = Effect.fnUntraced(function* (
  run: BatchRun,
  step: Pick<S.StepOf<"type">, "rollback" | "secret">,
  failed: Delivered,
) {
  const { finding, real, after } = failed
  const before = failed.reply.before?.element.value
  if (before === undefined || after?.value === undefined || after.value === before) return outcomeOf(failed)
  let now: string | undefined = after.value
  if (step.rollback && Typing.canRestore(after, real) && before.length < Typing.MAX_READ_BACK - 1) {
    const undone = yield* Effect.option(
      deliverTo(run, asFound(after), {
        deliver: () => [Deliver.inBackground([Typing.restoring(after, before)], Typing.holdsAgain(before))],
        look: { maxValueLength: Typing.MAX_READ_BACK },
        guards: after.checksum === undefined ? [] : [Stale.sameText(after.key, after.checksum)],
      }),
    )
    now = undone._tag === "Some" ? undone.value.after?.value : undefined
  }
  const restored = now === before
  const holds =
    now === undefined ? "What it holds now is not known" : `It now holds ${Typing.textWords(step, after, now)}`
  const detail = restored
    ? finding.detail!
    : `${finding.detail}. ${holds}; before, it held ${Typing.textWords({}, after, before)}`
  const outcome: S.StepOutcome = { ok: false, error: new NotApplied({ detail }), restored }
  return outcome
})

/** Keys do not find a choice that is an app's own object, and a closed box has none to click. A person opens it. */
const pickChoice = Effect.fnUntraced(function* (
  run: BatchRun,
  step: S.StepOf<"type">,
  box: Element,
  failure: S.StepOutcome,
) {
  const opening = (pattern: "expand" | "collapse") =>
    deliverTo(run, { expected: asExpected(box) }, { deliver: (subject) => Deliver.byPattern(subject!, pattern) })
  const opened = yield* Effect.option(run.withMoreToCome(opening("expand")))
  if (opened._tag === "None") return failure
  const filter = wholeFilter({ controlType: "ListItem", name: step.text })
  const { snapshot } = yield* run.look({
    list: { root: { key: box.key }, filter, skip: 0, take: 2, maxDepth: 2, maxValueLength: 0 },
  })
  const [choice, twin] = snapshot?.elements ?? []
  if (choice === undefined || twin !== undefined) return yield* Effect.as(Effect.ignore(opening("collapse")), failure)
  const click: S.StepOf<"click"> = { kind: "click", target: asExpected(choice) }
  const clicked = yield* deliverTo(run, asFound(choice), {
    deliver: (subject) => Deliver.click(click, run.input, subject),
  })
  const shown = (yield* inspect(run, box.key, SHORT_VALUE))?.value
  return outcomeOf({ ...clicked, finding: shown === choice.name ? confirmed : sent("its choice was clicked") })
})

/** Into a field of a picture, or into a window that cannot say what has the focus. */
const typeBlind = Effect.fnUntraced(function* (run: BatchRun, step: S.StepOf<"type">, expected?: S.ExpectedElement) {
  // A picture cannot give back the secret that a marker stands for.
  if (!step.secret) yield* Effect.fromResult(restoreSecrets(step.text, ""))
  const field = expected && (yield* locateInPicture(run, expected))
  const calls = typeInPicture(step, run.input, field?.element)
  if ("_tag" in calls) return yield* calls
  if (field && calls.aiming.length > 0) {
    yield* run.withMoreToCome(deliver(run, field, { deliver: () => [{ real: true, calls: calls.aiming }] }))
    // Text may travel another way than clicks and keys, as it does to Tk, and would overtake them.
    yield* untilDrawn(run, field)
  }
  const isEmptied =
    field?.element && calls.replaces && (yield* run.withMoreToCome(dropOldText(run, field, field.element)))
  // With nothing selected, Delete would join the next line to this one.
  const typing = isEmptied && step.text === "" ? [] : calls.typing
  const typed = yield* attempt(run, { window: field?.window, guards: [], ways: [{ real: true, calls: typing }] })
  return "outdated" in typed ? yield* Stale.keepsChanging() : outcomeOf(typed)
})

export const type = Effect.fnUntraced(function* (run: BatchRun, asked: S.StepOf<"type">, input: S.InputMode) {
  const { target } = asked
  const suiting = target && "selector" in target ? fieldsMeant(run.send, target.selector) : undefined
  let found = yield* target ? find(run, target, run.batch.window, suiting) : focusedField(run, input)
  if (found === undefined || isFromPicture(found.expected)) return yield* typeBlind(run, asked, found?.expected)
  if (found.expected.controlType === "Spinner") found = yield* fieldOfSpinner(run, found)
  const number = Typing.numberOf(asked)
  if (number !== undefined) yield* requireInRange(run, found, number, "typed")
  let step = asked
  const guards: Array<Stale.Guard> = []
  const restoresSecrets = !asked.secret && hasMarker(asked.text)
  if (restoresSecrets || (asked.mode === "fill" && found.current === undefined)) {
    const current = yield* refreshed(run, found.expected, Typing.MAX_READ_BACK)
    found = { ...found, current }
    if (current.checksum !== undefined) guards.push(Stale.sameText(current.key, current.checksum))
  }
  if (restoresSecrets) {
    // Real keys may replace a selection of the whole text. Anything else that adds text would copy the secret.
    const replaces = asked.mode === "insert" ? input === "real" : asked.mode !== "append"
    const text = yield* Effect.fromResult(restoreSecrets(asked.text, (replaces && found.current?.value) || ""))
    if (text !== asked.text) step = { ...asked, text, secret: "any field" }
  }
  let planned: Deliver.Subject | undefined
  const write = (field: Found, guards: ReadonlyArray<Stale.Guard> = []) =>
    deliverTo(run, field, {
      deliver: (subject) => Typing.type(step, input, (planned = subject!)),
      look: { maxValueLength: Typing.MAX_READ_BACK },
      guards,
    }).pipe(
      // Asking for real input would not help such a text.
      Effect.mapError((error) =>
        error._tag === "NeedsRealInput" && planned && Typing.hasNoRealWay(step, input, planned)
          ? Typing.wouldLeave(planned)
          : error,
      ),
    )
  if (found.expected.controlType === "ComboBox") {
    found = yield* run.withMoreToCome(behindFace(run, found, input))
  }
  let delivered = yield* write(found, guards)
  const cell = delivered.real && hasFailed(delivered.finding) && delivered.after
  if (cell && Typing.stayedClosed(step, delivered.reply.before?.element, cell)) {
    const editor = yield* run.withMoreToCome(openEditor(run, cell))
    if (editor) delivered = yield* write({ expected: asExpected(editor) })
  }
  const { finding, after } = delivered
  if (!hasFailed(finding)) {
    const { reply, inspected } = delivered
    run.notes.typedIn = inspected && {
      ...typedText(reply.before, inspected),
      ...(step.secret && { secret: step.secret }),
    }
    return outcomeOf(delivered)
  }
  const failure = yield* afterFailedWrite(run, step, delivered)
  return after && Typing.mayBeChoice(step, after) && delivered.real
    ? yield* pickChoice(run, step, after, failure)
    : failure
})
