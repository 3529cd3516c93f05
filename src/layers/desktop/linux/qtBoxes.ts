/** Qt names a combo box after its choice, but one that shows none after its label or its group. */
import * as Effect from "effect/Effect"
import { NAME, type Node, read } from "./apps.ts"
import { CHILD_COUNT, childrenOf } from "./contents.ts"
import { labelBeside } from "./elements.ts"
import type { Ask } from "./Pending.ts"

const nameOf = (ask: Ask, node: Node) => Effect.map(read<string>(ask, node, NAME), (name) => name?.trim())

export const textOfQtBox = Effect.fnUntraced(function* (ask: Ask, box: Node) {
  const [name, label, [list]] = yield* Effect.all([nameOf(ask, box), labelBeside(ask, box), childrenOf(ask, box)])
  if (!name || !list) return name
  const [count, labelName] = yield* Effect.all([
    read<number>(ask, list, CHILD_COUNT),
    label ? nameOf(ask, label) : Effect.undefined,
  ])
  if (count === 0) return ""
  if (name !== labelName) return name
  const choices = yield* Effect.all((yield* childrenOf(ask, list)).map((choice) => nameOf(ask, choice)))
  return choices.includes(name) ? name : ""
})
