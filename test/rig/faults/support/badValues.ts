// Inputs built from a tool's schema: a plain one, and that one with each place in turn made bad.
const MEGA = 2 ** 20

const nested = (depth, wrap) => Array.from({ length: depth }).reduce(wrap, 0)

const BAD = {
  string: {
    empty: "",
    NUL: "a\0b",
    "lone surrogates": "\udc00a\ud800",
    "controls and marks": "\x1b[2J\r\n\u202e\u2028\ufeff",
    "a prototype's key": "__proto__",
    "pattern signs": "(*[{\\$&",
    "30,000 letters": "a".repeat(30_000),
    "30,000 slashes": "a/".repeat(15_000),
    "30,000 brackets": "(".repeat(30_000),
    "1M spaces": `a${" ".repeat(MEGA)}a`,
    "15M letters": "a".repeat(15_000_000),
    "braces that multiply": "{a,b}".repeat(40),
    "stars that backtrack": `${"*a".repeat(40)}b`,
    "1M lines": "a\n".repeat(MEGA),
    "100M letters": "a".repeat(100 * MEGA),
  },
  number: {
    zero: 0,
    "-0": -0,
    negative: -1,
    fraction: 0.5,
    "2^31": 2 ** 31,
    "2^53-1": 2 ** 53 - 1,
    "-2^53+1": 1 - 2 ** 53,
    "1e308": 1e308,
    NaN,
    Infinity,
  },
  any: {
    null: null,
    "nested arrays": nested(100_000, (inner) => [inner]),
    "nested objects": nested(100_000, (a) => ({ a })),
  },
}
const manyKeys = Object.fromEntries(Array.from({ length: 200_000 }, (_, index) => [`key${index}`, "a"]))
const hugeKey = { [BAD.string["1M spaces"]]: "a" }

/** The least that the schema asks for. `known` gives values by key, such as a real observation. */
export const plainValue = (schema, known = {}) => {
  if (schema.oneOf) return plainValue(schema.oneOf[0], known)
  if (schema.enum) return schema.enum[0]
  if (schema.type === "array") return [plainValue(schema.items, known)]
  if (schema.type !== "object") return { string: "a", boolean: false }[schema.type] ?? 1
  return Object.fromEntries(
    (schema.required ?? []).map((key) => [key, known[key] ?? plainValue(schema.properties[key], known)]),
  )
}

/** The part of `schema` that `value` uses. */
export const usedBy = (value, schema) =>
  schema.items
    ? { ...schema, items: usedBy(value[0], schema.items) }
    : schema.properties
      ? {
          ...schema,
          properties: Object.fromEntries(
            Object.keys(value).map((key) => [key, usedBy(value[key], schema.properties[key])]),
          ),
        }
      : schema

/** Pairs of a description and an input. */
export function* badInputs(schema, good, path = "input") {
  if (schema.oneOf) {
    for (const branch of schema.oneOf) yield* badInputs(branch, plainValue(branch), path)
    return
  }
  const values = {
    ...BAD.any,
    ...(schema.enum
      ? { "1M spaces": BAD.string["1M spaces"] }
      : BAD[schema.type === "integer" ? "number" : schema.type]),
    ...(schema.type === "object" && {
      "200,000 keys": manyKeys,
      "a key of 1M": hugeKey,
      "a __proto__ key": JSON.parse('{"__proto__":{"a":1}}'),
    }),
    ...(schema.type === "array" && {
      "no items": [],
      "50,000 items": Array(50_000).fill(good[0]),
      "2M items": Array(2 * MEGA).fill(good[0]),
    }),
  }
  for (const [name, value] of Object.entries(values)) yield [`${path} = ${name}`, value]
  if (schema.type === "array") {
    for (const [name, item] of badInputs(schema.items, good[0], `${path}[0]`)) yield [name, [item]]
  }
  for (const [key, field] of Object.entries(schema.properties ?? {})) {
    for (const [name, value] of badInputs(field, good[key] ?? plainValue(field), `${path}.${key}`))
      yield [name, { ...good, [key]: value }]
  }
}
