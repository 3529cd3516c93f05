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

export const linesOf = (source: string): Array<string> =>
  source
    .replace(/^\uFEFF/, "")
    .replace(/(?:\r\n?|\n)$/, "")
    .split(/\r\n?|\n/)

const compile = (lines: ReadonlyArray<string>, out: Emitter, blocks: Blocks): Program => {
  const [jumps, functions] = [new Jumps(out), new Map<string, UserFunction>()]
  lines.forEach((text, index) => {
    const line = new Line(text, index + 1)
    if (!line.ended) readStatement({ read: new Expressions(line, out), blocks, jumps, functions })
  })
  blocks.finish()
  jumps.finish()
  for (const { call, name } of out.calls) call.callee = calleeOf(name, functions)
  const isReached = reachable(out.instructions, out.setTwice)
  const { actions, secrets } = link(out, functions, isReached)

  for (const { fault, index } of out.doubts.toSorted((a, b) => (a.fault.at?.line ?? 0) - (b.fault.at?.line ?? 0))) {
    if (isReached(index) || fault.at === undefined) throw fault
    out.warn(fault.at, `${fault.message} The script never comes to that, so it was passed over.`)
  }
  const { instructions, assigned, shared, parameters } = out
  const totalLines = lines.length
  return { instructions, assigned, shared, parameters, warnings: [...out.warnings], actions, secrets, totalLines }
}

const readLines = (lines: ReadonlyArray<string>, endClosesLoops: boolean): Result.Result<Program, Fault> => {
  const out = new Emitter(new Set(lines.flatMap((text) => definition.exec(text)?.[1]?.toLowerCase() ?? [])))
  const blocks = new Blocks(out, endClosesLoops)
  try {
    return Result.succeed(compile(lines, out, blocks))
  } catch (fault) {
    if (!(fault instanceof Fault)) throw fault
    // It may have been written for Vimina's engine, where only a loop's own closing word ends it.
    return blocks.endClosedALoop ? Result.mapError(readLines(lines, false), () => fault) : Result.fail(fault)
  }
}

/** Reads and checks a whole VMA script. */
export const parseScript = (source: string): Result.Result<Program, ScriptSyntaxError> =>
  Result.mapError(
    source.length > LIMITS.sourceLength
      ? Result.fail(new Fault(`A script may hold at most ${LIMITS.sourceLength} characters.`))
      : readLines(linesOf(source), true),
    ({ at, message }) => new ScriptSyntaxError({ line: 1, column: 1, ...at, problem: message }),
  )
