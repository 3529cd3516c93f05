import { Fault } from "./Fault.ts"
import { type Value, checkArrayLength, describe, finite, toArray, toNumber, toText, typeName } from "./values.ts"

/** A built-in that only computes. */
export interface PureFunction {
  /** A `?` marks an optional parameter; a last `...` takes any number more. */
  readonly parameters: ReadonlyArray<string>
  readonly apply: (args: ReadonlyArray<Value | undefined>) => Value
}

const pure = (parameters: string, apply: (...args: Array<Value>) => Value): PureFunction => ({
  parameters: parameters.split(" ").filter(Boolean),
  // Only optional arguments can be missing, and each of those has a default below.
  apply: (args) => apply(...(args as Array<Value>)),
})

const numeric = (apply: (x: number) => number) => pure("x", (x) => finite(apply(toNumber(x))))

const extreme = (pick: (a: number, b: number) => number): PureFunction => ({
  parameters: ["x", "y?", "..."],
  apply: (args) => {
    const numbers = args.flatMap((value) => (value === undefined ? [] : value)).map(toNumber)
    if (numbers.length === 0) throw new Fault("The array is empty.")
    return numbers.reduce((a, b) => pick(a, b))
  },
})

const length = pure("value", (value) => {
  if (typeof value === "string" || Array.isArray(value)) return value.length
  if (value === null) return 0
  throw new Fault(`Expected a text or an array but got ${describe(value)}.`)
})

const rand = pure("min? max?", (min = 0, max = 100) => {
  const [low, high] = [Math.ceil(toNumber(min)), Math.floor(toNumber(max))]
  if (low > high) throw new Fault(`No whole number lies between ${low} and ${high}.`)
  return finite(low + Math.floor(Math.random() * (high - low + 1)))
})

const adding = (method: "push" | "unshift") =>
  pure("array value", (array, value) => {
    checkArrayLength(toArray(array).length + 1)
    return toArray(array)[method](value)
  })

const removing = (method: "pop" | "shift") =>
  pure("array", (array) => {
    const item = toArray(array)[method]()
    if (item === undefined) throw new Fault("The array is empty.")
    return item
  })

/** By lower-case name. */
export const pureFunctions: ReadonlyMap<string, PureFunction> = new Map(
  Object.entries({
    abs: numeric(Math.abs),
    floor: numeric(Math.floor),
    ceil: numeric(Math.ceil),
    round: numeric((x) => Math.sign(x) * Math.round(Math.abs(x))),
    sqrt: numeric(Math.sqrt),
    toint: numeric(Math.trunc),
    pow: pure("x y", (x, y) => finite(toNumber(x) ** toNumber(y))),
    min: extreme(Math.min),
    max: extreme(Math.max),
    rand,
    random: rand,
    randomfloat: pure("", () => Math.random()),
    char: pure("code", (code) => {
      const point = toNumber(code)
      if (Number.isInteger(point) && point >= 0 && point <= 0x10ffff) return String.fromCodePoint(point)
      throw new Fault(`No character has the code ${point}.`)
    }),
    tostring: pure("x", toText),
    len: length,
    length,
    typeof: pure("x", typeName),
    isarray: pure("x", (x) => Array.isArray(x)),
    substr: pure("text start count?", (text, start, count = Number.MAX_SAFE_INTEGER) => {
      const from = Math.max(0, toNumber(start))
      return toText(text).slice(from, from + Math.max(0, toNumber(count)))
    }),
    split: pure("text separator", (text, separator) =>
      separator === "" ? Array.from(toText(text)) : toText(text).split(toText(separator)),
    ),
    push: adding("push"),
    unshift: adding("unshift"),
    pop: removing("pop"),
    shift: removing("shift"),
    gettimestamp: pure("", () => Date.now()),
    // The version of Vimina's engine whose scripts run here.
    getversion: pure("", () => "1.5.0"),
  }),
)
