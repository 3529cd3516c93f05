/** Follows a batch from window to dialog and back, and records its steps with what the app answered. */
import * as Effect from "effect/Effect"
import type { Action } from "../../domain/desktop/actions.ts"
import { overlap } from "../../domain/desktop/geometry.ts"
import { namesPassword } from "../../domain/desktop/labels.ts"
import type { Basis, Observation } from "../../domain/desktop/Observation.ts"
import type { PlannedStep } from "../../domain/desktop/planSteps.ts"
import type { Snapshot, WindowInfo } from "../../domain/desktop/protocol/shapes.ts"
import { shownEntry, stepEntries } from "../../domain/desktop/recording/entries.ts"
import { type Entry, windowEntry } from "../../domain/desktop/recording/Entry.ts"
import { can, mayBePassword } from "../../domain/desktop/rules/delivery.ts"
import {
  asksForPassword,
  echoes,
  looksLikePassword,
  marksNoPasswords,
  waitsForCommand,
} from "../../domain/desktop/rules/passwordPrompts.ts"
import type { BatchResult, StepTrace } from "../../domain/desktop/steps.ts"
import { sameWindow } from "../../domain/desktop/targets.ts"
import type { Desktop } from "../../services/desktop/Desktop.ts"
import { record, Recorder } from "../../services/desktop/Recorder.ts"
import { ownerAsSeen } from "./stateAfter.ts"

/** How long an app gets to paint what was typed, if it has not at first sight. */
const ECHO_MS = 200

interface Planned {
  readonly basis: Basis
  readonly actions: ReadonlyArray<Action>
  readonly planned: ReadonlyArray<PlannedStep>
  readonly hardware: boolean
}

const isSurface = (window: WindowInfo | undefined): window is WindowInfo =>
  window?.kind === "dialog" || window?.kind === "window"

const namesIn = (observations: ReadonlyArray<Observation>) =>
  new Set(observations.flatMap(({ seen }) => seen.map(({ exactName, element }) => exactName ?? element.name)))

/** In a picture, a text also comes back when a dialog stops covering it. */
const newTexts = (now: Snapshot, before: Observation, { others }: Basis) => {
  const lately = namesIn([before])
  const ever = namesIn(now.picture ? others.filter(({ window }) => window.windowId === now.window.windowId) : [])
  return shownEntry(now.elements, ({ name }) => lately.has(name) || ever.has(name))
}

/** An app that has just been started may have shown its window before its title, as a browser does. */
const withSettledTitle = Effect.fnUntraced(function* (desktop: Desktop["Service"], { host, window }: Observation) {
  const recording = (yield* (yield* Recorder).recordings).find((kept) => kept.host.id === host.id)
  if (recording?.entries.at(-1)?.kind !== "launch") return window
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

  /** Whether text that went to a terminal or a picture is to be taken for a password. */
  const wasHidden = Effect.fnUntraced(function* ({ step, outcome, element, foundIn }: StepTrace, index: number) {
    if (step.kind !== "type" || !outcome.ok || planned[index]!.secretName !== undefined) return false
    const field = step.target && element?.controlType === "Edit" ? element : undefined
    if (field ? !marksNoPasswords(field) : ![...seenBefore, ...(element ? [element] : [])].some(marksNoPasswords))
      return false
    if (element && !marksNoPasswords(element) && can(element, "value")) return false
    if (!field && index === 0 && waitsForCommand(seenBefore)) return false
    const isAsked = !field && asksForPassword(seenBefore)
    if (!isAsked && !looksLikePassword(step.text)) return false
    const { windowId } = foundIn ?? open.at(-1) ?? cited
    const isShown = desktop.read(host, { window: { windowId } }).pipe(
      Effect.map(({ elements }) =>
        echoes(field ? elements.filter(({ rect }) => overlap(rect, field.rect)) : elements, step.text),
      ),
      Effect.orElseSucceed(() => false),
    )
    return !(yield* isShown) && !(yield* Effect.delay(isShown, ECHO_MS))
  })

  const afterStep = Effect.fnUntraced(function* (trace: StepTrace, index: number) {
    const { step, outcome, foundIn, awaited, sight } = trace
    const mayHavePassword =
      open.length > 1 ||
      (step.kind === "key" && asksForPassword(seenBefore)) ||
      basis.cited.seen.some(
        ({ element, traits = [] }) =>
          mayBePassword({ ...element, traits }) || (element.controlType === "Edit" && namesPassword(element.name)),
      )
    const done = { action: actions[index]!, planned: planned[index]!, trace, hardware, mayHavePassword, treeWith }
    const own = stepEntries({ ...done, wasHidden: yield* wasHidden(trace, index) })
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
  const answer = ({ snapshot, ownerSnapshot, closed, opened }: BatchResult): ReadonlyArray<Entry> => {
    if (!["click", "key", "invoke"].includes(lastKind ?? "") || opened.length > 0) return []
    const [now, before] = closed ? [ownerSnapshot, ownerAsSeen(basis)] : [snapshot, basis.cited]
    const texts = now?.window.enabled && before ? newTexts(now, before, basis) : []
    return now && texts.length > 0 ? [windowEntry(now.window), ...texts] : []
  }

  return {
    afterStep,
    /** Without a result, the batch was cut short. */
    finish: (result: BatchResult | undefined) =>
      Effect.suspend(() => record(host, [...entries, ...(result ? answer(result) : [])])),
  }
})
