/** The window or dialog that a script works in. Each step waits for it to be as the script expects, or fails. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { quotedLabel } from "../../../../domain/desktop/labels.ts"
import { asSeen } from "../../../../domain/desktop/ocr/likeness.ts"
import type { Element, Snapshot, WindowInfo } from "../../../../domain/desktop/protocol/shapes.ts"
import { is } from "../../../../domain/desktop/rules/delivery.ts"
import { disabled } from "../../../../domain/desktop/rules/staleness.ts"
import type { Selector } from "../../../../domain/desktop/steps.ts"
import { fileNameOf } from "../../../../domain/desktop/windowRules.ts"
import { Fault } from "../../../../domain/vimina/vma/Fault.ts"
import { fitsPattern, longestWordOf } from "../../../../domain/vimina/vma/wildcards.ts"
import { windowWords } from "../windows.ts"
import { freshAnswers } from "./freshAnswers.ts"
import type { ScriptContext } from "./ScriptContext.ts"

const POLL_MS = 50
const MAX_LISTED = 6

type Failure = { readonly message: string }
/** A failed result is a reason to look again, and the error if time runs out. */
export type Look<A> = Effect.Effect<Result.Result<A, Failure>, Failure>

interface Answer {
  readonly fresh: boolean
  readonly fits: (text: string) => boolean
  readonly timeoutMs: number | undefined
}

const leftOver = new Fault(
  "That text was there before the press and has not changed, and the form was not emptied, so nothing shows that the app took this record. If the app never shows more, check something else, or delete fresh=true.",
)
const notYet = (problem: string) => Result.fail(new Fault(problem))
const listed = (texts: ReadonlyArray<string>) => texts.slice(0, MAX_LISTED).map(quotedLabel).join(", ")

export const windowInUse = (context: ScriptContext, defaultTimeoutMs: number) => {
  const { desktop, host, run } = context
  /** The window first, then the dialogs that the script has named and that are still open. */
  let named: Array<WindowInfo> = []
  let current: WindowInfo | undefined
  let closing: WindowInfo | undefined
  /** Dialogs that stood beside the window before the script came to it. */
  let bystanders: ReadonlyArray<WindowInfo> = []

  const inUse = Effect.suspend(() =>
    current ? Effect.succeed(current) : Effect.fail(new Fault("No window is in use. Call useWindow(title) first.")),
  )

  const patiently = Effect.fnUntraced(function* <A>(look: Look<A>, timeoutMs = defaultTimeoutMs) {
    for (let left = timeoutMs; ; yield* run.rest(POLL_MS)) {
      const start = yield* Clock.currentTimeMillis
      const seen = yield* look
      // Time in which the script is paused does not count.
      left -= (yield* Clock.currentTimeMillis) - start + POLL_MS
      if (Result.isSuccess(seen) || left <= 0) return yield* Effect.fromResult(seen)
    }
  })

  /** `undefined` once it has closed. */
  const glance = ({ windowId }: WindowInfo) =>
    Effect.catchTag(
      desktop.read(host, { window: { windowId }, maxElements: 1, maxDepth: 1 }),
      ["NotFound", "StaleObservation"],
      () => Effect.undefined,
    )

  /** The texts that were read from a picture. */
  const pictured = new Set<string>()

  const textsIn = ({ windowId }: WindowInfo, name = "") =>
    desktop.read(host, { window: { windowId }, search: { controlType: "Text", ...(name && { name }) } }).pipe(
      Effect.map(({ elements }) => {
        for (const text of elements) if (is(text, "ocr")) pictured.add(text.name)
        return elements.map((text) => text.name).filter(Boolean)
      }),
      Effect.catchTag(["NotFound", "StaleObservation", "AppHung"], () => Effect.succeed([])),
    )

  const answers = freshAnswers(context, textsIn)

  const isAmong = (windows: ReadonlyArray<WindowInfo>, { windowId }: WindowInfo) =>
    windows.some((window) => window.windowId === windowId)

  const strayDialogs = ({ popups }: Snapshot) =>
    popups.filter((popup) => popup.kind === "dialog" && !isAmong([...named, ...bystanders], popup))

  /** What stands in the way of working in that window. */
  const obstacleIn = Effect.fnUntraced(function* (snapshot: Snapshot) {
    const [stray] = strayDialogs(snapshot)
    if (stray === undefined)
      return snapshot.window.enabled ? undefined : notYet(`A dialog blocks ${windowWords(snapshot.window)}.`)
    const texts = yield* textsIn(stray)
    const says = texts.length > 0 ? ` It says: ${listed(texts)}.` : ""
    return notYet(`The app has opened the dialog ${quotedLabel(stray.title)}, which the script does not expect.${says}`)
  })

  const obstacle = Effect.gen(function* () {
    const window = yield* inUse
    const snapshot = yield* glance(window)
    if (snapshot) return yield* obstacleIn(snapshot)
    return yield* Effect.fail(new Fault(`The window ${windowWords(window)} has closed.`))
  })

  /** A dialog in the way explains a miss better than the miss does. */
  const missed = (failure: Failure) => Effect.map(obstacle, (found) => found ?? Result.fail(failure))

  const ready = Effect.andThen(patiently(Effect.map(obstacle, (found) => found ?? Result.void)), inUse)

  const openWindows = Effect.map(desktop.request(host, "windows", {}), ({ result }) => result.windows)

  const useWindow = Effect.fnUntraced(function* (title: string, program: string, timeoutMs?: number) {
    const isOfProgram = ({ executablePath }: WindowInfo) =>
      program === "" || fitsPattern(program, fileNameOf(executablePath ?? ""))
    const look = Effect.map(openWindows, (all) => {
      const ofProgram = all.filter(isOfProgram)
      const fitting = ofProgram.filter((window) => fitsPattern(title, window.title))
      // A message box often has its app's title.
      const [only, ...others] = fitting.filter(({ ownerId }) => fitting.every(({ windowId }) => windowId !== ownerId))
      if (only && others.length === 0) return Result.succeed(only)
      const what = `titled ${quotedLabel(title)}${program && ` of ${quotedLabel(program)}`}`
      if (only) return notYet(`There are ${others.length + 1} windows ${what}. Close all but one.`)
      const open = listed((ofProgram.length > 0 ? ofProgram : all).map((window) => window.title))
      return notYet(`No window ${what} is open. Open are: ${open || "none"}. In a title, * stands for any text.`)
    })
    current = yield* patiently(look, timeoutMs)
    named = [current]
    const snapshot = yield* glance(current)
    bystanders = snapshot?.window.enabled ? snapshot.popups : []
  })

  const useDialog = Effect.fnUntraced(function* (title: string, timeoutMs?: number) {
    yield* inUse
    const look = Effect.map(Effect.forEach(named, glance), (snapshots) => {
      const dialogs = snapshots.flatMap((seen) => seen?.popups ?? []).filter(({ kind }) => kind === "dialog")
      const found = dialogs.find((dialog) => dialog.enabled && fitsPattern(title, dialog.title))
      return found ? Result.succeed(found) : notYet(`The dialog ${quotedLabel(title)} did not open.`)
    })
    current = yield* patiently(
      Effect.flatMap(look, (seen): Look<WindowInfo> =>
        Result.isSuccess(seen) ? Effect.succeed(seen) : missed(seen.failure),
      ),
      timeoutMs,
    )
    if (!isAmong(named, current)) named.push(current)
  })

  /** Afterwards the script is in the dialog or window that it was in before. */
  const expectClosed = Effect.fnUntraced(function* (timeoutMs?: number) {
    const window = yield* inUse
    const look = Effect.flatMap(glance(window), (snapshot): Look<void> => {
      if (snapshot === undefined) return Effect.succeed(Result.void)
      return Effect.map(obstacleIn(snapshot), (found) => found ?? notYet(`${windowWords(window)} is still open.`))
    })
    yield* patiently(look, timeoutMs)
    named = named.filter(({ windowId }) => windowId !== window.windowId)
    current = named.at(-1)
  })

  /** The one element that the selector means, once it is there. */
  const find = Effect.fnUntraced(function* (selector: Selector, { toActOn }: { readonly toActOn: boolean }) {
    const { windowId } = yield* inUse
    const look: Look<Element> = desktop.read(host, { window: { windowId }, root: { selector }, maxElements: 1 }).pipe(
      Effect.flatMap((snapshot) =>
        Effect.map(obstacleIn(snapshot), (found) => {
          const element = snapshot.elements[0]
          if (found || element === undefined) return found ?? notYet("The element could not be read.")
          const refusal = toActOn ? disabled(element) : undefined
          return refusal ? Result.fail(refusal) : Result.succeed(element)
        }),
      ),
      Effect.catchTag("AppHung", (busy) => Effect.succeed(Result.fail(busy))),
      Effect.catchTag(["NotFound", "StaleObservation"], missed),
    )
    return yield* patiently(look)
  })

  /** `look`, but with `fresh` it is not met by texts that were there before the script's presses. */
  const expectAnswer = Effect.fnUntraced(function* (look: Look<void>, { fresh, fits, timeoutMs }: Answer) {
    const window = yield* inUse
    // The order matters: a text that goes between the two looks must not count as an answer.
    const freshLook = Effect.flatMap(answers.isLeftOver(window, fits), (isOld) => (isOld ? missed(leftOver) : look))
    yield* patiently(fresh ? freshLook : look, timeoutMs)
    answers.noteAnswered(window)
  })

  const expectText = Effect.fnUntraced(function* (pattern: string, fresh: boolean, timeoutMs?: number) {
    const window = yield* inUse
    const fits = (text: string) =>
      fitsPattern(pattern, text) || (pictured.has(text) && fitsPattern(asSeen(pattern), asSeen(text)))
    const look = Effect.flatMap(textsIn(window, longestWordOf(pattern)), (texts): Look<void> => {
      if (texts.some(fits)) return Effect.succeed(Result.void)
      return Effect.flatMap(textsIn(window), (all): Look<void> => {
        if (all.some(fits)) return Effect.succeed(Result.void)
        // A status line comes last.
        const last = listed(all.slice(-MAX_LISTED)) || "none"
        return missed(new Fault(`The text ${quotedLabel(pattern)} did not appear. The last are: ${last}.`))
      })
    })
    yield* expectAnswer(look, { fresh, fits, timeoutMs })
  })

  return {
    answers,
    expectAnswer,
    inUse,
    ready,
    patiently,
    missed,
    openWindows,
    useWindow,
    backToWindow: Effect.map(inUse, () => void (current = named[0])),
    useDialog,
    expectClosed,
    expectText,
    find,
    letClose: Effect.sync(() => void (closing = current)),
    /** The last step may have been answered with an error box, or with a crash. */
    lastCheck: patiently(
      Effect.gen(function* () {
        const [main] = named
        const snapshots = yield* Effect.forEach(named, glance)
        if (main && main !== closing && snapshots[0] === undefined) {
          const problem = `The window ${windowWords(main)} has closed. If it is meant to, end with expectClosed().`
          return yield* Effect.fail(new Fault(problem))
        }
        const open = snapshots.filter((snapshot) => snapshot !== undefined)
        const troubled = open.find((snapshot) => strayDialogs(snapshot).length > 0)
        return (troubled && (yield* obstacleIn(troubled))) ?? Result.void
      }),
    ),
  }
}
