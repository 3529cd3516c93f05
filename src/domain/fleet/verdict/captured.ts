import { createHmac } from "node:crypto"
import { sha256 } from "../../sha256.ts"
import type { Envelope } from "../wire/envelope.ts"

export const STREAMS = ["stdout", "stderr"] as const
export type StreamName = (typeof STREAMS)[number]

/** What an envelope proves about one stream. Its hashes are under the run's key, whether the agent keyed them or not. */
export interface Captured {
  /** The hash of all its bytes. */
  readonly raw: string | undefined
  /** The hash of all its text with colour codes and line endings evened out, only when every byte decoded. */
  readonly normalized: string | undefined
  /** All of its text, or else its two ends. */
  readonly text: string
  readonly whole: boolean
  /** Every byte decoded, so that equal text means equal output. */
  readonly decoded: boolean
}

/** A stream's hash under the run's key. The bare hash of a text that holds a secret would let anyone test guesses. */
export const keyedHash = (key: string, hash: string): string => createHmac("sha256", key).update(hash).digest("hex")

const W2M_NORMALIZED_BYTES = 2 * 2 ** 20

/** A W2M agent sends two lossy excerpts and no flags, so an excerpt is the whole text only if it has the stream's hash. */
const fromW2m = (envelope: Envelope, stream: StreamName) => {
  const [head, tail] = [envelope[`${stream}_head`] ?? "", envelope[`${stream}_tail`] ?? ""]
  const text = [head, tail].find((excerpt) => sha256(excerpt) === envelope[`${stream}_sha256`])
  const hashCoversIt =
    stream === "stdout" &&
    (envelope.stdout_bytes ?? Infinity) <= W2M_NORMALIZED_BYTES &&
    !`${head}${tail}`.includes("\ufffd")
  const normalized = (hashCoversIt ? envelope.stdout_normalized_sha256 : undefined) ?? undefined
  return { text, normalized, shown: text ?? (head === tail ? head : `${head}\n[...]\n${tail}`) }
}

/** One stream as it was sent. `text` is there only when it is whole and every byte decoded. */
export const captured = (envelope: Envelope, stream: StreamName) => {
  const output = envelope[stream]
  if (output === undefined) return fromW2m(envelope, stream)
  const whole = output.omitted_bytes === 0 ? output.head + output.tail : undefined
  const shown = whole ?? `${output.head}\n[... ${output.omitted_bytes} bytes left out ...]\n${output.tail}`
  if (output.undecodable) return { text: undefined, normalized: undefined, shown }
  return { text: whole, normalized: output.normalized_sha256, shown }
}

export const capturedUnder = (key: string, envelope: Envelope, stream: StreamName): Captured => {
  const output = envelope[stream]
  const keyed = (hash: string | null | undefined) => (hash ? (output?.keyed ? hash : keyedHash(key, hash)) : undefined)
  const { text, normalized, shown } = captured(envelope, stream)
  return {
    raw: keyed(envelope[`${stream}_sha256`]),
    normalized: keyed(normalized),
    text: shown,
    whole: text !== undefined || output?.omitted_bytes === 0,
    decoded: !output?.undecodable,
  }
}
