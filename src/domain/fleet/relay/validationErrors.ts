import * as Result from "effect/Result"
import { type Envelope, missingKeys } from "../wire/envelope.ts"
import { envelopeHash } from "../wire/hashes.ts"

/** The hash is of the envelope as it was sent, keys that we do not know included. */
export const validationErrors = (envelope: Envelope, sent: unknown): Array<string> => {
  const hash = Result.getOrUndefined(Result.try(() => envelopeHash(Object(sent))))
  const forged = envelope.envelope_sha256 !== undefined && envelope.envelope_sha256 !== hash
  return [...missingKeys(envelope), ...(forged ? ["envelope_sha256"] : [])]
}
