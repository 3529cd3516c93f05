import { Result } from "effect"
import { Machine } from "../../../src/domain/vimina/vma/Machine.ts"
import { parseScript } from "../../../src/domain/vimina/vma/parse.ts"

/** Runs a script with no desktop: each action is noted and gives null. */
export const interpret = (source, { maxSteps = 1_000_000, variables = new Map() } = {}) => {
  const parsed = parseScript(source)
  if (Result.isFailure(parsed)) return { syntax: parsed.failure }
  const machine = new Machine(parsed.success, variables, maxSteps)
  const actions = []
  for (;;) {
    const halt = machine.run(() => false)
    if (halt.kind !== "action") {
      const log = actions.filter(([name]) => name === "log").map(([, { message }]) => message)
      const error = halt.kind === "failed" ? { ...machine.position, problem: halt.problem } : undefined
      return { actions, log, error, variables: Object.fromEntries(variables), warnings: [...machine.warnings] }
    }
    actions.push([halt.name, halt.args])
    machine.resume(null)
  }
}
