import * as Cause from "effect/Cause"
import * as Option from "effect/Option"
import type { FarhandError } from "../domain/errors.ts"
import { shortened } from "../domain/shortened.ts"
import { redact } from "../domain/secrets/redact.ts"
import { untrusted } from "../domain/untrusted.ts"

/** A message may quote a long input. Its start has the cause and its end the next step. */
const MAX_LENGTH = 3000

const FENCE = "<untrusted-content>\n"
const QUOTES_ONLY_THE_CALLER = new Set(["InvalidInput", "InvalidConfig"])

/** Errors put window titles and other foreign text in double quotes, so all from the first to the last is fenced. */
const fenced = (message: string) => {
  const ownEnd = message.includes(FENCE) ? message.indexOf(FENCE) : message.length
  const [first, last] = [message.indexOf('"'), message.lastIndexOf('"', ownEnd)]
  if (last <= first) return message
  return message.slice(0, first) + untrusted(message.slice(first, last + 1)) + message.slice(last + 1)
}

/** An error's message for a reader that may be a model: without secrets, and with foreign text marked. */
const errorText = ({ _tag, message }: FarhandError): string => {
  const text = shortened(redact(message), MAX_LENGTH)
  return QUOTES_ONLY_THE_CALLER.has(_tag) ? text : fenced(text)
}

/** What a model is told of a call that ended without a result. */
export const failureText = (cause: Cause.Cause<FarhandError>): string => {
  const error = Option.getOrUndefined(Cause.findErrorOption(cause))
  if (error) return `${error.code}: ${errorText(error)}`
  const advice = "A change that had begun may have happened: look before you repeat it."
  if (Cause.hasInterruptsOnly(cause)) return `ABORTED: The call was cancelled. ${advice}`
  return `INTERNAL: Farhand failed unexpectedly (${shortened(redact(String(Cause.squash(cause))), MAX_LENGTH)}). ${advice}`
}
