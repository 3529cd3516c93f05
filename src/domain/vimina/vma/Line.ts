import { Fault, type Position } from "./Fault.ts"

const name = /[\p{L}_][\p{L}\p{N}\p{M}_]*/uy
const space = /\s*/y

/** A cursor over one line of source. It always stands on the start of a token, or at the end. */
export class Line {
  readonly text: string
  readonly number: number
  offset = 0

  constructor(text: string, number: number) {
    this.text = text
    this.number = number
    this.moveTo(0)
  }

  get column(): number {
    return this.offset + 1
  }

  get position(): Position {
    return { line: this.number, column: this.column }
  }

  get next(): string | undefined {
    return this.text[this.offset]
  }

  /** Whether only a comment is left. */
  get ended(): boolean {
    return this.offset >= this.text.length || this.text.startsWith("//", this.offset)
  }

  moveTo(offset: number): void {
    space.lastIndex = offset
    this.offset = space.test(this.text) ? space.lastIndex : offset
  }

  /** `pattern` must be sticky. */
  peek(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.offset
    return pattern.exec(this.text) ?? undefined
  }

  take(pattern: RegExp): RegExpExecArray | undefined {
    const match = this.peek(pattern)
    if (match) this.moveTo(this.offset + match[0].length)
    return match
  }

  takeSymbol(symbol: string): boolean {
    const found = !this.ended && this.text.startsWith(symbol, this.offset)
    if (found) this.moveTo(this.offset + symbol.length)
    return found
  }

  peekName(): string | undefined {
    return this.peek(name)?.[0]
  }

  /** Takes a keyword, given in lower case and written in any. */
  takeWord(word: string): boolean {
    return this.peekName()?.toLowerCase() === word && this.take(name) !== undefined
  }

  expectName(what: string): string {
    return this.take(name)?.[0] ?? this.expected(what)
  }

  expectSymbol(symbol: string): void {
    if (!this.takeSymbol(symbol)) this.expected(`"${symbol}"`)
  }

  expectEnd(): void {
    if (this.ended) return
    if (this.next === "=") this.fail('Unexpected "=". To compare, write "==".')
    this.expected("the end of the line")
  }

  expected(what: string): never {
    if (this.ended) this.fail(`Expected ${what} but the line ends.`)
    const found = this.peekName()?.slice(0, 40) ?? String.fromCodePoint(this.text.codePointAt(this.offset) ?? 0)
    const hint = /[“”‘’（），；：＝]/.test(found)
      ? " Outside a text, write quotes and punctuation in their ASCII form."
      : ""
    return this.fail(`Expected ${what} but found ${JSON.stringify(found)}.${hint}`)
  }

  fail(problem: string): never {
    throw new Fault(problem, this.position)
  }
}
