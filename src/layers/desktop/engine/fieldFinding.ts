/** Which of a selector's matches is the field to type in, or else which field its label stands for. */
import * as Effect from "effect/Effect"
import { isFromPicture } from "../../../domain/desktop/ocr/keys.ts"
import type { Surface } from "../../../domain/desktop/protocol/looks.ts"
import type { Element } from "../../../domain/desktop/protocol/shapes.ts"
import { fieldsBy, OnlyALabel } from "../../../domain/desktop/rules/labelledFields.ts"
import { listingOf } from "../../../domain/desktop/rules/paging.ts"
import { fieldsAmong } from "../../../domain/desktop/rules/selectors.ts"
import { takesNoText } from "../../../domain/desktop/rules/typing.ts"
import type { Selector } from "../../../domain/desktop/steps.ts"
import { withGuards } from "./finding.ts"
import type { Send } from "./requests.ts"

/** The window down to the labels. Where that is not all of it, a grid's rows are left out. */
const listAround = Effect.fnUntraced(function* (send: Send, { window }: Surface, labels: ReadonlyArray<Element>) {
  const list = (maxDepth?: number) =>
    withGuards(send("list", { window: { windowId: window.windowId }, ...listingOf({ ...(maxDepth && { maxDepth }) }) }))
  const first = yield* list()
  const depths = labels.map(({ key }) => first.elements.find((element) => element.key === key)?.depth ?? Infinity)
  const depth = Math.max(...depths)
  return first.cut === "elements" && depth < Infinity ? yield* list(depth + 1) : first
})

export const fieldsMeant = (send: Send, selector: Selector) =>
  Effect.fnUntraced(function* (matches: ReadonlyArray<Element>, surface: Surface) {
    const labels = surface.elements.filter((match) => match.controlType === "Text" && !isFromPicture(match))
    const isByName = Object.keys(selector).join() === "name"
    if (!isByName || labels.length === 0 || !matches.every(takesNoText)) return fieldsAmong(matches)
    const { elements, cut } = yield* listAround(send, surface, labels)
    const near = labels.flatMap((label) => fieldsBy(label.key, elements).map((one) => ({ ...one, label })))
    const [first] = near
    if (first === undefined) return matches
    const fields = near.map(({ field }) => field)
    const isAll = cut === undefined || cut === "depth"
    return near.length === 1 && first.isSure && isAll ? fields : yield* new OnlyALabel(first.label, fields)
  })
