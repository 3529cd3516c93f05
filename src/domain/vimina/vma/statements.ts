import type { Block, Blocks } from "./Blocks.ts"
import { readCommand } from "./commands.ts"
import { newTarget } from "./Emitter.ts"
import { type Expressions, isReserved } from "./expressions.ts"
import { Fault, type Position, faultIn } from "./Fault.ts"
import type { Jumps } from "./Jumps.ts"
import type { Line } from "./Line.ts"
import { member, operators } from "./operators.ts"
import { parameterFor } from "./parameters.ts"
import type { Loop, UserFunction } from "./Program.ts"

export interface Context {
  readonly read: Expressions
  readonly blocks: Blocks
  readonly jumps: Jumps
  /** By lower-case name. */
  readonly functions: Map<string, UserFunction>
}

type Reader = (context: Context, word: string, at: Position) => void

const label = /([\p{L}\p{N}_]+):\s*(?=$|\/\/)/uy
const labelName = /[\p{L}\p{N}_]+/uy
const assignment = /[\p{L}_][\p{L}\p{N}\p{M}_]*(?:\s*(?::\s*\w+\s*|[-+*/])?=(?!=)|\[)/uy
/** Such a line that cannot be read may be what makes the lines after it reachable. */
const likeStructure = /el(?:s|if)|end|otherwise|fi\b|\}/iy
const updateSign = /([-+*/])=/y

const variableName = (line: Line): string => {
  if (isReserved(line.peekName() ?? "")) line.fail(`"${line.peekName()}" cannot be the name of a variable.`)
  return line.expectName("the name of a variable")
}

const begin = ({ out }: Expressions, at: Position) => out.emit({ op: "statement", line: at.line, column: at.column })

const assign = (read: Expressions, declares: boolean) => {
  const { line, out } = read
  let { column } = line
  const name = variableName(line)
  if (line.next === "[" && !declares) {
    out.load(name, column)
    for (;;) {
      column = line.column
      read.index()
      if (line.next !== "[") break
      out.emit({ op: "binary", column, apply: member })
    }
    line.expectSymbol("=")
    read.value()
    return out.emit({ op: "storeItem", column })
  }
  if (line.takeSymbol(":")) line.expectName("a type")
  const sign = line.take(updateSign)?.[1] as "+" | "-" | "*" | "/" | undefined
  if (sign !== undefined) {
    out.load(name, column)
    read.expression()
    out.emit({ op: "binary", column, apply: operators[sign] })
  } else if (declares && line.ended) out.emit({ op: "constant", value: null })
  else {
    line.expectSymbol("=")
    read.assignedValue()
  }
  out.store(name, declares)
}

const declareParameter: Reader = ({ read, read: { line, out }, blocks }, _, at) => {
  if (blocks.innermost) throw new Fault('"param" cannot stand inside a block. Move it to the top.', at)
  const name = variableName(line)
  const twin = parameterFor(out.parameters.keys(), name)
  if (twin !== undefined) throw new Fault(`There already is a param "${twin}".`, at)
  const to = newTarget()
  out.emit({ op: "given", name, to })
  out.parameters.set(name, !line.ended)
  if (line.takeSymbol("=")) read.expression()
  else out.emit({ op: "constant", value: null })
  out.place(to)
  out.store(name, true)
}

/** Reads the rest of a line that opens a block. The block opens even if that fails, so that its closing line finds it. */
const header = ({ line, out }: Expressions, readRest: () => void) => {
  const statement = out.instructions.length - 1
  const fault = faultIn(() => (readRest(), line.expectEnd()))
  if (fault) out.doubt(fault, statement)
  line.moveTo(line.text.length)
}

const condition = (read: Expressions) => {
  const to = newTarget()
  header(read, () => (read.expression(), read.line.takeWord("then")))
  read.out.emit({ op: "jumpUnless", to })
  return to
}

const otherwise: Reader = ({ read, blocks }, word, at) => {
  const block = blocks.branching(word, at)
  if (!block.otherwise) throw new Fault(`The "if" of line ${block.at.line} already had its "else".`, at)
  read.out.emit({ op: "jump", to: block.end })
  read.out.place(block.otherwise)
  block.otherwise = undefined
  if (word === "else" && !read.line.takeWord("if")) return
  begin(read, at)
  block.otherwise = condition(read)
}

const counted =
  (readLoop: (read: Expressions) => Loop): Reader =>
  ({ read, blocks }, keyword, at) => {
    const runsOnce = read.line.peek(/(?:1|\(1\))\s*$/y) !== undefined
    let loop = { kind: "loop" } as Loop
    header(read, () => (loop = readLoop(read)))
    const end = newTarget()
    if (loop.kind !== "loop") read.out.assign(loop.variable)
    read.out.emit({ op: "enterLoop", loop })
    const again = read.out.place()
    begin(read, at)
    read.out.emit({ op: "nextRound", loop, to: end })
    blocks.open({ kind: "loop", keyword, at, again, end, runsOnce })
  }

const defineFunction: Reader = ({ read: { line, out }, blocks, functions }, keyword, at) => {
  const outer = blocks.innermost
  if (outer) throw new Fault(`A function cannot be defined inside the "${outer.keyword}" of line ${outer.at.line}.`, at)
  const name = line.expectName("the name of the function")
  if (functions.has(name.toLowerCase())) out.refuse(new Fault(`The function "${name}" is defined twice.`, at))
  const parameters = new Set<string>()
  line.expectSymbol("(")
  while (!line.takeSymbol(")")) {
    if (parameters.size > 0) line.expectSymbol(",")
    if (parameters.has(line.peekName() ?? "")) line.fail("Two parameters have this name.")
    parameters.add(variableName(line))
  }
  line.expectEnd()
  out.inFunction = true
  for (const parameter of parameters) out.assign(parameter)
  const end = newTarget()
  out.emit({ op: "jump", to: end })
  functions.set(name.toLowerCase(), { parameters: [...parameters], start: out.instructions.length })
  blocks.open({ kind: "function", keyword, at, end })
}

const closes = new Map<string, Block["kind"]>(
  Object.entries({
    endif: "if",
    endfunction: "function",
    endloop: "loop",
    endwhile: "loop",
    endfor: "loop",
    endforeach: "loop",
    wend: "loop",
    next: "loop",
  } as const),
)

const close: Reader = ({ read: { line }, blocks }, word, at) => {
  const second = word === "end" ? (line.peekName()?.toLowerCase() ?? "") : ""
  if (closes.has(word + second) && second !== "") line.takeWord(second)
  if (word === "next" && !line.ended) variableName(line)
  line.expectEnd()
  blocks.close(closes.get(word + second), word + second, at)
}

/** Lines that only shape the script and are not steps of it. */
const structure = new Map<string, Reader>([
  ...["end", ...closes.keys()].map((word) => [word, close] as const),
  ["else", otherwise],
  ["elseif", otherwise],
  ["function", defineFunction],
])

const keywords = new Map(
  Object.entries<Reader>({
    var: ({ read }) => assign(read, true),
    param: declareParameter,
    array: ({ read: { line, out }, read }) => {
      if (line.peek(assignment)) return assign(read, true)
      const name = line.take(/\(\s*(?:name\s*=\s*)?(["']?)([\p{L}_][\p{L}\p{N}_]*)\1\s*\)/uy)?.[2] ?? variableName(line)
      out.emit({ op: "array", count: 0 })
      out.store(name, true)
    },
    if: ({ read, blocks }, keyword, at) =>
      blocks.open({ kind: "if", keyword, at, end: newTarget(), otherwise: condition(read) }),
    while: ({ read, blocks }, keyword, at) => {
      const again = { index: read.out.instructions.length - 1 }
      blocks.open({ kind: "loop", keyword, at, again, end: condition(read) })
    },
    loop: counted((read) => {
      const named = read.line.take(/\(\s*count\s*=(?!=)/y)
      read.expression()
      if (named) read.line.expectSymbol(")")
      return { kind: "loop" }
    }),
    for: counted((read) => {
      const variable = variableName(read.line)
      read.line.expectSymbol("=")
      read.expression()
      if (!read.line.takeWord("to")) read.line.expected('"to"')
      read.expression()
      if (read.line.takeWord("step")) read.expression()
      else read.out.emit({ op: "constant", value: 1 })
      return { kind: "for", variable }
    }),
    foreach: counted((read) => {
      const variable = variableName(read.line)
      if (!read.line.takeWord("in")) read.line.expected('"in"')
      const name = read.line.peek(/(\S+)\s*$/y)?.[1] ?? ""
      // No `push` may have run yet, and then there is nothing to go through.
      if (read.out.pushedTo.has(name)) read.out.emit({ op: "loadArray", name: read.line.expectName("an array") })
      else read.expression()
      return { kind: "foreach", variable }
    }),
    break: ({ read, blocks }, word, at) => read.out.emit({ op: "jump", to: blocks.loop(word, at).end }),
    continue: ({ read, blocks }, word, at) => read.out.emit({ op: "jump", to: blocks.loop(word, at).again }),
    goto: ({ read: { line }, blocks, jumps }, _, at) =>
      jumps.goto({ name: line.take(labelName)?.[0] ?? line.expected("a label"), at, within: blocks.scopes }),
    return: ({ read }) => {
      const hasValue = !read.line.ended
      if (hasValue) read.value()
      read.out.emit({ op: "return", hasValue })
    },
    exit: ({ read }) => {
      read.line.take(/\(\s*\)/y)
      read.out.emit({ op: "exit" })
    },
  }),
)

const callOrCommand = (read: Expressions, name: string, at: Position) => {
  const { line, out } = read
  const call = () => {
    line.moveTo(line.offset + name.length)
    read.call(name, at)
    out.emit({ op: "keep" })
    return line.ended
  }
  const after = line.text.slice(line.offset + name.length)
  if (after.startsWith("(")) return void call()
  // `click (1, 2)` is a call; `sleep (1 + 2) * 3` is a command.
  if (after.trimStart().startsWith("(") && out.attempt(line, call)) return
  if (readCommand(read)) return
  line.moveTo(line.offset + name.length)
  if (line.next === "（" || line.next === "＝") line.expected('"(" or "="')
  throw new Fault(`Unknown command "${name.slice(0, 40)}". To call a function, write ${name.slice(0, 40)}(...).`, at)
}

const readLine = (context: Context, at: Position): void => {
  const { read, blocks, jumps } = context
  const { line } = read
  const labelled = line.take(label)?.[1]
  if (labelled !== undefined) return jumps.label({ name: labelled, at, within: blocks.scopes })

  const name = line.peekName() ?? line.expected("a statement")
  const word = name.toLowerCase()
  const assigns =
    line.peek(assignment) !== undefined && !(word === "return" && line.text[line.offset + name.length] === "[")
  const keyword = assigns ? undefined : (structure.get(word) ?? keywords.get(word))
  if (assigns || !structure.has(word)) {
    blocks.notice(at)
    begin(read, at)
  }
  if (assigns) assign(read, false)
  else if (keyword && line.takeWord(word)) keyword(context, word, at)
  else callOrCommand(read, name, at)
  line.expectEnd()
}

/** Reads the one statement of a line that is neither blank nor a comment. A mistake is noted, and judged at the end. */
export const readStatement = (context: Context): void => {
  const {
    read,
    read: { line, out },
    blocks,
  } = context
  const [at, start] = [line.position, out.instructions.length]
  const mayShapeABlock = line.peek(likeStructure) !== undefined
  const fault = faultIn(() => readLine(context, at))
  if (fault === undefined) return
  begin(read, at)
  out.doubt(fault, start)
  blocks.noticeUnreadable(fault, mayShapeABlock)
}
