import { type Emitter, newTarget } from "./Emitter.ts"
import { LIMITS } from "./limits.ts"
import type { Line } from "./Line.ts"
import { join, member, operators } from "./operators.ts"
import type { Value } from "./values.ts"

const number = /(?:\d+(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?/iy
const quoted = /"([^"]*)"|'([^']*)'/y
const binarySymbol = /==|!=|<=|>=|&&|\|\||[-+*%<>]|\/(?!\/)/y
const argumentName = /([\p{L}_][\p{L}\p{N}_]*)\s*=(?!=)/uy
/** Stops at anything that could make it more than words. */
const plainWords = /[\p{L}_][^-+*/%<>=!&|"'()[\],“”‘’（）]*/uy
/** What Vimina reads as text, since it finds no operator between two operands. */
const looseText = /[\p{L}\p{N}_][^-+*/<>=!"()[\],“”‘’（）]*!*/uy
/** The same where nothing else can follow, so that commas and a leading sign such as # belong to it. */
const looseLine = /(?!')[^-+*/<>=!"()[\]“”‘’（）]+!*/uy
/** The same among the items of an array, where a space is more likely a missing comma. */
const looseItem = /[^-+*/<>=!"'()[\],“”‘’（），\s]+/uy
const thousands = /\d{1,3}(?:,\d{3}){1,4}\s*(?=$|\/\/)/y
const chord = /(?:(?:ctrl|control|shift|alt|win) ?\+ ?){1,4}\w+(?=\s*\))/iy
const takesText = /^(?:input|type|log|msg|clickLabel|activate|waitFor|scan|window\w+|\w+Window)$/i
const endOfValue = /$|\/\/|[,)\]]/y

const constants = new Map<string, Value>([
  ["true", true],
  ["false", false],
  ["null", null],
  ["nil", null],
])
const NOT = 3
const SIGN = 7
const precedence = new Map(
  Object.entries({
    or: 1,
    "||": 1,
    and: 2,
    "&&": 2,
    "==": 4,
    "!=": 4,
    "<": 4,
    ">": 4,
    "<=": 4,
    ">=": 4,
    "+": 5,
    "-": 5,
    "*": 6,
    "/": 6,
    "%": 6,
  }),
)

export const isReserved = (name: string): boolean => constants.has(name.toLowerCase()) || /^(?:and|or|not)$/i.test(name)

/** Reads expressions from one line and emits their instructions. */
export class Expressions {
  readonly line: Line
  readonly out: Emitter
  private depth = 0

  constructor(line: Line, out: Emitter) {
    this.line = line
    this.out = out
  }

  /** Returns whether the result is written as a text, which makes a `+` beside it join. */
  expression(above = 0): boolean {
    const { line, out } = this
    if (++this.depth > LIMITS.nesting) line.fail(`An expression may nest at most ${LIMITS.nesting} deep.`)
    try {
      let isText = this.operand()
      for (;;) {
        const { column } = line
        const symbol = line.peek(binarySymbol)?.[0] ?? line.peekName()?.toLowerCase() ?? ""
        const level = precedence.get(symbol) ?? 0
        if (level <= above) return isText
        line.moveTo(line.offset + symbol.length)
        if (level < NOT) {
          const to = newTarget()
          out.emit({ op: "decide", when: level === 1, to })
          this.expression(level)
          out.place(to)
          isText = false
        } else {
          isText = (this.expression(level) || isText) && symbol === "+"
          out.emit({ op: "binary", column, apply: isText ? join : operators[symbol as keyof typeof operators] })
        }
      }
    } finally {
      this.depth--
    }
  }

  /** A whole argument, item or assigned value. Here, as in Vimina, unquoted words that name no variable are text. */
  value(): void {
    const { line } = this
    const start = line.offset
    const first = line.peekName()
    const words = first === undefined || isReserved(first) ? undefined : line.take(plainWords)?.[0].trimEnd()
    const standsAlone = line.peek(endOfValue) !== undefined
    const end = line.offset
    line.offset = start
    if (words === undefined || !standsAlone) this.expression()
    else if (words.endsWith(":") && line.text.startsWith("://", end - 1))
      line.fail("Put quotes round this address: // starts a comment.")
    else this.words(words, end, false)
  }

  /** A value where a text is usual, so that `192.168.0.1` and `Done!` are texts and not mistakes. */
  private valueOrText(pattern: RegExp): void {
    const { line, out } = this
    const start = line.offset
    const loose = line.take(pattern)?.[0]
    const [end, standsAlone] = [line.offset, line.peek(endOfValue) !== undefined]
    line.offset = start
    if (loose === undefined || !standsAlone || loose.endsWith(":")) return this.value()
    if (out.attempt(line, () => (this.value(), line.offset >= end))) return
    out.emit({ op: "constant", value: loose.trimEnd() })
    line.offset = end
  }

  /** A value that takes the rest of the line. */
  assignedValue(): void {
    if (!this.groupedNumber()) this.valueOrText(looseLine)
  }

  /** Reads a number such as `1,000`, if it is the rest of the line. */
  groupedNumber(): boolean {
    const digits = this.line.take(thousands)?.[0]
    if (digits !== undefined) this.out.emit({ op: "constant", value: Number(digits.replaceAll(",", "")) })
    return digits !== undefined
  }

  /** Emits `text`, which reaches to `end`: as an expression when it is one and its names turn out to be variables. */
  words(text: string, end: number, command: boolean): void {
    const { line, out } = this
    const to = newTarget()
    const names: Array<string> = []
    const isExpression = out.attempt(line, () => {
      const [start, firstCall] = [out.instructions.length, out.calls.length]
      out.emit({ op: "words", names, text, command, to })
      this.expression()
      for (const step of out.instructions.slice(start)) if (step.op === "load") names.push(step.name)
      // `log True` and `log saved(all)` are text, though they parse.
      const calls = out.calls.slice(firstCall)
      return line.offset >= end && names.length + calls.length > 0 && calls.every(({ name }) => out.isFunction(name))
    })
    if (isExpression) return void out.place(to)
    out.emit({ op: "constant", value: text })
    line.moveTo(end)
  }

  /** Reads `(arguments)` and emits the call. */
  call(name: string, at = this.line.position): void {
    const { line, out } = this
    const start = out.instructions.length
    const names: Array<string | undefined> = []
    line.expectSymbol("(")
    this.listUntil(")", () => {
      names.push(line.take(argumentName)?.[1])
      const keys = /^key(?:press)?$/i.test(name) ? line.take(chord)?.[0] : undefined
      if (keys !== undefined) out.emit({ op: "constant", value: keys })
      // A misspelled variable must not be typed into a form as a word.
      else if (out.isElementAction(name)) this.expression()
      else if (takesText.test(name)) this.valueOrText(looseText)
      else this.value()
    })
    out.call(name, at, names, out.literalSince(start))
  }

  private listUntil(closer: string, item: () => void): number {
    let count = 0
    while (!this.line.takeSymbol(closer)) {
      item()
      count++
      if (!this.line.takeSymbol(",") && this.line.next !== closer) this.line.expected(`"," or "${closer}"`)
    }
    return count
  }

  private operand(): boolean {
    const { line, out } = this
    const { column, next } = line
    if (next === "!" ? line.takeSymbol("!") : line.takeWord("not")) {
      this.expression(next === "!" ? SIGN : NOT)
      out.emit({ op: "not" })
      return false
    }
    if ((next === "-" || next === "+") && line.takeSymbol(next)) {
      out.emit({ op: "constant", value: next === "-" ? -1 : 1 })
      this.expression(SIGN)
      out.emit({ op: "binary", column, apply: operators["*"] })
      return false
    }
    let isText = this.primary()
    for (let at = line.column; line.next === "[" || line.next === "."; at = line.column) {
      if (line.takeSymbol(".")) out.emit({ op: "constant", value: line.expectName("the name of a field") })
      else this.index()
      out.emit({ op: "binary", column: at, apply: member })
      isText = false
    }
    return isText
  }

  /** Reads `[expression]`. */
  index(): void {
    this.line.expectSymbol("[")
    this.expression()
    this.line.expectSymbol("]")
  }

  private primary(): boolean {
    const { line, out } = this
    const at = line.position
    if (line.next === '"' || line.next === "'") {
      const match = line.take(quoted) ?? line.fail(`This text has no closing ${line.next}.`)
      out.emit({ op: "constant", value: match[1] ?? match[2] ?? "" })
      return true
    }
    if (line.takeSymbol("(")) {
      const isText = this.expression()
      line.expectSymbol(")")
      return isText
    }
    if (line.takeSymbol("[")) {
      out.emit({ op: "array", count: this.listUntil("]", () => this.valueOrText(looseItem)) })
      return false
    }
    const digits = line.peek(number)?.[0]
    if (digits !== undefined) {
      if (!Number.isFinite(Number(digits))) line.fail("This number is too large.")
      if (/^\d+$/.test(digits) && !Number.isSafeInteger(Number(digits)))
        line.fail("This number would lose digits. Put quotes round it.")
      line.take(number)
      if (line.next === ".") line.expected("an operator")
      out.emit({ op: "constant", value: Number(digits) })
      return false
    }
    const name = line.expectName("a value")
    const lower = name.toLowerCase()
    const constant = constants.get(lower)
    if (constant !== undefined) out.emit({ op: "constant", value: constant })
    else if (line.next !== "(") out.load(name, at.column)
    else {
      // As a statement `type(x)` types; as a value it names the type.
      this.call(lower === "type" ? "typeOf" : name, at)
      return lower === "tostring"
    }
    return false
  }
}
