import type { Modifier } from "../../../domain/desktop/keyChord.ts"
import type { Button, Chord } from "../../../domain/desktop/protocol/calls.ts"
import type { Sender } from "../../../domain/desktop/protocol/ops.ts"
import type { Point, Rect, WindowInfo } from "../../../domain/desktop/protocol/shapes.ts"

/** What a handler of the fake is told. */
export interface FakeEvent {
  readonly machine: FakeMachine
  readonly window: FakeWindow
}

/** A control. Change its fields at any time, as an app would. It is the same element for as long as it is the same object. */
export interface FakeControl {
  /** As UI Automation names it: `Button`, `Edit`, `CheckBox`, `ListItem`, `Text`, ... */
  controlType: string
  name?: string
  automationId?: string
  value?: string
  /** Relative to the window. Default: a row of its own. */
  rect?: Rect
  enabled?: boolean
  checked?: boolean
  selected?: boolean
  expanded?: boolean
  /** Scrolled out of sight. */
  offscreen?: boolean
  password?: boolean
  readOnly?: boolean
  /** Default: for a `Document`, or a value with a line break. With `false` it refuses line breaks. */
  multiline?: boolean
  /** Red, green and blue. */
  color?: readonly [number, number, number]
  /** Makes it scrollable; grows when scrolled down or right. */
  scrolled?: Point
  table?: { readonly headers?: ReadonlyArray<string>; readonly rows: ReadonlyArray<ReadonlyArray<string>> }
  children?: Array<FakeControl>
  onClick?: (event: FakeEvent & { readonly control: FakeControl }) => void
  /** What the control makes of the text that it is given, such as cutting it short. */
  accepts?: (text: string) => string
  onChange?: (event: FakeEvent & { readonly control: FakeControl }) => void
}

export interface FakeWindowSpec {
  title: string
  controls?: Array<FakeControl>
  executablePath?: string
  className?: string
  rect?: Rect
  /** A `dialog` blocks its owner. A `menu` closes when an item is clicked. */
  kind?: WindowInfo["kind"]
  owner?: FakeWindow
  elevated?: boolean
  hung?: boolean
  /** Ignores posted input, as Chromium and Store apps do. */
  needsRealInput?: boolean
  /** Cannot draw itself for a screenshot while it is covered. */
  cannotDrawItself?: boolean
  onRightClick?: (event: FakeEvent) => void
  onKey?: (event: FakeEvent & { readonly chord: Chord }) => void
}

export interface FakeWindow extends FakeWindowSpec {
  readonly windowId: number
  processId: number
  startedAt: string
  controls: Array<FakeControl>
  executablePath: string
  rect: Rect
  state: "normal" | "minimized" | "maximized"
  focus?: FakeControl
}

/** One piece of input that reached the machine. */
export interface FakeInput {
  readonly kind: "click" | "down" | "up" | "move" | "drag" | "scroll" | "type" | "key" | "keyDown" | "keyUp"
  readonly real: boolean
  readonly window?: FakeWindow | undefined
  readonly control?: FakeControl | undefined
  readonly at?: Point
  readonly to?: Point
  readonly button?: Button
  readonly count?: number
  readonly modifiers?: ReadonlyArray<Modifier>
  readonly text?: string
  readonly chord?: Chord
}

export const allControls = (controls: ReadonlyArray<FakeControl>): Array<FakeControl> =>
  controls.flatMap((control) => [control, ...allControls(control.children ?? [])])

/** A Windows desktop in memory. Set its fields to arrange a case; read them to see what happened. */
export class FakeMachine {
  /** Front to back. */
  windows: Array<FakeWindow> = []
  desktop: "active" | "locked" | "disconnected" | "secure" = "active"
  /** The first is the primary one. */
  displays: Array<Rect> = [{ x: 0, y: 0, width: 1920, height: 1080 }]
  cursor: Point = { x: 0, y: 0 }
  clipboard: string | null = null
  /** By full path, such as `C:\Users\test\notes.txt`. */
  readonly files = new Map<string, Uint8Array>()
  /** What `app_launch` can start, by lower-case name. */
  readonly apps = new Map<string, (args: ReadonlyArray<string>) => FakeWindowSpec>()
  /** Stands in for PowerShell. */
  runScript: (script: string) => { stdout?: string; stderr?: string; exitCode?: number; timedOut?: boolean } = () => ({
    stderr: "Set runScript on the fake machine to answer scripts.",
    exitCode: 1,
  })
  readonly received: Array<FakeInput> = []
  readonly notifications: Array<{ readonly title: string; readonly message: string }> = []
  /** The keys and buttons that are down, each with its holder. */
  readonly held = new Map<string, Sender>()
  /** Whose script keeps the turn. */
  turn: Sender | undefined
  /** How long input waits for its turn before it is refused. */
  turnWaitMs = 10_000
  #serial = 0

  /** Opens a window in front. One with an `owner` belongs to the owner's process. */
  open(spec: FakeWindowSpec): FakeWindow {
    const serial = ++this.#serial
    const window: FakeWindow = {
      controls: [],
      executablePath: spec.owner?.executablePath ?? "C:\\Apps\\app.exe",
      rect: { x: 100, y: 100, width: 800, height: 600 },
      ...spec,
      windowId: 1000 + serial,
      processId: spec.owner?.processId ?? 4000 + serial,
      startedAt: spec.owner?.startedAt ?? String(serial),
      state: "normal",
    }
    this.windows.unshift(window)
    return window
  }

  close(window: FakeWindow): void {
    this.windows = this.windows.filter((other) => other !== window && other.owner !== window)
  }

  raise(window: FakeWindow): void {
    if (window.state === "minimized") window.state = "normal"
    const rank = (other: FakeWindow) => (other.owner === window ? 0 : other === window ? 1 : 2)
    this.windows = this.windows.toSorted((a, b) => rank(a) - rank(b))
  }

  /** Gives the window's id and pid to a new process, as Windows may once the old one has ended. */
  replaceProcess(window: FakeWindow): void {
    window.startedAt = String(++this.#serial)
  }

  get foreground(): FakeWindow | undefined {
    return this.windows.find((window) => window.state !== "minimized" && window.kind !== "menu")
  }

  window(title: string): FakeWindow {
    const found = this.windows.find((window) => window.title === title)
    if (found === undefined) throw new Error(`The fake machine has no window titled "${title}".`)
    return found
  }

  /** The first control with this automation id, else with this name. */
  control(name: string): FakeControl {
    const controls = this.windows.flatMap((window) => allControls(window.controls))
    const found =
      controls.find((control) => control.automationId === name) ?? controls.find((control) => control.name === name)
    if (found === undefined) throw new Error(`The fake machine has no control called "${name}".`)
    return found
  }
}
