import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional } from "../../domain/config/fields.ts"
import { counted } from "../../domain/counted.ts"
import { type Host, hostFields } from "../../domain/desktop/Host.ts"
import { cleanText, REDACTED } from "../../domain/desktop/labels.ts"
import { lines } from "../../domain/desktop/rendering.ts"
import { InvalidInput } from "../../domain/errors.ts"
import { redact } from "../../domain/secrets/redact.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { Settings } from "../../services/Settings.ts"
import { changingTool } from "../Tool.ts"
import { ask, resolveHost } from "./ask.ts"
import { changeOn } from "./changeOn.ts"

const Action = Schema.Literals(["get", "set"])
const Output = Schema.Struct({
  ok: Schema.Literal(true),
  action: Action,
  text: Schema.String,
  truncated: Schema.Boolean,
})
type Output = typeof Output.Type

const get = Effect.fnUntraced(function* (host: Host) {
  const { result } = yield* ask(host, "clipboardGet", {})
  const output: Output = {
    ok: true,
    action: "get",
    ...cleanText(result.text ?? "", (yield* Settings).config.maxReadTextLength),
  }
  return output
})

const set = (host: Host, text: string) =>
  Effect.as(ask(host, "clipboardSet", { text }), {
    ok: true,
    action: "set",
    text: redact(text),
    truncated: false,
  } as Output)

export const clipboard = changingTool({
  name: "clipboard",
  description: "Get or set the text on the Windows clipboard.",
  input: Schema.Struct({ ...hostFields, action: Action, text: optional(Schema.String, "For set.") }),
  output: Output,
  render: ({ action, text, truncated }) => {
    if (action === "set") return "The clipboard holds the text now."
    if (text === "") return "The clipboard holds no text."
    return lines(
      untrusted(text),
      text.includes(REDACTED) && "Secrets are hidden here; the clipboard still has them.",
      truncated && "Cut at maxReadTextLength.",
    )
  },
  plan: Effect.fnUntraced(function* ({ action, text, ...choice }) {
    if (action === "set" && text === undefined) return yield* new InvalidInput({ problem: "set needs text." })
    const host = yield* resolveHost(choice)
    const setting = action === "set" ? text : undefined
    return {
      change:
        setting === undefined
          ? undefined
          : changeOn(host, `put ${counted(setting.length, "character")} on the clipboard`, setting),
      run: Effect.suspend(() => (setting === undefined ? get(host) : set(host, setting))),
    }
  }),
})
