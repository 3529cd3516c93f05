import type { Context } from "@deepseek-ai/cordis"
import type {} from "@deepseek-ai/dsh-user-approval"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { question } from "../../domain/Change.ts"
import { ApprovalDenied, ApprovalUnavailable } from "../../domain/errors.ts"
import { ApprovalGate } from "../../services/ApprovalGate.ts"
import { DshCall } from "./DshCall.ts"

const ALLOW_RULES = "The user can allow such calls beforehand with autoApproveWindows or fleet.autoApproveCommands."

/**
 * DSH's web page shows a question as flowing text. A script's lines would run together, so that code seems part
 * of a comment, and the end of a long word would lie outside the card.
 */
const forWebPage = (text: string) => {
  const [headline, ...detail] = text.replace(/\S{72}(?=\S)/gu, "$&\u200B").split("\n")
  return `${headline}\n${detail.join(" \u23CE\n")}`.trimEnd()
}

export const ApprovalDsh = (ctx: Context) =>
  Layer.succeed(ApprovalGate, {
    ask: Effect.fnUntraced(function* (change) {
      const call = yield* DshCall
      const approval = ctx.get("approval")
      const agent = call?.agent
      if (!call || !agent || !approval) {
        return yield* new ApprovalUnavailable({
          reason: `this call has no agent or DSH has no approval service. ${ALLOW_RULES}`,
        })
      }
      const reason = forWebPage(question(change))
      const outcome = yield* Effect.tryPromise({
        try: (signal) => approval.request({ agent, toolName: call.name, callId: call.callId, reason, signal }),
        catch: (cause) =>
          new ApprovalUnavailable({ reason: `DSH could not put the question (${cause}). ${ALLOW_RULES}` }),
      })
      if (outcome === "allowed-once") return
      const why =
        outcome === "rejected"
          ? 'it was rejected. Do not retry unless the user asks. Inside a subagent and under danger-full-access (approval policy "never"), DSH rejects without asking.'
          : `nobody answered (${outcome}). Use a DSH profile that can ask, such as web.`
      return yield* new ApprovalDenied({ reason: `${why} ${ALLOW_RULES}` })
    }),
  })
