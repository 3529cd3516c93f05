import * as Effect from "effect/Effect"
import type { ExpectedWindow, WindowRef } from "../../../domain/desktop/protocol/shapes.ts"
import { can, is } from "../../../domain/desktop/rules/delivery.ts"
import { listingOf } from "../../../domain/desktop/rules/paging.ts"
import { guardsOf } from "../../../domain/desktop/rules/staleness.ts"
import type { ElementTarget, ReadOptions } from "../../../domain/desktop/steps.ts"
import { FIRST_ROWS, resolve, withGuards } from "./finding.ts"
import { visibleMatches } from "./hiddenText.ts"
import type { Send } from "./requests.ts"

const MAX_FIELDS = 500

interface OnElement {
  readonly window: ExpectedWindow
  readonly target: ElementTarget
}

export const read = Effect.fnUntraced(function* (
  send: Send,
  { window, root: target, ...options }: ReadOptions<ElementTarget> & { readonly window: WindowRef },
) {
  const root = target && (yield* resolve(send, window, target))
  const listing = listingOf({ ...options, ...(root && { root }) })
  const listed = yield* withGuards(send("list", { window, ...listing }), root && guardsOf(root))
  const { filter, maxValueLength } = listing
  const snapshot = filter
    ? { ...listed, elements: yield* visibleMatches(send, listed, filter, maxValueLength) }
    : listed
  return root
    ? { ...snapshot, root: { key: root.key, ...(root.controlType && { controlType: root.controlType }) } }
    : snapshot
})

const onElement = (send: Send, { window, target }: OnElement) =>
  Effect.map(resolve(send, window, target), (expected) => {
    const guards = guardsOf(expected)
    return { guards, params: { window, key: expected.key, guard: guards.map(({ facts }) => facts) } }
  })

export const readText = Effect.fnUntraced(function* (send: Send, wanted: OnElement & { readonly maxLength: number }) {
  const { guards, params } = yield* onElement(send, wanted)
  return yield* withGuards(send("readText", { ...params, maxLength: wanted.maxLength }), guards)
})

export const readTable = Effect.fnUntraced(function* (
  send: Send,
  { maxCells, firstRow = 0, ...wanted }: OnElement & { readonly maxCells: number; readonly firstRow?: number },
) {
  const { guards, params } = yield* onElement(send, wanted)
  const table = yield* withGuards(send("readTable", { ...params, firstRow, maxCells }), guards)
  const { rowCount, columnCount, cells } = table
  return { ...table, truncated: columnCount > maxCells || (columnCount > 0 && firstRow + cells.length < rowCount) }
})

export const mayFocusPassword = Effect.fnUntraced(function* (send: Send, window: ExpectedWindow) {
  const focused = (yield* send("look", { window, subject: { maxValueLength: 0 } })).subject?.element
  if (focused && (is(focused, "password") || can(focused, "value"))) return is(focused, "password")
  const fields = { window, filter: { controlType: "Edit" }, take: MAX_FIELDS, maxRows: FIRST_ROWS }
  const { surfaces } = yield* withGuards(send("find", fields))
  return surfaces.some(({ elements }) => elements.some((field) => is(field, "password")))
})
