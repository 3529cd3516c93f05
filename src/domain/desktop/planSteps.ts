/** Turns actions into the helper's steps and into the words that the person approves. */
import * as Result from "effect/Result"
import type { Config } from "../config/Config.ts"
import { counted } from "../counted.ts"
import type { InvalidInput } from "../errors.ts"
import { redact } from "../secrets/redact.ts"
import type { Action } from "./actions.ts"
import { clampWait, conditionOf, conditionWords } from "./conditions.ts"
import type { NotFound } from "./errors.ts"
import { contains, smallestAt } from "./geometry.ts"
import { formatChord, modifierName, parseChord, reachesShell } from "./keyChord.ts"
import { maskedText, REDACTED } from "./labels.ts"
import type { Basis } from "./Observation.ts"
import type { Point, Target } from "./protocol/shapes.ts"
import type { Step } from "./protocol/steps.ts"
import { rectText } from "./rendering.ts"
import type { Element } from "./results.ts"
import {
  type Aim,
  aimAtElement,
  elementWords,
  expectedElement,
  invalid,
  type PointChoice,
  requireElement,
} from "./targets.ts"
import { matchesTitleOrExecutable } from "./windowRules.ts"

export interface PlannedStep {
  readonly step: Step
  /** Goes into the audit log, so it never holds what is typed. */
  readonly words: string
  /** What is typed, for the person's eyes only. */
  readonly typed?: string
  /** It reaches past the window, so no window rule covers it. */
  readonly systemWide?: boolean
}

interface Scene {
  readonly basis: Basis
  readonly config: Config
  readonly hardware: boolean
  /** No earlier step of the batch can have changed pixels or moved the focus. */
  readonly untouched: boolean
}

type Planned<A = PlannedStep> = Result.Result<A, InvalidInput | NotFound>
type ActionOf<Kind> = Extract<Action, { readonly kind: Kind }>

const aimAtPoint = ({ basis: { cited }, config, untouched }: Scene, point: Point): Planned<Aim<Target>> => {
  const place = `(${point.x}, ${point.y})`
  const visible = cited.seen.filter(({ element }) => !element.states.includes("offscreen"))
  const under = smallestAt(
    visible.map((seen) => ({ seen, rect: seen.element.rect })),
    point,
  )?.seen
  // An open menu may reach past its window.
  if (!contains(cited.window.rect, point) && !under?.element.controlType.startsWith("Menu")) {
    return invalid(
      `the point ${place} is outside the window ${rectText(
        cited.window.rect,
      )}. Coordinates are screen pixels, not window or image pixels.`,
    )
  }
  const checkPixels =
    untouched &&
    config.staleCheckPixels &&
    !matchesTitleOrExecutable(config.staleCheckPixelsExemptWindows, cited.window)
  return Result.succeed({
    target: {
      ...point,
      ...(checkPixels && cited.frame !== undefined && { frame: cited.frame }),
      ...(under && config.staleCheckTree && { over: expectedElement(under, true) }),
    },
    words: under ? `${place} on ${elementWords(under.element)}` : place,
    elements: [],
  })
}

const aimAt = (scene: Scene, { x, y, ...element }: PointChoice): Planned<Aim<Target>> =>
  Result.flatMap(aimAtElement(scene.basis, element, scene.config.staleCheckTree), (aim): Planned<Aim<Target>> => {
    if (aim && x === undefined && y === undefined) return Result.succeed(aim)
    if (!aim && x !== undefined && y !== undefined) return aimAtPoint(scene, { x, y })
    return invalid("give exactly one of: elementId; a selector (name, controlType, automationId); both x and y.")
  })

const isPassword = (element: Element) => element.states.includes("password")

/** A field in a dialog that has yet to open can be judged only by what the caller calls it. */
const aimsAtPassword = ({ elements, words }: Aim<Target>) =>
  elements.length > 0 ? elements.some(isPassword) : /pass(word|wd|phrase|code)|pwd|\bpin\b|密码|口令/i.test(words)

/** Where the focus is cannot be known once a step has run, so any password field of the window counts then. */
const focusMayBePassword = ({ basis, untouched }: Scene) =>
  basis.cited.seen.some(({ element }) => isPassword(element) && (!untouched || element.states.includes("focused")))

const shownText = (text: string, secret: boolean) => (secret ? maskedText(text) : JSON.stringify(text))

/** Text that was read with a secret hidden in it would overwrite that secret with the marker. */
const holdsHiddenSecret = (text: string) =>
  text.includes(REDACTED) && redact(text.replaceAll(REDACTED, "stand-in")).includes(REDACTED)
const hiddenSecret = invalid(
  `the text has ${REDACTED} where a secret was hidden from you, and would overwrite it. Use mode append or insert, or ask the user.`,
)

const click = (scene: Scene, action: ActionOf<"click">): Planned =>
  Result.flatMap(aimAt(scene, action), ({ target, words }): Planned => {
    const { button, count, modifiers = [], selectionMode } = action
    const how = [
      ...modifiers.map(modifierName),
      ...(count > 1 ? [count === 2 ? "double" : "triple"] : []),
      ...(button === "left" ? [] : [button]),
    ]
    if (selectionMode && (count > 1 || button !== "left")) {
      return invalid("selectionMode only selects. Make the double, right or middle click a step of its own.")
    }
    return Result.succeed({
      step: { kind: "click", target, button, count, modifiers, ...(selectionMode && { selectionMode }) },
      words: `${[...how, "click"].join("-")} ${words}${selectionMode ? ` (selection: ${selectionMode})` : ""}`,
    })
  })

const type = (scene: Scene, action: ActionOf<"type">): Planned =>
  Result.flatMap(aimAtElement(scene.basis, action, scene.config.staleCheckTree), (aim) => {
    const { text, mode = aim && !scene.hardware ? "replace" : "insert" } = action
    if (holdsHiddenSecret(text)) return hiddenSecret
    const where = aim?.words ?? "the focused control"
    const secret = aim ? aimsAtPassword(aim) : focusMayBePassword(scene)
    return Result.succeed({
      step: { kind: "type", text, mode, rollback: scene.config.rollbackEnabled, ...(aim && { target: aim.target }) },
      words: {
        replace: `replace the text of ${where}`,
        append: `append text to ${where}`,
        insert: `type into ${where}`,
      }[mode],
      typed: shownText(text, secret),
    })
  })

const key = (scene: Scene, { keys }: ActionOf<"key">): Planned => {
  const parsed = parseChord(keys)
  if (Result.isFailure(parsed)) return invalid(`keys: ${parsed.failure}`)
  const chord = parsed.success
  const { name, ...key } = chord.key
  const step: Step = { kind: "keys", chords: [{ modifiers: chord.modifiers, key }] }
  // Characters pressed one by one are typed text too.
  return Result.succeed(
    name.length === 1 && chord.modifiers.every((held) => held === "shift")
      ? { step, words: "press a character key", typed: shownText(formatChord(chord), focusMayBePassword(scene)) }
      : { step, words: `press ${formatChord(chord)}`, systemWide: reachesShell(chord) },
  )
}

const scroll = (scene: Scene, action: ActionOf<"scroll">) =>
  Result.map(aimAtElement(scene.basis, action, scene.config.staleCheckTree), (aim): PlannedStep => {
    const direction =
      action.direction === "page-up" ? "up" : action.direction === "page-down" ? "down" : action.direction
    const page = direction !== action.direction
    return {
      step: { kind: "scroll", direction, amount: action.amount, page, ...(aim && { target: aim.target }) },
      words: `scroll ${aim ? `${aim.words} ` : ""}${direction} ${counted(action.amount, page ? "page" : "line")}`,
    }
  })

const move = (scene: Scene, action: ActionOf<"move">): Planned =>
  Result.flatMap(aimAt(scene, action), ({ target, words }): Planned => {
    if (action.drag === undefined) {
      return Result.succeed({ step: { kind: "move", target }, words: `move the pointer to ${words}` })
    }
    const { toX: x, toY: y, toElementId: elementId } = action.drag
    const end = x !== undefined && y !== undefined ? { x, y } : undefined
    const choice = elementId === undefined ? end : x === undefined && y === undefined ? { elementId } : undefined
    if (choice === undefined) return invalid("drag needs either toElementId, or both toX and toY.")
    return Result.map(aimAt(scene, choice), (to) => ({
      step: { kind: "drag", target, to: to.target },
      words: `drag from ${words} to ${to.words}`,
    }))
  })

const invoke = (scene: Scene, action: ActionOf<"invoke">): Planned =>
  Result.flatMap(requireElement(scene.basis, action, scene.config.staleCheckTree), (aim): Planned => {
    const { target, words } = aim
    const { pattern, value } = action
    if (pattern === "setValue") {
      if (typeof value !== "string") return invalid("setValue needs value, a string.")
      if (holdsHiddenSecret(value)) return hiddenSecret
      return Result.succeed({
        step: { kind: "invoke", target, pattern, value },
        words: `set the value of ${words}`,
        typed: shownText(value, aimsAtPassword(aim)),
      })
    }
    if (pattern === "setRangeValue") {
      if (typeof value !== "number") return invalid("setRangeValue needs value, a number.")
      return Result.succeed({ step: { kind: "invoke", target, pattern, value }, words: `set ${words} to ${value}` })
    }
    if (value !== undefined) return invalid(`${pattern} takes no value.`)
    const verb = pattern.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
    return Result.succeed({
      step: { kind: "invoke", target, pattern },
      words: `${verb}${verb === pattern ? "" : ":"} ${words}`,
    })
  })

const controlWindow = ({ action, x, y, width, height }: ActionOf<"window_control">): Planned => {
  const place = x !== undefined && y !== undefined && { x, y }
  const size = width !== undefined && height !== undefined && { width, height }
  if (action !== "move" && action !== "resize") {
    return Result.succeed({ step: { kind: "window", action }, words: `${action} the window` })
  }
  if (!place && (action === "move" || (x ?? y) !== undefined)) return invalid("a move needs x and y.")
  if (!size && (action === "resize" || (width ?? height) !== undefined))
    return invalid("a resize needs width and height.")
  return Result.succeed({
    step: { kind: "window", action, ...place, ...size },
    words: place
      ? `move the window to (${x}, ${y})${size ? ` and resize it to ${width}x${height}` : ""}`
      : `resize the window to ${width}x${height}`,
  })
}

const planStep = (scene: Scene, action: Action): Planned => {
  switch (action.kind) {
    case "click":
      return click(scene, action)
    case "type":
      return type(scene, action)
    case "key":
      return key(scene, action)
    case "scroll":
      return scroll(scene, action)
    case "move":
      return move(scene, action)
    case "invoke":
      return invoke(scene, action)
    case "window_control":
      return controlWindow(action)
    case "sleep":
      return Result.succeed({ step: action, words: `wait ${action.ms} ms` })
    case "wait_for":
      return Result.map(conditionOf(action.condition, { windowId: scene.basis.cited.window.windowId }), (until) => ({
        step: { kind: "wait", until, timeoutMs: clampWait(action.timeoutMs ?? scene.config.waitForTimeoutMs) },
        words: `wait until ${conditionWords(until)}`,
      }))
  }
}

/** A box or row that an earlier step of the batch has used is expected to differ from the observation. */
const withoutTicksSeenBefore = (planned: PlannedStep, touched: Set<string>): PlannedStep => {
  const { step } = planned
  if (!("target" in step) || step.target === undefined) return planned
  const { target } = step
  const expected = "key" in target ? target : "over" in target ? target.over : undefined
  if (expected === undefined) return planned
  const { states: _states, cells: _cells, ...untick } = expected
  const again = touched.has(expected.key)
  touched.add(expected.key)
  return again
    ? { ...planned, step: { ...step, target: "key" in target ? untick : { ...target, over: untick } } as Step }
    : planned
}

/** One result for each action, so that a caller can say which one is wrong. */
export const planSteps = (
  basis: Basis,
  config: Config,
  hardware: boolean,
  actions: ReadonlyArray<Action>,
): Array<Planned> => {
  const touched = new Set<string>()
  const firstInput = actions.findIndex(({ kind }) => kind !== "sleep" && kind !== "wait_for")
  return actions.map((action, index) =>
    Result.map(planStep({ basis, config, hardware, untouched: index <= firstInput }, action), (planned) =>
      withoutTicksSeenBefore(planned, touched),
    ),
  )
}
