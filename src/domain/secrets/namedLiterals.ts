/** Finds the literal that follows a name such as `password`, and leaves code and prose alone. */
import { type Secrecy, secrecyOf } from "./names.ts"
import { matchAt, MAX_SECRET_LENGTH, type Span } from "./Span.ts"
import { isIdentifier, isNoWord, isPlaceholder, isProse, looksGenerated } from "./values.ts"

/** A value is judged by its start, so that no text costs more than this much a name. */
const JUDGED_LENGTH = 200
const MAX_NAME_LENGTH = 64

const NAME_END = /(?:pass|pwd|secret|token|key|auth|credential)[\w-]{0,40}|密码|口令|密钥/gi

/** What may stand between a name and its value. Quotes are escaped in JSON inside JSON. */
const LINK = new RegExp(
  [
    String.raw`(?<pair>\\{0,3}["']?[,\s]\s{0,64}\\{0,3}["']?[vV]alue\\{0,3}["']?[ ]?[:=][ ]{0,8})`,
    String.raw`(?<tight>=(?![=>\s]))`,
    String.raw`(?<sign>(?:\\{0,3}["']\]?)?[ \t]{0,64}(?::[ ]?&?\w{1,12} =|=>|:=|=(?![=~])|:(?!:)|：)[ \t]{0,64})`,
    String.raw`(?<element>>)`,
    String.raw`(?<argument>["'],[ ]?(?=["']))`,
    String.raw`(?<space>[ \t]{1,64}(?:is:? )?)`,
  ].join("|"),
  "y",
)

interface Named {
  readonly text: string
  readonly name: string
  readonly secrecy: Secrecy
  readonly nameStart: number
  /** Where the value, or its opening quote, starts. */
  readonly at: number
}

const isNameCharacter = (code: number) =>
  (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || (code >= 48 && code <= 57) || code === 95 || code === 45

const spanOf = (start: number, value: string): Span => ({ start, end: start + value.length })

/** The text from `at` that a sticky pattern takes, if its start passes `isSecret`. */
const valueAt = (text: string, at: number, pattern: RegExp, isSecret: (value: string) => boolean) => {
  const read = (limit: number) => matchAt(pattern, text.slice(at, at + limit), 0)?.[0].trimEnd() ?? ""
  const start = read(JUDGED_LENGTH)
  return isPlaceholder(start) || !isSecret(start) ? undefined : spanOf(at, read(MAX_SECRET_LENGTH))
}

const lettersOf = (text: string) => text.replace(/[^a-z]/gi, "").toLowerCase()

/** A label or a constant that only repeats its name, as `password: "Password"` does. */
const repeatsName = (value: string, name: string) =>
  !/\d/.test(value) && lettersOf(value) !== "" && lettersOf(name).endsWith(lettersOf(value))

/** A sentence, or a translation such as `password: "密码"`. */
const isLabel = (value: string) =>
  (/^[^!-~]+$/.test(value) || (value.includes(" ") && (isProse(value) || /[^ -~]/.test(value)))) &&
  !value.split(" ").some(isNoWord)

const isLiteralSecret = ({ name, secrecy }: Named, value: string) =>
  secrecy === "certain"
    ? !repeatsName(value, name) && !isLabel(value)
    : looksGenerated(value) ||
      (/^(?:pass|pwd|token)$/i.test(name) && /^\w[\w!@#$%^&+/=.-]+$/.test(value) && isNoWord(value))

const OPENING_QUOTE = /[bru]?(\\{0,3}["'`])/y
const IN_QUOTES: Record<string, RegExp> = { '"': /(?:[^"\\\r\n]|\\.)*/y, "'": /(?:[^'\r\n]|'')*/y, "`": /[^`\r\n]*/y }
const IN_ESCAPED_QUOTES = /(?:[^"'\\\r\n]|\\[^"'\\\r\n])*/y

/** In `"password: " + name`, the quote ends a string and begins none. */
const CONTINUES_CODE = /^[ ]?[+,;)\]}](?:\s|$)|^\)[,;)]|^[+,.][\w$.]+[+,.()]|\$\{/

const quoted = (named: Named, opening: RegExpExecArray) =>
  valueAt(
    named.text,
    named.at + opening[0].length,
    IN_QUOTES[opening[1]!] ?? IN_ESCAPED_QUOTES,
    (value) => !CONTINUES_CODE.test(value) && isLiteralSecret(named, value),
  )

/** The text of the line before the name, as far as it matters. */
const lead = ({ text, nameStart }: Named) => {
  const before = text.slice(Math.max(0, nameStart - JUDGED_LENGTH), nameStart)
  return before.slice(Math.max(before.lastIndexOf("\n"), before.lastIndexOf("\r")) + 1)
}

/** A call, an index, a member, or an identifier that the rest of a statement follows. */
const isExpression = (value: string) =>
  /^[!&*<@-]{0,2}[[({]|^[!&*]{0,2}[a-z_$#][\w$]*(?:(?:[?!]?\.|::|->)#?[\w$]+)*[([<]|^!?\w{1,3}(?:,[\w$]+:|=>)/i.test(
    value,
  ) ||
  (/^!?[a-z_$][\w$]*[?!]?(?:\.|::|->)#?[a-z_$]{2}|^!?[a-z_$]+(?:[,;)}\]]|\|\||&&|\?\?)/i.test(value) &&
    !looksGenerated(/^[\w+/.-]*/.exec(value)![0]))

const WORD = /[^\s"'`]*/y
const FIELD_OF_QUERY = /[^\s"'`&#<>]*/y
/** `&` and `;` belong to the value unless another `name=` follows. */
const WORD_BEFORE_NEXT_FIELD = /(?:[^\s"'`&;,]|[&;,](?![a-z][\w ]{0,30}=|\s|$))*/iy
/** Up to a comment, or to the next `name=` or `name:` on the line. */
const REST_OF_LINE = /(?:[^\s]|[ \t](?![ \t#]|\/\/|[\w.-]{1,40}(?:=|: )|-{1,2}\w))*/y

/** `NAME=value`, as in an environment, a query, a connection string or a log. */
const assigned = (named: Named) => {
  const { text, at, name, secrecy } = named
  const before = lead(named)
  const isSecret = (value: string) =>
    secrecy === "certain" || (/(?:^|[_-])token$|^pwd$/i.test(name) && !/^\d{1,5}$/.test(value))
      ? !repeatsName(value, name)
      : isLiteralSecret(named, value)
  if (/[^?&][?&]$/.test(before)) return valueAt(text, at, FIELD_OF_QUERY, isSecret)
  if (/^[A-Z\d_]+$/.test(name) && !/[.,({]$/.test(before)) {
    const isWholeLine = /^(?:export |set )?$/.test(before) && secrecy === "certain"
    const line = isWholeLine ? matchAt(REST_OF_LINE, text.slice(at, at + JUDGED_LENGTH), 0)![0] : ""
    // `PASSWORD=x npm test` is a command, and `PASSWORD=a b` a line of `env`: hiding too much is the lesser fault.
    return valueAt(
      text,
      at,
      /^\S+(?: [\w!@#$%^&*+-]+)+$/.test(line) && !isProse(line) ? REST_OF_LINE : /[^\s"]*/y,
      isSecret,
    )
  }
  const isSetting = /^(?:[\w.-]*|.*\s-*)$/.test(before) && !/[,(] *$|^\s+$|\b(?:let|var|const) $/.test(before)
  const word = matchAt(WORD, text.slice(at, at + JUDGED_LENGTH), 0)![0]
  const isCode = isSetting ? isExpression(word) && /[(,)]/.test(word) : isExpression(word) || isVariable(word, named)
  const isPart = /[^)\]};];$/.test(before) && /^[A-Z]/.test(name)
  return isCode && !isPart ? undefined : valueAt(text, at, WORD_BEFORE_NEXT_FIELD, isSecret)
}

/** In `password: newPassword` or `password = new_password`, the value is the variable that holds one. */
const isVariable = (value: string, { name, text, at }: Named) =>
  /[a-z]/.test(name) &&
  (/^[a-z]+(?:[A-Z][a-z]+)*(?:Password|Token|Key)$|^[A-Z]+(?:_[A-Z]+)+$/.test(value) ||
    (text.slice(at - 2, at).includes("=") && /^[a-z]*(?:_[a-z]+)+$/.test(value)))

/** `name: value` or `name = value`, which a config file, a log and source code all write. */
const stated = (named: Named) => {
  const { text, at, secrecy } = named
  const line = matchAt(REST_OF_LINE, text.slice(at, at + JUDGED_LENGTH), 0)![0].trimEnd()
  const withSigns = /^[^\s"'`]*/.exec(line)![0]
  const word = withSigns.replace(/[,;:.)}\]]{1,4}$/, "")
  const before = lead(named).slice(-12)
  const isDeclared =
    /\b(?:const|let|var|readonly|this|self|param|exports)[ .]$|\? $|\(["']$/.test(before) ||
    (before.endsWith(", ") && text[at - 2] === "=")
  if (isDeclared || isPlaceholder(word) || isExpression(withSigns) || isVariable(word, named)) return undefined
  const isPhrase = secrecy === "certain" && !isProse(line) && !/[,;({[)]$|\s[|=?:&<>+*/-]{1,3}(?:\s|$)|[(`"]/.test(line)
  if (isPhrase) return valueAt(text, at, REST_OF_LINE, (value) => !repeatsName(value, named.name))
  if (!isNoWord(word) || isIdentifier(word) || !isLiteralSecret(named, word)) return undefined
  return word.length < JUDGED_LENGTH - 8 ? spanOf(at, word) : valueAt(text, at, WORD, () => true)
}

/** `--password value`, or a row of a table. */
const spaced = (named: Named, gap: string) => {
  const { text, at, name, secrecy } = named
  const isFlag = name.startsWith("-") && gap === " "
  const isMetavariable = (value: string) =>
    /^(?:[A-Z_]+$|[-[<(])/.test(value) || isProse(value) || repeatsName(value, name)
  return valueAt(text, at, WORD, (value) =>
    isFlag && (secrecy === "certain" || /^--?(?:token|pass)$/i.test(name))
      ? !isMetavariable(value) && value.length > 2
      : /^[\w!@#$%^&*+/=-]+$/.test(value) &&
        !value.startsWith("-") &&
        (secrecy === "certain"
          ? /[a-z]/i.test(value) && /\d/.test(value) && value.length >= 7 && isNoWord(value)
          : /token$/i.test(name) && value.length >= 20 && looksGenerated(value)),
  )
}

const literalOf = (named: Named, link: Record<string, string | undefined>) => {
  const { text, at, name, nameStart } = named
  if (link.element) {
    if (text[nameStart - 1] !== "<" && text[nameStart - 1] !== ":") return undefined
    return valueAt(text, at, /[^<\r\n]*(?=<\/|$)/y, (value) => isLiteralSecret(named, value))
  }
  const opening = matchAt(OPENING_QUOTE, text, at)
  if (opening === null) return link.tight ? assigned(named) : link.space ? spaced(named, link.space) : stated(named)
  if (link.space && !name.startsWith("-") && !/^\s\s|is/.test(link.space)) return undefined
  if (/\? ?\\?["']$/.test(lead(named).slice(-4))) return undefined
  const span = quoted(named, opening)
  // In a list of strings, the next one is a value only after a flag or a variable's name.
  const isList =
    link.argument &&
    span &&
    !name.startsWith("--") &&
    !(named.secrecy === "certain" && isNoWord(text.slice(span.start, span.end)))
  return isList ? undefined : span
}

/** As in `/run/secret: No such file`, `auth::token` or `arn:aws:secret:name`. */
const isInPath = (text: string, start: number, end: number) =>
  /[\w.][/\\]$|::$/.test(text.slice(Math.max(0, start - 2), start)) ||
  (text[start - 1] === ":" && /^:\S/.test(text.slice(end, end + 2)))

export const namedLiterals = (text: string, found: Array<Span>): void => {
  for (let hit = matchAt(NAME_END, text, 0); hit !== null;) {
    let next = hit.index + hit[0].length
    let nameStart = hit.index
    while (hit.index - nameStart < MAX_NAME_LENGTH && isNameCharacter(text.charCodeAt(nameStart - 1))) nameStart--
    // The `n` of an escaped line break is no part of the name.
    if (text[nameStart - 1] === "\\" && text[nameStart] === "n") nameStart++
    const name = text.slice(nameStart, next)
    const secrecy = secrecyOf(name)
    const link = secrecy === "none" ? null : matchAt(LINK, text, next)
    const span =
      link &&
      (link.groups!.tight || !isInPath(text, nameStart, next)) &&
      literalOf({ text, name, secrecy, nameStart, at: next + link[0].length }, link.groups!)
    if (span) {
      found.push(span)
      next = span.end
    }
    hit = matchAt(NAME_END, text, next)
  }
}
