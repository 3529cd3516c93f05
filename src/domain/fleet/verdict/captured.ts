import { createHmac } from "node:crypto"
import type { Envelope } from "../wire/envelope.ts"
import { sha256 } from "../../sha256.ts"

export const STREAMS = ["stdout", "stderr"] as const
export type StreamName = (typeof STREAMS)[number]

/** What an envelope proves about one stream. */
export interface Captured {
  /** The hash of all its bytes. */
  readonly raw: string | undefined
  /** All of it, only when it is whole and every byte decoded. */
  readonly text: string | undefined
  /** The hash of all its text with colour codes and line endings evened out, only when every byte decoded. */
  readonly normalized: string | undefined
  /** The best that there is to show. */
  readonly shown: string
}

const W2M_NORMALIZED_BYTES = 2 * 2 ** 20

/** A W2M agent sends two lossy excerpts and no flags, so an excerpt is the whole text only if it has the stream's hash. */
const fromW2m = (envelope: Envelope, stream: StreamName, raw: string | undefined): Captured => {
  const [head, tail] = [envelope[`${stream}_head`] ?? "", envelope[`${stream}_tail`] ?? ""]
  const text = [head, tail].find((excerpt) => sha256(excerpt) === raw)
  const hashCoversIt =
    stream === "stdout" &&
    (envelope.stdout_bytes ?? Infinity) <= W2M_NORMALIZED_BYTES &&
    !`${head}${tail}`.includes("\ufffd")
  const normalized = (hashCoversIt ? envelope.stdout_normalized_sha256 : undefined) ?? undefined
  return { raw, text, normalized, shown: text ?? (head === tail ? head : `${head}\n[...]\n${tail}`) }
}

export const captured = (envelope: Envelope, stream: StreamName): Captured => {
  const raw = envelope[`${stream}_sha256`] ?? undefined
  const output = envelope[stream]
  if (output === undefined) return fromW2m(envelope, stream, raw)
  const whole = output.omitted_bytes === 0 ? output.head + output.tail : undefined
  const shown = whole ?? `${output.head}\n[... ${output.omitted_bytes} bytes left out ...]\n${output.tail}`
  if (output.undecodable) return { raw, text: undefined, normalized: undefined, shown }
  return { raw, text: whole, normalized: output.normalized_sha256, shown }
}

/** A stream's hash under the run's key. The bare hash of a text that holds a secret would let anyone test guesses. */
export const keyedHash = (key: string, hash: string): string => createHmac("sha256", key).update(hash).digest("hex")
