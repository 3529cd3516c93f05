/** Finds each name such as `password`, and what ties a value to it. */
import { afterFlag, assigned, inElement, type Named, quoted, spaced, stated } from "./literals.ts"
import { isNameCharacter, isSecretFlag, secrecyOf } from "./names.ts"
import { matchAt, type Span } from "./Span.ts"

const MAX_NAME_LENGTH = 64

const NAME_END = /(?:pass|pwd|psk|secret|token|key|auth|credential|_pat\b)[\w-]{0,40}|密码|口令|密钥/gi

const QUOTE = String.raw`\\{0,3}["']`
const NEXT_LINE = String.raw`(?:[|>][+-]?\r?\n[ ]{1,64}|\r?\n[ \t]{0,64}(?=["'][^\n"']{0,200}["'][,}]?\r?(?:\n|$)))`

/** What may stand between a name and its value. Quotes are escaped in JSON inside JSON. */
const LINK = new RegExp(
  [
    String.raw`(?:${QUOTE})?[,\s]\s{0,64}(?:${QUOTE})?[vV]alue(?:${QUOTE})?[ ]?[:=][ ]{0,8}`,
    String.raw`:?[ \t]{1,64}REG_(?:EXPAND_)?SZ[ \t|]{1,64}`,
    String.raw`(?<tight>=(?![=>\s]))`,
    String.raw`(?:${QUOTE}\]?| for \S{1,64}(?=:))?[ \t]{0,64}(?::[ ]?&?\w{1,12} =|=>|:=|=(?![=~])|:(?!:)|：)[ \t]{0,64}${NEXT_LINE}?`,
    String.raw`(?<element>>)`,
    String.raw`(?<loose>["'],[ ]?(?=["'])|\((?=["'])|[ \t]{1,64}(?:is:? |[|│][ ]{1,64})?)`,
  ].join("|"),
  "y",
)

/** Rust prints an optional text as `Some("…")`, and the like. */
const OPENING_QUOTE = /(?:(?:Some|String|Secret\w{0,8})\(){0,2}[bru]?(\\{0,3}["'`])/y

const startOfName = (text: string, inside: number) => {
  let start = inside
  while (inside - start < MAX_NAME_LENGTH && isNameCharacter(text.charCodeAt(start - 1))) start--
  // The `n` of an escaped line break is no part of the name.
  return text[start - 1] === "\\" && text[start] === "n" ? start + 1 : start
}

/** A label may be two words, as in `API key: …`. */
const nameAt = (text: string, start: number, end: number) => {
  const isLastWord = end - start <= 5 && text[start - 1] === " " && text[end] === ":"
  const label = isLastWord ? text.slice(startOfName(text, start - 1), end) : ""
  return secrecyOf(label) === "certain" ? label : text.slice(start, end)
}

/** As in `/run/secret: No such file`, `auth::token` or `arn:aws:secret:name`. */
const isInPath = (text: string, start: number, end: number) =>
  /[\w.][/\\]$|::$/.test(text.slice(Math.max(0, start - 2), start)) ||
  (text[start - 1] === ":" && /^:\S/.test(text.slice(end, end + 2)))

const literalOf = (named: Named, { tight, element, loose }: Record<string, string | undefined>) => {
  const { text, at, name, nameStart } = named
  if (element) return text[nameStart - 1] === "<" || text[nameStart - 1] === ":" ? inElement(named) : undefined
  const isFlagValue = loose !== undefined && !loose.startsWith("  ") && isSecretFlag(name)
  const opening = matchAt(OPENING_QUOTE, text, at)
  if (opening) return quoted(named, opening, loose !== undefined && !isFlagValue)
  if (loose) return isFlagValue ? afterFlag(named) : spaced(named)
  return tight ? assigned(named) : stated(named)
}

export const namedLiterals = (text: string, found: Array<Span>): void => {
  for (let hit = matchAt(NAME_END, text, 0); hit !== null;) {
    const [nameStart, nameEnd] = [startOfName(text, hit.index), hit.index + hit[0].length]
    const name = nameAt(text, nameStart, nameEnd)
    const secrecy = secrecyOf(name)
    const link = secrecy === "none" ? null : matchAt(LINK, text, nameEnd)
    const span =
      link &&
      (link.groups!.tight || !isInPath(text, nameStart, nameEnd)) &&
      literalOf({ text, name, secrecy, nameStart, at: nameEnd + link[0].length }, link.groups!)
    if (span) found.push(span)
    hit = matchAt(NAME_END, text, span ? span.end : nameEnd)
  }
}
