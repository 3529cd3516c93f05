/** GTK 3 alone heeds the X events that another program sends it. They move no pointer and raise no window. */
import * as Effect from "effect/Effect"
import { centreOf, contains } from "../../../domain/desktop/geometry.ts"
import { hasState, type States } from "../../../domain/desktop/linux/accessibles.ts"
import { intersection } from "../../../domain/desktop/linux/rects.ts"
import type { Point } from "../../../domain/desktop/protocol/shapes.ts"
import type { ActionContext } from "./ActionContext.ts"
import { type Node, read, STATE } from "./apps.ts"
import { childrenOf } from "./contents.ts"
import { popupsOf } from "./desktop.ts"
import { rectOf, type Seen } from "./elements.ts"
import type { Ask } from "./Pending.ts"
import type { Window } from "./Window.ts"
import type { X11 } from "./x11.ts"
import { drain } from "./x11Windows.ts"

const NONLINEAR = 3
export const DRAIN_MS = 2000
/** What holds more than this is a list or a bar, where nothing overlaps. */
const MAX_LAYERS = 8

export const tell = (x: X11, { info }: Window, names: ReadonlyArray<string>, fields: object = {}) => {
  for (const name of names)
    x.send("SendEvent", info.windowId, 0, 0, { name, wid: info.windowId, detail: NONLINEAR, ...fields })
}

const placeIn = (x: X11, { info: { rect } }: Window, at: Point) => ({
  root: x.root,
  rootx: at.x,
  rooty: at.y,
  x: at.x - rect.x,
  y: at.y - rect.y,
})

const serverTime = (x: X11) => {
  const mark = x.atom("WM_NAME")
  const noted = x.nextEvent(
    DRAIN_MS,
    ({ name, wid, atom }) => name === "PropertyNotify" && wid === x.ownWindow && atom === mark,
    () => x.send("ChangeProperty", 0, x.ownWindow, mark, x.atom("UTF8_STRING"), 8, Buffer.alloc(0)),
  )
  return Effect.map(noted, (event) => event?.time ?? 0)
}

/** Whether all that holds an element shows the point, and nothing beside those, such as a popover, lies there too. */
export const isClearAt = Effect.fnUntraced(function* (ask: Ask, { node, around }: Seen, at: Point) {
  const { parents } = node.app
  const chain = [node]
  for (let parent; (parent = parents.get(chain.at(-1)!.key)) && !chain.includes(parent);) chain.push(parent)
  // A popover calls itself modal. It lies on top, and a press beside it would only close it.
  const isInPopover = hasState((yield* read<States>(ask, chain.at(-2) ?? node, STATE)) ?? [], "modal")
  const covers = (other: Node) =>
    Effect.zipWith(
      read<States>(ask, other, STATE),
      rectOf(ask, { node: other, around }),
      (states = [], rect) =>
        hasState(states, "showing") && (hasState(states, "modal") || (!isInPopover && contains(rect, at))),
    )
  const families = yield* Effect.all(chain.slice(1).map((parent) => childrenOf(ask, parent)))
  const others = families
    .flatMap((family, index) => (family.length <= MAX_LAYERS || index === families.length - 1 ? family : []))
    .filter(({ key }) => !chain.some((each) => each.key === key))
  let isShown = true
  for (let view = around.scroller; view; view = view.around.scroller) isShown &&= contains(yield* rectOf(ask, view), at)
  return isShown && chain.length > 1 && !(yield* Effect.all(others.map(covers))).includes(true)
})

/** A menu that is too long for the screen has arrows over its ends. */
const fitsIn = Effect.fnUntraced(function* (ask: Ask, { node, around }: Seen, menu: Window) {
  const parent = node.app.parents.get(node.key)
  const entries = parent ? yield* childrenOf(ask, parent) : []
  const rects = yield* Effect.all(entries.map((entry) => rectOf(ask, { node: entry, around })))
  return rects.length > 0 && rects.every((rect) => intersection(rect, menu.info.rect).height === rect.height)
})

/** The X window in which a press at the point is sure to reach the element. */
const windowFor = Effect.fnUntraced(function* ({ desktop, window }: ActionContext, seen: Seen, at: Point) {
  const menus = [window, ...popupsOf(desktop, window)].filter(({ info }) => info.kind === "menu")
  if (seen.type === "MenuItem" && menus.length > 0) {
    const [menu, another] = menus.filter(({ info }) => contains(info.rect, at))
    return menu && !another && (yield* fitsIn(desktop.ask, seen, menu)) ? menu : undefined
  }
  const own = seen.around.window
  const isOpen = menus.length === 0 && own.viewable && contains(own.info.rect, at)
  return isOpen && (yield* isClearAt(desktop.ask, seen, at)) ? own : undefined
})

/** Presses a mouse button on an element. False, with nothing sent, where that might miss it. */
export const pressInGtk3 = Effect.fnUntraced(function* (context: ActionContext, seen: Seen, button: number) {
  const { x } = context.session
  const { ask, windows } = context.desktop
  if (!x || seen.toolkit !== "gtk3" || !hasState(seen.states, "showing")) return false
  const [rect, pointer] = yield* Effect.all([rectOf(ask, seen), ask(x.query("QueryPointer", x.root))])
  const at = centreOf(rect)
  const window = rect.width > 0 ? yield* windowFor(context, seen, at) : undefined
  if (!window || !pointer) return false
  context.delivered ??= "message"
  // A menu ignores a release that seems to come just as it opened.
  const place = { ...placeIn(x, window, at), time: window.info.kind === "menu" ? yield* serverTime(x) : 0 }
  // A menu follows the pointer only once that has moved.
  tell(x, window, ["EnterNotify", "MotionNotify"], { ...place, keycode: 0 })
  tell(x, window, ["ButtonPress", "ButtonRelease", "LeaveNotify"], { ...place, keycode: button })
  // GTK takes clicks only in the window that it believes the pointer to be in.
  const real = { x: pointer.rootX, y: pointer.rootY }
  const under = windows.find(({ viewable, info }) => viewable && contains(info.rect, real))
  if (under?.info.processId === window.info.processId) tell(x, under, ["EnterNotify"], placeIn(x, under, real))
  yield* drain(x, seen.around.window, DRAIN_MS)
  return true
})
