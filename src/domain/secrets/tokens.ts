/** Finds tokens by their own shape, with secretlint's rules for the vendors' formats. */
import { rules } from "@secretlint/secretlint-rule-preset-recommend"
import { isNameCharacter } from "./names.ts"
import { matchAt, MAX_SECRET_LENGTH, type Span } from "./Span.ts"
import { looksGenerated } from "./values.ts"

/** What secretlint's rules use of their host. Its own runner is asynchronous, and obeys comments in the text. */
interface Rule {
  readonly meta: { readonly id: string; readonly type: string }
  create(
    context: { createTranslator: () => () => string; report: (problem: { range: [number, number] }) => void },
    options: object,
  ): { file?: (source: { content: string }) => void }
}

/** These judge more than one word, or read files. The other files of this folder cover their ground. */
const NOT_TOKENS = /-(?:gcp|privatekey|basicauth|database-connection-string)$/

let reported: Array<[number, number]> = []
const scanners = (rules as unknown as ReadonlyArray<Rule>)
  .filter(({ meta }) => meta.type === "scanner" && !NOT_TOKENS.test(meta.id))
  .flatMap(
    (rule) =>
      rule.create(
        { createTranslator: () => () => "", report: ({ range }) => void reported.push(range) },
        // AWS's key ids are off by default.
        { enableIDScanRule: true },
      ).file ?? [],
  )

/** What secretlint lacks: JSON web tokens, also cut short, the `sk-` keys of DeepSeek and others, Google's, PyPI's and age's. */
const MORE_TOKENS =
  /(?<![\w-])(?:eyJ[\w-]{5,}\.(?:[\w-]{5,}(?:\.[\w-]*){1,3}|eyJ[\w-]*)|(?:sk-|whsec_|AIza|ya29\.|GOCSPX-|pypi-AgE|AGE-SECRET-KEY-1)[\w-]{20,})/g

/** Every token has a run of this many name characters, or is a web token. Most text has none, and is spared the rules. */
const LONG_RUN = 20
const WEB_TOKEN = /eyJ/g
const REST_OF_WORD = /[\w.+/=-]*/y
const LOOK_BACK = 72
const WORD_CHARACTER = /[\w.+/:-]/

/** Hashes, ids and words joined by signs, which fill logs and are no vendor's token. */
const PLAIN =
  /^(?:[\da-f-]+|(?:(?:[a-z]{1,15}\d{0,3}|\d{1,4})(?:[_./-]{1,2}|$))+|(?:[A-Z]{1,15}(?:_|$))+|[a-z]{0,15}(?:[A-Z][a-z]{2,15})+)$/

/** Looks from the end of each stretch backwards, so that it reads only a few characters of ordinary text. */
const longRunFrom = (text: string, from: number) => {
  for (let start = from; start + LONG_RUN <= text.length;) {
    let at = start + LONG_RUN - 1
    while (at >= start && isNameCharacter(text.charCodeAt(at))) at--
    if (at < start) return start
    start = at + 1
  }
  return Infinity
}

const webTokenFrom = (text: string, from: number) => matchAt(WEB_TOKEN, text, from)?.index ?? Infinity

const candidatesIn = (text: string) => {
  const words: Array<Span> = []
  let [run, webToken, end] = [-1, -1, 0]
  for (;;) {
    if (run < end) run = longRunFrom(text, end)
    if (webToken < end) webToken = webTokenFrom(text, end)
    let start = Math.min(run, webToken)
    if (start === Infinity) return words
    const floor = Math.max(end, start - LOOK_BACK)
    const word = matchAt(REST_OF_WORD, text, start)![0]
    end = start + word.length
    if (word.length < 200 && PLAIN.test(word)) continue
    while (start > floor && WORD_CHARACTER.test(text[start - 1]!)) start--
    words.push({ start, end })
  }
}

export const tokens = (text: string, found: Array<Span>): void => {
  const words = candidatesIn(text)
  if (words.length === 0) return

  // The rules run once, over all the candidates on lines of their own.
  const content = words.map(({ start, end }) => text.slice(start, end)).join("\n")
  reported = []
  for (const scan of scanners) scan({ content })
  for (const { index, 0: token } of content.matchAll(MORE_TOKENS))
    if (token.startsWith("eyJ") || looksGenerated(token)) reported.push([index, index + token.length])

  let [place, offset] = [0, 0]
  for (const [from, to] of reported.toSorted(([a], [b]) => a - b)) {
    for (let word = words[0]!; from > offset + (word = words[place]!).end - word.start; place++)
      offset += word.end - word.start + 1
    const word = words[place]!
    const start = word.start + from - offset
    found.push({ start, end: Math.min(word.end, start + Math.min(to - from, MAX_SECRET_LENGTH)) })
  }
}
