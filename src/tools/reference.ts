import type { PlainSchema } from "./jsonSchema.ts"

export interface Field {
  /** Dotted for nested keys, with `[]` for the items of a list. */
  readonly path: string
  readonly type: string
  readonly required: boolean
  readonly description: string
  readonly default: unknown
}

const typeOf = (node: PlainSchema): string => {
  if (node.enum) return node.enum.map((value) => JSON.stringify(value)).join(", ")
  if (node.oneOf) return node.oneOf.map(typeOf).join(" or ")
  return node.type === "array" ? `list of ${typeOf(node.items ?? {})}` : (node.type ?? "any")
}

const below = (node: PlainSchema, path: string): Array<Field> => [
  ...fieldsOf(node, `${path}.`),
  ...(node.items ? below(node.items, `${path}[]`) : []),
  ...(node.oneOf ?? []).flatMap((branch) => below(branch, path)),
]

/** A schema as flat rows, for `farhand tools` and the reference pages. */
export const fieldsOf = (node: PlainSchema, prefix = ""): Array<Field> =>
  Object.entries(node.properties ?? {}).flatMap(([name, field]) => [
    {
      path: prefix + name,
      type: typeOf(field),
      required: node.required?.includes(name) ?? false,
      description: field.description ?? "",
      default: field.default,
    },
    ...below(field, prefix + name),
  ])
