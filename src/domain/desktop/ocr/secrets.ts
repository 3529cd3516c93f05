/** Finds the secrets in a picture's text, allowing for misread letters, stray spaces and wrapped lines. */
import { findSecrets } from "../../secrets/findSecrets.ts"
import { heldSecrets } from "../../secrets/held.ts"
import { isScrambled, randomRuns } from "../../secrets/randomRuns.ts"
import { matchAt, merged, type Span } from "../../secrets/Span.ts"
import { isIdentifier } from "../../secrets/values.ts"
import { placesNear } from "./likeness.ts"

/** Runs `find` on the text less what `dropped` matches, one character at a time, and gives spans of the whole text. */
const without = (text: string, dropped: RegExp, find: (rest: string) => ReadonlyArray<Span>) => {
  const gaps = new Set(Array.from(text.matchAll(dropped), ({ index }) => index))
  const places = Array.from({ length: text.length }, (_, at) => at).filter((at) => !gaps.has(at))
  return find(text.replace(dropped, "")).map(({ start, end }) => ({ start: places[start]!, end: places[end - 1]! + 1 }))
}

const NAMES = ["password", "passphrase", "secret", "token", "_pass", "key"]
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
const MISREAD_PASS = /(?<=[A-Z]_)(?:\wASS|P\wSS|PA\wS|PAS\w)(?= ?=)/g
const LOST_UNDERSCORE = /(?<=[A-Z]) (?=(?:PASS|PWD|KEY|TOKEN) ?=)/g

/** Puts the names of secrets right, and keeps every place in the text. */
const respelled = (text: string) =>
  text
    .replace(LOST_UNDERSCORE, "_")
    .replace(MISREAD_PASS, (word) => (/[a-z\d]/.test(word) ? "PASS" : word))
    .replace(SHORT_PASSWORD, "_passwd")
    .replace(MISREAD_PASSWORD, (word) => (/[a-z]{3}/.test(word) ? `${word[0] === "P" ? "P" : "p"}assword` : "PASSWORD"))

const PIECE_AFTER = /(?<gap>\s?)(?<word>[\w+-]{1,200})/y
const AFTER_SHORT_WORD = /(?<gap>\s[A-Za-z]{1,4} )(?<word>[\w+-]{1,200})/y
const PIECE_BEFORE = /(?<=(?<word>[\w+-]{1,200})(?<gap>\s?))/y
const MIXED = /[a-z\d][A-Z]|\d[a-z]|[A-Z]\d|[A-Z]{2}[a-z]/

/** A word or a flag. Letters that nobody could pronounce are neither. */
const isWord = (text: string) =>
  /^-.?$/.test(text) || (/^-{0,2}[A-Z]?[a-z]{2,}(?:-[a-z]+)*$/.test(text) && !/[^aeiouy-]{5}/i.test(text))

/** What stands a space away belongs to a secret unless it reads as a word or a flag. On another line it must look random. */
const isPiece = ({ word = "", gap }: Record<string, string>) =>
  !gap || (gap === " " ? !isWord(word) : MIXED.test(word) && !isIdentifier(word))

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

/** What tells that a secret may follow. It need not be sure, since only what reads as no word is hidden for it. */
const SHORT_CUES = /pwd|key|pat=|sig=|\/\/|:(?=[^:@]{8,40}@)|密码|口令|密钥/gi
const CUES = "pass secret token apikey auth login credential cookie mysql curl securestring".split(" ")
const RUN = /[A-Za-z\d]{1,200}/g
const [REACH, SHORTEST] = [120, 8]

const cuesIn = (rest: string) => [
  ...Array.from(rest.matchAll(SHORT_CUES), ({ index, 0: cue }) => ({ start: index, end: index + cue.length })),
  ...CUES.flatMap((cue) => placesNear(rest, cue)),
]

/**
 * What is scrambled in the rest of each mark's row and in the next. No syntax is relied on, because any quote, bracket
 * or space between a name and its value may be misread.
 */
const scrambledAfter = (text: string, marks: ReadonlyArray<Span>): Array<Span> => {
  const reaches = marks.map(({ end }) => {
    const [row = "", wrapped = ""] = text.slice(end, end + REACH).split("\n")
    return { start: end, end: end + row.length + 1 + wrapped.length }
  })
  const found: Array<Span> = []
  for (const reach of merged(reaches)) {
    for (const { index, 0: run } of text.slice(reach.start, reach.end).matchAll(RUN)) {
      const [at, last] = [reach.start + index, found.at(-1)]
      // A mark may end inside a word.
      const { word = "", gap } = (index === 0 && matchAt(PIECE_BEFORE, text, at)?.groups) || {}
      if (at < (last?.end ?? 0) || !isScrambled(run) || (gap === "" && !isScrambled(word + run))) continue
      const { end } = withPiecesAfter(text, { start: at, end: at + run.length })
      const start = Math.max(reach.start, withPiecesBefore(text, { start: at, end }).start)
      // A piece between two scrambled ones may read as a word by chance.
      if (last && /^\s?\w{0,12}\s?$/.test(text.slice(last.end, start))) found[found.length - 1] = { ...last, end }
      else found.push({ start, end })
    }
  }
  return found.filter(({ start, end }) => end - start >= SHORTEST)
}

/** The rules for exact text, on rows with no spaces. That joins labels too, so what they find must be quoted, assigned or no word. */
const inClosedRows = (text: string) =>
  without(text, / /g, (rest) => findSecrets(respelled(rest))).filter(
    ({ start, end }) =>
      (/[='"] ?$/.test(text.slice(Math.max(0, start - 2), start)) && /\w/.test(text[start]!)) ||
      (text.slice(start, end).match(RUN) ?? []).some(
        (run) => isScrambled(run) || (/^[a-z]{5,}$/.test(run) && !isWord(run)),
      ),
  )

/** `page` has a line for each row of the picture. */
export const secretsInPicture = (page: string): Array<Span> => {
  const text = respelled(page)
  const random: Array<Span> = []
  randomRuns(text, random)
  const marked = [...findSecrets(page), ...without(text, STRAY_SPACE, (rest) => findSecrets(respelled(rest)))]
  const held = without(page, /\s/g, (rest) => heldSecrets().flatMap((secret) => placesNear(rest, secret)))
  const cued = scrambledAfter(text, without(text, /\s/g, cuesIn))
  const unnamed = merged(random).map((span) => withPiecesBefore(text, span))
  const spans = merged([...marked, ...inClosedRows(text), ...cued, ...unnamed]).map((span) =>
    withPiecesAfter(text, span),
  )
  // A token that is misread in the middle goes on after that.
  return merged([...held, ...spans, ...scrambledAfter(text, spans)])
}
