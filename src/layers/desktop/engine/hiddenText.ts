import * as Effect from "effect/Effect"
import { redactValue } from "../../../domain/desktop/labels.ts"
import type { Filter, Listing } from "../../../domain/desktop/protocol/looks.ts"
import type { Element, ExpectedWindow, Snapshot } from "../../../domain/desktop/protocol/shapes.ts"
import { passes } from "../../../domain/desktop/rules/selectors.ts"
import { MAX_READ_BACK } from "../../../domain/desktop/rules/typing.ts"
import { redact } from "../../../domain/secrets/redact.ts"
import type { Send } from "./requests.ts"

/** How much of a value `find` returns. */
const FOUND_VALUE_LENGTH = 1000

/** Drops what matched only inside a hidden secret, which a series of searches could otherwise spell out. */
export const visibleMatches = (
  send: Send,
  found: { readonly window: ExpectedWindow; readonly elements: ReadonlyArray<Element> },
  filter: Filter,
  maxValueLength = FOUND_VALUE_LENGTH,
) => {
  const fits = passes(filter)
  const shown = (element: Element) => ({
    ...element,
    name: redact(element.name),
    automationId: redact(element.automationId),
    ...(element.value !== undefined && { value: redactValue(element, element.value) }),
  })
  const hidesNothing = (element: Element) => JSON.stringify(shown(element)) === JSON.stringify(element)
  return Effect.filter(found.elements, (element) => {
    if (fits(shown(element))) return Effect.succeed(true)
    if ((element.value?.length ?? 0) < maxValueLength - 1) return Effect.succeed(hidesNothing(element))
    // The match may lie in the part of the value that was cut off.
    const whole = send("look", { window: found.window, subject: { key: element.key, maxValueLength: MAX_READ_BACK } })
    return Effect.map(whole, ({ subject }) =>
      subject ? fits(shown(subject.element)) || hidesNothing(subject.element) : false,
    )
  })
}

/** The page of a search, counted in visible matches. A driver's own count would tell that a hidden one exists. */
export const visiblePage = Effect.fnUntraced(function* (send: Send, listed: Snapshot, listing: Listing) {
  const { filter, skip, take, maxValueLength } = listing
  if (filter === undefined) return listed
  let [all, asked] = [listed, 0]
  let elements = skip === 0 ? yield* visibleMatches(send, all, filter, maxValueLength) : undefined
  while (
    elements === undefined ||
    (all.cut === "elements" && elements.length <= skip + take && all.elements.length >= asked)
  ) {
    asked = Math.max(skip + take + 1, 2 * asked)
    const window = { windowId: listed.window.windowId }
    all = yield* send("list", { window, ...listing, skip: 0, take: asked })
    elements = yield* visibleMatches(send, all, filter, maxValueLength)
  }
  const { cut: reason, ...rest } = all
  const cut = elements.length > skip + take ? "elements" : reason
  const page: Snapshot = { ...rest, elements: elements.slice(skip, skip + take), ...(cut && { cut }) }
  return page
})
