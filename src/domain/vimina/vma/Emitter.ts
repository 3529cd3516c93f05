import { actionsByName, builtInVariables, isElementAction } from "./actions.ts"
import { type Fault, type Position, faultIn } from "./Fault.ts"
import { pureFunctions } from "./functions.ts"
import { LIMITS } from "./limits.ts"
import type { Line } from "./Line.ts"
import type { Call, CallSite, Instruction, Literal, Target } from "./Program.ts"

export const newTarget = (): Target => ({ index: -1 })

/** Collects the instructions of a script while it is read. */
export class Emitter {
  readonly instructions: Array<Instruction> = []
  readonly calls: Array<CallSite> = []
  readonly assigned = new Set(builtInVariables)
  readonly shared = new Set(builtInVariables)
  readonly setTwice = new Set<string>()
  readonly parameters = new Map<string, boolean>()
  /** Arrays that a `push` makes when it first runs. */
  readonly pushedTo = new Set<string>()
  /** Mistakes, each of which refuses the script only if it can come to the instruction at `index`. */
  readonly doubts: Array<{ readonly fault: Fault; readonly index: number }> = []
  readonly warnings = new Set<string>()
  inFunction = false
  private lastPlaced = 0
  private readonly defined: ReadonlySet<string>

  /** `defined` holds the script's own functions, in lower case. */
  constructor(defined: ReadonlySet<string>) {
    this.defined = defined
  }

  /** Whether the last instruction leaves, and nothing jumps to the next. */
  get hasJustLeft(): boolean {
    const op = this.instructions.at(-1)?.op
    return this.lastPlaced < this.instructions.length && (op === "jump" || op === "return" || op === "exit")
  }

  doubt(fault: Fault, index: number): void {
    if (this.doubts.length >= LIMITS.mistakes) throw this.doubts[0]?.fault
    this.doubts.push({ fault, index })
  }

  /** Refuses the script wherever the mistake stands, though for an earlier one if there is any. */
  refuse(fault: Fault): void {
    this.doubt(fault, 0)
  }

  warn({ line }: Position, text: string): void {
    if (this.warnings.size < LIMITS.warnings) this.warnings.add(`Line ${line}: ${text}`)
  }

  isFunction(name: string): boolean {
    return [this.defined, pureFunctions, actionsByName].some((known) => known.has(name.toLowerCase()))
  }

  isElementAction(name: string): boolean {
    return !this.defined.has(name.toLowerCase()) && isElementAction(actionsByName.get(name.toLowerCase()))
  }

  emit(instruction: Instruction): void {
    this.instructions.push(instruction)
  }

  /** Makes `target` mean the next instruction. */
  place(target: Target = newTarget()): Target {
    target.index = this.lastPlaced = this.instructions.length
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
    if (this.assigned.has(name)) this.setTwice.add(name)
    this.assigned.add(name)
  }

  /** Calls `name` on the arguments that were just emitted. */
  call(name: string, at: Position, argumentNames: ReadonlyArray<string | undefined>, literal?: Literal): void {
    const call: Call = { op: "call", column: at.column, count: argumentNames.length }
    this.calls.push({ call, index: this.instructions.length, name, at, argumentNames, literal })
    this.emit(call)
  }

  /** The text that the instructions from `start` on push, if that is all they do. */
  literalSince(start: number): Literal | undefined {
    const first = this.instructions[start]
    if (first?.op === "words" && first.command) return first
    const only = this.instructions.length === start + 1 ? first : undefined
    return only?.op === "constant" && typeof only.value === "string" ? { text: only.value } : undefined
  }

  /** Tries one way to read the line. If that fails, nothing is consumed or emitted. */
  attempt(line: Line, read: () => boolean): boolean {
    const [offset, instructions, calls] = [line.offset, this.instructions.length, this.calls.length]
    let isRead = false
    faultIn(() => (isRead = read()))
    if (isRead) return true
    line.offset = offset
    this.instructions.length = instructions
    this.calls.length = calls
    return false
  }

  private mention(name: string): void {
    if (!this.inFunction) this.shared.add(name)
  }
}
