import * as Result from "effect/Result"
import { ScriptSyntaxError } from "../errors.ts"
import { Blocks } from "./Blocks.ts"
import { Emitter } from "./Emitter.ts"
import { Expressions } from "./expressions.ts"
import { Fault } from "./Fault.ts"
import { Jumps } from "./Jumps.ts"
import { LIMITS } from "./limits.ts"
import { Line } from "./Line.ts"
import { calleeOf, link } from "./link.ts"
import type { Program, UserFunction } from "./Program.ts"
import { reachable } from "./reach.ts"
import { readStatement } from "./statements.ts"

const definition = /^\s*function\s+([^\s(]+)/i

export const linesOf = (source: string): Array<string> => source.replace(/^\uFEFF/, "").replace(/(?:\r\n?|\n)$/, "").split(/\r\n?|\n/)

const compile = (lines: ReadonlyArray<string>, endClosesLoops: boolean): Result.Result<Program, Fault> => {
  const out = new Emitter(new Set(lines.flatMap((text) => definition.exec(text)?.[1]?.toLowerCase() ?? [])))
  const [blocks, jumps, functions] = [new Blocks(out, endClosesLoops), new Jumps(out), new Map<string, UserFunction>()]
  lines.forEach((text, index) => {
    const line = new Line(text, index + 1)
    if (!line.ended) readStatement({ read: new Expressions(line, out), blocks, jumps, functions })
  })
  blocks.finish()
  jumps.finish()
  for (const { call, name } of out.calls) call.callee = calleeOf(name, functions)
  const isReached = reachable(out.instructions, out.setTwice)
  const actions = link(out, functions, isReached)

  const doubts = out.doubts.toSorted((a, b) => (a.fault.at?.line ?? 0) - (b.fault.at?.line ?? 0))
  const fault = doubts.find(({ index }) => isReached(index))?.fault
  if (fault) {
    // It may have been written for Vimina's engine, where only a loop's own closing word ends it.
    const otherReading = blocks.endClosedALoop ? compile(lines, false) : undefined
    return otherReading && Result.isSuccess(otherReading) ? otherReading : Result.fail(fault)
  }
  for (const { fault: { at, message } } of doubts) if (at) out.warn(at, `${message} The script never comes to that, so it was passed over.`)
  const { instructions, assigned, shared } = out
  return Result.succeed({ instructions, assigned, shared, warnings: [...out.warnings], actions, totalLines: lines.length })
}

/** Reads and checks a whole VMA script. */
export const parseScript = (source: string): Result.Result<Program, ScriptSyntaxError> => {
  const placed = ({ at, message }: Fault) => new ScriptSyntaxError({ line: 1, column: 1, ...at, problem: message })
  try {
    if (source.length > LIMITS.sourceLength) throw new Fault(`A script may hold at most ${LIMITS.sourceLength} characters.`)
    return Result.mapError(compile(linesOf(source), true), placed)
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    return Result.fail(placed(error))
  }
}
