/** What the Vimina tools return. Text from the screen is cleaned and redacted. */
import * as Schema from "effect/Schema"
import { ImageRef } from "../attachments.ts"

const { Array: List, Boolean: Flag, Finite: Num, String: Text, Literals, Struct, optionalKey } = Schema

const ok = Schema.Literal(true)

export const EngineName = Literals(["builtin", "process"])
export type EngineName = typeof EngineName.Type

export const EngineInfo = Struct({
  engine: EngineName,
  reachable: Flag,
  machine: optionalKey(Text),
  /** Why it is not reachable. */
  problem: optionalKey(Text),
  version: optionalKey(Text),
  apiPort: optionalKey(Schema.Unknown),
  auth: optionalKey(Schema.Unknown),
})
export type EngineInfo = typeof EngineInfo.Type

export const ListedWindow = Struct({
  title: Text,
  className: optionalKey(Text),
  hwnd: optionalKey(Num),
  processId: optionalKey(Num),
  exe: optionalKey(Text),
  foreground: optionalKey(Flag),
  minimized: optionalKey(Flag),
})
export type ListedWindow = typeof ListedWindow.Type

export const Control = Struct({
  label: Text,
  name: Text,
  type: Text,
  x: Num.annotate({ description: "The left edge, in screen pixels." }),
  y: Num,
  width: Num,
  height: Num,
  centerX: Num,
  centerY: Num,
  enabled: Flag,
  value: optionalKey(Text),
  states: optionalKey(List(Text)),
})
export type Control = typeof Control.Type

export const Scan = Struct({
  ok,
  windowTitle: Text,
  total: Num.annotate({ description: "How many controls this result lists." }),
  controls: List(Control),
  nextOffset: optionalKey(Num.annotate({ description: "There is more: scan again with this offset." })),
  notes: List(Text),
  /** For a caller that has the scan before this one in view: the labels that are as they were there, and those that ended. */
  since: optionalKey(Struct({ same: List(Text), ended: List(Text) })),
})
export type Scan = typeof Scan.Type

/** Vimina.exe may leave out any field of a single control. */
export const FoundControl = Struct({
  ok,
  found: Flag,
  label: optionalKey(Text),
  name: optionalKey(Text),
  type: optionalKey(Text),
  x: optionalKey(Num),
  y: optionalKey(Num),
  width: optionalKey(Num),
  height: optionalKey(Num),
  centerX: optionalKey(Num),
  centerY: optionalKey(Num),
  enabled: optionalKey(Flag),
  value: optionalKey(Text),
  states: optionalKey(List(Text)),
  windowTitle: optionalKey(Text),
  matches: optionalKey(Num.annotate({ description: "How many controls matched the name." })),
})
export type FoundControl = typeof FoundControl.Type

export const Done = Struct({
  ok,
  success: ok,
  message: Text,
  confirmed: Flag.annotate({ description: "False when input was sent but its effect was not read back." }),
  windowTitle: optionalKey(Text),
  x: optionalKey(Num),
  y: optionalKey(Num),
})
export type Done = typeof Done.Type

export const Screenshot = Struct({
  ok,
  path: Text,
  x: Num,
  y: Num,
  width: Num,
  height: Num,
  image: optionalKey(ImageRef),
})
export type Screenshot = typeof Screenshot.Type

/** Marks the lines of a script's log among the progress messages of the call that waits for it. */
export const LOG_PREFIX = "log: "

export const ScriptState = Literals(["idle", "running", "paused", "finished", "failed", "stopped"])
export type ScriptState = typeof ScriptState.Type

export const ScriptReport = Struct({
  ok,
  state: ScriptState,
  running: Flag,
  paused: Flag,
  success: optionalKey(
    Flag.annotate({ description: "Whether the script reached its end. Absent until it has ended." }),
  ),
  error: optionalKey(Text),
  machine: optionalKey(Text),
  currentLine: optionalKey(Num.annotate({ description: "The source line, counted from 1." })),
  totalLines: optionalKey(Num),
  linesExecuted: Num,
  log: List(Text),
  /** Lines dropped from the start of the log. */
  logDropped: Num,
  warnings: List(Text),
  variables: Schema.Record(Text, Schema.Unknown),
})
export type ScriptReport = typeof ScriptReport.Type
