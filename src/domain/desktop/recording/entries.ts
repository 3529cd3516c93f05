/** Turns what the desktop tools did into the calls of a script. */
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { hasMarker, redactArgv } from "../../secrets/redact.ts"
import type { Action } from "../actions.ts"
import { formatChord, parseChord } from "../keyChord.ts"
import type { PlannedStep } from "../planSteps.ts"
import type { Element, WindowInfo } from "../protocol/shapes.ts"
import { hasTick, mayBePassword } from "../rules/delivery.ts"
import { type Arrival, isMasked } from "../rules/echo.ts"
import { marksNoPasswords } from "../rules/passwordPrompts.ts"
import type { Condition, StepOf, StepTrace, Target } from "../steps.ts"
import { type Argument, call, type Entry, holdsSecret, patternOf, unrecorded } from "./Entry.ts"
import {
  elementText,
  entered,
  fieldLabel,
  type Known,
  type Named,
  nameOfElement,
  nameOfSelector,
  withName,
} from "./naming.ts"

export const UNSEEN_KEY = "it may be part of a password"

const MAX_TEXTS = 10
const MAX_TEXT_LENGTH = 200

export interface DoneStep {
  readonly action: Action
  readonly planned: PlannedStep
  readonly trace: StepTrace
  readonly hardware: boolean
  /** Of what it typed. */
  readonly arrival: Arrival
  /** The elements that the conversation saw with this one. */
  readonly treeWith: (key: string | undefined) => ReadonlyArray<Known>
}

type Entries = Result.Result<ReadonlyArray<Entry>, string>

/** On anything else, such as a canvas or a slider, it matters where the point is. */
const isOneThing = ({ controlType, patterns }: Known) =>
  controlType === "Text" || patterns.some((pattern) => ["invoke", "toggle", "selection-item"].includes(pattern))

const nameOf = (target: Target, { trace, treeWith }: DoneStep, found = trace.element): Result.Result<Named, string> => {
  if ("selector" in target) return nameOfSelector(target.selector, found, treeWith(found?.key))
  if ("key" in target) return nameOfElement(target, treeWith(target.key))
  const under = target.over && nameOfElement(target.over, treeWith(target.over.key))
  const isNamed = under && Result.isSuccess(under) && isOneThing(under.success.element!)
  return isNamed ? under : Result.fail("it went to a point, not to an element with a name")
}

const isBox = (element: Known | undefined) =>
  element !== undefined &&
  hasTick(element) &&
  element.controlType !== "MenuItem" &&
  !element.states.includes("state-unknown")

/** A form may keep its ticks from one record to the next, so a script sets a box and does not toggle it. */
export const setChecked = (named: Named, after: Element | undefined, real: boolean): Entry => {
  const value = after ? after.states.includes("checked") : !named.element?.states.includes("checked")
  return call("setChecked", [elementText(named.selector), { field: fieldLabel(named), value }], { real })
}

export const clickOn = (
  named: Named,
  step: Omit<StepOf<"click">, "target" | "kind">,
  after: Element | undefined,
  real: boolean,
): Entry => {
  const { button = "left", count = 1, modifiers = [], selectionMode } = step
  const manner = {
    button: button !== "left" && button,
    count: count > 1 && count,
    modifiers: modifiers.length > 0 && modifiers,
    selectionMode,
  }
  const isPlain = !Object.values(manner).some(Boolean)
  if (isPlain && isBox(named.element) && !named.element?.patterns.includes("selection-item"))
    return setChecked(named, after, real)
  const { element, name } = withName(named)
  return call("clickOn", [element], { name, ...manner, real })
}

/** The line break that was typed with a text that is left out is no part of it. */
export const enterAfter = (value: Argument, text: string, real: boolean): ReadonlyArray<Entry> =>
  (Predicate.hasProperty(value, "unseen") || (Predicate.hasProperty(value, "isNew") && value.isNew)) &&
  /[\r\n]$/.test(text)
    ? [call("pressKey", ["Enter"], { real })]
    : []

const type = (done: DoneStep, step: StepOf<"type">, written: string | undefined): Entries => {
  const { planned, trace, arrival, hardware: real } = done
  const isUnmarked = trace.element !== undefined && marksNoPasswords(trace.element)
  if (hasMarker(step.text)) return Result.fail("its text holds a hidden secret")
  const valueFor = (field: Pick<Named, "selector" | "element">) =>
    planned.secretName === undefined
      ? entered(fieldLabel(field), step.text, arrival)
      : { secret: planned.secretName, isNew: false }
  if (step.target === undefined) {
    const mode = step.mode !== "insert" && step.mode
    const value = valueFor({ selector: {}, element: isUnmarked && arrival !== "plain" ? undefined : trace.element })
    return Result.succeed([call("typeText", [value], { mode, real }), ...enterAfter(value, step.text, real)])
  }
  const mode = written ?? (step.mode === "insert" && step.mode)
  return Result.map(nameOf(step.target, done), (named) => [
    call("fill", [elementText(named.selector), valueFor(named)], { mode, real }),
    ...(isUnmarked ? enterAfter(valueFor(named), step.text, real) : []),
  ])
}

const invoke = (done: DoneStep, { target, pattern, value }: StepOf<"invoke">): Entries =>
  Result.flatMap(nameOf(target, done), (named): Entries => {
    if (pattern === "toggle" && isBox(named.element))
      return Result.succeed([setChecked(named, done.trace.after, false)])
    if (hasMarker(String(value))) return Result.fail("its text holds a hidden secret")
    const { after } = done.trace
    const isPassword =
      !named.element ||
      isMasked(after, String(value)) ||
      (mayBePassword(named.element) && after?.value !== String(value))
    const given =
      value === undefined ? undefined : entered(fieldLabel(named), String(value), isPassword ? "password" : "plain")
    if (typeof given === "object" && given && "secret" in given)
      return Result.succeed([call("fill", [elementText(named.selector), given])])
    const { element, name } = withName(named)
    return Result.succeed([call("invokeOn", [element, pattern], { value: given, name })])
  })

/** For a wait that was met. The wait for a window to appear is that window's own entry. */
export const waitEntries = (until: Condition, timeoutMs: number | undefined): ReadonlyArray<Entry> => {
  const timeout = timeoutMs === undefined ? undefined : Math.ceil(timeoutMs / 1000)
  if (until.kind === "element") {
    const { name, value, ...rest } = until.selector
    if (Object.values(until.selector).some(holdsSecret)) return [unrecorded("a wait for a text that is a secret")]
    const element = Object.keys(rest).length > 0 ? [elementText(rest)] : []
    const [nameEcho, valueEcho] = [name, value].map((echo) => (echo === undefined ? undefined : { echo }))
    return [call("waitForElement", element, { name: nameEcho, value: valueEcho, gone: until.gone, timeout })]
  }
  const title = until.window?.title
  if (until.kind !== "window" || !until.gone || title === undefined) return []
  return [call("expectClosed", [{ echo: `*${patternOf(title)}*` }], { timeout })]
}

const entriesOf = (done: DoneStep): Entries => {
  const {
    action,
    planned: { step, typed },
    trace,
    hardware: real,
  } = done
  const on = (target: Target, entry: (element: string) => Entry) =>
    Result.map(nameOf(target, done), ({ selector }) => [entry(elementText(selector))])
  switch (step.kind) {
    case "click":
      return Result.map(nameOf(step.target, done), (named) => [clickOn(named, step, trace.after, real)])
    case "type":
      return type(done, step, action.kind === "type" ? action.mode : undefined)
    case "invoke":
      return invoke(done, step)
    case "key": {
      const keys = formatChord(Result.getOrThrow(parseChord(action.kind === "key" ? action.keys : "")))
      return typed !== undefined && done.arrival !== "plain"
        ? Result.fail(UNSEEN_KEY)
        : Result.succeed([call("pressKey", [keys], { real })])
    }
    case "scroll": {
      const scrollIn = (element: string | null) =>
        call("scrollIn", [element, `${step.page ? "page-" : ""}${step.direction}`, step.amount], { real })
      return step.target ? on(step.target, scrollIn) : Result.succeed([scrollIn(null)])
    }
    case "move":
      return on(step.target, (element) => call("hoverOn", [element], { real }))
    case "drag":
      if (step.into) return Result.fail("it ended in another window")
      return Result.flatMap(nameOf(step.to, { ...done, trace: { ...trace, element: undefined } }), ({ selector }) =>
        on(step.target, (element) => call("dragOnto", [element, elementText(selector)], { real })),
      )
    case "window": {
      const { action: verb, width, height } = step
      // Where a window stands matters to no step that goes by names.
      if (verb === "move" && width === undefined) return Result.succeed([])
      return Result.succeed([call("controlWindow", [verb === "move" ? "resize" : verb], { width, height })])
    }
    case "sleep":
      return Result.succeed([call("sleep", [step.ms])])
    case "wait":
      return Result.succeed(
        waitEntries(step.until, action.kind === "wait_for" && action.timeoutMs ? step.timeoutMs : undefined),
      )
  }
}

/** A step that was refused or undone leaves nothing. */
export const stepEntries = (done: DoneStep): ReadonlyArray<Entry> => {
  const { outcome } = done.trace
  const { words } = done.planned
  if (outcome.ok) return Result.getOrElse(entriesOf(done), (reason) => [unrecorded(`${words}, since ${reason}`)])
  return outcome.error._tag === "UnknownOutcome" ? [unrecorded(`${words}, since its outcome is unknown`)] : []
}

export const launchEntries = (
  name: string,
  args: ReadonlyArray<string>,
  window: WindowInfo | undefined,
): Array<Entry> => {
  if (redactArgv([name, ...args]).some(hasMarker))
    return [unrecorded("start a program, since its arguments hold a secret")]
  return [{ kind: "launch", name, args, ...(window && { processId: window.processId }) }]
}

/** The plain texts among `elements` that `wasThere` does not know. */
export const shownEntry = (
  elements: ReadonlyArray<Element>,
  wasThere: (element: Element) => boolean = () => false,
): ReadonlyArray<Entry> => {
  const texts = elements
    .filter((element) => element.controlType === "Text" && !element.states.includes("offscreen") && !wasThere(element))
    .map(({ name }) => name.trim())
    .filter((text) => text.length <= MAX_TEXT_LENGTH && /\p{L}/u.test(text))
    .slice(0, MAX_TEXTS)
  return texts.length === 0 ? [] : [{ kind: "shown", texts: texts.map(patternOf) }]
}
