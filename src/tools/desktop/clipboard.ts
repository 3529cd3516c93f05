import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional } from "../../domain/config/fields.ts"
import { counted } from "../../domain/counted.ts"
import { type Host, hostFields } from "../../domain/desktop/Host.ts"
import { cleanText } from "../../domain/desktop/labels.ts"
import { lines } from "../../domain/desktop/rendering.ts"
import { InvalidInput } from "../../domain/errors.ts"
import { hasMarker, redact } from "../../domain/secrets/redact.ts"
import { restoreSecrets } from "../../domain/secrets/restore.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { Settings } from "../../services/Settings.ts"
import { changingTool } from "../Tool.ts"
import { request, resolveHost } from "./request.ts"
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
  const { result } = yield* request(host, "clipboardGet", {})
  const output: Output = {
    ok: true,
    action: "get",
    ...cleanText(result.text ?? "", (yield* Settings).config.maxReadTextLength),
  }
  return output
})

const set = Effect.fnUntraced(function* (host: Host, text: string) {
  const present = hasMarker(text) ? (yield* request(host, "clipboardGet", {})).result.text : null
  yield* request(host, "clipboardSet", { text: yield* Effect.fromResult(restoreSecrets(text, present ?? "")) })
  const output: Output = { ok: true, action: "set", text: redact(text), truncated: false }
  return output
})

export const clipboard = changingTool({
  name: "clipboard",
  description: "Get or set the text on the desktop's clipboard.",
  input: Schema.Struct({ ...hostFields, action: Action, text: optional(Schema.String, "For set.") }),
  output: Output,
  render: ({ action, text, truncated }) => {
    if (action === "set") return "The clipboard holds the text now."
    if (text === "") return "The clipboard holds no text."
    return lines(
      untrusted(text),
      hasMarker(text) && "Secrets are hidden here; the clipboard still has them.",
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
      run: Effect.gen(function* () {
        return setting === undefined ? yield* get(host) : yield* set(host, setting)
      }),
    }
  }),
})
