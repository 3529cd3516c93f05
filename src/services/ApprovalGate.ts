import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Change } from "../domain/Change.ts"
import type { ApprovalDenied, ApprovalUnavailable } from "../domain/errors.ts"

/**
 * Puts a question to the person behind the current call, and succeeds only on a yes. It applies no allow rule.
 * It finds that person through the fiber's context, so ask from the calling fiber or a child of it.
 */
export class ApprovalGate extends Context.Service<
  ApprovalGate,
  { readonly ask: (change: Change) => Effect.Effect<void, ApprovalDenied | ApprovalUnavailable> }
>()("dsh-farhand/ApprovalGate") {}
