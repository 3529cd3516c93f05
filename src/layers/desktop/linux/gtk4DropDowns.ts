/** Real keys for a GTK 4 drop-down. It has choices only while it is open, and only those in sight. */
import * as Effect from "effect/Effect"
import { InputBlocked } from "../../../domain/desktop/errors.ts"
import { centreOf } from "../../../domain/desktop/geometry.ts"
import { hasState, Role } from "../../../domain/desktop/linux/accessibles.ts"
import { type ActionContext, again, labelOf, send } from "./ActionContext.ts"
import { DO_ACTION } from "./apps.ts"
import { choicesOf, noSuchChoice } from "./backgroundCalls.ts"
import { rectOf, type Seen } from "./elements.ts"
import { partsOf } from "./gtk4Parts.ts"
import { pressOn } from "./partedFields.ts"
import { until } from "./Pending.ts"
import type { RealInput } from "./realInput.ts"

const [OPENS_MS, FOCUS_MS, MOVES_MS, MAX_MOVES] = [3000, 1500, 700, 500]

const choicesNow = Effect.fnUntraced(function* (context: ActionContext, box: Seen) {
  const { desktop, seen } = yield* again(context, box.node.key)
  const choices = seen ? yield* choicesOf(desktop.ask, seen) : []
  const at = choices.findIndex(({ states }) => hasState(states, "focused"))
  return { names: choices.map(({ name }) => name), at, focused: choices[at] }
})

/** libadwaita's row has no button, and so needs `click`. */
export const openDropDown = Effect.fnUntraced(function* <E>(
  context: ActionContext,
  box: Seen,
  click: Effect.Effect<unknown, E>,
) {
  const look = () => choicesNow(context, box)
  if ((yield* look()).names.length > 0) return
  const [first] = yield* partsOf(context.desktop.ask, box.node)
  yield* first?.role === Role.toggleButton ? send(context, first.node, DO_ACTION) : click
  if ((yield* until(OPENS_MS, look, ({ names }) => names.length)).names.length === 0)
    return yield* new InputBlocked({ detail: `${labelOf(box)} did not open` })
})

/** Enter is pressed only once the choice itself says that it has the focus. */
export const pickInDropDown = Effect.fnUntraced(function* (
  context: ActionContext,
  input: RealInput,
  box: Seen,
  name: string,
) {
  const press = pressOn(input)
  const look = () => choicesNow(context, box)
  // The row under the pointer takes the focus back from the keys.
  if (context.session.x) yield* input.devices.move(centreOf(yield* rectOf(context.desktop.ask, box)))
  // The choices come a moment before one of them has the focus.
  let now = yield* until(FOCUS_MS, look, ({ focused }) => focused)
  const move = Effect.fnUntraced(function* (key: string) {
    const from = now.focused
    // A list that scrolls uses its rows again for other choices.
    const hasMoved = ({ focused }: typeof now) =>
      focused !== undefined && (focused.node.key !== from?.node.key || focused.name !== from.name)
    yield* press(key)
    yield* input.waitForApp
    return hasMoved((now = yield* until(MOVES_MS, look, hasMoved)))
  })
  // The focus may be in a search field above the list.
  if (!now.focused) yield* move("Tab")
  if (!now.names.includes(name)) yield* move("Home")
  const passed = new Set<string>()
  for (let moves = 0; now.focused && moves < MAX_MOVES; moves++) {
    if (now.focused.name === name) return yield* press("Enter")
    for (const each of now.names) passed.add(each)
    const place = now.names.indexOf(name)
    const key = place < 0 ? "PageDown" : place < now.at ? "Up" : "Down"
    // A list that was open before spends a key on finding its place.
    if (!(yield* move(key)) && !(yield* move(key))) break
  }
  yield* press("Esc")
  return yield* passed.size === 0 || passed.has(name)
    ? new InputBlocked({ detail: `the keys did not reach that choice of ${labelOf(box)}` })
    : noSuchChoice(box, [...passed])
})
