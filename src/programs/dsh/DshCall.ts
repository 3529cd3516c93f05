import type { ToolRunContext } from "@deepseek-ai/dsh-tools"
import * as Context from "effect/Context"

/** The DSH tool call that the current fiber serves. */
export const DshCall = Context.Reference<ToolRunContext | undefined>("dsh-farhand/DshCall", {
  defaultValue: () => undefined,
})
