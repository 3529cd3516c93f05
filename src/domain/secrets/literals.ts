/** Reads the value after a name, in each way that it can be written, and says where it is if it is a secret. */
import { continuesCode, declares, isExpression, isStatement, isVariable } from "./code.ts"
import type { Secrecy } from "./names.ts"
import { matchAt, MAX_SECRET_LENGTH, type Span } from "./Span.ts"
import { isIdentifier, isNoWord, isPlaceholder, isProse, looksGenerated } from "./values.ts"

export interface Named {
  readonly text: string
  readonly name: string
  readonly secrecy: Secrecy
  readonly nameStart: number
  /** Where the value, or its opening quote, starts. */
  readonly at: number
}

type Found = Span | undefined

/** A value is judged by its start, so that no text costs more than this much a name. */
const JUDGED_LENGTH = 200

const WORD = /[^\s"'`]*/y
const FIELD_OF_QUERY = /[^\s"'`&#<>]*/y
/** `&` and `;` belong to the value unless another `name=` follows. */
const WORD_BEFORE_NEXT_FIELD = /(?:[^\s"'`&;,]|[&;,](?![a-z][\w ]{0,30}=|\s|$))*/iy
/** Up to a comment, or to the next `name=`, `name:` or flag on the line. */
const REST_OF_LINE = /(?:[^\s]|[ \t](?![ \t#]|\/\/|[\w.-]{1,40}(?:=|: )|-{1,2}\w))*/y
const IN_QUOTES: Record<string, RegExp> = { '"': /(?:[^"\\\r\n]|\\.)*/y, "'": /(?:[^'\r\n]|'')*/y, "`": /[^`\r\n]*/y }
const IN_ESCAPED_QUOTES = /(?:[^"'\\\r\n]|\\[^"'\\\r\n])*/y

/** What follows on such a line is a test's title. */
const TEST_RESULT = /^\s*(?:[✔✓√✖✕✗×●▶]|(?:not )?ok \d|# Subtest)/

const read = ({ text, at }: Named, pattern: RegExp, limit = JUDGED_LENGTH) =>
  matchAt(pattern, text.slice(at, at + limit), 0)?.[0].trimEnd() ?? ""

/** What the pattern takes of the value, if its start passes `isSecret`. */
const take = (named: Named, pattern: RegExp, isSecret: (value: string) => boolean): Found => {
  const start = read(named, pattern)
  if (isPlaceholder(start) || !isSecret(start)) return undefined
  return { start: named.at, end: named.at + read(named, pattern, MAX_SECRET_LENGTH).length }
}

/** The text of the line before the name, as far as it matters. */
const leadOf = ({ text, nameStart }: Named) => {
  const before = text.slice(Math.max(0, nameStart - JUDGED_LENGTH), nameStart)
  return before.slice(Math.max(before.lastIndexOf("\n"), before.lastIndexOf("\r")) + 1)
}

const lettersOf = (text: string) => text.replace(/[^a-z]/gi, "").toLowerCase()

/** A label or a constant that only repeats its name, as `password: "Password"` does. */
const repeatsName = (value: string, name: string) =>
  !/\d/.test(value) && lettersOf(value) !== "" && lettersOf(name).endsWith(lettersOf(value))

/** A sentence, or a translation such as `password: "密码"`. */
const isLabel = (value: string) =>
  (/^[^!-~]+$/.test(value) || (value.includes(" ") && (isProse(value) || /[^ -~]/.test(value)))) &&
  !value.split(" ").some(isNoWord)

/** For a value that is known to be a literal. */
const isSecret = ({ name, secrecy }: Named, value: string) =>
  secrecy === "certain"
    ? !repeatsName(value, name) && !isLabel(value)
    : looksGenerated(value) ||
      (/^(?:pass|pwd|token)$/i.test(name) && /^\w[\w!@#$%^&+/=.-]+$/.test(value) && isNoWord(value))

/** `isLoose`: nothing but a space, a comma or a bracket ties it to the name, so it must not look like a word. */
export const quoted = (named: Named, opening: RegExpExecArray, isLoose: boolean): Found => {
  if (/\? ?\\?["']$/.test(leadOf(named).slice(-4))) return undefined
  const inside = { ...named, at: named.at + opening[0].length }
  return take(
    inside,
    IN_QUOTES[opening[1]!] ?? IN_ESCAPED_QUOTES,
    (value) => !continuesCode(value) && isSecret(named, value) && (!isLoose || isRandomWord(named, value)),
  )
}

export const inElement = (named: Named): Found => take(named, /[^<\r\n]*(?=<\/|$)/y, (value) => isSecret(named, value))

/** `NAME=value`, as in an environment, a query, a connection string or a log. */
export const assigned = (named: Named): Found => {
  const { name, secrecy } = named
  const lead = leadOf(named)
  const isValue = (value: string) =>
    secrecy === "certain" || (/(?:^|[_-])token$|^pwd$/i.test(name) && !/^\d{1,5}$/.test(value))
      ? !repeatsName(value, name)
      : isSecret(named, value)
  if (/[^?&][?&]$/.test(lead)) return take(named, FIELD_OF_QUERY, isValue)
  if (/^[A-Z\d_]+$/.test(name) && !/[.,({]$/.test(lead)) {
    const line = /^(?:export |set )?$/.test(lead) && secrecy === "certain" ? read(named, REST_OF_LINE) : ""
    // `PASSWORD=x npm test` is a command, and `PASSWORD=a b` a line of `env`: hiding too much is the lesser fault.
    const hasSpaces = /^\S+(?: [\w!@#$%^&*+-]+)+$/.test(line) && !isProse(line)
    return take(named, hasSpaces ? REST_OF_LINE : /[^\s"]*/y, isValue)
  }
  const word = read(named, WORD)
  const isInConnectionString = /[^)\]};];$/.test(lead) && /^[A-Z]/.test(name)
  const isSetting = /^(?:[\w.-]*|.*\s-*)$/.test(lead) && !/[,(] *$|^\s+$/.test(lead) && !declares(lead)
  const isCode = isSetting
    ? isExpression(word) && /[(,)]/.test(word)
    : isExpression(word) || isVariable(word, name, true)
  return isCode && !isInConnectionString ? undefined : take(named, WORD_BEFORE_NEXT_FIELD, isValue)
}

/** `name: value` or `name = value`, which a config file, a log and source code all write. */
export const stated = (named: Named): Found => {
  const { text, at, name, secrecy } = named
  const [lead, withSigns] = [leadOf(named), read(named, WORD)]
  const word = withSigns.replace(/[,;:.)}\]]{1,4}$/, "")
  const isAssigned = text[at - 2] === "="
  const isCode =
    declares(lead) ||
    (isAssigned && lead.endsWith(", ")) ||
    isExpression(withSigns) ||
    isVariable(word, name, isAssigned)
  if (isCode || isPlaceholder(word)) return undefined
  const line = read(named, REST_OF_LINE)
  const isSentence = isProse(line) || (line.includes(" ") && (TEST_RESULT.test(lead) || line.startsWith("password ")))
  // Go prints a struct as `{Name:value Next:value}`.
  const extent = text[at - 1] === ":" ? /[^\s}]*/y : REST_OF_LINE
  if (secrecy === "certain" && !isSentence && !isStatement(line))
    return take(named, extent, (value) => !repeatsName(value, name))
  if (!isNoWord(word) || isIdentifier(word) || !isSecret(named, word)) return undefined
  return withSigns.length < JUDGED_LENGTH ? { start: at, end: at + word.length } : take(named, WORD, () => true)
}

const isRandomWord = ({ name, secrecy }: Named, value: string) =>
  /^[\w!@#$%^&*+/=][\w!@#$%^&*+/=-]{6,}$/.test(value) &&
  (secrecy === "certain"
    ? /\d/.test(value) && isNoWord(value)
    : /token$/i.test(name) && value.length >= 20 && looksGenerated(value))

/** A name, then spaces: a row of a table, or `password is …`. */
export const spaced = (named: Named): Found => take(named, WORD, (value) => isRandomWord(named, value))

/** `--password value`. In a help text, a placeholder or a sentence follows instead. */
export const afterFlag = (named: Named): Found =>
  take(
    named,
    WORD,
    (value) =>
      value.length > 2 && !/^(?:[A-Z_]+$|[-[<(])/.test(value) && !isProse(value) && !repeatsName(value, named.name),
  )
