import * as Effect from "effect/Effect"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import type { DriverOp, OpParams, OpResult } from "../../../domain/desktop/protocol/ops.ts"
import { windowsMeantBy } from "../../../domain/desktop/rules/windows.ts"
import type { FakeMachine } from "./FakeMachine.ts"
import { perform } from "./perform.ts"
import { input, release } from "./rawInput.ts"
import * as Read from "./reading.ts"
import * as System from "./system.ts"
import { keepTurn } from "./turn.ts"
import * as Windows from "./windows.ts"

type Operation<Op extends DriverOp> = (
  machine: FakeMachine,
  params: OpParams<Op>,
  bytes: Uint8Array,
) => Effect.Effect<{ readonly result: OpResult<Op>; readonly bytes: Uint8Array }>

const withoutBytes = <A>(result: A) => ({ result, bytes: new Uint8Array() })

const onlyOnLinux = () =>
  Effect.sync(() => {
    throw new Unsupported({ detail: "This is for Linux machines only." })
  })

const now =
  <Params, A>(run: (machine: FakeMachine, params: Params, bytes: Uint8Array) => A) =>
  (machine: FakeMachine, params: Params, bytes: Uint8Array) =>
    Effect.sync(() => withoutBytes(run(machine, params, bytes)))

/** Each fails by throwing one of a driver's errors, which `memoryDesktop` turns into a typed failure. */
export const operations: { readonly [Op in DriverOp]: Operation<Op> } = {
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
  windows: now((machine, { matching }) => {
    const all = Windows.allWindows(machine)
    if (matching) Windows.requireUnlocked(machine)
    return { windows: matching ? windowsMeantBy(matching, all) : all.filter(({ title }) => title) }
  }),
  window: now((machine, { window }) => Windows.infoOf(machine, Windows.findWindow(machine, window))),
  displays: now(({ displays }) => ({
    displays: displays.map((rect, index) => ({ index, rect, workArea: rect, primary: index === 0, scale: 1 })),
  })),
  pointer: now((machine, { at = machine.cursor }) => {
    Windows.requireUnlocked(machine)
    const under = Windows.windowAt(machine, at)
    return {
      cursor: machine.cursor,
      ...(machine.foreground && { foreground: Windows.infoOf(machine, machine.foreground) }),
      ...(under && { under: Windows.infoOf(machine, under) }),
    }
  }),
  list: now((machine, params) => Read.snapshotOf(machine, Windows.findWindow(machine, params.window), params)),
  find: now(Read.find),
  look: now(Read.sightOf),
  readText: now(Read.readText),
  readTable: now(Read.readTable),
  capture: (machine, params) => Effect.sync(() => Read.capture(machine, params)),
  perform: now((machine, params) => {
    const reply = perform(machine, params)
    const mayFind = params.next && reply.refusal === undefined && reply.problem === undefined && reply.window
    return mayFind ? { ...reply, next: Read.find(machine, params.next) } : reply
  }),
  input: (machine, params) => Effect.map(input(machine, params), withoutBytes),
  release: now((machine, { holder }) => release(machine, holder)),
  turn: now(keepTurn),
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
  shell: onlyOnLinux,
  enableAccessibility: onlyOnLinux,
  fileRead: (machine, params) => Effect.sync(() => System.fileRead(machine, params)),
  fileWrite: now(System.fileWrite),
  fileDelete: now(System.fileDelete),
  fileList: now(System.fileList),
}
