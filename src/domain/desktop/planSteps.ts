/** Turns actions into the engine's steps and into the words that the person approves. */
import * as Result from "effect/Result"
import type { Config } from "../config/Config.ts"
import { counted } from "../counted.ts"
import type { InvalidInput } from "../errors.ts"
import type { Action } from "./actions.ts"
import { clampWait, conditionOf, conditionWords } from "./conditions.ts"
import { parseElement } from "./elementText.ts"
import type { NotFound } from "./errors.ts"
import { contains, smallestAt } from "./geometry.ts"
import { formatChord, isTyping, modifierName, parseChord, reachesShell } from "./keyChord.ts"
import { maskedText, namesPassword, quotedLabel, rectText } from "./labels.ts"
import type { Basis, Seen } from "./Observation.ts"
import { isFromPicture } from "./ocr/keys.ts"
import type { Point } from "./protocol/shapes.ts"
import { mayBePassword } from "./rules/delivery.ts"
import { asksForPassword } from "./rules/passwordPrompts.ts"
import { documentHasText, isDocumentWithText } from "./rules/typing.ts"
import type { Batch, ElementTarget, Step, Target } from "./steps.ts"
import {
  type Aim,
  aimAtElement,
  elementWords,
  expectedElement,
  invalid,
  type PointChoice,
  requireElement,
  windowWords,
  withoutStates,
} from "./targets.ts"
import { isTerminal } from "./terminal.ts"
import { isLinuxPath, matchesTitleOrExecutable } from "./windowRules.ts"

export interface PlannedStep {
  readonly step: Step
  /** Goes into the audit log, so it never holds what is typed. */
  readonly words: string
  /** What is typed, for the person's eyes only. */
  readonly typed?: string
  /** It reaches past the window, so no window rule covers it. */
  readonly systemWide?: boolean
  /** The fields whose text it may replace, as they were last seen. */
  readonly replaces?: Batch["replaces"]
  /** The step's text is to be this named secret. */
  readonly secretName?: string
}

interface PlanContext {
  readonly basis: Basis
  readonly config: Config
  readonly hardware: boolean
  /** No earlier step of the batch can have changed pixels or moved the focus. */
  readonly untouched: boolean
}

type Planned<A = PlannedStep> = Result.Result<A, InvalidInput | NotFound>
type ActionOf<Kind> = Extract<Action, { readonly kind: Kind }>

const aimAtPoint = ({ basis: { cited }, config, untouched }: PlanContext, point: Point): Planned<Aim<Target>> => {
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
      ...(under && config.staleCheckTree && !isFromPicture(under) && { over: expectedElement(under, true) }),
    },
    words: under ? `${place} on ${elementWords(under.element)}` : place,
    elements: [],
  })
}

const aimAt = (context: PlanContext, { x, y, ...element }: PointChoice): Planned<Aim<Target>> =>
  Result.flatMap(aimAtElement(context.basis, element, context.config.staleCheckTree), (aim): Planned<Aim<Target>> => {
    if (aim && x === undefined && y === undefined) return Result.succeed(aim)
    if (!aim && x !== undefined && y !== undefined) return aimAtPoint(context, { x, y })
    return invalid("give exactly one of: element; both x and y.")
  })

const isPassword = ({ element: { states }, traits = [] }: Seen) => mayBePassword({ states, traits })

/** A field in a picture, or in a dialog that has yet to open, can be judged only by what it is called. */
const aimsAtPassword = (context: PlanContext, aim: Aim<Target>) =>
  aim.elements.some(({ states }) => !states.includes("ocr"))
    ? aim.elements.some(mayBePassword) || fieldsOf(context, aim).some(isPassword) || asksForPassword(aim.elements)
    : namesPassword(aim.words)

/** Where the focus is cannot be known once a step has run, or if nothing said so. Any password field counts then. */
const focusMayBePassword = ({ basis: { cited }, untouched }: PlanContext) => {
  const focused = untouched ? cited.seen.filter(({ element }) => element.states.includes("focused")) : []
  return (
    (focused.length > 0 ? focused : cited.seen).some(isPassword) ||
    asksForPassword(cited.seen.map(({ element }) => element))
  )
}

const shownText = (text: string, secret: boolean) => (secret ? maskedText(text) : JSON.stringify(text))

/** What an aim is known to mean, or else where the focus may be, each as the conversation last saw it. */
const fieldsOf = ({ basis }: PlanContext, aim: Aim<Target> | undefined): Array<Seen> => {
  const editable = basis.cited.seen.map(({ element }) => element).filter(({ patterns }) => patterns.includes("value"))
  const focused = editable.filter(({ states }) => states.includes("focused"))
  const ids = new Set((aim?.elements ?? (focused.length > 0 ? focused : editable)).map(({ elementId }) => elementId))
  const newestFirst = basis.others.toSpliced(basis.newer ?? 0, 0, basis.cited)
  return newestFirst.flatMap(({ seen }) => seen.filter(({ element }) => ids.delete(element.elementId)))
}

const textsOf = ({ config }: PlanContext, fields: ReadonlyArray<Seen>) =>
  fields.flatMap(({ key, checksum }) => (checksum === undefined || !config.staleCheckTree ? [] : [{ key, checksum }]))

const click = (context: PlanContext, action: ActionOf<"click">): Planned =>
  Result.flatMap(aimAt(context, action), ({ target, words }): Planned => {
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

const namesTerminal = ({ elements }: Aim<ElementTarget>) => elements.length > 0 && elements.every(isTerminal)

const type = (context: PlanContext, action: ActionOf<"type">): Planned =>
  Result.flatMap(aimAtElement(context.basis, action, context.config.staleCheckTree), (aim): Planned => {
    const fills = aim && !context.hardware && !namesTerminal(aim)
    const { text = "", secret: secretName, mode = fills ? "replace" : "insert" } = action
    if ((action.text === undefined) === (secretName === undefined))
      return invalid("give exactly one of text and secret.")
    const where = aim?.words ?? "the focused control"
    const fields = mode === "replace" ? fieldsOf(context, aim) : []
    const isImplied = mode === "replace" && action.mode === undefined
    // What a selector means is known only when its step runs, so the engine makes this check then.
    const isKnown = aim !== undefined && "key" in aim.target
    if (isImplied && isKnown && fields.some(({ element, traits = [] }) => isDocumentWithText({ ...element, traits }))) {
      return invalid(documentHasText("that"))
    }
    const what = secretName === undefined ? "text" : `the secret ${quotedLabel(secretName)}`
    const isMasked = aim ? aimsAtPassword(context, aim) : focusMayBePassword(context)
    return Result.succeed({
      step: {
        kind: "type",
        text,
        mode: isImplied && !isKnown ? "fill" : mode,
        rollback: context.config.rollbackEnabled,
        ...(aim && { target: aim.target }),
      },
      words: {
        replace: `replace the text of ${where}${secretName === undefined ? "" : ` with ${what}`}`,
        append: `append ${what} to ${where}`,
        insert: `type ${secretName === undefined ? "" : `${what} `}into ${where}`,
      }[mode],
      replaces: textsOf(context, fields),
      ...(secretName === undefined ? { typed: shownText(text, isMasked) } : { secretName }),
    })
  })

const key = (context: PlanContext, { keys }: ActionOf<"key">): Planned => {
  const parsed = parseChord(keys)
  if (Result.isFailure(parsed)) return invalid(`keys: ${parsed.failure}`)
  const chord = parsed.success
  const step: Step = { kind: "key", chord }
  // Characters pressed one by one are typed text too.
  return Result.succeed(
    isTyping(chord)
      ? { step, words: "press a character key", typed: shownText(formatChord(chord), focusMayBePassword(context)) }
      : {
          step,
          words: `press ${formatChord(chord)}`,
          systemWide: reachesShell(chord, isLinuxPath(context.basis.cited.window.executablePath)),
        },
  )
}

const scroll = (context: PlanContext, action: ActionOf<"scroll">) =>
  Result.map(aimAtElement(context.basis, action, context.config.staleCheckTree), (aim): PlannedStep => {
    const direction =
      action.direction === "page-up" ? "up" : action.direction === "page-down" ? "down" : action.direction
    const page = direction !== action.direction
    return {
      step: { kind: "scroll", direction, amount: action.amount, page, ...(aim && { target: aim.target }) },
      words: `scroll ${aim ? `${aim.words} ` : ""}${direction} ${counted(action.amount, page ? "page" : "line")}`,
    }
  })

/** The observation that a drag ends in. An id tells its window by itself. */
const dropWindow = ({ cited, others }: Basis, windowId: number | undefined, element: unknown) => {
  const all = [cited, ...others]
  const home = all.find(({ seen }) => seen.some((one) => one.element.elementId === element)) ?? cited
  return all.find(({ window }) => window.windowId === (windowId ?? home.window.windowId))
}

const move = (context: PlanContext, action: ActionOf<"move">): Planned =>
  Result.flatMap(aimAt(context, action), ({ target, words }): Planned => {
    if (action.drag === undefined) {
      return Result.succeed({ step: { kind: "move", target }, words: `move the pointer to ${words}` })
    }
    const { toX: x, toY: y, toElement, toElementId, toWindowId } = action.drag
    const elementId = toElement === undefined ? toElementId : parseElement(toElement)
    const end = x !== undefined && y !== undefined ? { x, y } : undefined
    const choice = elementId === undefined ? end : x === undefined && y === undefined ? { elementId } : undefined
    if (choice === undefined || (toElement && toElementId)) {
      return invalid("drag needs either toElement, or both toX and toY.")
    }
    const { basis } = context
    const there = dropWindow(basis, toWindowId, elementId)
    if (there === undefined) return invalid(`read window ${toWindowId} before dragging into it.`)
    const { window } = there
    const isOther = there !== basis.cited
    const others = [basis.cited, ...basis.others].filter((other) => other !== there)
    return Result.map(aimAt({ ...context, basis: { cited: there, others } }, choice), (to) => ({
      step: { kind: "drag", target, to: to.target, ...(isOther && { into: window }) },
      words: isOther
        ? `drag to ${to.words} in ${windowWords(window)}, from ${words}`
        : `drag from ${words} to ${to.words}`,
      systemWide: isOther,
    }))
  })

const invoke = (context: PlanContext, action: ActionOf<"invoke">): Planned =>
  Result.flatMap(requireElement(context.basis, action, context.config.staleCheckTree), (aim): Planned => {
    const { target, words } = aim
    const { pattern, value } = action
    if (pattern === "setValue") {
      if (typeof value !== "string") return invalid("setValue needs value, a string.")
      return Result.succeed({
        step: { kind: "invoke", target, pattern, value },
        words: `set the value of ${words}`,
        typed: shownText(value, aimsAtPassword(context, aim)),
        replaces: textsOf(context, fieldsOf(context, aim)),
      })
    }
    if (pattern === "setRangeValue") {
      if (typeof value !== "number") return invalid("setRangeValue needs value, a number.")
      const rollback = context.config.rollbackEnabled
      return Result.succeed({
        step: { kind: "invoke", target, pattern, value, rollback },
        words: `set ${words} to ${value}`,
      })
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

const planStep = (context: PlanContext, action: Action): Planned => {
  switch (action.kind) {
    case "click":
      return click(context, action)
    case "type":
      return type(context, action)
    case "key":
      return key(context, action)
    case "scroll":
      return scroll(context, action)
    case "move":
      return move(context, action)
    case "invoke":
      return invoke(context, action)
    case "window_control":
      return controlWindow(action)
    case "sleep":
      return Result.succeed({ step: action, words: `wait ${action.ms} ms` })
    case "wait_for":
      return Result.map(conditionOf(action, { windowId: context.basis.cited.window.windowId }), (until) => ({
        step: { kind: "wait", until, timeoutMs: clampWait(action.timeoutMs ?? context.config.waitForTimeoutMs) },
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
  const untick = withoutStates(expected)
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
