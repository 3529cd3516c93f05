import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { intBetween, optional, unlisted, withDefault } from "../../domain/config/fields.ts"
import { parseElement } from "../../domain/desktop/elementText.ts"
import { hostFields } from "../../domain/desktop/Host.ts"
import { BasedOn, type View } from "../../domain/desktop/Observation.ts"
import { renderReading } from "../../domain/desktop/rendering.ts"
import { Reading } from "../../domain/desktop/results.ts"
import {
  chosenWindow,
  ElementId,
  requireElement,
  selectorFields,
  windowChoiceFields,
} from "../../domain/desktop/targets.ts"
import { InvalidInput } from "../../domain/errors.ts"
import { Desktop } from "../../services/desktop/Desktop.ts"
import { Observations } from "../../services/desktop/Observations.ts"
import { Settings } from "../../services/Settings.ts"
import { readingTool } from "../Tool.ts"
import { resolveHost, withIds } from "./request.ts"
import { observe, observedFacts, readOptions } from "./observe.ts"

const Input = Schema.Struct({
  ...hostFields,
  ...windowChoiceFields,
  search: optional(
    Schema.Union([Schema.NonEmptyString, unlisted(Schema.Struct(selectorFields))]),
    "Only elements whose name, value or automationId holds this.",
  ),
  element: optional(Schema.NonEmptyString, "Only this and what is under it. An id needs basedOn."),
  elementId: optional(ElementId, "In place of element: an id, or a selector."),
  basedOn: Schema.optionalKey(BasedOn),
  offset: optional(intBetween(0, 1_000_000), "For the next page."),
  maxElements: Schema.optionalKey(unlisted(intBetween(1, 2000))),
  maxDepth: Schema.optionalKey(intBetween(1, 64)),
  full: optional(Schema.Boolean, "Also all choices and rows out of sight, and each place as @left,top WxH."),
  includePixels: withDefault(unlisted(Schema.Boolean), true, "Sample the colour at each element's centre."),
})

const subjectOf = Effect.fnUntraced(function* ({ basedOn, element, elementId: id, ...choice }: typeof Input.Type) {
  if (element !== undefined && id !== undefined) {
    return yield* new InvalidInput({ problem: "give element or elementId, not both." })
  }
  const elementId = element === undefined ? id : parseElement(element)
  if (basedOn === undefined) {
    if (typeof elementId === "string") {
      return yield* new InvalidInput({ problem: "an element id needs the basedOn of the read that showed it." })
    }
    const window = yield* Effect.fromResult(chosenWindow(choice))
    return { host: yield* resolveHost(choice), window, root: elementId && { selector: elementId } }
  }
  const basis = yield* (yield* Observations).recall(basedOn)
  const aim =
    elementId === undefined ? undefined : yield* Effect.fromResult(requireElement(basis, { elementId }, false))
  return { host: basis.cited.host, window: { windowId: basis.cited.window.windowId }, root: aim?.target, basis }
})

export const screenRead = readingTool({
  name: "screen_read",
  description:
    'Read a window as a tree of: id Type "name" #automationId ="value" [states]. Others of that Type may follow on its line. Tools take an element as its id (e12), its whole name (Save), or as in that line (Button "Save", #save).',
  input: Input,
  output: Schema.Struct({ ok: Schema.Literal(true), ...Reading.fields }),
  render: renderReading,
  audit: observedFacts,
  read: Effect.fnUntraced(function* (input) {
    const { config } = yield* Settings
    const { search, offset, maxElements, maxDepth, includePixels: pixels } = input
    const { host, window, root, basis } = yield* subjectOf(input)
    const view: View = {
      ...(search && { search: typeof search === "string" ? { text: search } : search }),
      ...(offset && { offset }),
      ...(maxElements && { maxElements }),
      ...(maxDepth && { maxDepth }),
    }
    const params = {
      ...readOptions(config, view),
      window,
      ...(root && { root }),
      pixels,
      keepFrame: pixels && config.staleCheckPixels,
    }
    const snapshot = yield* Effect.mapError((yield* Desktop).read(host, params), withIds(basis))
    const subtree = snapshot.root && { root: snapshot.root }
    const { reading } = yield* observe(host, snapshot, { ...view, ...subtree })
    return { ok: true as const, ...reading, ...(input.full && { full: true }) }
  }),
})
