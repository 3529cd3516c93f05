import * as Effect from "effect/Effect"
import { redactRow } from "../../../domain/desktop/labels.ts"
import type { ExpectedWindow, WindowRef } from "../../../domain/desktop/protocol/shapes.ts"
import { listingOf } from "../../../domain/desktop/rules/paging.ts"
import { guardsOf } from "../../../domain/desktop/rules/staleness.ts"
import type { ElementTarget, ReadOptions } from "../../../domain/desktop/steps.ts"
import { redactScreen } from "../../../domain/desktop/terminal.ts"
import { redact, redactLabelled } from "../../../domain/secrets/redact.ts"
import { asExpected, resolve, select, withGuards } from "./finding.ts"
import { visiblePage } from "./hiddenText.ts"
import type { Send } from "./requests.ts"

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
  const snapshot = yield* withGuards(
    Effect.flatMap(send("list", { window, ...listing }), (listed) => visiblePage(send, listed, listing)),
    root && guardsOf(root),
  )
  return root
    ? { ...snapshot, root: { key: root.key, ...(root.controlType && { controlType: root.controlType }) } }
    : snapshot
})

const onElement = Effect.fnUntraced(function* (send: Send, { window, target }: OnElement) {
  const found = "selector" in target ? yield* select(send, window, target.selector) : undefined
  const expected = "selector" in target ? asExpected(found!, target.selector) : target
  const guards = guardsOf(expected)
  return { name: found?.name, guards, params: { window, key: expected.key, guard: guards.map(({ facts }) => facts) } }
})

export const readText = Effect.fnUntraced(function* (
  send: Send,
  { maxLength, label = "", ...wanted }: OnElement & { readonly maxLength: number; readonly label?: string | undefined },
) {
  const { name = label, guards, params } = yield* onElement(send, wanted)
  const result = yield* withGuards(send("readText", { ...params, maxLength }), guards)
  if (result.fromEnd) return { ...result, text: redactScreen(result.text) }
  const text = redactLabelled(name, result.text)
  // Only its label shows that such a text is a secret, so its selection would not be known for one.
  const { selectionText: _selection, ...rest } = result
  return text === redact(result.text) ? result : { ...rest, text }
})

export const readTable = Effect.fnUntraced(function* (
  send: Send,
  { maxCells, firstRow = 0, ...wanted }: OnElement & { readonly maxCells: number; readonly firstRow?: number },
) {
  const { guards, params } = yield* onElement(send, wanted)
  const table = yield* withGuards(send("readTable", { ...params, firstRow, maxCells }), guards)
  const { rowCount, columnCount, columnHeaders = [] } = table
  const cells = table.cells.map((row) =>
    redactRow(row).map((cell, column) => redactLabelled(columnHeaders[column] ?? "", cell)),
  )
  return {
    ...table,
    cells,
    truncated: columnCount > maxCells || (columnCount > 0 && firstRow + cells.length < rowCount),
  }
})
