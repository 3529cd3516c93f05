/**
 * Finds tokens in text that was read from a picture, where letters are misread and spaces come and go, so that no
 * exact shape holds. What is left of a token is that it is random, or that it starts as a vendor's does.
 */
import { matchAt, type Span } from "./Span.ts"
import { isIdentifier } from "./values.ts"

const RUN = /[A-Za-z\d]+/g
/** Hashes and ids, also with 0 and 1 read as letters. */
const HEX = /^(?:[\da-floOI]+|[\dA-FlOI]+)$/
const CASE_CHANGE = /[a-z](?=\d{0,3}[A-Z])|[A-Z](?=[A-Z][a-z]|\d{1,3}[a-z])/g
const BESIDE_DIGIT = /[a-z](?=\d)|\d(?=[a-z])/gi
const [SHORTEST, LEAST_ODDS, FEWEST_CASE_CHANGES] = [12, 8, 3]
/** What each space or sign between two runs counts against their being one token. */
const GAP = 1

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0

/** Roughly the logarithm of the odds that these letters were drawn at random, and are not from words. */
const letterOdds = (run: string) =>
  2 * count(run, /[jqxz]/gi) + 0.7 * count(run, /[kvw]/gi) - 0.8 * count(run, /[etaoinsrl]/gi)

const oddsOf = (run: string) => {
  if (HEX.test(run)) return -0.4 * run.length
  const odds = letterOdds(run) + 1.5 * count(run, CASE_CHANGE) + count(run, BESIDE_DIGIT) - 0.15 * run.length
  return isIdentifier(run) || /^(?:[A-Z]?[a-z]+|[A-Z]+)\d*$/.test(run) ? Math.min(0, odds) : odds
}

/** A word, an acronym or a number, as in `IDs`, `IPv6` or `x64`. */
const READABLE = /^(?:[A-Za-z][a-z]*|[A-Z]+s?|[A-Z]{2}v|\d+[a-z]{1,3}|\d)\d*$/
/** As in `XMLHttpRequest`, `toElementId` or `Report2024`. */
const JOINED = /^(?:[a-z]{2,15})?(?:[A-Z]{1,5}[a-z]{1,15}){1,8}(?:[A-Z]{2,4})?\d*$/
const isJoinedWords = (run: string) =>
  run.length <= 48 &&
  JOINED.test(run) &&
  count(run, /[a-z]/g) >= 1.5 * count(run, /[A-Z]/g) &&
  !/[^aeiouyA-Z\d]{5}/.test(run) &&
  letterOdds(run) < 0

/** Letters and digits in an order that no word, name, number or hash has. */
export const isScrambled = (run: string): boolean => !READABLE.test(run) && !HEX.test(run) && !isJoinedWords(run)

/** Each stretch whose odds, added up from its first run, are at their highest. */
function* likelyStretches(text: string): Generator<Span> {
  let [start, end, last, odds, best] = [0, 0, 0, 0, 0]
  for (const { index, 0: run } of text.matchAll(RUN)) {
    odds -= GAP * (index - last)
    if (odds <= Math.max(0, best - LEAST_ODDS)) {
      if (best >= LEAST_ODDS) yield { start, end }
      ;[start, odds, best] = [index, 0, 0]
    }
    last = index + run.length
    odds += oddsOf(run)
    if (odds > best) [end, best] = [last, odds]
  }
  if (best >= LEAST_ODDS) yield { start, end }
}

/** Order numbers and serial numbers are in one case. */
const isToken = (text: string) => {
  const changes = count(text, CASE_CHANGE)
  return changes >= Math.max(FEWEST_CASE_CHANGES, text.length / 16) && count(text, /[a-z\d]/gi) >= SHORTEST
}

/** How the tokens start that may be in one case, or too short to tell by their odds. */
const VENDOR =
  /(?<![a-z\d])(?:(?:[sr]k|gh[pousr]|npm|hf|shp[a-z]{2}|whsec|g[l1I]pat|g[l1I]sa|ntn|x[o0]x[a-z]|tskey)\s?[_-]|d ?a ?p ?[il1]|A ?[Kk] ?[Il1] ?A|A ?[Ss5] ?[Il1] ?A(?! )|A[Il1]za|ya29|s[l1I]ack ?\. ?com ?\/ ?services)/g
const BODY = /(?:[\s_./-]{0,3}[A-Za-z\d]){15}/y

/** Its first characters. Words there make it a name or a sentence, as in `npm_package_version`. */
const isTokenBody = (body: string) =>
  (/[A-Z]/.test(body) || count(body, /\d/g) > 4) &&
  letterOdds(body) + count(body, CASE_CHANGE) + count(body, /\d/g) > -4.5

/** Places at which less randomness will do. The signs there are misread most of all: `:` as `t` or `+`, and `|` as `I`. */
const AFTER_NAME = /(?<=(?:pass(?:word|wd)?|pwd|secret|token)(?:[^A-Za-z\d\n]{1,5}|t | [Il1] ))[A-Za-z\d]{8,200}/gi
const LOGIN_OF_URL = /(?<=\/ ?\/)[^\s/@]{4,100}(?: [A-Za-z\d]{1,40})?(?=@)/g

export const randomRuns = (text: string, found: Array<Span>): void => {
  for (const span of likelyStretches(text)) if (isToken(text.slice(span.start, span.end))) found.push(span)
  for (const { index, 0: run } of [...text.matchAll(AFTER_NAME), ...text.matchAll(LOGIN_OF_URL)])
    if (/\d/.test(run) && count(run, CASE_CHANGE) > 0 && !isIdentifier(run) && !HEX.test(run))
      found.push({ start: index, end: index + run.length })
  for (const { index, 0: prefix } of text.matchAll(VENDOR)) {
    const [body = ""] = matchAt(BODY, text, index + prefix.length) ?? []
    if (isTokenBody(body)) found.push({ start: index, end: index + prefix.length + body.length })
  }
}
