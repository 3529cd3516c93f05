/** Holds raw input to what a batch is held to: its text is followed, and its Enter or click may be stopped. */
import * as Effect from "effect/Effect"
import type { OpParams, OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { ExpectedWindow } from "../../../domain/desktop/protocol/shapes.ts"
import { stepsOf } from "../../../domain/desktop/rules/leaving.ts"
import type { StepDone } from "../../../domain/desktop/steps.ts"
import type { TypedFields } from "./typedFields.ts"

const unread: StepDone = { ok: true, delivered: "hardware", confirmed: false }

export const checkedInput = Effect.fnUntraced(function* <E, R>(
  { steps, expect }: Pick<OpParams<"input">, "steps" | "expect">,
  fieldsIn: (window: ExpectedWindow) => Effect.Effect<TypedFields, never, R>,
  sending: Effect.Effect<OpResult<"input">, E, R>,
) {
  const all = stepsOf(steps)
  const [first, last] = [all[0], all.at(-1)]
  if (first === undefined || last === undefined) return yield* sending
  const known = expect?.checksFields ? yield* fieldsIn(expect) : undefined
  if (known) {
    yield* known.begin
    yield* Effect.tapError(known.before(first, 0), (error) => known.finish([{ ok: false, error }]))
  }
  // Text with a Tab or an Enter ends in another field.
  const fills = last.kind === "type" && !/[\t\r\n]/.test(last.text)
  const before = fills && known ? yield* known.focused : undefined
  const result = yield* sending
  const { receiver } = result
  const fields = known ?? (receiver?.checksFields ? yield* fieldsIn(receiver) : undefined)
  if (fields === undefined) return result
  if (fills) yield* fields.noteKeys(before)
  yield* fields.after(last, 0, unread)
  const [outcome] = yield* fields.finish([unread])
  return { ...result, ...(outcome?.ok && outcome.detail !== undefined && { doubt: outcome.detail }) }
})
