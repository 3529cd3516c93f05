/** Points each call at its function and checks its arguments, so that such mistakes show before anything acts. */
import * as Result from "effect/Result"
import { parseChord } from "../../desktop/keyChord.ts"
import { nearest } from "../../nearest.ts"
import { readKey, readKeys, readSendKeys } from "../keys.ts"
import { type ActionName, actionParameters, actionsByName } from "./actions.ts"
import type { Emitter } from "./Emitter.ts"
import { Fault, faultIn } from "./Fault.ts"
import { pureFunctions } from "./functions.ts"
import { LIMITS } from "./limits.ts"
import type { CallSite, Callee, UserFunction } from "./Program.ts"
import { shown } from "./values.ts"

const keyReaders: Partial<Record<ActionName, (text: string) => Result.Result<unknown, string>>> = {
  key: readKeys,
  sendKeys: readSendKeys,
  pressKey: parseChord,
  keyDown: readKey,
  keyUp: readKey,
}

const namesSecret = (name: ActionName) => name === "inputSecret" || name === "secret"

type Functions = ReadonlyMap<string, UserFunction>

export const calleeOf = (name: string, functions: Functions): Callee | undefined => {
  const lower = name.toLowerCase()
  const [own, pure, action] = [functions.get(lower), pureFunctions.get(lower), actionsByName.get(lower)]
  if (own) return { kind: "user", function: own }
  if (pure) return { kind: "pure", function: pure }
  return action && { kind: "action", name: action }
}

const unknown = ({ name, at }: CallSite, functions: Functions): never => {
  const guess = nearest(name, [...functions.keys(), ...Object.keys(actionParameters), ...pureFunctions.keys()])
  throw new Fault(
    `Unknown function "${name.slice(0, 40)}".${guess === undefined ? "" : ` Did you mean "${guess}"?`}`,
    at,
  )
}

const slotsOf = ({ name, at, argumentNames }: CallSite, parameters: ReadonlyArray<string>): Array<number> => {
  const fail = (problem: string): never => {
    throw new Fault(`${name}(${parameters.join(", ")}) ${problem}.`, at)
  }
  const slots = argumentNames.map((written, position) => {
    if (written === undefined) {
      return position < parameters.length || parameters.at(-1) === "..."
        ? position
        : fail(`cannot take ${argumentNames.length} arguments`)
    }
    const slot = parameters.findIndex((parameter) => parameter.replace("?", "").toLowerCase() === written.toLowerCase())
    return slot >= 0 ? slot : fail(`has no parameter "${written}"`)
  })
  const filled = new Set(slots)
  if (filled.size < slots.length) fail("got one argument twice")
  const missing = parameters.find((parameter, slot) => !filled.has(slot) && !/[?.]$/.test(parameter))
  return missing === undefined ? slots : fail(`needs "${missing}"`)
}

const check = (site: CallSite, functions: Functions, out: Emitter) => {
  const { call, literal, name, at } = site
  const callee = call.callee ?? unknown(site, functions)
  call.slots = slotsOf(site, callee.kind === "action" ? actionParameters[callee.name] : callee.function.parameters)
  if (callee.kind !== "action") return
  if (callee.name === "notRecorded") {
    const what = literal ? ` (${shown(literal.text, 300)})` : ""
    throw new Fault(`This step could not be recorded${what}. Write it by hand, or delete the line.`, at)
  }
  if (literal === undefined || literal.names?.every((variable) => out.assigned.has(variable))) {
    // The approval question names each secret.
    if (namesSecret(callee.name)) throw new Fault(`${name} takes the name of a secret, written out in quotes.`, at)
    return
  }
  const { text } = literal
  const key = keyReaders[callee.name]?.(text)
  if (key && Result.isFailure(key)) throw new Fault(`${name}: ${key.failure}`, at)
  if (callee.name === "sendKeys" && /^\w+$/.test(text) && Result.isFailure(readKey(text)))
    out.warn(at, "That is no key, so it is typed as text.")
  if (callee.name === "input" && /\S~$/.test(text))
    out.warn(at, 'The "~" is typed. Vimina would press Enter; for that, write key("Enter").')
}

/** Checks the calls, up to the first bad one that can be reached. Returns the actions and secrets that can be. */
export const link = (out: Emitter, functions: Functions, isReached: (index: number) => boolean) => {
  const actions = new Set<ActionName>()
  const secrets = new Set<string>()
  for (const site of out.calls) {
    const counts = isReached(site.index)
    const fault = counts || out.doubts.length < LIMITS.warnings ? faultIn(() => check(site, functions, out)) : undefined
    if (fault) out.doubt(fault, site.index)
    if (fault && counts) break
    if (!counts || site.call.callee?.kind !== "action") continue
    actions.add(site.call.callee.name)
    if (namesSecret(site.call.callee.name) && site.literal) secrets.add(site.literal.text)
  }
  return { actions, secrets }
}
