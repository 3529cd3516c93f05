/** Points each call at its function and checks its arguments, so that such mistakes show before anything acts. */
import * as Result from "effect/Result"
import { nearest } from "../../nearest.ts"
import { readChord, readKey } from "../keys.ts"
import { type ActionName, actionParameters, actionsByName } from "./actions.ts"
import { Fault } from "./Fault.ts"
import { pureFunctions } from "./functions.ts"
import type { CallSite, Callee, UserFunction } from "./Program.ts"

const keyReaders: Partial<Record<ActionName, (text: string) => Result.Result<unknown, string>>> =
  { key: readChord, keyDown: readKey, keyUp: readKey }

const calleeOf = ({ name, at }: CallSite, functions: ReadonlyMap<string, UserFunction>): Callee => {
  const lower = name.toLowerCase()
  const [own, pure, action] = [functions.get(lower), pureFunctions.get(lower), actionsByName.get(lower)]
  if (own) return { kind: "user", function: own }
  if (pure) return { kind: "pure", function: pure }
  if (action) return { kind: "action", name: action }
  const guess = nearest(name, [...functions.keys(), ...Object.keys(actionParameters), ...pureFunctions.keys()])
  throw new Fault(`Unknown function "${name.slice(0, 40)}".${guess === undefined ? "" : ` Did you mean "${guess}"?`}`, at)
}

const slotsOf = ({ name, at, argumentNames }: CallSite, parameters: ReadonlyArray<string>): Array<number> => {
  const fail = (problem: string): never => {
    throw new Fault(`${name}(${parameters.join(", ")}) ${problem}.`, at)
  }
  const slots = argumentNames.map((written, position) => {
    if (written === undefined) {
      return position < parameters.length || parameters.at(-1) === "..." ? position : fail(`cannot take ${argumentNames.length} arguments`)
    }
    const slot = parameters.findIndex((parameter) => parameter.replace("?", "").toLowerCase() === written.toLowerCase())
    return slot >= 0 ? slot : fail(`has no parameter "${written}"`)
  })
  const filled = new Set(slots)
  if (filled.size < slots.length) fail("got one argument twice")
  const missing = parameters.find((parameter, slot) => !filled.has(slot) && !/[?.]$/.test(parameter))
  return missing === undefined ? slots : fail(`needs "${missing}"`)
}

/** Returns the actions that the calls reach. */
export const link = (sites: ReadonlyArray<CallSite>, functions: ReadonlyMap<string, UserFunction>): Set<ActionName> => {
  const actions = new Set<ActionName>()
  for (const site of sites) {
    const callee = calleeOf(site, functions)
    site.call.callee = callee
    site.call.slots = slotsOf(site, callee.kind === "action" ? actionParameters[callee.name] : callee.function.parameters)
    if (callee.kind !== "action") continue
    actions.add(callee.name)
    const key = site.literal === undefined ? undefined : keyReaders[callee.name]?.(site.literal)
    if (key && Result.isFailure(key)) throw new Fault(`${site.name}: ${key.failure}`, site.at)
  }
  return actions
}
