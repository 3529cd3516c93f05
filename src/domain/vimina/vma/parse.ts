import * as Result from "effect/Result"
import { ScriptSyntaxError } from "../errors.ts"
import { Blocks } from "./Blocks.ts"
import { Emitter } from "./Emitter.ts"
import { Expressions } from "./expressions.ts"
import { Fault } from "./Fault.ts"
import { LIMITS } from "./limits.ts"
import { Line } from "./Line.ts"
import { link } from "./link.ts"
import type { Program, UserFunction } from "./Program.ts"
import { readStatement } from "./statements.ts"

const definition = /^\s*function\s+([^\s(]+)/i

export const linesOf = (source: string): Array<string> => source.replace(/^\uFEFF/, "").replace(/(?:\r\n?|\n)$/, "").split(/\r\n?|\n/)

const compile = (source: string): Program => {
  if (source.length > LIMITS.sourceLength) throw new Fault(`A script may hold at most ${LIMITS.sourceLength} characters.`)
  const lines = linesOf(source)
  const out = new Emitter(new Set(lines.flatMap((text) => definition.exec(text)?.[1]?.toLowerCase() ?? [])))
  const blocks = new Blocks(out)
  const functions = new Map<string, UserFunction>()
  lines.forEach((text, index) => {
    const line = new Line(text, index + 1)
    if (!line.ended) readStatement({ read: new Expressions(line, out), blocks, functions })
  })
  blocks.finish()
  const { instructions, assigned, shared } = out
  return { instructions, assigned, shared, totalLines: lines.length, actions: link(out.calls, functions) }
}

/** Reads and checks a whole VMA script. */
export const parseScript = (source: string): Result.Result<Program, ScriptSyntaxError> => {
  try {
    return Result.succeed(compile(source))
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    return Result.fail(new ScriptSyntaxError({ line: 1, column: 1, ...error.at, problem: error.message }))
  }
}
