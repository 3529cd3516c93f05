/** What a page's `<select>` and list boxes need before their word on a selection, or a change to it, can be trusted. */
import * as Effect from "effect/Effect"
import { NeedsRealInput } from "../../../domain/desktop/errors.ts"
import * as A from "../../../domain/desktop/linux/accessibles.ts"
import { type ActionContext, labelOf, send } from "./ActionContext.ts"
import { DO_ACTION, type Node, property, read, readConstant, STATE } from "./apps.ts"
import { attributesOf, ROLE } from "./contents.ts"
import { inFront } from "./desktop.ts"
import type { Seen } from "./elements.ts"
import { type Ask, until } from "./Pending.ts"

const TURNS_MS = 1500

export const SELECTED_COUNT = property("Selection", "NSelectedChildren")

const isNow = ({ session }: ActionContext, node: Node, state: Parameters<typeof A.hasState>[1]) =>
  Effect.map(read<A.States>(session.reading(), node, STATE), (states = []) => A.hasState(states, state))

export const isChromiumSelect = (ask: Ask, box: Seen) =>
  box.toolkit === "chromium" && box.type === "ComboBox"
    ? Effect.map(attributesOf(ask, box.node), (attributes) => attributes?.tag === "select")
    : Effect.succeed(false)

/** Whether the box came to be open, or closed. */
const turnBox = Effect.fnUntraced(function* (context: ActionContext, { node }: Seen, open: boolean) {
  const isSo = () => Effect.map(isNow(context, node, "expanded"), (is) => is === open)
  if (yield* isSo()) return true
  yield* send(context, node, DO_ACTION)
  return yield* until(TURNS_MS, isSo, Boolean)
})

/** An option is described anew after its own action, so that much is true. The old mark in a group would stay. */
const picksClosed = Effect.fnUntraced(function* (ask: Ask, { node, states }: Seen) {
  const list = node.app.parents.get(node.key)
  if (!list || A.hasState(states, "selected")) return false
  return (
    (yield* readConstant<number>(ask, list, ROLE)) === A.Role.menu && (yield* read(ask, list, SELECTED_COUNT)) === 1
  )
})

/**
 * Chromium may not tell of a closed `<select>`'s new choice, whether a script or Farhand made it, and goes on marking
 * the old one. It describes every choice anew when the box opens and when it closes.
 */
export const pickInChromium = Effect.fnUntraced(function* (context: ActionContext, box: Seen, choice: Seen) {
  const { node } = choice
  const isInFront =
    context.input !== undefined || inFront(context.desktop)?.info.windowId === context.window.info.windowId
  if (!A.hasState(box.states, "expanded") && (yield* picksClosed(context.desktop.ask, choice)))
    return yield* Effect.asVoid(send(context, node, DO_ACTION))
  if (!isInFront || !(yield* turnBox(context, box, true)))
    return yield* new NeedsRealInput({
      detail: `${labelOf(box)} tells its choice for sure only while it is open, and opens only in front`,
    })
  // The action on the chosen option would take the choice away, and leave the box empty.
  if (!(yield* isNow(context, node, "selected"))) yield* send(context, node, DO_ACTION)
  yield* turnBox(context, box, false)
})

/** In Chromium a row's action only turns its own mark over: it keeps the other rows, and drops a row that was selected. */
export const selectsByAction = Effect.fnUntraced(function* (ask: Ask, { toolkit, type, states, node }: Seen) {
  if (toolkit !== "chromium" || !A.isRow(type)) return true
  for (let above = node.app.parents.get(node.key); above; above = node.app.parents.get(above.key))
    if (A.hasState((yield* read<A.States>(ask, above, STATE)) ?? [], "multiselectable")) return false
  return !A.hasState(states, "selected")
})
