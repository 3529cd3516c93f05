/** Whether an action had its effect, judged by what the driver saw before and after it. */
import { elementLabel, pointText } from "../labels.ts"
import type { Inspection, Sight } from "../protocol/looks.ts"
import type { Element, Rect, WindowInfo } from "../protocol/shapes.ts"
import type { StepOf } from "../steps.ts"

export interface Before {
  readonly before?: Inspection
  readonly windowBefore?: WindowInfo
}

export type Finding =
  | { readonly state: "confirmed" | "sent"; readonly detail?: string }
  /** It may still come. If it has not when the patience ends, the step fails, or with `harmless` counts as sent. */
  | { readonly state: "pending"; readonly detail: string; readonly harmless?: true }

export interface ReadBack {
  /** Counts from the element's last change, because a slow app may still be working through the keys. */
  readonly patienceMs: number
  readonly judge: (start: Before, now: Sight) => Finding
}

export const confirmed: Finding = { state: "confirmed" }
export const sent = (detail?: string): Finding => ({ state: "sent", ...(detail !== undefined && { detail }) })
export const pending = (detail: string): Finding => ({ state: "pending", detail })

export const ofElement = (patienceMs: number, judge: (before: Inspection, now: Inspection) => Finding): ReadBack => ({
  patienceMs,
  judge: ({ before }, { subject }) => {
    if (!before || !subject) return sent("the element went away afterwards")
    return subject.blocked ? sent("the app answered with a dialog") : judge(before, subject)
  },
})

/** The app's handler runs after a change, and may undo it. */
export const becomes = (done: (now: Element, before: Element) => boolean, otherwise: string): ReadBack =>
  ofElement(1500, ({ element: before }, { element }) => {
    if ([before, element].every(({ states }) => states.includes("state-unknown")))
      return sent(`the app does not say whether ${elementLabel(element)} is on; a screenshot shows it`)
    return done(element, before) ? confirmed : pending(`${elementLabel(element)} ${otherwise}`)
  })

export const scrolls: ReadBack = ofElement(200, (before, now) => {
  if (before.scrolled === undefined) return sent()
  if (now.scrolled !== before.scrolled) return confirmed
  return { state: "pending", harmless: true, detail: `${elementLabel(now.element)} did not move; it may be at its end` }
})

const WINDOW_MS = 3000

const ofWindow = (patienceMs: number, judge: (now: WindowInfo, before: WindowInfo) => Finding): ReadBack => ({
  patienceMs,
  judge: ({ windowBefore }, { window }) =>
    window && windowBefore ? judge(window, windowBefore) : sent("the window went away afterwards"),
})

const shows = (done: (now: WindowInfo, before: WindowInfo) => boolean) =>
  ofWindow(WINDOW_MS, (now, before) => (done(now, before) ? confirmed : pending("the window kept its state")))

const SIDES = ["x", "y", "width", "height"] as const
const fits = (rect: Rect, wanted: Partial<Rect>) => SIDES.every((side) => (wanted[side] ?? rect[side]) === rect[side])

const closes: ReadBack = {
  patienceMs: WINDOW_MS,
  judge: (_, { window, opened }) => {
    if (window === undefined) return confirmed
    const detail = window.hidden
      ? "the app only hid the window"
      : "the window is still open; the app may be asking something"
    return !window.enabled || opened.length > 0 ? sent(detail) : { state: "pending", harmless: true, detail }
  },
}

export const windowReadBack = (step: StepOf<"window">): ReadBack => {
  switch (step.action) {
    // A driver that cannot bring the window to the front refuses.
    case "activate":
      return { patienceMs: 0, judge: () => confirmed }
    case "minimize":
      return shows(({ minimized }) => minimized)
    case "maximize":
      return shows(({ minimized, maximized }) => maximized && !minimized)
    case "restore":
      return shows(
        (now, before) => !now.hidden && (before.minimized || before.hidden ? !now.minimized : !now.maximized),
      )
    case "close":
      return closes
    default:
      return ofWindow(500, ({ rect }, before) => {
        if (fits(rect, step)) return confirmed
        if (fits(rect, before.rect)) return pending("the window kept its place and size")
        const detail = `the app chose ${rect.width} by ${rect.height} at ${pointText(rect)}`
        return { state: "pending", harmless: true, detail }
      })
  }
}
