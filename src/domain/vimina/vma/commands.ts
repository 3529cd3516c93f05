/** The command form of the built-ins, `name arguments`, each with the shape that Vimina gives it. */
import type { Expressions } from "./expressions.ts"
import type { Position } from "./Fault.ts"
import { operators } from "./operators.ts"
import type { Literal } from "./Program.ts"

type Form = (read: Expressions, name: string, at: Position) => void

const receiver = /([\p{L}_][\p{L}\p{N}_]*)\s*=(?!=)/uy
const comma = /[^"']*,/y
const afterName = /^[\s"'/]?$/
const quoteThenWords = /^(?:"[^"]*"|'[^']*')\s*\p{L}/u
const trailingComment = /\s\/\//

const unnamed = (count: number) => Array.from({ length: count }, () => undefined)

/** Reads values that commas separate, and returns their names. */
const list = (read: Expressions): Array<string | undefined> => {
  const names: Array<string | undefined> = []
  if (read.line.ended) return names
  do {
    names.push(read.line.take(receiver)?.[1])
    read.value()
  } while (read.line.takeSymbol(","))
  return names
}

/** Reads the rest of the line as one text. Returns it when it is written out. */
const restAsText = (read: Expressions, isLiteral: (text: string) => boolean = () => false): Literal | undefined => {
  const { line, out } = read
  if (line.ended) line.expected("a text")
  const start = out.instructions.length
  const whole = line.text.slice(line.offset).trimEnd()
  if (line.next === '"' || line.next === "'") {
    const quote = line.next
    const isEnclosed = whole.length > 1 && whole.endsWith(quote)
    if (!isEnclosed && !quoteThenWords.test(whole)) read.expression()
    else if (!out.attempt(line, () => (read.expression(), line.ended))) {
      // Vimina takes all between the outer quotes, further quotes included, or else the whole line.
      out.emit({ op: "constant", value: isEnclosed ? whole.slice(1, -1) : whole })
      line.moveTo(line.text.length)
    }
    return out.literalSince(start)
  }
  const text = (whole.split(trailingComment, 1)[0] ?? "").trimEnd()
  const end = line.offset + text.length
  // What starts with a digit, such as 555-0100 or 007, is no sum, and `Scan (2)` is no call.
  if (line.peekName() !== undefined && !/\w\s\(/.test(text) && !isLiteral(text)) read.words(text, end, true)
  else {
    out.emit({ op: "constant", value: text })
    line.moveTo(end)
  }
  return out.literalSince(start)
}

const statement = (
  { out }: Expressions,
  name: string,
  at: Position,
  names: Array<string | undefined>,
  literal?: Literal,
) => {
  out.call(name, at, names, literal)
  out.emit({ op: "keep" })
}

const withValues: Form = (read, name, at) => statement(read, name, at, list(read))

const withText: Form = (read, name, at) => statement(read, name, at, unnamed(1), restAsText(read))

/** `key a` and `key Ctrl+C` press those keys even where variables have these names. */
const withKey: Form = (read, name, at) =>
  statement(
    read,
    name,
    at,
    unnamed(1),
    restAsText(read, (text) => text.length === 1 || text.includes("+")),
  )

/** As in Vimina, only the command takes a sequence of keys. The call `keyPress(...)` is `key`. */
const keyPress: Form = (read, _, at) => withKey(read, "sendKeys", at)

const sleep: Form = (read, name, at) =>
  read.groupedNumber() ? statement(read, name, at, unnamed(1)) : withValues(read, name, at)

const withOptionalText: Form = (read, name, at) => (read.line.ended ? withValues : withText)(read, name, at)

const withPointOrLabel: Form = (read, name, at) =>
  (read.line.peek(comma) ? withValues : withOptionalText)(read, name, at)

/** `name variable = arguments` */
const assigning =
  (readArguments: (read: Expressions) => Array<string | undefined>): Form =>
  (read, name, at) => {
    const variable = read.line.take(receiver)?.[1]
    read.out.call(name, at, readArguments(read))
    if (variable === undefined) read.out.emit({ op: "keep" })
    else read.out.store(variable)
  }

/** `name variable` or `name variable, argument` */
const into: Form = (read, name, at) => {
  if (read.line.ended) return withValues(read, name, at)
  const variable = read.line.expectName("a variable for the result")
  read.out.call(name, at, read.line.takeSymbol(",") ? list(read) : [])
  read.out.store(variable)
}

const drag: Form = (read, name, at) => {
  let count = 0
  do read.expression()
  while (++count < 4 && (read.line.takeSymbol(",") || read.line.takeWord("to")))
  statement(read, name, at, unnamed(count))
}

/** With one argument, the command gives a number below it. */
const randomArguments = (read: Expressions) => {
  const names = list(read)
  if (names.length !== 1 || names[0] !== undefined) return names
  read.out.emit({ op: "constant", value: 1 })
  read.out.emit({ op: "binary", column: read.line.column, apply: operators["-"] })
  return ["max"]
}

const waitFor: Form = (read, name, at) =>
  withValues(read, read.line.takeWord("window") || /["']/.test(read.line.next ?? "") ? name : "sleep", at)

const regionAfterName = /(?:"([^"]*)"|'([^']*)'|([^\s,"']+))((?:[\s,]+-?\d+){4})\s*(?=$|\/\/)/y

const screenshot: Form = (read, name, at) => {
  const match = read.line.take(regionAfterName)
  if (!match) return (read.line.peek(/(?:"[^"]*"|'[^']*')\s*,/y) ? withValues : withOptionalText)(read, name, at)
  const region = match[4]?.match(/-?\d+/g)?.map(Number) ?? []
  for (const value of [match[1] ?? match[2] ?? match[3] ?? "", ...region]) read.out.emit({ op: "constant", value })
  statement(read, name, at, unnamed(5))
}

const adding: Form = (read, name, at) => {
  const array = read.line.expectName("the name of an array")
  read.out.assign(array)
  read.out.pushedTo.add(array)
  read.out.emit({ op: "loadArray", name: array })
  read.line.expectSymbol(",")
  read.assignedValue()
  statement(read, name, at, unnamed(2))
}

const removing: Form = (read, name, at) => {
  const { line, out } = read
  const { column } = line
  out.load(line.expectName("the name of an array"), column)
  out.call(name, at, unnamed(1))
  if (line.takeSymbol(",") || !line.ended) out.store(line.expectName("a variable for the item"))
  else out.emit({ op: "keep" })
}

const type: Form = (read, _, at) =>
  read.line.peek(receiver) ? assigning(list)(read, "typeOf", at) : withText(read, "input", at)

const each = (names: string, form: Form) => names.split(" ").map((name) => [name, form] as const)

const forms: ReadonlyMap<string, Form> = new Map([
  ...each("click rightclick clickr doubleclick dblclick", withPointOrLabel),
  ...each("move moveto scroll beep show hide clickbytitle", withValues),
  ...each("input inputsecret log msg clicklabel clicktag activate activatewindow scanwindow", withText),
  ...each("closewindow minimizewindow maximizewindow restorewindow", withText),
  ...each("key keydown keyup", withKey),
  ...each("abs floor ceil round sqrt pow min max toint tostring len length isarray substr split", assigning(list)),
  ...each("rand random", assigning(randomArguments)),
  ...each(
    "windowexists windowactive",
    assigning((read) => (restAsText(read), unnamed(1))),
  ),
  ...each("getmousepos getscreensize gettimestamp getversion getwindowlist getwindows getcontrollist", into),
  ...each("findwindow getcontrolbytag", into),
  ...each("push unshift", adding),
  ...each("pop shift", removing),
  ...Object.entries({ scan: withOptionalText, keypress: keyPress, sleep, drag, waitfor: waitFor, screenshot, type }),
])

/** Commands that may be written as several words. `key down` with nothing after it is the arrow key. */
const spacedName = new RegExp(
  String.raw`(?:(?:right|double) click|move to|wait for|get (?:mouse pos|screen size|control by tag|control list|window list|timestamp|version)|` +
    String.raw`(?:find|close|minimize|maximize|restore|scan) window)(?=\s|$)|(?:key (?:press|down|up)|click (?:label|tag))(?=\s+[^\s/])`,
  "iy",
)

/** Reads a command if the line holds one. */
export const readCommand = (read: Expressions): boolean => {
  const { line } = read
  const at = line.position
  const written = line.peek(spacedName)?.[0] ?? line.peekName() ?? ""
  const name = written.replaceAll(" ", "")
  const form = forms.get(name.toLowerCase())
  if (form === undefined || !afterName.test(line.text.charAt(line.offset + written.length))) return false
  line.moveTo(line.offset + written.length)
  form(read, name, at)
  return true
}
