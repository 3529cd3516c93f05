import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { hostFields } from "../../domain/desktop/Host.ts"
import { lines, windowLine } from "../../domain/desktop/rendering.ts"
import { shownWindow, Window } from "../../domain/desktop/results.ts"
import { fileNameOf } from "../../domain/desktop/windowRules.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { Settings } from "../../services/Settings.ts"
import { readingTool } from "../Tool.ts"
import { request, resolveHost } from "./request.ts"

const App = Schema.Struct({
  processId: Schema.Int,
  name: Schema.String,
  executablePath: Schema.NullOr(Schema.String),
  windows: Schema.Array(Schema.Struct({ ...Window.fields, visible: Schema.Boolean })),
})

export const appList = readingTool({
  name: "app_list",
  description: "List the open windows of a desktop, by app.",
  input: Schema.Struct(hostFields),
  output: Schema.Struct({ ok: Schema.Literal(true), apps: Schema.Array(App) }),
  render: ({ apps }) =>
    apps.length === 0 ? "No window is open." : untrusted(lines(...apps.flatMap((app) => app.windows.map(windowLine)))),
  read: Effect.fnUntraced(function* (input) {
    const { maxTextLength } = (yield* Settings).config
    const { result } = yield* request(yield* resolveHost(input), "windows", { withHidden: true })
    const all = result.windows.map((window) => ({ ...shownWindow(window, maxTextLength), visible: !window.hidden }))
    const apps = [...Map.groupBy(all, ({ processId }) => processId)].map(([processId, windows]) => {
      const executablePath = windows[0]?.executablePath ?? null
      return { processId, name: fileNameOf(executablePath ?? "").replace(/\.exe$/i, ""), executablePath, windows }
    })
    return { ok: true as const, apps }
  }),
})
