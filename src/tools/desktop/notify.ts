import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional } from "../../domain/config/fields.ts"
import { hostFields } from "../../domain/desktop/Host.ts"
import { quoted } from "../../domain/desktop/labels.ts"
import { redact } from "../../domain/secrets/redact.ts"
import { Settings } from "../../services/Settings.ts"
import { changingTool } from "../Tool.ts"
import { request, resolveHost } from "./request.ts"
import { changeOn } from "./changeOn.ts"

export const notify = changingTool({
  name: "notify",
  description: "Show a notification on the desktop.",
  input: Schema.Struct({
    ...hostFields,
    title: Schema.NonEmptyString,
    message: Schema.String,
    appId: optional(Schema.NonEmptyString, "The app shown as its sender."),
  }),
  output: Schema.Struct({
    ok: Schema.Literal(true),
    title: Schema.String,
    message: Schema.String,
    appId: Schema.String,
  }),
  render: () => "Sent, not confirmed: a desktop hides notifications under Do Not Disturb.",
  plan: Effect.fnUntraced(function* ({ title, message, appId: sender, ...choice }) {
    const appId = sender ?? (yield* Settings).config.notifyAppId
    const host = yield* resolveHost(choice)
    return {
      change: changeOn(host, `show a notification${sender ? ` from ${quoted(sender)}` : ""}`, `${title}\n${message}`),
      run: Effect.as(request(host, "notify", { title, message, appId }), {
        ok: true as const,
        title: redact(title),
        message: redact(message),
        appId,
      }),
    }
  }),
})
