/**
 * Runs a parsed script up to its next action, which the caller performs. It never recurses and never waits,
 * so the caller can pause or stop it between any two slices.
 */
import { type ActionName, actionParameters } from "./actions.ts"
import { Fault, type Position } from "./Fault.ts"
import { LIMITS } from "./limits.ts"
import { offsetOf } from "./operators.ts"
import type { Given } from "./parameters.ts"
import type { Call, Instruction, Loop, Program } from "./Program.ts"
import { type Value, checkArrayLength, isTrue, toArray, toNumber, weigh } from "./values.ts"

export type Halt =
  /** Perform it, then give its result to `resume`. */
  | { readonly kind: "action"; readonly name: ActionName; readonly args: Readonly<Record<string, Value>> }
  | { readonly kind: "slice" }
  | { readonly kind: "done" }
  | { readonly kind: "failed"; readonly problem: string }

interface Progress {
  round: number
  readonly values: ReadonlyArray<Value>
}

interface Frame {
  readonly variables: Map<string, Value>
  readonly loops: Map<Loop, Progress>
  readonly returnTo: number
  readonly callerLine: number
}

const CLOCK_EVERY = 64

export class Machine {
  /** Statements executed so far. */
  steps = 0
  readonly warnings: Set<string>
  private line = 0
  private column = 0
  private next = 0
  private allocated = 0
  private readonly stack: Array<Value> = []
  private readonly callers: Array<Frame> = []
  private frame: Frame
  private readonly program: Program
  private readonly globals: Map<string, Value>
  private readonly maxSteps: number
  private readonly given: Given

  constructor(program: Program, globals: Map<string, Value>, maxSteps: number, given: Given = new Map()) {
    this.given = given
    this.program = program
    this.warnings = new Set(program.warnings)
    this.globals = globals
    this.maxSteps = maxSteps
    this.frame = { variables: globals, loops: new Map(), returnTo: program.instructions.length, callerLine: 0 }
  }

  get position(): Position {
    return { line: this.line, column: this.column }
  }

  run(sliceIsOver: () => boolean): Halt {
    try {
      for (let count = 1; ; count++) {
        if (this.allocated > LIMITS.memory / 4) this.checkMemory()
        const instruction = this.program.instructions[this.next++]
        if (instruction === undefined) return { kind: "done" }
        const halt = this.execute(instruction)
        if (halt) return halt
        if (count % CLOCK_EVERY === 0 && sliceIsOver()) return { kind: "slice" }
      }
    } catch (error) {
      if (error instanceof Fault) return { kind: "failed", problem: error.message }
      throw error
    }
  }

  resume(result: Value): void {
    this.allocated += weigh([result])
    this.stack.push(result)
  }

  private execute(step: Instruction): Halt | void {
    if ("column" in step) this.column = step.column
    switch (step.op) {
      case "statement":
        this.line = step.line
        if (this.steps >= this.maxSteps) {
          throw new Fault(`The script ran ${this.maxSteps} statements, which is the limit (vimina.maxScriptSteps).`)
        }
        this.steps++
        return
      case "constant":
        return void this.stack.push(step.value)
      case "load": {
        const value = this.find(step.name)
        if (value === undefined) throw new Fault(`The variable "${step.name}" is not set. Put quotes round a text.`)
        return void this.stack.push(value)
      }
      case "loadArray":
        if (this.find(step.name) === undefined) this.store(step.name, [], false)
        return void this.stack.push(this.find(step.name) ?? null)
      case "store":
        return this.store(step.name, this.pop(), step.declares)
      case "storeItem": {
        const [value, index, array] = [this.pop(), this.pop(), toArray(this.pop())]
        array[offsetOf(index, array.length)] = value
        return
      }
      case "keep": {
        const result = this.pop()
        if (result !== null) this.globals.set("_", result).set("_return", result)
        return
      }
      case "array":
        checkArrayLength(step.count)
        return this.pushNew(this.take(step.count))
      case "binary": {
        const right = this.pop()
        return this.pushNew(step.apply(this.pop(), right))
      }
      case "not":
        return void this.stack.push(!isTrue(this.pop()))
      case "jump":
        this.next = step.to.index
        return
      case "jumpUnless":
        if (!isTrue(this.pop())) this.next = step.to.index
        return
      case "decide":
        if (isTrue(this.stack.at(-1) ?? null) === step.when) this.next = step.to.index
        else this.pop()
        return
      case "words":
        if (this.areVariables(step)) return
        this.next = step.to.index
        return void this.stack.push(step.text)
      case "given":
        if (!this.given.has(step.name)) return
        this.next = step.to.index
        return this.pushNew(this.given.get(step.name) ?? null)
      case "enterLoop":
        return void this.frame.loops.set(step.loop, { round: 0, values: this.take(step.loop.kind === "for" ? 3 : 1) })
      case "nextRound":
        if (!this.nextRound(step.loop)) this.next = step.to.index
        return
      case "call":
        return this.call(step)
      case "return":
        return this.leave(step.hasValue ? this.pop() : undefined)
      case "exit":
        this.next = this.program.instructions.length
    }
  }

  private pop(): Value {
    return this.stack.pop() ?? null
  }

  private take(count: number): Array<Value> {
    return this.stack.splice(this.stack.length - count)
  }

  private pushNew(value: Value): void {
    this.allocated += typeof value === "string" || Array.isArray(value) ? value.length + 8 : 1
    this.stack.push(value)
  }

  private find(name: string): Value | undefined {
    const local = this.frame.variables.get(name)
    return local === undefined ? this.globals.get(name) : local
  }

  private store(name: string, value: Value, declares: boolean): void {
    const { variables } = this.frame
    const isLocal = declares || variables.has(name) || !(this.program.shared.has(name) || this.globals.has(name))
    const owner = isLocal ? variables : this.globals
    owner.set(name, value)
  }

  private areVariables({ names, text, command }: Extract<Instruction, { op: "words" }>): boolean {
    const { assigned } = this.program
    // What an earlier script left behind must not change what `input hello` types.
    if (command) return names.every((name) => assigned.has(name) && this.find(name) !== undefined)
    if (names.some((name) => assigned.has(name) || this.find(name) !== undefined)) return true
    if (this.warnings.size < LIMITS.warnings)
      this.warnings.add(`Line ${this.line}: ${text.slice(0, 40)} is no variable, so it was read as text.`)
    return false
  }

  private nextRound(loop: Loop): boolean {
    const progress = this.frame.loops.get(loop)
    if (progress === undefined) return false
    const [first = null, last = null, stride = null] = progress.values
    const round = progress.round++
    if (loop.kind === "loop") return round + 1 <= toNumber(first)
    if (loop.kind === "foreach") {
      const item = toArray(first)[round]
      if (item !== undefined) this.store(loop.variable, item, true)
      return item !== undefined
    }
    const step = toNumber(stride)
    if (step === 0) throw new Fault("The step of a for loop cannot be 0.")
    const counter = round === 0 ? toNumber(first) : toNumber(toNumber(this.find(loop.variable) ?? null) + step)
    this.store(loop.variable, counter, true)
    return step > 0 ? counter <= toNumber(last) : counter >= toNumber(last)
  }

  private call({ callee, slots = [], count }: Call): Halt | void {
    const args: Array<Value | undefined> = []
    this.take(count).forEach((value, index) => (args[slots[index] ?? index] = value))
    if (callee?.kind === "pure") return this.pushNew(callee.function.apply(args))
    const named = (parameters: ReadonlyArray<string>) =>
      parameters.flatMap((name, slot) =>
        args[slot] === undefined ? [] : [[name.replace("?", ""), args[slot]] as const],
      )
    if (callee?.kind === "action")
      return { kind: "action", name: callee.name, args: Object.fromEntries(named(actionParameters[callee.name])) }
    if (callee === undefined) return
    if (this.callers.length >= LIMITS.callDepth)
      throw new Fault(`Functions may call each other at most ${LIMITS.callDepth} deep.`)
    this.callers.push(this.frame)
    this.frame = {
      variables: new Map(named(callee.function.parameters)),
      loops: new Map(),
      returnTo: this.next,
      callerLine: this.line,
    }
    this.next = callee.function.start
  }

  private leave(result: Value | undefined): void {
    const { returnTo, callerLine } = this.frame
    const caller = this.callers.pop()
    this.next = returnTo
    if (caller === undefined) return void (result !== undefined && this.globals.set("_return", result))
    this.frame = caller
    this.line = callerLine
    this.stack.push(result ?? null)
  }

  private checkMemory(): void {
    this.allocated = 0
    const held = [...this.callers, this.frame].flatMap(({ variables, loops }) => [
      ...variables.values(),
      ...[...loops.values()].flatMap(({ values }) => values),
    ])
    if (weigh([held, this.stack]) <= LIMITS.memory) return
    // They would otherwise stay for the next script, and fail it too.
    this.globals.clear()
    throw new Fault(`The variables hold more than ${LIMITS.memory} characters and items, so they were cleared.`)
  }
}
