/** The fake's controls as elements. */
import { crc32 } from "node:zlib"
import { type Facts, GuardFailed } from "../../../domain/desktop/protocol/guard.ts"
import type * as P from "../../../domain/desktop/protocol/shapes.ts"
import { isRow } from "../../../domain/desktop/rules/rows.ts"
import { endOf, isTerminal, TERMINAL_VALUE_LENGTH } from "../../../domain/desktop/terminal.ts"
import type { FakeControl, FakeMachine, FakeWindow } from "./FakeMachine.ts"
import { popupsOf } from "./windows.ts"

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
    text: (isTextual(control) || isTerminal(control)) && !control.password,
    grid: control.table,
  })

const statesOf = (control: FakeControl, window: FakeWindow) =>
  those<P.State>({
    focused: window.focus === control,
    checked: control.checked,
    unchecked: isToggle(control) && !control.checked,
    selected: control.selected,
    offscreen: control.offscreen,
    expanded: control.expanded,
    collapsed: control.expanded === false,
    readonly: control.readOnly,
    password: control.password,
  })

const traitsOf = (control: FakeControl, window: FakeWindow) =>
  those<P.Trait>({
    multiline: control.multiline ?? (control.controlType === "Document" || control.value?.includes("\n")),
    singleLine: control.multiline === false,
    caret: isTextual(control),
    handlers: isRow(control) && !window.needsRealInput,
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
      traits: traitsOf(control, window),
      ...(value !== undefined && { value, checksum: crc32(value) }),
    })
    for (const child of control.children ?? []) place(child, depth + 1)
  }
  for (const control of window.controls) place(control, 0)
  return placed
}

export const elementOf = (
  { control: _control, window: _window, ...element }: Placed,
  maxValueLength = 1000,
): P.Element => ({
  ...element,
  ...(element.value !== undefined && {
    value: isTerminal(element) ? endOf(element.value, TERMINAL_VALUE_LENGTH) : element.value.slice(0, maxValueLength),
  }),
})

/** The window itself, which takes the keys when none of its controls has the focus. */
export const frameOf = (window: FakeWindow): Placed => {
  const [frame] = placedIn({ ...window, controls: [{ controlType: "Pane", rect: { ...window.rect, x: 0, y: 0 } }] })
  return { ...frame!, window, key: `fake.window.${window.windowId}` }
}

/** In the window or in one of its pop-ups. */
export const withKey = (machine: FakeMachine, window: FakeWindow, key: string): Placed | undefined =>
  [window, ...popupsOf(machine, window)]
    .flatMap((part) => [frameOf(part), ...placedIn(part)])
    .find((element) => element.key === key)

const hold = ({ has = [], lacks = [], key: _key, mayBeGone: _mayBeGone, ...fields }: Facts, now: Placed) =>
  has.every((state) => now.states.includes(state)) &&
  !lacks.some((state) => now.states.includes(state)) &&
  Object.entries(fields).every(
    ([field, value]) => value === undefined || String(value) === String(now[field as keyof typeof fields] ?? ""),
  )

/** The elements by their keys. */
export const checkGuard = (machine: FakeMachine, window: FakeWindow, guard: ReadonlyArray<Facts>) =>
  new Map(
    guard.flatMap((facts, index) => {
      const now = withKey(machine, window, facts.key)
      if (now ? hold(facts, now) : facts.mayBeGone) return now ? [[facts.key, now] as const] : []
      throw new GuardFailed({ reason: "facts", index, ...(now && { now: elementOf(now) }) })
    }),
  )
