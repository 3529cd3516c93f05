/** The config as rows of a form, and a row's text as an edit. Runs in the browser. */
import type { PlainSchema } from "../../../tools/jsonSchema.ts"

/** What DSH tells the browser of our settings. Secrets are left out of `value`. */
export interface View {
  readonly ns: string
  readonly schema: {
    readonly uid: number
    readonly refs: Record<number, { readonly meta: { readonly extra: PlainSchema } }>
  }
  readonly value: Record<string, unknown>
  readonly revision: number
  readonly secrets?: ReadonlyArray<{ readonly path: ReadonlyArray<string>; readonly set: boolean }>
}

export interface Row {
  readonly path: ReadonlyArray<string>
  readonly schema: PlainSchema
  readonly text: string
  readonly secret: { readonly set: boolean } | undefined
}

export type Edit =
  | { op: "set"; path: ReadonlyArray<string>; value: unknown }
  | { op: "unset"; path: ReadonlyArray<string> }

export const textOf = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""))

/** Rows by section. Each of `hosts` is a section like `ssh`, so that its password has a field of its own. */
export const sectionsOf = (
  { schema, value, secrets = [] }: View,
  newHosts: ReadonlyArray<string>,
): Map<string, Array<Row>> => {
  const { hosts: _, ...keys } = schema.refs[schema.uid]!.meta.extra.properties!
  const rows = (fields: Record<string, PlainSchema>, values: unknown, section: ReadonlyArray<string>): Array<Row> =>
    Object.entries(fields).flatMap(([name, field]) => {
      const [path, own] = [[...section, name], (values as Record<string, unknown> | undefined)?.[name]]
      if (field.properties) return rows(field.properties, own, path)
      const secretAt = (wanted: ReadonlyArray<string>) =>
        secrets.find((secret) => textOf(secret.path) === textOf(wanted))
      const secret = secretAt(path) ?? (section[0] === "hosts" ? secretAt(["ssh", name]) && { set: false } : undefined)
      return [{ path, schema: field, text: textOf(own ?? undefined), secret }]
    })
  const hosts = (value.hosts ?? {}) as Record<string, unknown>
  const all = [
    ...rows(keys, value, []),
    ...[...new Set([...Object.keys(hosts), ...newHosts])].flatMap((name) =>
      rows(keys.ssh!.properties!, hosts[name], ["hosts", name]),
    ),
  ]
  return Map.groupBy(all, ({ path }) => path.slice(0, -1).join("."))
}

/** An empty text goes back to the profile's value. Text that is not JSON is sent as it is, for the decoder to refuse. */
export const editOf = ({ path, schema }: Row, text: string): Edit => {
  if (text === "") return { op: "unset", path }
  try {
    return { op: "set", path, value: schema.type === "string" ? text : JSON.parse(text) }
  } catch {
    return { op: "set", path, value: text }
  }
}
