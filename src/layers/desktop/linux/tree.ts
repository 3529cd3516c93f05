/** Joins a window to its accessible objects, walks them, and finds one again by its key. */
import * as Effect from "effect/Effect"
import type { AppHung } from "../../../domain/desktop/errors.ts"
import { hasState, isDateField, isPageToCome, isSheet, Role } from "../../../domain/desktop/linux/accessibles.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import {
  isNull,
  listApps,
  method,
  type Node,
  nodeAt,
  parseKey,
  property,
  read,
  readConstant,
  type Reference,
  rememberParent,
  ROOT,
  STATE,
} from "./apps.ts"
import { childrenOf, ownNodes, ROLE } from "./contents.ts"
import { inside, see, type Seen, type Surroundings } from "./elements.ts"
import type { Ask } from "./Pending.ts"
import { checkRows } from "./qtRootedViews.ts"
import { perSession, type Session } from "./Session.ts"
import { cellAt, childrenInSight, listedCells } from "./tables.ts"
import { topLevelsOf } from "./topLevels.ts"
import type { Window } from "./Window.ts"
import { type Desktop, popupsOf } from "./desktop.ts"

/** More children than these are fetched a part at a time. */
const MANY_CHILDREN = 300
const MANY_CHOICES = 100
const AT_ONCE = 400
const [TITLE_WEIGHT, MAX_MISFIT] = [100_000, 120]
const [MAX_ANCESTORS, FINDS_MS] = [200, 10_000]
const SANDBOX_PROXIES = /xdg-dbus-proxy|flatpak/

export interface Place {
  readonly node: Node
  readonly around: Surroundings
}

const pairsOf = perSession(() => new Map<number, string>())

/** The key of the object that has stood for a window. */
export const pairedWith = (session: Session, windowId: number) => pairsOf(session).get(windowId)

/** On a scaled display GTK counts in its own, larger pixels. */
const scaleOf = (told: Rect, real: Rect) => Math.max(1, Math.round((4 * real.width) / Math.max(1, told.width)) / 4)

/** The title bar and the shadow make an app's own idea of its place differ by a few dozen pixels. */
const distance = (told: Rect, real: Rect, placeIsKnown: boolean) =>
  (placeIsKnown ? (["width", "height", "x", "y"] as const) : (["width", "height"] as const)).reduce(
    (sum, side) => sum + Math.abs(told[side] * scaleOf(told, real) - real[side]),
    0,
  )

/** The object that stands for a window. AT-SPI has no window ids, so the two are paired by title, place and age. */
export const topOf = Effect.fnUntraced(function* (desktop: Desktop, window: Window) {
  const { session, ask, windows } = desktop
  const { info, shadow } = window
  const apps = yield* listApps(session, ask)
  const own = apps.filter(({ pid, peer }) => (window.node ? peer === window.node.app.peer : pid === info.processId))
  const topsOf = (peers: typeof apps) =>
    Effect.map(
      Effect.forEach(peers, ({ peer }) => topLevelsOf(session, ask, peer), { concurrency: "unbounded" }),
      (lists) => lists.flat(),
    )
  const tops =
    own.length > 0
      ? yield* topsOf(own)
      : (yield* topsOf(yield* proxied(desktop, apps))).filter(({ name }) => name === info.title)

  const pairs = pairsOf(session)
  for (const id of pairs.keys()) if (!windows.some((other) => other.info.windowId === id)) pairs.delete(id)
  const taken = new Set([...pairs].flatMap(([id, key]) => (id === info.windowId ? [] : [key])))
  // Every name starts with an empty title, and GTK names its message boxes, which have none.
  const fitsTitle = (name: string) =>
    name.startsWith(info.title) &&
    (name === info.title ||
      !windows.some((other) => other.info.processId === info.processId && other.info.title === name))
  const misfit = ({ name, rect, node }: (typeof tops)[number]) =>
    distance(rect, info.rect, node.app.toolkit !== "gtk4") +
    (info.kind === "menu" ? (name === "" ? 0 : TITLE_WEIGHT) : fitsTitle(name) ? -TITLE_WEIGHT : 0)
  const free = tops
    .filter((top) => !taken.has(top.node.key) && misfit(top) < MAX_MISFIT)
    .toSorted((a, b) => misfit(a) - misfit(b))
  const olderTwins = windows.filter(
    ({ info: other }) =>
      other.processId === info.processId &&
      other.title === info.title &&
      other.windowId < info.windowId &&
      !pairs.has(other.windowId),
  )
  const best = free.filter((top) => misfit(top) === misfit(free[0]!))
  const known = window.node?.key ?? pairs.get(info.windowId)
  const top = tops.find(({ node }) => node.key === known) ?? best[Math.min(olderTwins.length, best.length - 1)]
  if (top === undefined) return undefined
  if (info.kind !== "menu") pairs.set(info.windowId, top.node.key)

  const isRelative = top.node.app.toolkit === "gtk4" && session.x !== undefined
  const [left = 0, right = 0, above = 0] = shadow
  const scale = scaleOf(top.rect, { ...info.rect, width: info.rect.width - left - right })
  // GTK 4 subtracts its window's border from each position, where it should add it.
  const border = { x: left - 2 * scale * top.rect.x, y: above - 2 * scale * top.rect.y }
  const offset = isRelative ? { x: info.rect.x + border.x, y: info.rect.y + border.y } : { x: 0, y: 0 }
  const place: Place = { node: top.node, around: { window, offset, scale, above: "", depth: 0 } }
  return place
})

/** A Flatpak app reaches the bus through a proxy, whose pid is not its window's. */
const proxied = Effect.fnUntraced(function* ({ session }: Desktop, apps: ReadonlyArray<{ peer: string; pid: number }>) {
  if (apps.length === 0) return []
  const names = yield* session.shell(`cd /proc; grep -H '' ${apps.map(({ pid }) => `${pid}/comm`).join(" ")}`)
  const pids = names.split("\n").flatMap((line) => (SANDBOX_PROXIES.test(line) ? [Number.parseInt(line)] : []))
  return apps.filter(({ pid }) => pids.includes(pid))
})

/** One thing still to read: an object, or the children of one from an index on. */
type Task = Place | { readonly parent: Seen; readonly from: number }

export interface Walk {
  /** It stops once it has this many objects that pass `wanted`. */
  readonly enough: number
  readonly wanted: (seen: Seen) => Effect.Effect<boolean, AppHung>
  readonly maxDepth?: number
  readonly maxRows?: number | undefined
  readonly endsAt: number
  readonly evenHidden?: boolean
  /** Also offers `wanted` what only holds or repeats others. */
  readonly evenUnlisted?: boolean
  /** Leaves out what would fill the page: a long Qt table's rows that are out of sight, and a closed box's long list. */
  readonly skipsRows?: boolean
  /** Says which cells of a sheet to visit. Default: those that a listing shows. */
  readonly cellsOf?: (sheet: Seen) => Effect.Effect<ReadonlyArray<Node>, AppHung>
}

export const LISTS = new Set(["List", "Table", "Tree"])

/** A GTK 3 box never says that it is open. Its menu is showing then. */
const isInClosedBox = ({ around: { comboBox }, toolkit, states }: Seen) =>
  comboBox !== undefined &&
  !hasState(comboBox.states, "expanded") &&
  !(toolkit.startsWith("gtk") && hasState(states, "showing"))

/**
 * The wanted objects under `starts`, depth first. Each round reads the first unread objects together, and none beyond
 * those that could still be on the page, so the first page of a huge tree costs what a small tree does.
 */
export const walk = Effect.fnUntraced(function* (ask: Ask, starts: ReadonlyArray<Place>, options: Walk) {
  const { enough, wanted, maxDepth = Infinity, maxRows = Infinity, endsAt, evenHidden, cellsOf } = options
  const visited = new Set<string>()
  let cut: "depth" | "rows" | "time" | undefined
  let [pageToCome, skippedRows, skippedChoices, oldRows] = [false, false, false, false]

  const childrenFrom = Effect.fnUntraced(function* (told: Seen, from: number) {
    const { counted, hasOldRows = false } = from === 0 && maxRows > 0 ? yield* checkRows(ask, told) : {}
    oldRows ||= hasOldRows
    const parent = counted ? { ...told, childCount: counted.childCount } : told
    const { node, childCount } = parent
    if (options.skipsRows && childCount > MANY_CHOICES && isInClosedBox(parent)) {
      skippedChoices = true
      return []
    }
    const limit = LISTS.has(parent.type) && !isSheet(parent) ? Math.min(childCount, maxRows) : childCount
    if (limit < childCount) cut ??= "rows"
    const to = childCount > MANY_CHILDREN && !isSheet(parent) ? Math.min(limit, from + MANY_CHILDREN / 3) : limit
    const isLong = options.skipsRows && parent.toolkit === "qt" && childCount > MANY_CHILDREN && from === 0
    const inSight = isLong && LISTS.has(parent.type) ? yield* childrenInSight(ask, parent, counted?.rows) : undefined
    skippedRows ||= inSight !== undefined
    const indices = () => inSight ?? Array.from({ length: to - from }, (_, index) => from + index)
    const oneByOne = () =>
      Effect.map(
        Effect.all(
          indices().map((index) => read<Reference>(ask, node, method("Accessible", "GetChildAtIndex", "i", index))),
        ),
        (found) => ownNodes(node.app, found),
      )
    const children = isSheet(parent)
      ? yield* cellsOf?.(parent) ?? listedCells(ask, parent)
      : counted || childCount > MANY_CHILDREN
        ? yield* oneByOne()
        : (yield* childrenOf(ask, node)).slice(0, limit)
    const around = inside(parent)
    const tasks: Array<Task> = children.map((child) => (rememberParent(child, node), { node: child, around }))
    return to < limit && !inSight ? [...tasks, { parent, from: to }] : tasks
  })

  const run = Effect.fnUntraced(function* (task: Task): Effect.fn.Return<Array<Seen | Task>, AppHung> {
    if ("parent" in task) return yield* childrenFrom(task.parent, task.from)
    const seen = visited.has(task.node.key) ? undefined : yield* see(ask, task.node, task.around, evenHidden)
    // An open menu hangs both under its menu bar and under a window of its own.
    if (seen === undefined || visited.has(task.node.key)) return []
    visited.add(task.node.key)
    pageToCome ||= isPageToCome(seen)
    const own = (seen.isListed || options.evenUnlisted) && (yield* wanted(seen)) ? [seen] : []
    if (seen.childCount <= 0 || seen.node.cell || isLeaf(seen, evenHidden)) return own
    if (inside(seen).depth < maxDepth) return [...own, ...(yield* childrenFrom(seen, 0))]
    cut ??= "depth"
    return own
  })

  const found: Array<Seen> = []
  let line: Array<Seen | Task> = starts.map(({ node, around }) => ({ node, around }))
  for (;;) {
    const firstTask = line.findIndex((entry) => !("type" in entry))
    found.push(...(line.splice(0, firstTask < 0 ? line.length : firstTask) as Array<Seen>))
    if (line.length === 0 || found.length >= enough)
      return { found: found.slice(0, enough), cut, pageToCome, skippedRows, skippedChoices, oldRows }
    if (Date.now() > endsAt) return { found, cut: "time" as const, pageToCome, skippedRows, skippedChoices, oldRows }
    const ahead = line.slice(0, AT_ONCE)
    const results = yield* Effect.forEach(ahead, (entry) => ("type" in entry ? Effect.succeed([entry]) : run(entry)), {
      concurrency: "unbounded",
    })
    line = [...results.flat(), ...line.slice(ahead.length)]
  }
})

/** A closed GTK menu still has all its entries, and a field's children only repeat its text. */
const isLeaf = ({ type, role, states, toolkit }: Seen, evenHidden = false) =>
  type === "Edit"
    ? toolkit === "chromium" || isDateField({ role, toolkit })
    : type === "MenuItem" &&
      !evenHidden &&
      (toolkit === "gtk3" || toolkit === "office") &&
      !hasState(states, "selected")

const placesIn = (ask: Ask, { node: parent, around }: Place) =>
  Effect.map(childrenOf(ask, parent), (children) =>
    children.map((node): Place => (rememberParent(node, parent), { node, around })),
  )

/** In GTK 3's pop-up, the menu passes for an entry that is closed. A combo box's is read under the box. */
const entriesOf = Effect.fnUntraced(function* (ask: Ask, place: Place) {
  const menu = yield* see(ask, place.node, place.around)
  if (menu?.role !== Role.menu || menu.action !== "") return [place]
  const told = yield* read<Reference>(ask, menu.node, property("Accessible", "Parent"))
  const parent = isNull(told) ? undefined : nodeAt(menu.node.app, told[1])
  if (!parent || (yield* readConstant<number>(ask, parent, ROLE)) !== Role.comboBox) return yield* placesIn(ask, place)
  rememberParent(menu.node, parent)
  return []
})

/** Where a window's own elements start. */
export const startsOf = Effect.fnUntraced(function* (ask: Ask, top: Place | undefined) {
  if (top === undefined) return []
  const places = yield* placesIn(ask, top)
  const isGtk3Menu = top.around.window.info.kind === "menu" && ["gtk3", "office"].includes(top.node.app.toolkit)
  return isGtk3Menu ? (yield* Effect.forEach(places, (place) => entriesOf(ask, place))).flat() : places
})

/** The first of a chain that does not list the next among its children. */
const breakIn = (ask: Ask, chain: ReadonlyArray<Node>) =>
  Effect.map(Effect.all(chain.slice(0, -1).map((parent) => childrenOf(ask, parent))), (lists) =>
    chain.find((_, index) => lists[index]?.every(({ key }) => key !== chain[index + 1]!.key)),
  )

/** Looks for an object as a read would. */
const foundUnder = Effect.fnUntraced(function* (ask: Ask, place: Place, node: Node) {
  if ((yield* read(ask, node, STATE)) === undefined) return undefined
  const wanted = (seen: Seen) => Effect.succeed(seen.node.key === node.key)
  return (yield* walk(ask, yield* placesIn(ask, place), { wanted, enough: 1, endsAt: Date.now() + FINDS_MS })).found[0]
})

/** An element of the window or of its pop-ups, as it is now. Undefined when it has gone, or is hidden. */
export const locate = Effect.fnUntraced(function* (desktop: Desktop, window: Window, key: string) {
  const { ask } = desktop
  const parsed = parseKey(key)
  const tops = yield* Effect.forEach([window, ...popupsOf(desktop, window)], (each) => topOf(desktop, each), {
    concurrency: "unbounded",
  })
  const app = tops.find((top) => top?.node.app.peer === parsed?.peer)?.node.app
  if (!parsed || !app) return undefined
  const named = nodeAt(app, parsed.path)
  const cell = parsed.cell && (yield* cellAt(ask, named, parsed.cell.row, parsed.cell.column))
  if (parsed.cell && !cell) return undefined

  const chain = cell ? [named, cell] : [named]
  const topAbove = () => tops.find((top) => top?.node.key === chain[0]!.key)
  while (!topAbove()) {
    const child = chain[0]!
    const told = app.parents.has(child.key)
      ? undefined
      : yield* read<Reference>(ask, child, property("Accessible", "Parent"))
    const parent = app.parents.get(child.key) ?? (isNull(told) ? undefined : nodeAt(app, told[1]))
    if (!parent || parent.path === ROOT || chain.length > MAX_ANCESTORS) return undefined
    chain.unshift(parent)
  }
  chain.slice(1).forEach((node, index) => rememberParent(node, chain[index]!))
  let { around } = topAbove()!
  // Each step down needs the one above it. This makes all their requests at once.
  yield* Effect.forEach(chain, (node) => see(ask, node, around, true), { concurrency: "unbounded", discard: true })
  // GTK 4 calls every widget showing, and only leaves a hidden one out of its parent's children. But a shown one may
  // also name a parent that does not list it, as the page of a libadwaita stack does.
  const broken = app.toolkit === "gtk4" ? yield* breakIn(ask, chain) : undefined
  let seen: Seen | undefined
  for (const [index, node] of chain.slice(1).entries()) {
    if (broken && chain[index] === broken) return yield* foundUnder(ask, { node: broken, around }, named)
    seen = yield* see(ask, node, around)
    if (seen === undefined) return undefined
    around = inside(seen)
  }
  return seen
})
