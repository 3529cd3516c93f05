import { actionsByName, builtInVariables } from "./actions.ts"
import { Fault, type Position } from "./Fault.ts"
import { pureFunctions } from "./functions.ts"
import type { Line } from "./Line.ts"
import type { Call, CallSite, Instruction, Target } from "./Program.ts"

export const newTarget = (): Target => ({ index: -1 })

/** Collects the instructions of a script while it is read. */
export class Emitter {
  readonly instructions: Array<Instruction> = []
  readonly calls: Array<CallSite> = []
  readonly assigned = new Set(builtInVariables)
  readonly shared = new Set(builtInVariables)
  inFunction = false
  private readonly defined: ReadonlySet<string>

  /** `defined` holds the script's own functions, in lower case. */
  constructor(defined: ReadonlySet<string>) {
    this.defined = defined
  }

  isFunction(name: string): boolean {
    return [this.defined, pureFunctions, actionsByName].some((known) => known.has(name.toLowerCase()))
  }

  emit(instruction: Instruction): void {
    this.instructions.push(instruction)
  }

  /** Makes `target` mean the next instruction. */
  place(target: Target = newTarget()): Target {
    target.index = this.instructions.length
    return target
  }

  load(name: string, column: number): void {
    this.mention(name)
    this.emit({ op: "load", column, name })
  }

  store(name: string, declares = false): void {
    this.assign(name)
    this.emit({ op: "store", name, declares })
  }

  assign(name: string): void {
    this.mention(name)
    this.assigned.add(name)
  }

  /** Calls `name` on the arguments that were just emitted. */
  call(name: string, at: Position, argumentNames: ReadonlyArray<string | undefined>, literal?: string): void {
    const call: Call = { op: "call", column: at.column, count: argumentNames.length }
    this.calls.push({ call, name, at, argumentNames, literal })
    this.emit(call)
  }

  /** The text that the instructions from `start` on push, if that is all they do. */
  literalSince(start: number): string | undefined {
    const only = this.instructions.length === start + 1 ? this.instructions[start] : undefined
    return only?.op === "constant" && typeof only.value === "string" ? only.value : undefined
  }

  /** Tries one way to read the line. If that fails, nothing is consumed or emitted. */
  attempt(line: Line, read: () => boolean): boolean {
    const [offset, instructions, calls] = [line.offset, this.instructions.length, this.calls.length]
    try {
      if (read()) return true
    } catch (error) {
      if (!(error instanceof Fault)) throw error
    }
    line.offset = offset
    this.instructions.length = instructions
    this.calls.length = calls
    return false
  }

  private mention(name: string): void {
    if (!this.inFunction) this.shared.add(name)
  }
}
