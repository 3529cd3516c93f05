import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { hostFields } from "../../domain/desktop/Host.ts"
import { changingTool } from "../Tool.ts"
import { changeOn } from "./changeOn.ts"
import { request, resolveHost } from "./request.ts"

export const enableAccessibility = changingTool({
  name: "enable_accessibility",
  description: "Linux: turn on the desktop setting that makes apps show their elements.",
  input: Schema.Struct(hostFields),
  output: Schema.Struct({ ok: Schema.Literal(true) }),
  render: () => "Turned on. An app that still shows no elements needs a restart.",
  plan: Effect.fnUntraced(function* (choice) {
    const host = yield* resolveHost(choice)
    const detail =
      "It stays on after Farhand has gone. To undo it: gsettings set org.gnome.desktop.interface toolkit-accessibility false"
    return {
      change: { ...changeOn(host, "turn on the desktop's accessibility setting", detail), alwaysAsk: true },
      run: Effect.as(request(host, "enableAccessibility", {}), { ok: true as const }),
    }
  }),
})
