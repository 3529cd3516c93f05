import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { intBetween, optional, withDefault } from "../../domain/config/fields.ts"
import { hostFields } from "../../domain/desktop/Host.ts"
import { BasedOn, type View } from "../../domain/desktop/Observation.ts"
import { renderReading } from "../../domain/desktop/rendering.ts"
import { Reading } from "../../domain/desktop/results.ts"
import { ElementId, requireElement, selectorFields, windowField, windowRef } from "../../domain/desktop/targets.ts"
import { InvalidInput } from "../../domain/errors.ts"
import { Desktop } from "../../services/desktop/Desktop.ts"
import { Observations } from "../../services/desktop/Observations.ts"
import { Settings } from "../../services/Settings.ts"
import { readingTool } from "../Tool.ts"
import { resolveHost, withIds } from "./request.ts"
import { observe, observedFacts, readOptions } from "./observe.ts"

const Input = Schema.Struct({
  ...hostFields,
  target: windowField,
  search: optional(
    Schema.Union([Schema.NonEmptyString, Schema.Struct(selectorFields)]),
    "Only elements whose name, value or automationId holds this text, or that fit these parts.",
  ),
  elementId: optional(ElementId, "Only this element and what is under it. An id needs basedOn."),
  basedOn: optional(BasedOn, "Read that window again, in place of host and target."),
  offset: optional(intBetween(0, 1_000_000), "Elements to skip, for the next page."),
  maxElements: Schema.optionalKey(intBetween(1, 2000)),
  maxDepth: Schema.optionalKey(intBetween(1, 64)),
  includePixels: withDefault(Schema.Boolean, true, "Sample the colour at each element's centre."),
})

const subjectOf = Effect.fnUntraced(function* ({ basedOn, target, elementId, ...choice }: typeof Input.Type) {
  if (basedOn === undefined) {
    if (typeof elementId === "string") {
      return yield* new InvalidInput({ problem: "an element id needs the basedOn of the read that showed it." })
    }
    return { host: yield* resolveHost(choice), window: windowRef(target), root: elementId && { selector: elementId } }
  }
  const basis = yield* (yield* Observations).recall(basedOn)
  const aim =
    elementId === undefined ? undefined : yield* Effect.fromResult(requireElement(basis, { elementId }, false))
  return { host: basis.cited.host, window: { windowId: basedOn.windowId }, root: aim?.target, basis }
})

export const screenRead = readingTool({
  name: "screen_read",
  description:
    'Read a window as an indented tree, one element a line: id Type "name" #automationId ="value" [states] @x,y WxH in screen pixels. Actions cite its basedOn. Ids last as long as their elements.',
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
    return { ok: true as const, ...(yield* observe(host, snapshot, { ...view, ...subtree })).reading }
  }),
})
