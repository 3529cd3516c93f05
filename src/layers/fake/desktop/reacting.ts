/** How the fake's controls respond to input, however it was delivered. */
import { parseKey } from "../../../domain/desktop/keyChord.ts"
import type { Chord } from "../../../domain/desktop/protocol/steps.ts"
import { type FakeControl, type FakeInput, type FakeMachine, type FakeWindow, allControls } from "./FakeMachine.ts"
import { isTextual, isToggle, ownedBy, type Placed, placedIn } from "./looking.ts"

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

const steerMenu = (machine: FakeMachine, menu: FakeWindow, { key }: Chord, real: boolean) => {
  const items = placedIn(menu).filter(({ controlType }) => controlType === "MenuItem")
  const current = items.findIndex(({ control }) => control === menu.focus)
  const pressed = (name: string) => "vk" in key && key.vk === (parseKey(name) as { vk: number }).vk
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
  const menu = window && ownedBy(machine, window, "menu")
  if (menu) steerMenu(machine, menu, chord, real)
  else window?.onKey?.({ machine, window, chord })
}
