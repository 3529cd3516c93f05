import * as Effect from "effect/Effect"
import type { HelperOp, OpParams, OpResult } from "../../../domain/desktop/protocol/ops.ts"
import { act } from "./acting.ts"
import type { FakeMachine } from "./FakeMachine.ts"
import * as Look from "./looking.ts"
import { input, release } from "./rawInput.ts"
import * as Read from "./reading.ts"
import * as System from "./system.ts"

type Operation<Op extends HelperOp> = (
  machine: FakeMachine,
  params: OpParams<Op>,
  bytes: Uint8Array,
) => Effect.Effect<{ readonly result: OpResult<Op>; readonly bytes: Uint8Array }>

const withoutBytes = <A>(result: A) => ({ result, bytes: new Uint8Array() })

const now =
  <Params, A>(run: (machine: FakeMachine, params: Params, bytes: Uint8Array) => A) =>
  (machine: FakeMachine, params: Params, bytes: Uint8Array) =>
    Effect.sync(() => withoutBytes(run(machine, params, bytes)))

/** Each fails by throwing one of the helper's errors, which `memoryDesktop` turns into a typed failure. */
export const operations: { readonly [Op in HelperOp]: Operation<Op> } = {
  ping: now(() => ({})),
  shutdown: now(() => ({})),
  beep: now(() => ({})),
  status: now(({ desktop }) => ({
    instance: "fake",
    processId: 1,
    sessionId: 1,
    user: "test",
    elevated: false,
    desktop,
    windows: "fake",
    powershell: "fake",
    dpiAwareness: "per-monitor-v2" as const,
  })),
  stats: now(() => ({
    requests: 0,
    managedBytes: 0,
    privateBytes: 0,
    handles: 0,
    gdiObjects: 0,
    userObjects: 0,
    threads: 0,
  })),
  windows: now((machine) => ({
    windows: machine.windows.filter(({ title }) => title).map((window) => Look.infoOf(machine, window)),
  })),
  window: now((machine, { window }) => Look.infoOf(machine, Look.findWindow(machine, window))),
  displays: now(({ displays }) => ({
    displays: displays.map((rect, index) => ({ index, rect, workArea: rect, primary: index === 0, scale: 1 })),
  })),
  pointer: now((machine, { at = machine.cursor }) => {
    Look.requireUnlocked(machine)
    const under = Look.windowAt(machine, at)
    return {
      cursor: machine.cursor,
      ...(machine.foreground && { foreground: Look.infoOf(machine, machine.foreground) }),
      ...(under && { under: Look.infoOf(machine, under) }),
    }
  }),
  read: now((machine, params) => Read.snapshotOf(machine, Look.findWindow(machine, params.window), params)),
  element: now((machine, params) => Look.elementOf(Read.lookUp(machine, params))),
  readText: now(Read.readText),
  readTable: now(Read.readTable),
  capture: (machine, params) => Effect.sync(() => Read.capture(machine, params)),
  wait: (machine, params) => Effect.map(Read.wait(machine, params), withoutBytes),
  act: (machine, params) => Effect.map(act(machine, params), withoutBytes),
  input: (machine, params) => Effect.map(input(machine, params), withoutBytes),
  release: now((machine, { holder }) => release(machine, holder)),
  turn: now((machine, params) => {
    if (params.keep || machine.turn?.conversation === params.conversation)
      machine.turn = params.keep ? params : undefined
    return {}
  }),
  launch: now(System.launch),
  clipboardGet: now(({ clipboard }) => ({ text: clipboard })),
  clipboardSet: now((machine, { text }) => {
    machine.clipboard = text
    return {}
  }),
  processes: now((machine) => ({ processes: System.processes(machine) })),
  kill: now(System.kill),
  notify: now((machine, { title, message }) => {
    machine.notifications.push({ title, message })
    return {}
  }),
  messageBox: now(System.messageBox),
  powershell: now(System.powershell),
  fileRead: (machine, params) => Effect.sync(() => System.fileRead(machine, params)),
  fileWrite: now(System.fileWrite),
  fileDelete: now(System.fileDelete),
  fileList: now(System.fileList),
}
