/** An element of a picture is acted on as a point, after a new picture has shown that it is still there. */
import * as Effect from "effect/Effect"
import { StaleObservation } from "../../../domain/desktop/errors.ts"
import { elementLabel } from "../../../domain/desktop/labels.ts"
import { pointToClick } from "../../../domain/desktop/ocr/elements.ts"
import { PICTURE, windowIdOf } from "../../../domain/desktop/ocr/keys.ts"
import type { Element, ExpectedWindow } from "../../../domain/desktop/protocol/shapes.ts"
import { listingOf } from "../../../domain/desktop/rules/paging.ts"
import { staleness, windowClosed } from "../../../domain/desktop/rules/staleness.ts"
import type { ExpectedElement, PointTarget } from "../../../domain/desktop/steps.ts"
import type { BatchRun } from "./BatchRun.ts"
import { withGuards } from "./finding.ts"

/** A point, and for one that stands for an element of a picture, that element and its window as they are now. */
export interface Located extends PointTarget {
  readonly element?: Element
  readonly window?: ExpectedWindow
}

/** The driver compares the pixels round the point with that new picture once more, just before the input. */
export const locateInPicture = Effect.fnUntraced(function* (run: BatchRun, expected: ExpectedElement) {
  const { key, controlType = "the element", name = "" } = expected
  const windowId = windowIdOf(expected)
  const gone = (detail: string) => new StaleObservation({ reason: "pixels", detail })
  const { elements, frame, window } = yield* withGuards(
    run.send("list", { window: { windowId }, ...listingOf({ root: { key }, maxElements: 1 }) }),
    [{ facts: { key }, failure: () => gone(`the picture no longer shows ${elementLabel({ controlType, name })}`) }],
  ).pipe(Effect.catchTag("NotFound", windowClosed))
  const element = elements[0]!
  const failure = staleness(expected, element)
  if (failure) return yield* failure
  const own = run.batch.window
  const located: Located = {
    ...pointToClick(element),
    ...(frame !== undefined && { frame }),
    element,
    window: windowId === own.windowId ? { ...own, rect: window.rect } : window,
  }
  return located
})

/** The two ends of a drag must count from the same place. */
export const unmoved = (then: ExpectedWindow, { window: now = then }: Located) =>
  now.windowId === then.windowId && (!then.rect || (now.rect?.x === then.rect.x && now.rect.y === then.rect.y))
    ? Effect.void
    : Effect.fail(new StaleObservation({ reason: "window", detail: "the window is no longer where it was read" }))

const listWhole = ({ send }: BatchRun, { windowId }: ExpectedWindow) =>
  withGuards(send("list", { window: { windowId }, ...listingOf({}) }))

export const hasOnlyPicture = (run: BatchRun) =>
  Effect.map(listWhole(run, run.batch.window), ({ source }) => source === PICTURE)

/** A read after input waits until the window's picture has settled. */
export const untilDrawn = (run: BatchRun, { window = run.batch.window }: Located) =>
  Effect.asVoid(listWhole(run, window))
