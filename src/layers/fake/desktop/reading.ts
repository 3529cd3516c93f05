import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as E from "../../../domain/desktop/errors.ts"
import type { OpParams, OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { Condition, ReadOptions, Rect, Snapshot, WindowRef } from "../../../domain/desktop/protocol/shapes.ts"
import { selects } from "../../../domain/desktop/selectors.ts"
import type { FakeMachine, FakeWindow } from "./FakeMachine.ts"
import * as Look from "./looking.ts"
import { colorOf, keepFrame, paint } from "./pictures.ts"

const subtree = (tree: ReadonlyArray<Look.Placed>, root: Look.Placed) => {
  const rest = tree.slice(tree.findIndex(({ key }) => key === root.key) + 1)
  const end = rest.findIndex(({ depth }) => depth <= root.depth)
  return [root, ...rest.slice(0, end < 0 ? undefined : end)].map((element) => ({
    ...element,
    depth: element.depth - root.depth,
  }))
}

const isFound = ({ text, ...selector }: NonNullable<ReadOptions["search"]>, element: Look.Placed) =>
  selects(selector, element, "part") &&
  (text === undefined || ["name", "value", "automationId"].some((field) => selects({ [field]: text }, element, "part")))

export const snapshotOf = (machine: FakeMachine, window: FakeWindow, options: ReadOptions): Snapshot => {
  const { maxElements = 500, maxDepth = 32, maxValueLength = 1000, offset = 0, root, search = {} } = options
  const whole = Look.treeOf(machine, Look.reachable(machine, window))
  const tree = root ? subtree(whole, Look.findElement(machine, window, root)) : whole
  const shallow = tree.filter(({ depth }) => depth < maxDepth)
  const found = shallow.filter((element) => isFound(search, element))
  const cut = found.length > offset + maxElements ? "elements" : shallow.length < tree.length ? "depth" : undefined
  return {
    window: Look.infoOf(machine, window),
    source: "uia",
    elements: found
      .slice(offset, offset + maxElements)
      .map((element, index) => ({
        ...Look.elementOf(element),
        ...(element.value !== undefined && { value: element.value.slice(0, maxValueLength) }),
        ...(options.pixels && index < 200 && { color: colorOf(element.control) }),
      })),
    ...(cut && { cut }),
    popups: machine.windows.filter(({ owner }) => owner === window).map((popup) => Look.infoOf(machine, popup)),
    ...(options.keepFrame && { frame: keepFrame(window) }),
  }
}

export const waitUntil = (machine: FakeMachine, until: Condition, timeoutMs: number, own?: WindowRef) =>
  Effect.sync(() => Look.meeting(machine, until, own)).pipe(
    Effect.repeat({ until: (met) => met !== undefined, schedule: Schedule.spaced(10) }),
    Effect.timeoutOrElse({ duration: timeoutMs, orElse: () => Effect.undefined }),
  )

export const wait = (machine: FakeMachine, params: OpParams<"wait">): Effect.Effect<OpResult<"wait">> =>
  Effect.gen(function* () {
    const { until, timeoutMs, read } = params
    const met = yield* waitUntil(machine, until, timeoutMs)
    const [window] = Look.windowsMatching(machine, until.window ?? {})
    return {
      met: met !== undefined,
      matches: met?.matches.map(Look.elementOf) ?? [],
      ...(window && { window: Look.infoOf(machine, window) }),
      ...(window && read && { snapshot: snapshotOf(machine, window, read) }),
    }
  })

export const lookUp = (machine: FakeMachine, { window, target }: OpParams<"element">) =>
  Look.findElement(machine, Look.expectedWindow(machine, window), target)

export const readText = (machine: FakeMachine, params: OpParams<"readText">): OpResult<"readText"> => {
  const { patterns, value = "", controlType } = lookUp(machine, params)
  if (!patterns.includes("text")) throw new E.Unsupported({ detail: `This ${controlType} has no text to read.` })
  return { text: value.slice(0, params.maxLength), truncated: value.length > params.maxLength }
}

export const readTable = (machine: FakeMachine, params: OpParams<"readTable">): OpResult<"readTable"> => {
  const {
    control: { table },
    controlType,
  } = lookUp(machine, params)
  if (table === undefined) throw new E.Unsupported({ detail: `This ${controlType} is not a grid or table.` })
  const { firstRow = 0, maxCells } = params
  const columnCount = (table.headers ?? table.rows[0] ?? []).length
  const end = firstRow + Math.max(1, Math.floor(maxCells / Math.max(1, columnCount)))
  return {
    rowCount: table.rows.length,
    columnCount,
    cells: table.rows.slice(firstRow, end),
    ...(table.headers && { columnHeaders: table.headers }),
    truncated: end < table.rows.length,
  }
}

const overlap = (a: Rect, b: Rect) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height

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
  Look.requireUnlocked(machine)
  const window = params.window && Look.findWindow(machine, params.window)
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
    coveredBy: covering.map((other) => Look.infoOf(machine, other)),
    ...(window && { window: Look.infoOf(machine, window), frame: keepFrame(window) }),
    ...(window &&
      params.read &&
      !window.hung &&
      !window.elevated && { snapshot: snapshotOf(machine, window, params.read) }),
  }
  return { result, bytes: paint(window ? [...covering, window] : visible, rect, width, height) }
}
