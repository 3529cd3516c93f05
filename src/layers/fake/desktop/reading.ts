import * as Schema from "effect/Schema"
import * as E from "../../../domain/desktop/errors.ts"
import { overlap } from "../../../domain/desktop/geometry.ts"
import type { Inspection, Listing, Look, Surface } from "../../../domain/desktop/protocol/looks.ts"
import { type OpParams, type OpResult, Refusal } from "../../../domain/desktop/protocol/ops.ts"
import type { Rect, Snapshot } from "../../../domain/desktop/protocol/shapes.ts"
import { isRow, rowAround } from "../../../domain/desktop/rules/rows.ts"
import { passes } from "../../../domain/desktop/rules/selectors.ts"
import { endOf, isTerminal } from "../../../domain/desktop/terminal.ts"
import { checkGuard, elementOf, frameOf, type Placed, placedIn, withKey } from "./elements.ts"
import type { FakeMachine, FakeWindow } from "./FakeMachine.ts"
import { colorOf, keepFrame, paint } from "./pictures.ts"
import { keyTarget } from "./reacting.ts"
import * as Windows from "./windows.ts"

const isRefusal = Schema.is(Refusal)

/** Anything else is a fault in a handler of the test's own. */
export const refusalOf = (thrown: unknown): Refusal => {
  if (isRefusal(thrown)) return thrown
  throw thrown
}

const subtree = (tree: ReadonlyArray<Placed>, root: Placed) => {
  const rest = tree.slice(tree.findIndex(({ key }) => key === root.key) + 1)
  const end = rest.findIndex(({ depth }) => depth <= root.depth)
  return [root, ...rest.slice(0, end < 0 ? undefined : end)].map((element) => ({
    ...element,
    depth: element.depth - root.depth,
  }))
}

const rowOf = (tree: ReadonlyArray<Placed>, element: Placed) => {
  const row = rowAround(tree, tree.indexOf(element), (part) => part)
  return row.length > 0 && { row: row.map(({ key, controlType, name }) => ({ key, controlType, name })) }
}

export const snapshotOf = (machine: FakeMachine, window: FakeWindow, listing: Listing): Snapshot => {
  const { skip, take, maxDepth, maxValueLength, root, filter } = listing
  const menu = Windows.ownedBy(machine, Windows.reachable(machine, window), "menu")
  const top = root && checkGuard(machine, window, [root]).get(root.key)
  const tree = top ? subtree(placedIn(top.window), top) : [...(menu ? placedIn(menu) : []), ...placedIn(window)]
  const shallow = tree.filter(({ depth }) => depth < maxDepth)
  const found = shallow.filter(passes(filter ?? {}))
  const cut = found.length > skip + take ? "elements" : shallow.length < tree.length ? "depth" : undefined
  return {
    window: Windows.infoOf(machine, window),
    source: "memory",
    elements: found
      .slice(skip, skip + take)
      .map((element, index) => ({
        ...elementOf(element, maxValueLength),
        ...(filter && rowOf(tree, element)),
        ...(listing.pixels && index < 200 && { color: colorOf(element.control) }),
      })),
    ...(cut && { cut }),
    popups: Windows.popupsOf(machine, window).map((popup) => Windows.infoOf(machine, popup)),
    ...(listing.keepFrame && { frame: keepFrame(window) }),
  }
}

/** Leaves out the rows of each list from `maxRows` on, and what is in them. */
const firstRows = (tree: ReadonlyArray<Placed>, maxRows: number) => {
  const rows: Array<number> = []
  let skipsBelow = Infinity
  return tree.filter((element) => {
    const { depth } = element
    if (depth > skipsBelow) return false
    rows.length = depth + 1
    rows[depth] = (rows[depth] ?? 0) + Number(isRow(element))
    skipsBelow = isRow(element) && rows[depth] > maxRows ? depth : Infinity
    return skipsBelow === Infinity
  })
}

export const find = (machine: FakeMachine, params: OpParams<"find">): OpResult<"find"> => {
  const { window: wanted, filter, take, maxRows = Infinity, enabledOnly } = params
  const window = "startedAt" in wanted ? Windows.expectedWindow(machine, wanted) : Windows.findWindow(machine, wanted)
  const surfaces = [Windows.reachable(machine, window), ...Windows.popupsOf(machine, window)].map((part): Surface => {
    const info = Windows.infoOf(machine, part)
    const tree = enabledOnly && !info.enabled ? [] : placedIn(part)
    const searched = firstRows(tree, maxRows)
    const elements = searched.filter(passes(filter)).slice(0, take)
    return {
      window: info,
      source: "memory",
      elements: elements.map((element) => elementOf(element)),
      ...(searched.length < tree.length && { cut: "rows" }),
    }
  })
  return { surfaces }
}

export const inspect = (
  machine: FakeMachine,
  element: Placed,
  { maxValueLength, axis }: NonNullable<Look["subject"]>,
) => {
  const scrolled = axis && element.control.scrolled?.[axis === "horizontal" ? "x" : "y"]
  const inspection: Inspection = {
    element: elementOf(element, maxValueLength),
    blocked: !Windows.infoOf(machine, element.window).enabled,
    ...(scrolled !== undefined && { scrolled }),
  }
  return inspection
}

const inspectSubject = (machine: FakeMachine, window: FakeWindow, subject: NonNullable<Look["subject"]>) => {
  const front = Windows.ownedBy(machine, window, "dialog") ?? window
  const element =
    subject.key === undefined
      ? (placedIn(front).find(({ control }) => control === keyTarget(front)) ?? frameOf(front))
      : withKey(machine, window, subject.key)
  return element ? inspect(machine, element, subject) : null
}

export const sightOf = (machine: FakeMachine, { window: expected, ...look }: OpParams<"look">): OpResult<"look"> => {
  const { subject, list, listOpened, known, owner } = look
  const family = machine.windows.filter((other) => Windows.isOfProcess(other, expected))
  const window = family.find(({ windowId }) => windowId === expected.windowId)
  const opened = family.filter(({ windowId }) => known?.includes(windowId) === false)
  const behind = window ? undefined : family.find(({ windowId }) => windowId === owner?.windowId)
  const { processId, startedAt, executablePath } = expected
  const sight = {
    ...(window && { window: Windows.infoOf(machine, window) }),
    process: family.length > 0 ? { processId, startedAt, executablePath } : null,
    opened: opened.map((other) => Windows.infoOf(machine, other)),
  }
  try {
    return {
      ...sight,
      ...(subject && { subject: window ? inspectSubject(machine, Windows.reachable(machine, window), subject) : null }),
      ...(window && list && { snapshot: snapshotOf(machine, window, list) }),
      ...(listOpened && { openedSnapshots: opened.slice(0, 3).map((other) => snapshotOf(machine, other, listOpened)) }),
      ...(behind && owner && { ownerSnapshot: snapshotOf(machine, behind, owner.list) }),
    }
  } catch (error) {
    return { ...sight, problem: refusalOf(error) }
  }
}

const lookUp = (machine: FakeMachine, { window, guard, key }: OpParams<"readText" | "readTable">) =>
  checkGuard(machine, Windows.expectedWindow(machine, window), guard).get(key)!

export const readText = (machine: FakeMachine, params: OpParams<"readText">): OpResult<"readText"> => {
  const { patterns, value = "", controlType, control } = lookUp(machine, params)
  if (control.password)
    throw new E.Unsupported({ detail: `This ${controlType} is a password field, which is never read.` })
  if (!patterns.includes("text")) throw new E.Unsupported({ detail: `This ${controlType} has no text to read.` })
  const truncated = value.length > params.maxLength
  if (isTerminal(control)) return { text: endOf(value, params.maxLength), truncated, fromEnd: true }
  return { text: value.slice(0, params.maxLength), truncated }
}

export const readTable = (machine: FakeMachine, params: OpParams<"readTable">): OpResult<"readTable"> => {
  const { control, controlType } = lookUp(machine, params)
  if (control.table === undefined) throw new E.Unsupported({ detail: `This ${controlType} is not a grid or table.` })
  const { headers, rows } = control.table
  const { firstRow, maxCells } = params
  const columnCount = (headers ?? rows[0] ?? []).length
  const end = firstRow + Math.max(1, Math.floor(maxCells / Math.max(1, columnCount)))
  return {
    rowCount: rows.length,
    columnCount,
    cells: rows.slice(firstRow, end),
    ...(headers && { columnHeaders: headers }),
  }
}

const screenRect = ({ displays }: FakeMachine, display: number | "all"): Rect => {
  const shown = displays.filter((_, index) => display === "all" || display === index)
  if (shown.length === 0) throw new E.NotFound({ reason: "display", detail: `index ${display}` })
  const x = Math.min(...shown.map((rect) => rect.x))
  const y = Math.min(...shown.map((rect) => rect.y))
  return {
    x,
    y,
    width: Math.max(...shown.map((rect) => rect.x + rect.width)) - x,
    height: Math.max(...shown.map((rect) => rect.y + rect.height)) - y,
  }
}

export const capture = (machine: FakeMachine, params: OpParams<"capture">) => {
  Windows.requireUnlocked(machine)
  const window = params.window && Windows.findWindow(machine, params.window)
  if (window?.state === "minimized") throw new E.Unsupported({ detail: "The window is minimised. Restore it first." })
  const rect = { ...(params.region ?? window?.rect ?? screenRect(machine, params.display ?? 0)) }
  const scale = Math.min(1, (params.maxSide ?? Infinity) / Math.max(rect.width, rect.height))
  const width = Math.max(1, Math.round(rect.width * scale))
  const height = Math.max(1, Math.round(rect.height * scale))
  const visible = machine.windows.filter((other) => other.state !== "minimized" && overlap(other.rect, rect))
  const covering = window?.cannotDrawItself ? visible.slice(0, visible.indexOf(window)) : []
  const result: OpResult<"capture"> = {
    rect,
    width,
    height,
    coveredBy: covering.map((other) => Windows.infoOf(machine, other)),
    ...(window && { window: Windows.infoOf(machine, window), frame: keepFrame(window) }),
    ...(window &&
      params.list &&
      !window.hung &&
      !window.elevated && { snapshot: snapshotOf(machine, window, params.list) }),
  }
  return { result, bytes: paint(window ? [...covering, window] : visible, rect, width, height) }
}
