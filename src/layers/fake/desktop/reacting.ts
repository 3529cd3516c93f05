/** How the fake's controls respond to input, however it was delivered. */
import type { Chord } from "../../../domain/desktop/protocol/calls.ts"
import { type FakeControl, type FakeInput, type FakeMachine, type FakeWindow, allControls } from "./FakeMachine.ts"
import { isTextual, isToggle, type Placed, placedIn } from "./elements.ts"
import { ownedBy } from "./windows.ts"

/** The controls whose whole text is selected. Otherwise the caret is at the end. */
const allSelected = new WeakSet<FakeControl>()
/** The control that took background input last, and the one that had the focus then. */
const lastUsed = new WeakMap<FakeWindow, readonly [FakeControl, FakeControl | undefined]>()

export const focus = ({ control, window }: Placed, real: boolean) => {
  if (real) window.focus = control
  lastUsed.set(window, [control, window.focus])
}

/** Where keys go that are sent in the background. */
export const keyTarget = (window: FakeWindow) => {
  const [used, focusThen] = lastUsed.get(window) ?? []
  return focusThen === window.focus ? (used ?? window.focus) : window.focus
}

export const placeCaret = (control: FakeControl, to: "all" | "end") =>
  to === "all" ? allSelected.add(control) : allSelected.delete(control)

export const select = (
  machine: FakeMachine,
  { control, window }: Placed,
  mode: "select" | "add" | "remove" | "toggle",
) => {
  const siblings =
    allControls(window.controls).find((parent) => parent.children?.includes(control))?.children ?? window.controls
  if (mode === "select") {
    for (const other of siblings) if (other.controlType === control.controlType) other.selected = false
  }
  control.selected = mode === "toggle" ? !control.selected : mode !== "remove"
  control.onChange?.({ machine, window, control })
}

export const receiveClick = (machine: FakeMachine, element: Placed | undefined, click: Omit<FakeInput, "kind">) => {
  machine.received.push({ kind: "click", control: element?.control, ...click })
  if (click.button === "right") click.window?.onRightClick?.({ machine, window: click.window })
  if (element === undefined || !element.enabled || click.button !== "left") return
  const { control, window } = element
  if (isTextual(control)) window.focus = control
  if (isToggle(control)) control.checked = !control.checked
  if (element.patterns.includes("selection-item")) {
    select(machine, element, click.modifiers?.includes("ctrl") ? "toggle" : "select")
  }
  if (window.kind === "menu") machine.close(window)
  control.onClick?.({ machine, window, control })
}

export const setValue = (machine: FakeMachine, window: FakeWindow, control: FakeControl, text: string) => {
  control.value = control.accepts?.(text) ?? text
  control.onChange?.({ machine, window, control })
}

export const receiveText = (
  machine: FakeMachine,
  window: FakeWindow | undefined,
  control: FakeControl | undefined,
  text: string,
  real: boolean,
  caret?: "all",
) => {
  machine.received.push({ kind: "type", real, window, control, text })
  if (!window || !control || control.readOnly || (!isTextual(control) && control.controlType !== "ComboBox")) return
  const replaces = allSelected.delete(control) || caret === "all"
  setValue(machine, window, control, replaces ? text : (control.value ?? "") + text)
}

const steerMenu = (machine: FakeMachine, menu: FakeWindow, { key }: Chord, real: boolean) => {
  const items = placedIn(menu).filter(({ controlType }) => controlType === "MenuItem")
  const current = items.findIndex(({ control }) => control === menu.focus)
  const pressed = (name: string) => "name" in key && key.name === name
  const next = pressed("Down")
    ? items[(current + 1) % items.length]
    : pressed("Up")
      ? items.at(Math.max(current, 0) - 1)
      : undefined
  if (next) menu.focus = next.control
  if (pressed("Enter")) receiveClick(machine, items[current], { real, window: menu, button: "left" })
  if (pressed("Esc")) machine.close(menu)
}

export const receiveChord = (machine: FakeMachine, window: FakeWindow | undefined, chord: Chord, real: boolean) => {
  machine.received.push({ kind: "key", real, window, control: window?.focus, chord })
  const field = window?.focus
  const name = [...chord.modifiers, "name" in chord.key ? chord.key.name : ""].join("+")
  if (field && name === "ctrl+A") placeCaret(field, "all")
  if (field && name === "Delete" && allSelected.delete(field)) setValue(machine, window, field, "")
  const menu = window && ownedBy(machine, window, "menu")
  if (menu) steerMenu(machine, menu, chord, real)
  else window?.onKey?.({ machine, window, chord })
}
