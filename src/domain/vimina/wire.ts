/** The lines that `Vimina.exe serve` reads and writes. No build's replies are on record, so few fields are required. */
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { redact } from "../secrets/redact.ts"
import type { Seen } from "./labels.ts"

const { Array: List, Boolean: Flag, Finite: Num, String: Text, Struct, Unknown } = Schema
const maybe = <S extends Schema.Top>(schema: S) => Schema.optionalKey(Schema.NullOr(schema))

/** Pure ASCII, which every console code page reads alike. */
export const requestLine = (id: number, method: string, params?: object): string =>
  `${JSON.stringify({ id, method, params }).replace(/[\u007f-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`)}\n`

const Reply = Struct({ id: Num, ok: Flag, result: Schema.optionalKey(Unknown), error: Schema.optionalKey(Unknown) })
export type ViminaReply = Omit<typeof Reply.Type, "id">
const decodeReply = Schema.decodeUnknownOption(Schema.fromJsonString(Reply))

/** `undefined` for noise. A log message that lacks its line end may stand before the reply. */
export const readReply = (line: string): typeof Reply.Type | undefined => {
  const starts = new Set([line.indexOf("{"), line.search(/\{\s*"id"/)])
  return Option.getOrUndefined(
    Option.firstSomeOf([...starts].filter((start) => start >= 0).map((start) => decodeReply(line.slice(start)))),
  )
}

const field = (value: unknown, name: string) => (Predicate.hasProperty(value, name) ? value[name] : undefined)

/** Why the request failed, if it did. A failure can hide inside `ok: true`. */
export const failureOf = ({ ok, result, error }: ViminaReply): string | undefined => {
  const reason = error || field(result, "error")
  if (ok && !reason && field(result, "success") !== false) return undefined
  const told = reason || field(result, "message") || "none"
  return typeof told === "string" ? told : JSON.stringify(told)
}

export const Info = Struct({ version: maybe(Schema.Union([Text, Num])), apiPort: maybe(Unknown), auth: maybe(Unknown) })

const Window = Struct({
  title: maybe(Text),
  className: maybe(Text),
  hwnd: maybe(Schema.Union([Num, Text])),
  processId: maybe(Num),
})
export const Windows = Schema.Union([List(Window), Struct({ windows: List(Window) })])

export const WireControl = Struct({
  label: maybe(Text),
  name: maybe(Text),
  type: maybe(Text),
  x: maybe(Num),
  y: maybe(Num),
  width: maybe(Num),
  height: maybe(Num),
  enabled: maybe(Flag),
  isEnabled: maybe(Flag),
  isPassword: maybe(Flag),
  windowTitle: maybe(Text),
})
export type WireControl = typeof WireControl.Type

export const WireScan = Struct({
  windowTitle: maybe(Text),
  window: maybe(Struct({ title: maybe(Text) })),
  controls: List(WireControl),
})

export const Position = Struct({ x: Num, y: Num })

export const Saved = Struct({ path: maybe(Text), x: maybe(Num), y: maybe(Num) })

export const ScriptResult = Struct({
  linesExecuted: maybe(Num),
  log: maybe(List(Unknown)),
  variables: maybe(Schema.Record(Text, Schema.Json)),
})

/** `undefined` for a control without a place. Its place is all that tells it from others of the same name. */
export const toSeen = ({
  label,
  name,
  type,
  x,
  y,
  width,
  height,
  enabled,
  isEnabled,
  isPassword,
}: WireControl): Seen | undefined => {
  if (typeof x !== "number" || typeof y !== "number") return undefined
  const rect = { x, y, width: width ?? 0, height: height ?? 0 }
  return {
    key: Object.values(rect).join(" "),
    // Vimina names an unnamed control after its value.
    name: isPassword ? "" : redact(name ?? ""),
    type: type ?? "Unknown",
    rect,
    enabled: enabled ?? isEnabled ?? true,
    states: isPassword ? ["password"] : [],
    ...(label && /^\w{1,12}$/.test(label) && { label }),
  }
}
