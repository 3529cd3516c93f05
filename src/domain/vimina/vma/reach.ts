/** Which instructions a script can come to. When in doubt, it can. */
import { faultIn } from "./Fault.ts"
import type { Instruction } from "./Program.ts"
import { type Value, isTrue } from "./values.ts"

type Instructions = ReadonlyArray<Instruction>

const SETTING_LENGTH = 100

const calledStart = (step: Instruction) =>
  step.op === "call" && step.callee?.kind === "user" ? step.callee.function.start : undefined

/** Switches such as `debug = 0`: variables that are set once, to a literal, before the script first branches. */
const settingsOf = (instructions: Instructions, setTwice: ReadonlySet<string>) => {
  const settings = new Map<string, Value>()
  for (const [index, step] of instructions.entries()) {
    if (step.op === "jump" || step.op === "jumpUnless" || step.op === "nextRound" || calledStart(step) !== undefined)
      break
    const [start, literal] = [instructions[index - 2], instructions[index - 1]]
    if (step.op !== "store" || start?.op !== "statement" || literal?.op !== "constant" || setTwice.has(step.name))
      continue
    if (String(literal.value).length <= SETTING_LENGTH) settings.set(step.name, literal.value)
  }
  return settings
}

/** The value of the condition that ends before `end`, if it is the same in every run. */
const fixedCondition = (
  instructions: Instructions,
  end: number,
  settings: ReadonlyMap<string, Value>,
): boolean | undefined => {
  let start = end
  while (start > 0 && instructions[start - 1]?.op !== "statement") start--
  const stack: Array<Value> = []
  const pop = () => stack.pop() ?? null
  for (const step of instructions.slice(start, end)) {
    if (step.op === "constant") stack.push(step.value)
    else if (step.op === "load" && settings.has(step.name)) stack.push(settings.get(step.name) ?? null)
    else if (step.op === "not") stack.push(!isTrue(pop()))
    else if (step.op !== "binary") return undefined
    else {
      const [right, left] = [pop(), pop()]
      if (faultIn(() => stack.push(step.apply(left, right)))) return undefined
    }
  }
  return stack.length === 1 ? isTrue(pop()) : undefined
}

/** Calls of the script's own functions must be linked already. */
export const reachable = (instructions: Instructions, setTwice: ReadonlySet<string>): ((index: number) => boolean) => {
  const settings = settingsOf(instructions, setTwice)
  const reached = new Uint8Array(instructions.length + 1)
  const waiting = [0]
  for (let index = waiting.pop(); index !== undefined; index = waiting.pop()) {
    if (index < 0 || reached[index]) continue
    reached[index] = 1
    const step = instructions[index]
    if (step === undefined || step.op === "exit" || step.op === "return") continue
    const goesOn =
      step.op === "jump" ? false : step.op === "jumpUnless" ? fixedCondition(instructions, index, settings) : undefined
    if (goesOn !== false) waiting.push(index + 1)
    const other = "to" in step ? step.to.index : calledStart(step)
    if (goesOn !== true && other !== undefined) waiting.push(other)
  }
  return (index) => reached[index] === 1
}
