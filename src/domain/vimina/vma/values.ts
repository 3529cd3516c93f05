import { headOf } from "../../desktop/labels.ts"
import { redact } from "../../secrets/redact.ts"
import { Fault } from "./Fault.ts"
import { LIMITS } from "./limits.ts"

export type Value = number | string | boolean | null | Array<Value> | Fields
/** Made only by built-ins, such as the `x` and `y` of `getMousePos()`. */
export interface Fields {
  readonly [field: string]: Value
}

const numeral = /^\s*[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?\s*$/i

export const typeName = (value: Value): string =>
  value === null ? "null" : Array.isArray(value) ? "array" : typeof value

/** So much past the cut is searched too, which holds the rest of any secret that begins before it. */
const LOOK_AHEAD = 20_000

/** The start of a text, with its secrets hidden. */
export const shown = (text: string, length: number): string => {
  const hidden = redact(text.slice(0, length + LOOK_AHEAD))
  return hidden.length > length || text.length > length + LOOK_AHEAD ? `${headOf(hidden, length)}…` : hidden
}

/** Names a value in an error without quoting much of it. */
export const describe = (value: Value): string => {
  if (typeof value === "string") return `the text "${shown(value, 40)}"`
  return typeof value === "object" && value !== null ? `an ${typeName(value)}` : String(value)
}

export const asNumber = (value: Value): number | undefined => {
  if (typeof value === "string") return numeral.test(value) ? Number(value) : undefined
  return typeof value === "object" && value !== null ? undefined : Number(value)
}

export const finite = (number: number): number => {
  if (!Number.isFinite(number)) throw new Fault("The result is not a finite number.")
  return number
}

export const toNumber = (value: Value): number => {
  const number = asNumber(value)
  if (number === undefined) throw new Fault(`Expected a number but got ${describe(value)}.`)
  return finite(number)
}

export const toArray = (value: Value): Array<Value> => {
  if (!Array.isArray(value)) throw new Fault(`Expected an array but got ${describe(value)}.`)
  return value
}

export const isTrue = (value: Value): boolean => {
  if (Array.isArray(value)) return value.length > 0
  return typeof value === "string" ? value !== "" && !/^false$/i.test(value) : Boolean(value)
}

export const checkTextLength = (length: number): void => {
  if (length > LIMITS.textLength) throw new Fault(`A text may hold at most ${LIMITS.textLength} characters.`)
}

export const checkArrayLength = (length: number): void => {
  if (length > LIMITS.arrayLength) throw new Fault(`An array may hold at most ${LIMITS.arrayLength} items.`)
}

export const toText = (value: Value): string => {
  if (typeof value !== "object" || value === null) return String(value)
  let text = ""
  const write = (item: Value, depth: number) => {
    if (depth > LIMITS.nesting) throw new Fault(`Arrays nest more than ${LIMITS.nesting} deep, or one holds itself.`)
    if (!Array.isArray(item)) text += JSON.stringify(item)
    else {
      text += "["
      item.forEach((inner, index) => {
        if (index > 0) text += ","
        write(inner, depth + 1)
      })
      text += "]"
    }
    checkTextLength(text.length)
  }
  write(value, 0)
  return text
}

/** How many characters and items the values hold, counting a shared array once. */
export const weigh = (roots: Iterable<Value>): number => {
  const seen = new Set<Value>()
  const waiting = [...roots]
  let weight = 0
  for (let value = waiting.pop(); value !== undefined; value = waiting.pop()) {
    weight += typeof value === "string" ? value.length + 1 : 1
    if (typeof value !== "object" || value === null || seen.has(value)) continue
    seen.add(value)
    // An empty array costs about as much as eight items.
    weight += 8
    for (const item of Array.isArray(value) ? value : Object.values(value)) waiting.push(item)
  }
  return weight
}

const PREVIEW = { variables: 200, items: 2000, depth: 8, textLength: 2000, characters: 40_000 }

/** A copy of the variables that is small enough to return, with `…` where something was left out. */
export const preview = (variables: ReadonlyMap<string, Value>): Record<string, Value> => {
  let items = PREVIEW.items
  let characters = PREVIEW.characters
  const copy = (value: Value, depth: number): Value => {
    items--
    if (typeof value === "string") {
      const room = Math.max(40, Math.min(PREVIEW.textLength, characters))
      characters -= Math.min(room, value.length)
      return shown(value, room)
    }
    if (typeof value !== "object" || value === null) return value
    if (depth >= PREVIEW.depth) return "…"
    if (!Array.isArray(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item, depth + 1)]))
    const kept: Array<Value> = []
    for (const item of value) {
      if (items <= 0) return [...kept, "…"]
      kept.push(copy(item, depth + 1))
    }
    return kept
  }
  const names = new Set([...(variables.has("_return") ? ["_return"] : []), ...variables.keys()])
  return Object.fromEntries(
    [...names].slice(0, PREVIEW.variables).map((name) => [name, copy(variables.get(name) ?? null, 0)]),
  )
}
