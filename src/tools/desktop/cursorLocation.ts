import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { hostFields } from "../../domain/desktop/Host.ts"
import { readingTool } from "../Tool.ts"
import { request, resolveHost } from "./request.ts"

export const cursorLocation = readingTool({
  name: "cursor_location",
  description: "Get the mouse pointer's position in screen pixels.",
  input: Schema.Struct(hostFields),
  output: Schema.Struct({ ok: Schema.Literal(true), x: Schema.Int, y: Schema.Int }),
  render: ({ x, y }) => `The pointer is at (${x}, ${y}).`,
  read: Effect.fnUntraced(function* (input) {
    const { result } = yield* request(yield* resolveHost(input), "pointer", {})
    return { ok: true as const, ...result.cursor }
  }),
})
