/** Follows a batch from window to dialog and back, and records its steps with what the app answered. */
import * as Effect from "effect/Effect"
import type { Action } from "../../domain/desktop/actions.ts"
import { characterOf, isTyping } from "../../domain/desktop/keyChord.ts"
import { namesPassword } from "../../domain/desktop/labels.ts"
import type { Basis, Observation, Seen } from "../../domain/desktop/Observation.ts"
import type { PlannedStep } from "../../domain/desktop/planSteps.ts"
import type { Element, Snapshot, WindowInfo } from "../../domain/desktop/protocol/shapes.ts"
import { shownEntry, stepEntries } from "../../domain/desktop/recording/entries.ts"
import { type Entry, windowEntry } from "../../domain/desktop/recording/Entry.ts"
import { enteredIn } from "../../domain/desktop/recording/script.ts"
import { mayBePassword } from "../../domain/desktop/rules/delivery.ts"
import { isPlainField } from "../../domain/desktop/rules/echo.ts"
import { asksForPassword, isPictured } from "../../domain/desktop/rules/passwordPrompts.ts"
import type { BatchResult, StepTrace } from "../../domain/desktop/steps.ts"
import { overlap } from "../../domain/desktop/geometry.ts"
import { sameWindow } from "../../domain/desktop/targets.ts"
import type { Desktop } from "../../services/desktop/Desktop.ts"
import { record, Recorder } from "../../services/desktop/Recorder.ts"
import { ownerAsSeen } from "./stateAfter.ts"

interface Planned {
  readonly basis: Basis
  readonly actions: ReadonlyArray<Action>
  readonly planned: ReadonlyArray<PlannedStep>
  readonly hardware: boolean
}

const isSurface = (window: WindowInfo | undefined): window is WindowInfo =>
  window?.kind === "dialog" || window?.kind === "window"

const isForPasswords = ({ element, traits = [] }: Seen) =>
  mayBePassword({ ...element, traits }) || (element.controlType === "Edit" && namesPassword(element.name))

const namesIn = (observations: ReadonlyArray<Observation>) =>
  new Set(observations.flatMap(({ seen }) => seen.map(({ exactName, element }) => exactName ?? element.name)))

/**
 * In a picture, a text also comes back when a dialog stops covering it. So it is new only if a read that is still
 * kept saw its place. Icons are read differently from time to time, so a text that repeats what was entered comes first.
 */
const newTexts = (now: Snapshot, before: Observation, { others }: Basis, entered: ReadonlyArray<string>) => {
  const lately = namesIn([before])
  const earlier = now.picture ? others.filter(({ window }) => window.windowId === now.window.windowId) : []
  const ever = namesIn(earlier)
  const wasHidden = ({ rect }: Element) =>
    [before, ...earlier].every(({ picture }) => picture?.covers.some((cover) => overlap(cover, rect)))
  const unseen = now.elements.filter(({ name }) => !lately.has(name) && !ever.has(name))
  const echoes = now.picture ? shownEntry(unseen, ({ name }) => !entered.some((value) => name.includes(value))) : []
  return echoes.length > 0 ? echoes : shownEntry(unseen, wasHidden)
}

const recordedOn = Effect.fnUntraced(function* ({ id }: Observation["host"]) {
  return (yield* (yield* Recorder).recordings).find(({ host }) => host.id === id)?.entries ?? []
})

/** An app that has just been started may have shown its window before its title, as a browser does. */
const withSettledTitle = Effect.fnUntraced(function* (desktop: Desktop["Service"], { host, window }: Observation) {
  if ((yield* recordedOn(host)).at(-1)?.kind !== "launch") return window
  const now = yield* Effect.option(desktop.request(host, "window", { window: { windowId: window.windowId } }))
  return now._tag === "Some" ? { ...window, title: now.value.result.title } : window
})

export const recordSteps = Effect.fnUntraced(function* (
  desktop: Desktop["Service"],
  { basis, actions, planned, hardware }: Planned,
) {
  const { host } = basis.cited
  const cited = yield* withSettledTitle(desktop, basis.cited)
  const seenBefore = basis.cited.seen.map(({ element }) => element)
  const entries: Array<Entry> = []
  /** The cited window, then the dialogs that the batch has opened and not closed. */
  let open = [cited]
  let lastKind: string | undefined
  let hasActed = false

  const treeWith = (key: string | undefined) =>
    (sameWindow(basis).find(({ seen }) => seen.some((known) => known.key === key))?.seen ?? []).map(
      ({ element, key: own, exactName, traits = [] }) => ({
        ...element,
        traits,
        key: own,
        name: exactName ?? element.name,
      }),
    )

  const isOpen = ({ windowId }: WindowInfo) => open.some((window) => window.windowId === windowId)

  /** An error box often has the title and the buttons of the box that was recorded, so its text is kept too. */
  const enter = Effect.fnUntraced(function* (window: WindowInfo, listed?: Snapshot) {
    entries.push(windowEntry(window))
    if (isOpen(window)) return
    open.push(window)
    if (window.kind !== "dialog") return
    const reading = desktop.read(host, { window: { windowId: window.windowId }, search: { controlType: "Text" } })
    entries.push(...shownEntry((listed ?? (yield* Effect.orElseSucceed(reading, () => undefined)))?.elements ?? []))
  })

  const arrivalOf = Effect.fnUntraced(function* ({ step, outcome, element, after, foundIn }: StepTrace, index: number) {
    const isKey = step.kind === "key" && isTyping(step.chord)
    const text = step.kind === "type" ? step.text : isKey ? characterOf(step.chord) : ""
    if (text === "" || !outcome.ok || planned[index]!.secretName !== undefined) return "plain"
    if (outcome.confirmed && isPlainField(after) && !text.includes("\t")) return "plain"
    const window = foundIn ?? open.at(-1) ?? cited
    const within = step.kind === "type" && step.target && element && isPictured(element) ? element.rect : undefined
    // An earlier step may have opened a dialog, and a search or a page shows only a part of the window.
    const isKnown = !hasActed && !basis.cited.cut && Object.keys(basis.cited.view).length === 0
    const now = isKey && !isKnown ? yield* Effect.option(desktop.focusIn(host, window)) : undefined
    if (now?._tag === "None") return "unseen"
    const isAsked =
      now?.value.mayBePassword || (!within && (asksForPassword(seenBefore) || basis.cited.seen.some(isForPasswords)))
    const before = { element, mayBePassword: isAsked, shown: within ? [] : seenBefore, isOutdated: hasActed }
    return yield* desktop.arrivalOf(host, { windowId: window.windowId, text, isKey, before, after, within })
  })

  const afterStep = Effect.fnUntraced(function* (trace: StepTrace, index: number) {
    const { step, outcome, foundIn, awaited, sight } = trace
    const done = { action: actions[index]!, planned: planned[index]!, trace, hardware, treeWith }
    const own = stepEntries({ ...done, arrival: yield* arrivalOf(trace, index) })
    hasActed ||= step.kind !== "sleep" && step.kind !== "wait"
    lastKind = outcome.ok ? step.kind : undefined
    if (!outcome.ok) return void entries.push(...own)
    const byId = "target" in step && step.target !== undefined && !("selector" in step.target)
    const place = step.kind === "wait" ? awaited : byId || step.kind === "window" ? cited : foundIn
    const window = isSurface(place) ? place : (open.at(-1) ?? cited)
    // The script reaches a dialog through its window.
    if (entries.length === 0) entries.push(windowEntry(cited))
    if (step.kind !== "sleep" && !isOpen(window) && step.kind !== "wait") open.push(window)
    if (step.kind !== "sleep") yield* enter(window)
    entries.push(...own)
    if (sight === undefined) return
    const isOfCited = sight.windowId === cited.windowId
    const stillOpen = [...(sight.window ? [sight.window] : []), ...sight.opened].map(({ windowId }) => windowId)
    // A dialog that was open before the batch is not among `opened`, but shows by blocking the window.
    const isClosed = ({ windowId }: WindowInfo) =>
      !stillOpen.includes(windowId) &&
      (windowId === sight.windowId || (isOfCited && (sight.window?.enabled !== false || sight.opened.length > 0)))
    for (const { windowId } of open.filter(isClosed).toReversed()) entries.push({ kind: "closed", windowId })
    open = open.filter((other) => !isClosed(other))
    for (const opened of sight.opened.filter((other) => isSurface(other) && !isOpen(other))) {
      yield* enter(
        opened,
        sight.openedSnapshots?.find(({ window: { windowId } }) => windowId === opened.windowId),
      )
    }
  })

  /** What the app wrote in answer to the last press is what a script checks its work by. */
  const answer = (
    { snapshot, ownerSnapshot, closed, opened }: BatchResult,
    entered: ReadonlyArray<string>,
  ): ReadonlyArray<Entry> => {
    if (!["click", "key", "invoke"].includes(lastKind ?? "") || opened.length > 0) return []
    const [now, before] = closed ? [ownerSnapshot, ownerAsSeen(basis)] : [snapshot, basis.cited]
    const texts = now?.window.enabled && before ? newTexts(now, before, basis, entered) : []
    return now && texts.length > 0 ? [windowEntry(now.window), ...texts] : []
  }

  return {
    afterStep,
    /** Without a result, the batch was cut short. */
    finish: Effect.fnUntraced(function* (result: BatchResult | undefined) {
      const entered = enteredIn([...(yield* recordedOn(host)), ...entries])
      yield* record(host, [...entries, ...(result ? answer(result, entered) : [])])
    }),
  }
})
