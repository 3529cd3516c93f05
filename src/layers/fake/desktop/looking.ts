/** What the fake shows of its windows. Like all the fake's operations, these throw the helper's errors. */
import * as E from "../../../domain/desktop/errors.ts"
import { contains } from "../../../domain/desktop/geometry.ts"
import type * as P from "../../../domain/desktop/protocol/shapes.ts"
import { selects } from "../../../domain/desktop/selectors.ts"
import type { FakeControl, FakeMachine, FakeWindow } from "./FakeMachine.ts"

export interface Placed extends P.Element {
  readonly control: FakeControl
  readonly window: FakeWindow
}

const keys = new WeakMap<FakeControl, string>()
let lastKey = 0

const keyOf = (control: FakeControl) => {
  if (!keys.has(control)) keys.set(control, `fake.${++lastKey}`)
  return keys.get(control) ?? ""
}

const those = <A extends string>(flags: Partial<Record<A, unknown>>) =>
  (Object.keys(flags) as Array<A>).filter((flag) => flags[flag])

export const isTextual = (control: FakeControl) => ["Edit", "Document"].includes(control.controlType)
export const isToggle = (control: FakeControl) => control.controlType === "CheckBox" || control.checked !== undefined

const patternsOf = (control: FakeControl) =>
  those<P.Pattern>({
    invoke: ["Button", "MenuItem", "Hyperlink"].includes(control.controlType),
    value: isTextual(control) || control.controlType === "ComboBox",
    toggle: isToggle(control),
    "selection-item": ["ListItem", "TabItem", "TreeItem", "RadioButton"].includes(control.controlType),
    "expand-collapse": control.expanded !== undefined,
    scroll: control.scrolled,
    "range-value": control.controlType === "Slider",
    text: isTextual(control) && !control.password,
    grid: control.table,
  })

const statesOf = (control: FakeControl, window: FakeWindow) =>
  those<P.State>({
    focused: window.focus === control,
    checked: control.checked,
    unchecked: isToggle(control) && !control.checked,
    selected: control.selected,
    expanded: control.expanded,
    collapsed: control.expanded === false,
    readonly: control.readOnly,
    password: control.password,
  })

export const placedIn = (window: FakeWindow): Array<Placed> => {
  const placed: Array<Placed> = []
  const place = (control: FakeControl, depth: number) => {
    const rect = control.rect ?? { x: 10, y: 10 + 24 * placed.length, width: 200, height: 20 }
    const value = control.password ? undefined : (control.value ?? (isTextual(control) ? "" : undefined))
    placed.push({
      control,
      window,
      key: keyOf(control),
      depth,
      controlType: control.controlType,
      name: control.name ?? "",
      automationId: control.automationId ?? "",
      rect: { ...rect, x: window.rect.x + rect.x, y: window.rect.y + rect.y },
      enabled: control.enabled ?? true,
      patterns: patternsOf(control),
      states: statesOf(control, window),
      ...(value !== undefined && { value }),
    })
    for (const child of control.children ?? []) place(child, depth + 1)
  }
  for (const control of window.controls) place(control, 0)
  return placed
}

export const elementOf = ({ control: _control, window: _window, ...element }: Placed): P.Element => element

export const ownedBy = (machine: FakeMachine, window: FakeWindow, kind: P.WindowInfo["kind"]) =>
  machine.windows.find((other) => other.owner === window && other.kind === kind)

export const infoOf = (machine: FakeMachine, window: FakeWindow): P.WindowInfo => ({
  windowId: window.windowId,
  processId: window.processId,
  startedAt: window.startedAt,
  executablePath: window.executablePath,
  title: window.title,
  className: window.className ?? "FakeWindow",
  rect: { ...window.rect },
  kind: window.kind ?? "window",
  ...(window.owner && { ownerId: window.owner.windowId }),
  foreground: machine.foreground === window,
  minimized: window.state === "minimized",
  maximized: window.state === "maximized",
  enabled: ownedBy(machine, window, "dialog") === undefined,
  hung: window.hung ?? false,
})

export const windowAt = (machine: FakeMachine, point: P.Point) =>
  machine.windows.find((window) => window.state !== "minimized" && contains(window.rect, point))

export const windowsMatching = (
  machine: FakeMachine,
  { windowId, title, processId }: P.WindowRef,
): Array<FakeWindow> => {
  if (windowId !== undefined) return machine.windows.filter((window) => window.windowId === windowId)
  if (title !== undefined) {
    const titled = (extent: "whole" | "part") =>
      machine.windows.filter((window) => selects({ name: title }, { name: window.title }, extent))
    return titled("whole").length > 0 ? titled("whole") : titled("part")
  }
  if (processId !== undefined) return machine.windows.filter((window) => window.processId === processId).slice(0, 1)
  return machine.foreground ? [machine.foreground] : []
}

const onlyOne = <A>(
  found: ReadonlyArray<A>,
  reason: "window" | "element",
  wanted: object,
  describe: (match: A) => [string, string],
) => {
  const detail = JSON.stringify(wanted)
  if (found[0] === undefined) throw new E.NotFound({ reason, detail })
  if (found.length === 1) return found[0]
  throw new E.Ambiguous({
    detail,
    matches: found
      .slice(0, 20)
      .map(describe)
      .map(([key, description]) => ({ key, description })),
  })
}

export const findWindow = (machine: FakeMachine, ref: P.WindowRef) =>
  onlyOne(windowsMatching(machine, ref), "window", ref, ({ windowId, title }) => [
    String(windowId),
    `"${title}" (windowId ${windowId})`,
  ])

export const requireUnlocked = ({ desktop }: FakeMachine) => {
  if (desktop !== "active") throw new E.DesktopLocked({ reason: desktop })
}

export const reachable = (machine: FakeMachine, window: FakeWindow) => {
  requireUnlocked(machine)
  if (window.elevated) throw new E.ElevatedTarget({ detail: `"${window.title}"` })
  if (window.hung) throw new E.AppHung({ detail: `"${window.title}"` })
  return window
}

export const expectedWindow = (machine: FakeMachine, expected: P.ExpectedWindow) => {
  const [window] = windowsMatching(machine, { windowId: expected.windowId })
  if (window === undefined) throw new E.StaleObservation({ reason: "window", detail: "the window has closed" })
  if (window.processId !== expected.processId || window.startedAt !== expected.startedAt) {
    throw new E.ProcessChanged({ detail: `process ${window.processId} owns it now` })
  }
  return reachable(machine, window)
}

/** The window's elements, after those of its open menu. */
export const treeOf = (machine: FakeMachine, window: FakeWindow) =>
  [ownedBy(machine, window, "menu"), window].flatMap((part) => (part ? placedIn(part) : []))

const tick = (states: ReadonlyArray<P.State>) =>
  states.find((state) => ["checked", "unchecked", "mixed"].includes(state))

export const findElement = (machine: FakeMachine, window: FakeWindow, target: P.ElementTarget): Placed => {
  if ("selector" in target) {
    const scope = ownedBy(machine, window, "menu") ?? ownedBy(machine, window, "dialog") ?? window
    const found = placedIn(scope).filter((element) => selects(target.selector, element, "whole"))
    // A field shares its name with the label before it, and a button with the group round it.
    const without = (...types: Array<string>) => found.filter(({ controlType }) => !types.includes(controlType))
    return onlyOne(
      [without("Text", "Group"), without("Text")].find((some) => some.length > 0) ?? found,
      "element",
      target.selector,
      ({ key, controlType, name }) => [key, `${controlType} "${name}"`],
    )
  }
  const element = treeOf(machine, window).find(({ key }) => key === target.key)
  const stale = (detail: string) => new E.StaleObservation({ reason: "element", detail })
  if (element === undefined || (target.controlType ?? element.controlType) !== element.controlType) {
    throw stale("the element is gone")
  }
  if ((target.name ?? element.name) !== element.name) throw stale(`the element is now named "${element.name}"`)
  if (target.cells !== undefined && target.cells.replace(/\s/g, "") !== element.value?.replace(/\s/g, "")) {
    throw stale("the element now holds other values")
  }
  if (target.states && tick(target.states) !== tick(element.states)) {
    throw stale(`the element is now ${tick(element.states)}`)
  }
  for (const other of target.beside ?? []) findElement(machine, window, other)
  return element
}

/** The window that meets the condition, with the elements that do; `undefined` while it is not met. */
export const meeting = (machine: FakeMachine, until: P.Condition, own: P.WindowRef = {}) => {
  const [window] = windowsMatching(machine, until.window ?? own)
  const matches =
    until.kind === "element" && window
      ? treeOf(machine, reachable(machine, window)).filter((element) => selects(until.selector, element, "part"))
      : []
  const present = {
    element: matches.length > 0,
    window: window !== undefined,
    foreground: window !== undefined && window === machine.foreground,
  }
  return present[until.kind] === (until.gone ?? false) ? undefined : { window, matches }
}
