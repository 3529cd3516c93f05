/** Finds the secrets in a picture's text, allowing for misread letters, stray spaces and wrapped lines. */
import { findSecrets } from "../../secrets/findSecrets.ts"
import { heldSecrets } from "../../secrets/held.ts"
import { randomRuns } from "../../secrets/randomRuns.ts"
import { matchAt, merged, type Span } from "../../secrets/Span.ts"
import { isIdentifier } from "../../secrets/values.ts"
import { placesNear } from "./likeness.ts"

/** Runs `find` on the text less what `dropped` matches, one character at a time, and gives spans of the whole text. */
const without = (text: string, dropped: RegExp, find: (rest: string) => ReadonlyArray<Span>) => {
  const gaps = new Set(Array.from(text.matchAll(dropped), ({ index }) => index))
  const places = Array.from({ length: text.length }, (_, at) => at).filter((at) => !gaps.has(at))
  return find(text.replace(dropped, "")).map(({ start, end }) => ({ start: places[start]!, end: places[end - 1]! + 1 }))
}

const NAMES = ["password", "passphrase", "secret", "token"]
const insideName = NAMES.flatMap((name) =>
  [...name].slice(1).map((_, n) => `(?<=${name.slice(0, n + 1)}) (?=${name.slice(n + 1)})`),
)
/** The recogniser adds spaces beside signs, and now and then inside a word. */
const STRAY_SPACE = new RegExp([" (?=[_./@=:(])", "(?<=[_./@=:(]| -|--) ", ...insideName].join("|"), "gi")
const MISREAD_PASSWORD = new RegExp(
  [..."password"].map((_, n) => `${"password".slice(0, n)}\\w${"password".slice(n + 1)}`).join("|"),
  "gi",
)

const SHORT_PASSWORD = /pasword|passord|passwrd|pssword/gi
const LOST_UNDERSCORE = /(?<=[A-Z]) (?=(?:PASS|PWD|KEY|TOKEN) ?=)/g

/** Puts the names of secrets right, and keeps every place in the text. */
const respelled = (text: string) =>
  text
    .replace(LOST_UNDERSCORE, "_")
    .replace(SHORT_PASSWORD, "_passwd")
    .replace(MISREAD_PASSWORD, (word) => (/[a-z]{3}/.test(word) ? `${word[0] === "P" ? "P" : "p"}assword` : "PASSWORD"))

const PIECE_AFTER = /(?<gap>\s?)(?<word>[\w+-]{1,200})/y
const AFTER_SHORT_WORD = /(?<gap>\s[A-Za-z]{1,4} )(?<word>[\w+-]{1,200})/y
const PIECE_BEFORE = /(?<=(?<word>[\w+-]{1,200})(?<gap>\s?))/y
const MIXED = /[a-z\d][A-Z]|\d[a-z]|[A-Z]\d|[A-Z]{2}[a-z]/

/** What stands a space away belongs to a secret unless it reads as a word or a flag. On another line it must look random. */
const isPiece = ({ word = "", gap }: Record<string, string>) =>
  !gap ||
  (gap === " " ? !/^-{0,2}[A-Z]?[a-z]{2,}(?:-[a-z]+)*$|^-.?$/.test(word) : MIXED.test(word) && !isIdentifier(word))

const withPiecesAfter = (text: string, { start, end }: Span): Span => {
  for (;;) {
    const next = [PIECE_AFTER, AFTER_SHORT_WORD]
      .map((form) => matchAt(form, text, end))
      .find((one) => one && isPiece(one.groups!))
    if (!next) return { start, end }
    // The name of the next setting.
    if (next.groups!.gap && matchAt(/=[^=\s]|: /y, text, end + next[0].length)) return { start, end }
    end += next[0].length
  }
}

const withPiecesBefore = (text: string, { start, end }: Span): Span => {
  for (let last; (last = matchAt(PIECE_BEFORE, text, start)?.groups) && isPiece(last);)
    start -= last.word!.length + last.gap!.length
  return { start, end }
}

/** `page` has a line for each row of the picture. */
export const secretsInPicture = (page: string): Array<Span> => {
  const text = respelled(page)
  const random: Array<Span> = []
  randomRuns(text, random)
  const marked = [...findSecrets(page), ...without(text, STRAY_SPACE, (rest) => findSecrets(respelled(rest)))]
  const held = without(page, /\s/g, (rest) => heldSecrets().flatMap((secret) => placesNear(rest, secret)))
  const spans = merged([...marked, ...merged(random).map((span) => withPiecesBefore(text, span))])
  return merged([...held, ...spans.map((span) => withPiecesAfter(text, span))])
}
