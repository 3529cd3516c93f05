import * as Effect from "effect/Effect"
import type { Config } from "../../domain/config/Config.ts"
import { changesBetween, merged } from "../../domain/desktop/changes.ts"
import { centreOf } from "../../domain/desktop/geometry.ts"
import type { Host } from "../../domain/desktop/Host.ts"
import { cleanLabel } from "../../domain/desktop/labels.ts"
import type { Observation, View } from "../../domain/desktop/Observation.ts"
import type { Snapshot } from "../../domain/desktop/protocol/shapes.ts"
import { type Reading, shownWindow, type Window } from "../../domain/desktop/results.ts"
import type { ReadOptions } from "../../domain/desktop/steps.ts"
import { sameWindow } from "../../domain/desktop/targets.ts"
import { Observations } from "../../services/desktop/Observations.ts"
import { Settings } from "../../services/Settings.ts"

/** More of a value is read than is shown, because a secret that is cut short may no longer look like one. */
export const REDACTION_MARGIN = 800

export const readOptions = (config: Config, view: View = {}): ReadOptions => ({
  ...view,
  maxElements: Math.min(view.maxElements ?? Infinity, config.maxElements),
  maxDepth: Math.min(view.maxDepth ?? Infinity, config.maxTreeDepth),
  maxValueLength: config.maxTextLength + REDACTION_MARGIN,
})

const readingOf = (
  { observationId, seen, view, cut }: Observation,
  snapshot: Snapshot,
  maxLength: number,
): Reading => ({
  observationId,
  window: shownWindow(snapshot.window, maxLength),
  elements: seen.map(({ element }) => element),
  pixels: seen.flatMap(({ element: { elementId, name, controlType, rect } }, index) => {
    const color = snapshot.elements[index]?.color
    return color === undefined
      ? []
      : [{ label: name || controlType, ...centreOf(rect), color: cleanLabel(color, 40), elementId }]
  }),
  popups: snapshot.popups.map((popup) => shownWindow(popup, maxLength)),
  ...(cut && { cut }),
  ...(cut === "elements" && { nextOffset: (view.offset ?? 0) + seen.length }),
  ...(view.search && { searched: true }),
  ...(snapshot.note !== undefined && { note: cleanLabel(snapshot.note, 500) }),
})

/** Records a snapshot, so that it can back an action, and gives it the form that tools return. */
export const observe = Effect.fnUntraced(function* (host: Host, snapshot: Snapshot, view: View = {}) {
  const observation = yield* (yield* Observations).record(host, snapshot, view)
  return { observation, reading: readingOf(observation, snapshot, (yield* Settings).config.maxTextLength) }
})

/**
 * The elements that differ from when the caller last saw them. A result that does not list the whole tree must
 * show these, or an old id with the new observation would pass the stale check under a name that nobody has read.
 */
export const changedSinceSeen = Effect.fnUntraced(
  function* (observation: Observation) {
    const basis = yield* (yield* Observations).recall(observation.observationId)
    const seen = sameWindow(basis)
      .slice(1)
      .toReversed()
      .flatMap((earlier) => earlier.seen)
    return changesBetween({ ...observation, seen }, observation).changed
  },
  Effect.orElseSucceed(() => []),
)

/**
 * How a window differs from the whole reads that the conversation has of it. The oldest counts too, because a wait or
 * a picture in between has shown only some of what it found.
 */
export const changesSinceRead = Effect.fnUntraced(
  function* (observation: Observation) {
    const basis = yield* (yield* Observations).recall(observation.observationId)
    const reads = sameWindow(basis).filter(({ view, cut }) => Object.keys(view).length === 0 && cut === undefined)
    if (reads[0] !== observation || reads.length < 2) return undefined
    return merged(changesBetween(reads.at(-1), observation), changesBetween(reads[1], observation))
  },
  Effect.orElseSucceed(() => undefined),
)

interface Observed {
  readonly observationId?: string
  readonly window?: Window
  readonly elements?: ReadonlyArray<unknown>
}

export const observedFacts = ({ observationId, window, elements }: Observed) => ({
  observationId,
  windowId: window?.windowId,
  processId: window?.processId,
  executablePath: window?.executablePath,
  elementCount: elements?.length,
})
