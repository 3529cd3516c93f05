/** How a tool's input names a window, an element or a point, and what that becomes for the engine. */
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { optional, unlisted } from "../config/fields.ts"
import { InvalidInput } from "../errors.ts"
import { parseElement } from "./elementText.ts"
import { NotFound } from "./errors.ts"
import { cleanLabel, quoted, quotedLabel } from "./labels.ts"
import type { Basis, Observation, Page, Seen } from "./Observation.ts"
import type { WindowInfo, WindowRef } from "./protocol/shapes.ts"
import { type Element, shownPath } from "./results.ts"
import { cellsToCheck, rowAround } from "./rules/rows.ts"
import { likeliest, passes, wholeFilter } from "./rules/selectors.ts"
import type { ElementTarget, ExpectedElement, Selector } from "./steps.ts"
import { fileNameOf } from "./windowRules.ts"

const { Int, NonEmptyString: Text, Struct, optionalKey } = Schema

const MAX_SHOWN = 1000

export const Coordinate = Int.check(
  Schema.makeFilter((value: number) => Math.abs(value) <= 1_000_000 || "Expected a position on the screen"),
)

export const WindowChoice = Struct({
  windowId: optionalKey(Int),
  windowTitle: optionalKey(Schema.String),
  processId: optionalKey(Int),
})
export type WindowChoice = typeof WindowChoice.Type

export const WindowName = Schema.Union([Int, Text])

export const windowChoiceFields = {
  window: optional(WindowName, "A windowId, or part of a title. Default: the one in front."),
  target: optional(unlisted(WindowChoice), "In place of window."),
}

export const windowChoice = (window: typeof WindowName.Type): WindowChoice =>
  typeof window === "string" ? { windowTitle: window } : { windowId: window }

export const windowRef = ({ windowId, windowTitle, processId }: WindowChoice = {}): WindowRef => {
  if (windowId !== undefined) return { windowId }
  if (windowTitle) return { title: windowTitle }
  return processId === undefined ? {} : { processId }
}

export const chosenWindow = ({ window, target }: Schema.Struct<typeof windowChoiceFields>["Type"]) =>
  window !== undefined && target !== undefined
    ? invalid("give window or target, not both.")
    : Result.succeed(windowRef(window === undefined ? target : windowChoice(window)))

export const selectorFields = {
  name: optionalKey(Text),
  controlType: optionalKey(Text),
  automationId: optionalKey(Text),
}

export const ElementId = unlisted(Schema.Union([Text, Struct(selectorFields)]))

/** A selector may stand beside `elementId` in its place, or be its value. */
export const elementFields = {
  element: optionalKey(Text),
  elementId: optional(ElementId, "In place of element: an id, or a selector."),
  name: optionalKey(unlisted(Text)),
  controlType: optionalKey(unlisted(Text)),
  automationId: optionalKey(unlisted(Text)),
}
export type ElementChoice = Schema.Struct<typeof elementFields>["Type"]

export const pointFields = { ...elementFields, x: optionalKey(Coordinate), y: optionalKey(Coordinate) }
export type PointChoice = Schema.Struct<typeof pointFields>["Type"]

/** `click` and `move` also take these fields inside `target`. */
export const aimFields = { ...pointFields, target: optional(unlisted(Struct(pointFields)), "The same fields, nested.") }

export const invalid = (problem: string) => Result.fail(new InvalidInput({ problem }))

export const flatAim = ({ target, ...beside }: Schema.Struct<typeof aimFields>["Type"]) =>
  target && Object.keys(pointFields).some((field) => field in beside)
    ? invalid("name the element or the point inside target or beside it, not both.")
    : Result.succeed<PointChoice>(target ?? {})

export interface Aim<Target> {
  readonly target: Target
  /** For the approval question, such as `the Button "Save"`. */
  readonly words: string
  /** The elements that it is known to mean. */
  readonly elements: ReadonlyArray<Element>
}

export const elementWords = ({ controlType, name, automationId, elementId }: Element): string =>
  `the ${controlType} ${name === "" ? (automationId === "" ? elementId : `#${automationId}`) : quoted(name)}`

export const windowWords = ({ title, executablePath, processId }: WindowInfo): string =>
  `${quoted(cleanLabel(title, 200))} (${fileNameOf(shownPath(executablePath) ?? `process ${processId}`)})`

const selectorWords = ({
  controlType,
  name,
  automationId,
}: Partial<Record<keyof typeof selectorFields, string>>): string =>
  cleanLabel(
    `the ${controlType ?? "element"}${name ? ` ${quoted(name)}` : ""}${automationId ? ` #${automationId}` : ""}`,
    MAX_SHOWN,
  )

const identityOf = ({ key, exactName, element }: Seen, checkState: boolean) => ({
  key,
  controlType: element.controlType,
  ...(checkState && exactName !== undefined && { name: exactName }),
})

export const expectedElement = (seen: Seen, checkState: boolean): ExpectedElement => {
  const { patterns, states, rect } = seen.element
  return {
    ...identityOf(seen, checkState),
    ...(checkState && { states }),
    assumed: { patterns, states, rect, ...(seen.traits && { traits: seen.traits }) },
  }
}

/** For an element that the caller's own earlier steps may have ticked or filled. */
export const withoutStates = ({ states: _states, cells: _cells, ...rest }: ExpectedElement): ExpectedElement => rest

/** The element at `index` of a page, with all that must still hold when it is acted on. */
export const aimAtSeen = (page: Page, index: number, checkState: boolean): Aim<ExpectedElement> => {
  const seen = page.seen[index]!
  const inTree = page.view.search ? [] : rowAround(page.seen, index, ({ element }) => element)
  const beside = seen.row ?? inTree.map((part) => identityOf(part, true))
  const rowName = beside.findLast(({ name }) => name)?.name
  return {
    target: {
      ...expectedElement(seen, checkState),
      ...(checkState && { ...cellsToCheck(page, seen), ...(beside.length > 0 && { beside }) }),
    },
    words: `${elementWords(seen.element)}${rowName === undefined ? "" : ` of the row ${quotedLabel(rowName)}`}`,
    elements: [seen.element],
  }
}

/** The cited observation first; then other pages and searches of the same window, whose ids hold too. */
export const sameWindow = ({ cited, others }: Basis): Array<Observation> =>
  [cited, ...others].filter(
    ({ window }) => window.windowId === cited.window.windowId && window.startedAt === cited.window.startedAt,
  )

const seenIn = (observation: Observation, id: string) =>
  observation.seen.find(({ element }) => element.elementId === id)

const aimAtId = (basis: Basis, id: string, checkState: boolean): Result.Result<Aim<ElementTarget>, NotFound> => {
  const source = sameWindow(basis).find((observation) => seenIn(observation, id))
  if (source) return Result.succeed(aimAtSeen(source, source.seen.indexOf(seenIn(source, id)!), checkState))
  const home = basis.others.find((other) => seenIn(other, id))
  const hint = home ? ` (it is in window ${home.window.windowId}, observation ${home.observationId})` : ""
  return Result.fail(
    new NotFound({ reason: "element", detail: `the id ${quoted(cleanLabel(id, 40))} in this window${hint}` }),
  )
}

/** A name that a read cut short, or hid a secret in, is not the app's. Only the observation knows whose it is. */
const idOfAlteredName = ({ seen }: Observation, selector: Selector) => {
  const fits = passes(wholeFilter(selector))
  const matches = seen.filter(({ element }) => element.name === selector.name && fits(element))
  const isAltered = ({ exactName, element }: Seen) =>
    exactName === undefined || cleanLabel(exactName, Infinity) !== element.name
  if (!matches.every(isAltered)) return undefined
  const [only, twin] = likeliest({ elements: matches.map(({ key, element }) => ({ ...element, key })) })
  return twin ? undefined : matches.find(({ key }) => key === only?.key)?.element.elementId
}

/** `undefined` when the choice names no element. */
export const aimAtElement = (
  basis: Basis,
  { element, elementId: id, name, controlType, automationId }: ElementChoice,
  checkState: boolean,
): Result.Result<Aim<ElementTarget> | undefined, InvalidInput | NotFound> => {
  const beside = { ...(name && { name }), ...(controlType && { controlType }), ...(automationId && { automationId }) }
  const hasBeside = Object.keys(beside).length > 0
  if ([element, id, hasBeside || undefined].filter((way) => way !== undefined).length > 1) {
    return invalid("give element, or elementId, or a selector (name, controlType, automationId), not both.")
  }
  const elementId = element === undefined ? id : parseElement(element)
  if (typeof elementId === "string") return aimAtId(basis, elementId, checkState)
  if (elementId === undefined && !hasBeside) return Result.succeed(undefined)
  const selector = elementId ?? beside
  if (Object.keys(selector).length === 0) return invalid("a selector needs name, controlType or automationId.")
  const meant = idOfAlteredName(basis.cited, selector)
  if (meant !== undefined) return aimAtId(basis, meant, checkState)
  const known = [basis.cited, ...basis.others].filter(({ window }) => window.processId === basis.cited.window.processId)
  const elements = known.flatMap(({ seen }) => seen.map(({ element }) => element)).filter(passes(wholeFilter(selector)))
  return Result.succeed({ target: { selector }, words: selectorWords(selector), elements })
}

export const requireElement = (basis: Basis, choice: ElementChoice, checkState: boolean) =>
  Result.flatMap(aimAtElement(basis, choice, checkState), (aim) =>
    aim ? Result.succeed(aim) : invalid('give element: an id such as e12, a name, or Type "name".'),
  )
