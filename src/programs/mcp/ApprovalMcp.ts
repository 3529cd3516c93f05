import * as McpSchema from "effect/ai/McpSchema"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { type Change, question } from "../../domain/Change.ts"
import { ApprovalDenied, ApprovalUnavailable } from "../../domain/errors.ts"
import { ApprovalGate } from "../../services/ApprovalGate.ts"
import { currentClient } from "./clientAdvice.ts"
import { Forms } from "./Forms.ts"

// A field of its own, so that a client which accepts empty forms by itself approves nothing.
const requestedSchema = {
  type: "object",
  properties: { allow: { type: "boolean", title: "Allow this?" } },
  required: ["allow"],
} as const

const isYes = Schema.is(
  Schema.Struct({ action: Schema.Literal("accept"), content: Schema.Struct({ allow: Schema.Literal(true) }) }),
)

const ask = Effect.fnUntraced(function* (change: Change, clientApproves: boolean) {
  // The client's own prompt shows the tool call, not what came up during it, such as an unknown host key.
  if (clientApproves && change.declared && !change.alwaysAsk) return
  const request = Option.getOrUndefined(yield* Effect.serviceOption(McpSchema.McpRequestContext))
  const next = change.alwaysAsk
    ? "This needs a question of our own, so a client with elicitation. A named secret can have `ask: false`, and autoApproveWindows can stand in for a grant."
    : change.declared
      ? "Set allow rules in the config, or start `farhand mcp` with --client-approves if the client asks before each call."
      : "Name the machine under `hosts` in the config and run `farhand trust HOST` in a terminal."
  const unavailable = (why: string) => new ApprovalUnavailable({ reason: `this MCP client ${why}. ${next}` })
  const show = Option.getOrUndefined(yield* Effect.serviceOption(Forms))
  if (!show || !request?.clientCapabilities.elicitation) return yield* unavailable("has no elicitation")
  const reply = yield* Effect.mapError(
    show({ mode: "form", message: question(change), requestedSchema }, !change.declared),
    () => unavailable("could not show the form"),
  )
  if (!isYes(reply)) {
    const { declines = "If they saw no question, this client declines forms by itself." } = yield* currentClient
    return yield* new ApprovalDenied({
      reason: `the answer was no. Do not retry unless the user asks. ${declines} ${next}`,
    })
  }
})

export const ApprovalMcp = (clientApproves: boolean) =>
  Layer.succeed(ApprovalGate, { ask: (change) => ask(change, clientApproves) })
