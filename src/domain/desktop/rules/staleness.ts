/** What counts as stale: the facts that guard an action, and what it means when one no longer holds. */
import { StaleObservation, Unsupported } from "../errors.ts"
import { elementLabel, pointText, quotedLabel } from "../labels.ts"
import type { Facts, GuardFailed } from "../protocol/guard.ts"
import type { Element, Point, State, WindowInfo } from "../protocol/shapes.ts"
import type { ExpectedElement } from "../steps.ts"

/** Facts, with what it means when the element is found otherwise. `undefined` means that only a plan is outdated. */
export interface Guard {
  readonly facts: Facts
  readonly failure: (now: Element | undefined) => StaleObservation | Unsupported | undefined
}

const stale = (detail: string) => new StaleObservation({ reason: "element", detail })

export const windowClosed = (): StaleObservation =>
  new StaleObservation({ reason: "window", detail: "the window has closed", closed: true })

export const tickOf = (states: ReadonlyArray<State> = []): State | undefined =>
  states.find((state) => ["checked", "unchecked", "mixed", "state-unknown"].includes(state))

/** Why `now` is not the element that was seen, if it is not. */
export const staleness = (expected: ExpectedElement, now: Element | undefined): StaleObservation | undefined => {
  const was = () => elementLabel({ controlType: expected.controlType ?? "the element", name: expected.name ?? "" })
  if (now === undefined) return stale(`${was()} is gone`)
  const { controlType = now.controlType, name = now.name, cells = now.checksum } = expected
  if (controlType !== now.controlType || name !== now.name) return stale(`${was()} is now ${elementLabel(now)}`)
  if (cells !== now.checksum) return stale(`${was()} now holds other values, and may be another row of that name`)
  const [tick, tickNow] = [tickOf(expected.states), tickOf(now.states)]
  return tick && tick !== tickNow ? stale(`${was()} was ${tick} and is now ${tickNow ?? "not"}`) : undefined
}

export class Disabled extends Unsupported {}

export const disabled = (element: Element): Unsupported | undefined =>
  element.enabled ? undefined : new Disabled({ detail: `${elementLabel(element)} is disabled.` })

/** For the element itself, then for those beside it. `more` are facts that its action rests on. */
export const guardsOf = (expected: ExpectedElement, more: Partial<Facts> = {}): Array<Guard> => {
  const { key, controlType, name, cells, states, beside = [] } = expected
  const tick = tickOf(states)
  const facts = {
    key,
    controlType,
    name,
    checksum: cells,
    ...more,
    has: [...(more.has ?? []), ...(tick ? [tick] : [])],
  }
  const failure: Guard["failure"] = (now) =>
    staleness(expected, now) ?? (more.enabled && now ? disabled(now) : undefined)
  return [{ facts, failure }, ...beside.flatMap((other) => guardsOf(other))]
}

/** Text that is about to be replaced must be the text that was seen, or somebody's work could be lost. */
export const sameText = (key: string, checksum: number): Guard => ({
  facts: { key, checksum, mayBeGone: true },
  failure: (now) => stale(`${now ? elementLabel(now) : "the field"} holds other text than when it was read`),
})

export const dialogLabel = ({ title, windowId }: WindowInfo): string =>
  `dialog ${quotedLabel(title)} (windowId ${windowId})`

export class BehindDialog extends StaleObservation {}

const behind = ({ name }: Element) =>
  new BehindDialog({
    reason: "window",
    detail: `${name ? `the dialog ${quotedLabel(name)}` : "a dialog"} inside the window blocks the element. Answer or close it first`,
  })

/** `undefined` when the action may be planned again. `point` is the one that the action was aimed at. */
export const explain = (
  { reason, index = 0, now, dialog }: GuardFailed,
  guards: ReadonlyArray<Guard>,
  point?: Point,
): StaleObservation | Unsupported | undefined => {
  const place = point ? pointText(point) : "its place"
  const theDialog = dialog && dialogLabel(dialog)
  switch (reason) {
    case "facts":
      return guards[index]?.failure(now)
    case "blocked":
      if (now) return behind(now)
      return new StaleObservation({
        reason: "window",
        detail: theDialog ? `the ${theDialog} blocks the window` : "the window takes no input just now",
      })
    case "covered":
      return new Unsupported({
        detail: `The ${theDialog} lies over ${place}. Act on that dialog, or move or close it first.`,
      })
    case "resized":
      return new StaleObservation({ reason: "window", detail: "the window was resized, so its points have moved" })
    case "outside":
      return new Unsupported({
        detail: `${place} is outside the window. Coordinates are screen pixels, not pixels of the image or the window.`,
      })
    case "moved":
      return stale(`the element that was at ${place} has moved`)
    case "pixels":
      return new StaleObservation({ reason: "pixels", detail: `what is shown at ${place} has changed` })
    case "frame":
      return new StaleObservation({
        reason: "pixels",
        detail: "the picture that the point was chosen from is no longer kept",
      })
  }
}

export const keepsChanging = (): StaleObservation => stale("the element keeps changing")
