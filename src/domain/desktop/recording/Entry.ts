/** What a conversation did on a desktop, as far as it can be said by names. It holds no secret and may be stored. */
import * as Schema from "effect/Schema"
import { hasMarker, redact } from "../../secrets/redact.ts"
import { Host } from "../Host.ts"
import { cleanLabel } from "../labels.ts"
import type { WindowInfo } from "../protocol/shapes.ts"
import { fileNameOf } from "../windowRules.ts"

const { Array: List, Boolean: Flag, Finite: Num, String: Text, Literal, Struct, Union, optionalKey } = Schema

/** Of the entries as JSON. A model must be able to read the whole script. */
const MAX_LENGTH = 90_000

export const Argument = Union([
  Text,
  Num,
  Flag,
  Schema.Null,
  List(Text),
  /** What was entered into a field. It becomes a `param`. */
  Struct({ field: Text, value: Union([Text, Flag]) }),
  /** The field of a text that the app never showed. It becomes a `param` with no default. */
  Struct({ unseen: Text }),
  /** A text of the app's that may repeat what was entered. */
  Struct({ echo: Text }),
  /** `isNew`: it was typed as plain text, so the config may not have it. */
  Struct({ secret: Text, isNew: Flag }),
])
export type Argument = typeof Argument.Type

export const Entry = Union([
  /** The entries that follow happened here. The ids only tell windows apart, and reach no script. */
  Struct({
    kind: Literal("window"),
    windowId: Num,
    processId: Num,
    title: Text,
    program: Text,
    isDialog: Flag,
    isPopup: Flag,
    /** In seconds, where the conversation waited for it with a limit of its own. */
    timeout: optionalKey(Num),
  }),
  Struct({ kind: Literal("closed"), windowId: Num }),
  Struct({ kind: Literal("launch"), name: Text, args: List(Text), processId: optionalKey(Num) }),
  /** Texts that the window came to show. */
  Struct({ kind: Literal("shown"), texts: List(Text) }),
  Struct({ kind: Literal("call"), name: Text, args: List(Argument), named: Schema.Record(Text, Argument) }),
])
export type Entry = typeof Entry.Type

export const Recording = Struct({
  host: Host,
  entries: List(Entry),
  /** The entries' length as JSON. */
  size: optionalKey(Num),
})
export type Recording = typeof Recording.Type

export const holdsSecret = (text: string): boolean => hasMarker(redact(text))

/** A call of one of VMA's built-ins. */
export const call = (
  name: string,
  args: ReadonlyArray<Argument>,
  named: Readonly<Record<string, Argument | undefined>> = {},
): Entry => {
  const given = Object.entries(named).filter(
    (pair): pair is [string, Argument] => pair[1] !== undefined && pair[1] !== false,
  )
  return { kind: "call", name, args, named: Object.fromEntries(given) }
}

export const unrecorded = (what: string): Entry => call("notRecorded", [cleanLabel(what, 300)])

/** As a pattern, in which `*` stands for a secret. */
export const patternOf = (text: string): string => redact(text).replaceAll("[redacted]", "*")

export const windowEntry = (
  { windowId, processId, title, executablePath, kind }: WindowInfo,
  timeoutMs?: number,
): Entry => ({
  kind: "window",
  windowId,
  processId,
  title: patternOf(title),
  program: fileNameOf(executablePath ?? ""),
  isDialog: kind === "dialog",
  isPopup: kind === "menu" || kind === "popup",
  ...(timeoutMs && { timeout: Math.ceil(timeoutMs / 1000) }),
})

const sizeOf = (entries: ReadonlyArray<Entry>) =>
  entries.reduce((total, entry) => total + JSON.stringify(entry).length + 1, 0)

/** Past the limit the older half goes, and the script says so. */
export const extended = (
  { host, entries, size = sizeOf(entries) }: Recording,
  more: ReadonlyArray<Entry>,
): Recording => {
  const [all, total] = [[...entries, ...more], size + sizeOf(more)]
  if (total <= MAX_LENGTH) return { host, entries: all, size: total }
  let length = 0
  const lastDropped = all.findLastIndex((entry) => (length += sizeOf([entry])) > MAX_LENGTH / 2)
  const kept = [unrecorded("the earlier steps, since a recording keeps only its latest"), ...all.slice(lastDropped + 1)]
  return { host, entries: kept, size: sizeOf(kept) }
}
