import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as E from "../../../domain/desktop/errors.ts"
import { centreOf, contains, smallestAt } from "../../../domain/desktop/geometry.ts"
import type { OpParams, OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { Point, Rect, Target } from "../../../domain/desktop/protocol/shapes.ts"
import { type InputMode, type Step, StepError, type StepOutcome } from "../../../domain/desktop/protocol/steps.ts"
import type { FakeMachine, FakeWindow } from "./FakeMachine.ts"
import * as Look from "./looking.ts"
import { requireSamePixels } from "./pictures.ts"
import { receiveChord, receiveClick, select, setValue } from "./reacting.ts"
import { snapshotOf, waitUntil } from "./reading.ts"

interface Stage {
  readonly machine: FakeMachine
  readonly window: FakeWindow
  readonly input: InputMode
  /** Where the window was when it was observed. */
  readonly seenAt: Rect
}
type StepOf<Kind> = Extract<Step, { readonly kind: Kind }>

const done = (delivered: "uia" | "posted" | "hardware" | "none", confirmed: boolean): StepOutcome => ({
  ok: true,
  delivered,
  confirmed,
})
const sent = (real: boolean) => done(real ? "hardware" : "posted", false)

const usable = (machine: FakeMachine, window: FakeWindow, element?: Look.Placed) => {
  const dialog = Look.ownedBy(machine, element?.window ?? window, "dialog")
  if (dialog)
    throw new E.StaleObservation({ reason: "window", detail: `the dialog "${dialog.title}" blocks the window` })
  if (element?.enabled === false) throw new E.Unsupported({ detail: `This ${element.controlType} is disabled.` })
}

const aim = ({ machine, window, seenAt }: Stage, target: Target): { at: Point; element: Look.Placed | undefined } => {
  if (!("x" in target)) {
    const element = Look.findElement(machine, window, target)
    usable(machine, window, element)
    return { at: centreOf(element.rect), element }
  }
  if (seenAt.width !== window.rect.width || seenAt.height !== window.rect.height) {
    throw new E.StaleObservation({ reason: "window", detail: "the window was resized" })
  }
  const at = { x: target.x + window.rect.x - seenAt.x, y: target.y + window.rect.y - seenAt.y }
  if (!contains(window.rect, at)) throw new E.Unsupported({ detail: "The point is outside the window." })
  usable(machine, window)
  if (target.over && !contains(Look.findElement(machine, window, target.over).rect, at)) {
    throw new E.StaleObservation({ reason: "element", detail: "the element has moved away from the point" })
  }
  if (target.frame) requireSamePixels(window, target.frame, at)
  return { at, element: smallestAt(Look.placedIn(window), at) }
}

/** Whether the step uses real input, which raises the window and moves the pointer. */
const takeInput = ({ machine, window, input }: Stage, needed: boolean | undefined, at?: Point) => {
  if (needed && input === "background") {
    throw new E.NeedsRealInput({ detail: "the window would ignore it as a posted message" })
  }
  const real = input === "real" || needed === true
  if (real) machine.raise(window)
  if (real && at) machine.cursor = at
  return real
}

const click = (
  stage: Stage,
  { target, button = "left", count = 1, modifiers = [], selectionMode }: StepOf<"click">,
) => {
  const { at, element } = aim(stage, target)
  if (selectionMode && element?.patterns.includes("selection-item")) {
    select(stage.machine, element, selectionMode)
    return done("uia", true)
  }
  const plain = button === "left" && count === 1 && modifiers.length === 0 && !("x" in target)
  const byPattern =
    plain && element?.patterns.some((pattern) => ["invoke", "toggle", "selection-item"].includes(pattern))
  const real = takeInput(stage, !byPattern && stage.window.needsRealInput, at)
  receiveClick(stage.machine, element, { real, window: element?.window ?? stage.window, at, button, count, modifiers })
  return byPattern && !real ? done("uia", !element?.patterns.includes("invoke")) : sent(real)
}

const type = (stage: Stage, { target, text, mode, rollback }: StepOf<"type">): StepOutcome => {
  const element = target
    ? aim(stage, target).element
    : Look.placedIn(stage.window).find(({ states }) => states.includes("focused"))
  if (!element?.patterns.includes("value") || element.control.readOnly) {
    throw new E.Unsupported({ detail: "That control takes no text." })
  }
  const { machine } = stage
  const { control, window } = element
  const real = takeInput(stage, mode === "insert" && window.needsRealInput)
  const old = control.value ?? ""
  const wanted = mode === "replace" ? text : old + text
  machine.received.push({ kind: "type", real, window, control, text })
  if (real) window.focus = control
  setValue(machine, window, control, wanted)
  if (control.password || control.value === wanted) return done(real ? "hardware" : "uia", !control.password)
  if (rollback) setValue(machine, window, control, old)
  return {
    ok: false,
    error: new E.NotApplied({ detail: "the control holds other text than was typed" }),
    restored: rollback ?? false,
  }
}

const scroll = (stage: Stage, { target, direction, amount, page }: StepOf<"scroll">) => {
  const control = (
    target ? aim(stage, target).element : Look.placedIn(stage.window).find(({ control }) => control.scrolled)
  )?.control
  const real = takeInput(stage, false)
  stage.machine.received.push({ kind: "scroll", real, window: stage.window, control, text: direction, count: amount })
  if (!control?.scrolled) return sent(real)
  const axis = direction === "up" || direction === "down" ? "y" : "x"
  const by = amount * (page ? 10 : 1) * (direction === "up" || direction === "left" ? -1 : 1)
  control.scrolled = { ...control.scrolled, [axis]: Math.max(0, control.scrolled[axis] + by) }
  control.onChange?.({ machine: stage.machine, window: stage.window, control })
  return done(real ? "hardware" : "uia", true)
}

const patternFor = {
  invoke: "invoke",
  toggle: "toggle",
  expand: "expand-collapse",
  collapse: "expand-collapse",
  select: "selection-item",
  addToSelection: "selection-item",
  removeFromSelection: "selection-item",
  scrollIntoView: "selection-item",
  setValue: "value",
  setRangeValue: "range-value",
} as const

const invoke = (stage: Stage, { target, pattern, value }: StepOf<"invoke">) => {
  const { element } = aim(stage, target)
  if (!element?.patterns.includes(patternFor[pattern])) {
    throw new E.Unsupported({ detail: `This ${element?.controlType} does not support ${pattern}.` })
  }
  if (pattern === "invoke" || pattern === "toggle") {
    return click({ ...stage, input: "background" }, { kind: "click", target })
  }
  if (pattern === "setValue") {
    return type({ ...stage, input: "background" }, { kind: "type", target, text: String(value), mode: "replace" })
  }
  if (pattern === "setRangeValue") setValue(stage.machine, element.window, element.control, String(value))
  if (pattern === "expand" || pattern === "collapse") element.control.expanded = pattern === "expand"
  if (pattern === "select") select(stage.machine, element, "select")
  if (pattern === "addToSelection" || pattern === "removeFromSelection") {
    select(stage.machine, element, pattern === "addToSelection" ? "add" : "remove")
  }
  return done("uia", true)
}

const controlWindow = ({ machine, window }: Stage, { kind: _kind, action, ...bounds }: StepOf<"window">) => {
  if (action === "close") machine.close(window)
  else if (action === "activate") machine.raise(window)
  else if (action === "move" || action === "resize") window.rect = { ...window.rect, ...bounds }
  else window.state = ({ minimize: "minimized", maximize: "maximized", restore: "normal" } as const)[action]
  return done("posted", true)
}

const perform = Effect.fnUntraced(function* (stage: Stage, step: Step) {
  const { machine, window } = stage
  switch (step.kind) {
    case "click":
      return click(stage, step)
    case "type":
      return type(stage, step)
    case "scroll":
      return scroll(stage, step)
    case "invoke":
      return invoke(stage, step)
    case "window":
      return controlWindow(stage, step)
    case "keys": {
      const real = takeInput(stage, window.needsRealInput || step.chords.some(({ modifiers }) => modifiers.length > 0))
      for (const chord of step.chords)
        receiveChord(machine, Look.ownedBy(machine, window, "dialog") ?? window, chord, real)
      return sent(real)
    }
    case "move":
    case "drag": {
      const { at, element } = aim(stage, step.target)
      const { at: to, element: destination } = step.kind === "drag" ? aim(stage, step.to) : { at, element }
      // Drag and drop between two controls follows the real pointer.
      const real = takeInput(stage, window.needsRealInput || destination?.control !== element?.control, to)
      machine.received.push({ kind: step.kind, real, window, control: element?.control, at, to })
      return sent(real)
    }
    case "sleep":
      return yield* Effect.as(Effect.sleep(step.ms), done("none", true))
    case "wait":
      if (yield* waitUntil(machine, step.until, step.timeoutMs, { windowId: window.windowId }))
        return done("none", true)
      throw new E.NotApplied({ detail: `what the step waited for did not happen within its ${step.timeoutMs} ms` })
  }
})

const isStepError = Schema.is(StepError)

export const act = (machine: FakeMachine, params: OpParams<"act">): Effect.Effect<OpResult<"act">> =>
  Effect.gen(function* () {
    const window = Look.expectedWindow(machine, params.window)
    const stage = { machine, window, input: params.input, seenAt: params.window.rect ?? window.rect }
    const before = new Set(machine.windows)
    const steps: Array<StepOutcome> = []
    for (const step of params.steps) {
      const outcome = yield* Effect.suspend(() => {
        if (step.kind !== "wait" && step.kind !== "sleep") Look.expectedWindow(machine, params.window)
        return perform(stage, step)
      }).pipe(
        Effect.catchDefect((error) =>
          isStepError(error) ? Effect.succeed({ ok: false, error } as const) : Effect.die(error),
        ),
      )
      steps.push(outcome)
      if (!outcome.ok && !params.continueOnError) break
    }
    const { read } = params
    const ofProcess = machine.windows.filter(({ processId }) => processId === window.processId)
    const opened = ofProcess.filter((other) => !before.has(other))
    const closed = !ofProcess.includes(window)
    const { root: _root, search: _search, offset: _offset, ...plainRead } = read ?? {}
    const after = yield* Effect.try(() =>
      read && !closed ? { snapshot: snapshotOf(machine, window, read) } : {},
    ).pipe(Effect.orElseSucceed(() => ({ note: "it could not be read afterwards" })))
    const owner = closed ? ofProcess.find(({ windowId }) => windowId === params.owner?.windowId) : undefined
    const behind = yield* Effect.try(
      () => owner && { ownerSnapshot: snapshotOf(machine, owner, params.owner?.read ?? {}) },
    ).pipe(Effect.orElseSucceed(() => undefined))
    return {
      steps,
      processAfter:
        ofProcess.length > 0
          ? { processId: window.processId, startedAt: window.startedAt, executablePath: window.executablePath }
          : null,
      closed,
      opened: opened.map((other) => Look.infoOf(machine, other)),
      ...(read && { openedSnapshots: opened.slice(0, 3).map((other) => snapshotOf(machine, other, plainRead)) }),
      ...after,
      ...behind,
    }
  })
