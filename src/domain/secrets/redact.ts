/**
 * Hides secrets: values that this process holds, tokens and keys by their shape, and the literal after a name such
 * as `password`. It cannot recognise a bare password that it was never given. Hide a text before you shorten it.
 */
import { createHmac } from "node:crypto"
import { findSecrets } from "./findSecrets.ts"
import { uninterrupted } from "./interruptions.ts"
import { isSecretFlag, secrecyOf } from "./names.ts"
import type { Span } from "./Span.ts"
import { isPlaceholder, looksGenerated, MARKER } from "./values.ts"

export { MARKER }

export interface RedactOptions {
  /** With it, a marker carries a digest: equal secrets get equal markers, and different ones different markers. */
  readonly key?: string | Uint8Array | undefined
  /** Values to hide exactly, beside those given to `holdSecrets`. */
  readonly held?: ReadonlyArray<string> | undefined
}

const DIGEST_LENGTH = 16

/** A marker that carries a digest, which is its group. */
export const KEYED_MARKER = /\[redacted:([\da-f]{16})\]/g

export const secretDigest = (secret: string, key: string | Uint8Array): string =>
  createHmac("sha256", key).update(uninterrupted(secret).replaceAll("\r\n", "\n")).digest("hex").slice(0, DIGEST_LENGTH)

const markerOf = (secret: string, { key }: RedactOptions) =>
  key === undefined ? MARKER : `[redacted:${secretDigest(secret, key)}]`

/** The text from `from` to `to`, with a marker for each span. */
export const withMarkers = (
  text: string,
  spans: Iterable<Span>,
  options: RedactOptions,
  from = 0,
  to = text.length,
) => {
  let result = ""
  for (const { start, end } of spans) {
    if (end <= from || start >= to) continue
    result += text.slice(from, Math.max(from, start)) + markerOf(text.slice(start, end), options)
    from = end
  }
  return result + text.slice(from, to)
}

export const redact = (text: string, options: RedactOptions = {}): string =>
  withMarkers(text, findSecrets(text, options.held), options)

/** Hides the value of a field or a row, whose label counts as the name before it. */
export const redactLabelled = (label: string, value: string): string => {
  const name = `${label
    .slice(-80)
    .trim()
    .replace(/[\s:：*]{1,4}$/, "")}: `
  const spans = findSecrets(name + value).filter(({ end }) => end > name.length)
  return withMarkers(name + value, spans, {}, name.length)
}

const followsSecretFlag = (flag: string, word: string) =>
  !word.startsWith("--") &&
  !isPlaceholder(word) &&
  (isSecretFlag(flag) || (/^--?[\w-]{1,64}$/.test(flag) && secrecyOf(flag) === "possible" && looksGenerated(word)))

/** Hides the secrets of a command line, where one word can name the next. */
export const redactArgv = (argv: ReadonlyArray<string>, options: RedactOptions = {}): Array<string> => {
  const spans = argvSecrets(argv, options.held)
  return argv.map((word, place) => withMarkers(word, spans[place]!, options))
}

/** For each word, where its secrets lie. */
const argvSecrets = (argv: ReadonlyArray<string>, held?: ReadonlyArray<string>) => {
  // On one line, the rules for `curl -u` and the like see the words together.
  const line = argv.join(" ")
  const onLine = findSecrets(line, held)
  let [offset, first] = [0, 0]
  return argv.map((word, place): Array<Span> => {
    const from = offset
    offset += word.length + 1
    const [, flag, value] = /^(--?[\w-]{1,64})=(.*)$/s.exec(word) ?? [word, argv[place - 1] ?? "", word]
    if (followsSecretFlag(flag!, value!)) return [{ start: word.length - value!.length, end: word.length }]
    const own = findSecrets(word, held)
    if (own.length > 0) return own
    while (first < onLine.length && onLine[first]!.start < from) first++
    const span = onLine[first]
    return span !== undefined && span.end < offset ? [{ start: span.start - from, end: span.end - from }] : []
  })
}

/** The secrets of a command line themselves, to hide where its command prints them. */
export const secretsInArgv = (argv: ReadonlyArray<string>): Array<string> =>
  argvSecrets(argv).flatMap((spans, place) => spans.map(({ start, end }) => argv[place]!.slice(start, end)))

export const withoutDigests = (text: string): string => text.replace(KEYED_MARKER, MARKER)

export const hasMarker = (text: string): boolean => withoutDigests(text).includes(MARKER)
