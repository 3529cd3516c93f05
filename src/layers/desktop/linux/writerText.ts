/** A Writer document has no text itself, and lists only the paragraphs in sight. Each names the one before and after it. */
import * as Effect from "effect/Effect"
import { type AppHung, Unsupported } from "../../../domain/desktop/errors.ts"
import { isParagraph } from "../../../domain/desktop/linux/accessibles.ts"
import { type Node, nodeAt, read, readConstant, type Reference, RELATIONS } from "./apps.ts"
import { childrenOf, ROLE, WHOLE_TEXT } from "./contents.ts"
import type { Ask } from "./Pending.ts"

const [FLOWS_TO, FLOWS_FROM, HEADER, FOOTER] = [10, 11, 71, 72]
const BUDGET_MS = 15_000

const firstInSight = Effect.fnUntraced(function* (ask: Ask, parent: Node): Effect.fn.Return<Node | undefined, AppHung> {
  for (const child of yield* childrenOf(ask, parent)) {
    const role = (yield* readConstant<number>(ask, child, ROLE)) ?? 0
    if (role === HEADER || role === FOOTER) continue
    const found = isParagraph({ role, toolkit: "office" }) ? child : yield* firstInSight(ask, child)
    if (found) return found
  }
  return undefined
})

const beside = (ask: Ask, node: Node, direction: number) =>
  Effect.map(read<Array<[number, Array<Reference>]>>(ask, node, RELATIONS), (relations) => {
    const target = relations?.find(([kind]) => kind === direction)?.[1][0]
    return target && nodeAt(node.app, target[1])
  })

export const readWriterText = Effect.fnUntraced(function* (ask: Ask, document: Node, maxLength: number) {
  const endsAt = Date.now() + BUDGET_MS
  let at = yield* firstInSight(ask, document)
  for (let before; at && (before = yield* beside(ask, at, FLOWS_FROM)); at = before) {
    if (Date.now() > endsAt)
      return yield* new Unsupported({
        detail: "The document's start is too far away. Press Ctrl+Home, and read again.",
      })
  }
  const paragraphs: Array<string> = []
  for (let length = 0; at && length <= maxLength && Date.now() <= endsAt; length += paragraphs.at(-1)!.length + 1) {
    const [text = "", next] = yield* Effect.all([read<string>(ask, at, WHOLE_TEXT), beside(ask, at, FLOWS_TO)])
    paragraphs.push(text)
    at = next
  }
  const whole = paragraphs.join("\n")
  return { text: whole.slice(0, maxLength), truncated: at !== undefined || whole.length > maxLength }
})
