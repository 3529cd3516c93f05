import { Fault } from "./Fault.ts"
import { type Value, asNumber, checkTextLength, describe, finite, toNumber, toText } from "./values.ts"

export type Operator = (left: Value, right: Value) => Value

export const join: Operator = (left, right) => {
  const text = toText(left) + toText(right)
  checkTextLength(text.length)
  return text
}

const add: Operator = (left, right) => {
  const hasText = typeof left === "string" || typeof right === "string"
  const hasNumber = typeof left === "number" || typeof right === "number"
  // A numeral held in a variable adds to a number, as it does in Vimina.
  const adds = !hasText || (hasNumber && asNumber(left) !== undefined && asNumber(right) !== undefined)
  return adds ? finite(toNumber(left) + toNumber(right)) : join(left, right)
}

const equals = (left: Value, right: Value): boolean => {
  if (left === right) return true
  if (left === null || right === null) return false
  if (typeof left === "object" || typeof right === "object")
    return typeof left === typeof right && toText(left) === toText(right)
  return typeof left !== typeof right && (asNumber(left) === asNumber(right) || String(left) === String(right))
}

const order = (left: Value, right: Value): number => {
  if (
    typeof left === "string" &&
    typeof right === "string" &&
    (asNumber(left) === undefined || asNumber(right) === undefined)
  ) {
    return left < right ? -1 : Number(left > right)
  }
  return toNumber(left) - toNumber(right)
}

const divisor = (value: Value): number => {
  const number = toNumber(value)
  if (number === 0) throw new Fault("Division by zero.")
  return number
}

export const operators = {
  "+": add,
  "-": (left, right) => finite(toNumber(left) - toNumber(right)),
  "*": (left, right) => finite(toNumber(left) * toNumber(right)),
  "/": (left, right) => finite(toNumber(left) / divisor(right)),
  "%": (left, right) => toNumber(left) % divisor(right),
  "==": equals,
  "!=": (left, right) => !equals(left, right),
  "<": (left, right) => order(left, right) < 0,
  ">": (left, right) => order(left, right) > 0,
  "<=": (left, right) => order(left, right) <= 0,
  ">=": (left, right) => order(left, right) >= 0,
} satisfies Record<string, Operator>

/** The offset of a position that counts from 1. */
export const offsetOf = (index: Value, length: number): number => {
  const position = toNumber(index)
  if (Number.isInteger(position) && position >= 1 && position <= length) return position - 1
  throw new Fault(`Index ${position} is out of range: there are ${length} items, and the first is 1.`)
}

/** `a[i]` and `a.field`. */
export const member: Operator = (owner, key) => {
  if (typeof owner === "string" || Array.isArray(owner)) {
    return key === "length" ? owner.length : (owner[offsetOf(key, owner.length)] ?? null)
  }
  if (typeof owner !== "object" || owner === null) throw new Fault(`Cannot look inside ${describe(owner)}.`)
  const field = toText(key)
  if (Object.hasOwn(owner, field)) return owner[field] ?? null
  throw new Fault(`There is no field named by ${describe(field)}. There are: ${Object.keys(owner).join(", ")}.`)
}
