import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { hostFields } from "../../domain/desktop/Host.ts"
import { rectText } from "../../domain/desktop/labels.ts"
import { lines } from "../../domain/desktop/rendering.ts"
import { Rect } from "../../domain/desktop/results.ts"
import { readingTool } from "../Tool.ts"
import { request, resolveHost } from "./request.ts"

const Display = Schema.Struct({
  index: Schema.Int,
  rect: Rect,
  workArea: Rect,
  primary: Schema.Boolean,
  scale: Schema.Finite,
})

export const displayList = readingTool({
  name: "display_list",
  description: "List the monitors with their place on the screen.",
  input: Schema.Struct(hostFields),
  output: Schema.Struct({ ok: Schema.Literal(true), displays: Schema.Array(Display) }),
  render: ({ displays }) =>
    lines(
      ...displays.map(
        ({ index, rect, primary, scale }) =>
          `display ${index} ${rectText(rect)} at ${Math.round(scale * 100)}%${primary ? " primary" : ""}`,
      ),
    ),
  read: Effect.fnUntraced(function* (input) {
    const { result } = yield* request(yield* resolveHost(input), "displays", {})
    return { ok: true as const, ...result }
  }),
})
