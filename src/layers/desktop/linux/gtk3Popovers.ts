/** An entry of a GTK 3 popover menu has the role of a tick box or radio button, but never says that it is on. */
import * as Effect from "effect/Effect"
import { hasState } from "../../../domain/desktop/linux/accessibles.ts"
import { readConstant, RELATIONS } from "./apps.ts"
import type { Seen } from "./elements.ts"
import type { Ask } from "./Pending.ts"

const MEMBER_OF = 5

/** A plain radio button is known by its group. Nothing tells a plain tick box that is off from such an entry. */
export const mayHideItsState = Effect.fnUntraced(function* (ask: Ask, { node, type, states, around }: Seen) {
  if (!around.isInPopover || hasState(states, "checked") || hasState(states, "indeterminate")) return false
  if (type !== "RadioButton") return type === "CheckBox"
  return !(yield* readConstant<Array<[number]>>(ask, node, RELATIONS))?.some(([kind]) => kind === MEMBER_OF)
})
