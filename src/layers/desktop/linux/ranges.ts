/** What a slider, a spin button or a scroll bar says of the numbers that it takes. */
import * as Effect from "effect/Effect"
import { isBrowser } from "../../../domain/desktop/linux/accessibles.ts"
import type { Range } from "../../../domain/desktop/protocol/looks.ts"
import { NAME, property, read } from "./apps.ts"
import { childrenOf } from "./contents.ts"
import type { Seen } from "./elements.ts"
import type { Ask } from "./Pending.ts"

/** GTK 3 describes a slider by the number that it draws, and in GTK 4 that is a label inside it, before any marks. */
const drawnBy = Effect.fnUntraced(function* (ask: Ask, { node, toolkit }: Seen) {
  if (toolkit === "gtk3") return yield* read<string>(ask, node, property("Accessible", "Description"))
  const [label] = toolkit === "gtk4" ? yield* childrenOf(ask, node) : []
  return label && (yield* read<string>(ask, label, NAME))
})

/** `text` is what a spin button holds. */
export const rangeOf = Effect.fnUntraced(function* (ask: Ask, seen: Seen, text: string | undefined) {
  const { node, toolkit, type } = seen
  // A page's number field takes any number, and gives 0 for a limit that it does not have.
  if (isBrowser(toolkit) && type === "Spinner") return undefined
  const numbers = ["CurrentValue", "MinimumValue", "MaximumValue", "MinimumIncrement"].map((name) =>
    read<number>(ask, node, property("Value", name)),
  )
  const shown = type === "Spinner" ? text : type === "Slider" ? yield* drawnBy(ask, seen) : undefined
  const [now = NaN, least = NaN, most = NaN, step = 0] = yield* Effect.all(numbers)
  if (![now, least, most].every(Number.isFinite) || least >= most) return undefined
  const range: Range = {
    now,
    least,
    most,
    ...(step > 0 && { step }),
    // GTK 3 puts marks of direction round the number.
    ...(shown && { shown: shown.replace(/\p{Cf}/gu, "").trim() }),
    ...((isBrowser(toolkit) || toolkit === "qt" || toolkit === "office") && { rounds: true }),
  }
  return range
})
