import * as Schema from "effect/Schema"
import { UNLISTED } from "../domain/config/fields.ts"

/** The part of JSON Schema that DSH accepts. Models and MCP clients read it well too. */
export type PlainSchema = {
  type?: string
  description?: string
  default?: unknown
  enum?: Array<unknown>
  items?: PlainSchema
  properties?: Record<string, PlainSchema>
  required?: Array<string>
  additionalProperties?: boolean
  oneOf?: Array<PlainSchema>
}

interface FullSchema extends Omit<PlainSchema, "items" | "properties" | "oneOf" | "additionalProperties"> {
  items?: FullSchema
  properties?: Record<string, FullSchema>
  additionalProperties?: boolean | FullSchema
  anyOf?: Array<FullSchema>
  oneOf?: Array<FullSchema>
  allOf?: Array<FullSchema>
  minimum?: number
  maximum?: number
  minItems?: number
  maxItems?: number
  maxLength?: number
  [UNLISTED]?: boolean
}

const range = (low: number | undefined, high: number | undefined, unit: string) => {
  if (high === undefined) return low === undefined ? "" : `At least ${low}${unit}.`
  return low === undefined ? `At most ${high}${unit}.` : `${low} to ${high}${unit}.`
}

/** Every `Schema.Int` carries the safe-integer range, which tells a reader nothing. */
const stated = (bound: number | undefined) => (Math.abs(bound ?? 0) === Number.MAX_SAFE_INTEGER ? undefined : bound)

/** The bounds that the plain form has no keyword for, in words. */
const boundsOf = (node: FullSchema) =>
  range(stated(node.minimum), stated(node.maximum), "") ||
  range(node.maxItems === undefined ? undefined : node.minItems, node.maxItems, " items") ||
  range(undefined, node.maxLength, " characters")

const kindOf = (node: PlainSchema) => (node.type === "integer" ? "number" : node.type)

/** One shape that admits whatever any of these same-typed shapes admits. */
const merge = (nodes: ReadonlyArray<PlainSchema>): PlainSchema => {
  const [first = {}] = nodes
  if (nodes.length === 1) return first
  if (first.type === "array") return { type: "array", items: either(nodes.map((node) => node.items ?? {})) }
  if (first.type !== "object") {
    const values = nodes.every((node) => node.enum) && [...new Set(nodes.flatMap((node) => node.enum))]
    const type = nodes.every((node) => node.type === first.type) ? first.type : kindOf(first)
    return { ...(type && { type }), ...(values && { enum: values }) }
  }
  if (nodes.some((node) => !node.properties)) return { type: "object" }
  const variants = Map.groupBy(
    nodes.flatMap((node) => Object.entries(node.properties ?? {})),
    ([name]) => name,
  )
  const required = (first.required ?? []).filter((name) => nodes.every((node) => node.required?.includes(name)))
  return {
    type: "object",
    properties: Object.fromEntries([...variants].map(([name, all]) => [name, either(all.map(([, node]) => node))])),
    ...(required.length > 0 && { required }),
    additionalProperties: nodes.some((node) => node.additionalProperties !== false),
  }
}

/** `oneOf` refuses a value that fits two branches, so branches of one type are merged. The decoder stays exact. */
const either = (branches: ReadonlyArray<PlainSchema>): PlainSchema => {
  const flat = branches.flatMap((branch) => branch.oneOf ?? [branch])
  if (flat.some((branch) => branch.type === undefined)) return {}
  const merged = [...Map.groupBy(flat, kindOf).values()].map(merge)
  if (merged.length !== 1) return { oneOf: merged }
  const description = [...new Set(branches.flatMap((branch) => branch.description ?? []))].join(" ")
  return { ...merged[0], ...(description && { description }) }
}

const shapeOf = (node: FullSchema): PlainSchema => {
  const branches = node.anyOf ?? node.oneOf
  if (branches) return either(branches.map(simplify))
  if (node.type === undefined) return {}
  const { type, properties, required, items } = node
  return {
    type,
    ...(node.enum && { enum: node.enum }),
    ...(items && { items: simplify(items) }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([name, field]) => [name, simplify(field)])),
      additionalProperties: node.additionalProperties !== false,
    }),
    ...(required && required.length > 0 && { required }),
  }
}

const simplify = (full: FullSchema): PlainSchema => {
  const node: FullSchema = Object.assign({}, ...(full.allOf ?? []), full)
  const description = [node.description, boundsOf(node)].filter(Boolean).join(" ")
  return {
    ...shapeOf(node),
    ...(description && { description }),
    ...(node.default !== undefined && { default: node.default }),
  }
}

const fullSchema = (schema: Schema.Top) =>
  Schema.toJsonSchemaDocument(schema, { onExcessProperty: "error", includeAnnotationKey: (key) => key === UNLISTED })
    .schema as FullSchema

// Some model providers refuse an object schema without `properties`.
const plain = (full: FullSchema): PlainSchema => ({ properties: {}, ...simplify(full) })

/** The schema of a tool's input or output, or of the config. It admits at least what `schema` admits. */
export const plainSchema = (schema: Schema.Top): PlainSchema => plain(fullSchema(schema))

const isListed = (node: FullSchema) => ![node, ...(node.allOf ?? [])].some((part) => part[UNLISTED])

/** A refusal states a bound, so a model need not be told of it beforehand. */
const BOUNDS = { minimum: undefined, maximum: undefined, minItems: undefined, maxItems: undefined }

const listed = (full: FullSchema, inUnion: boolean): FullSchema => {
  const { properties, items, anyOf, oneOf, allOf: _, ...node } = Object.assign({}, ...(full.allOf ?? []), full)
  const branches: Array<FullSchema> | undefined = anyOf ?? oneOf
  const fields = Object.entries<FullSchema>(properties ?? {}).filter(([, field]) => isListed(field))
  const tags = node.required?.filter((name: string) => properties?.[name]?.enum)
  return {
    ...node,
    ...BOUNDS,
    ...(inUnion && { description: undefined, default: undefined, maxLength: undefined, required: tags }),
    ...(items && { items: listed(items, inUnion) }),
    ...(branches && { anyOf: branches.filter(isListed).map((branch) => listed(branch, true)) }),
    ...(properties && {
      properties: Object.fromEntries(fields.map(([name, field]) => [name, listed(field, inUnion)])),
    }),
  }
}

/**
 * What a model is shown of a tool's input. Its objects are open, so that a client which checks calls against it lets
 * the unlisted forms through. A union's branches have no words and require only their tag: a batch's steps would
 * repeat every action tool's.
 */
export const shownSchema = (schema: Schema.Top): PlainSchema =>
  JSON.parse(
    JSON.stringify(plain(listed(fullSchema(schema), false)), (key, value) =>
      key === "additionalProperties" ? undefined : value,
    ),
  )
