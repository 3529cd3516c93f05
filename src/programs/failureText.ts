import * as Cause from "effect/Cause"
import * as Option from "effect/Option"
import type { FarhandError } from "../domain/errors.ts"
import { shortened } from "../domain/shortened.ts"
import { redact } from "../domain/secrets/redact.ts"

/** A message may quote a long input. Its start has the cause and its end the next step. */
const MAX_LENGTH = 3000

/** What a model is told of a call that ended without a result. */
export const failureText = (cause: Cause.Cause<FarhandError>): string => {
  const error = Option.getOrUndefined(Cause.findErrorOption(cause))
  if (error) return `${error.code}: ${shortened(error.message, MAX_LENGTH)}`
  const advice = "A change that had begun may have happened: look before you repeat it."
  if (Cause.hasInterruptsOnly(cause)) return `ABORTED: The call was cancelled. ${advice}`
  return `INTERNAL: Farhand failed unexpectedly (${shortened(redact(String(Cause.squash(cause))), MAX_LENGTH)}). ${advice}`
}
