/** Farhand's card on DSH's settings page. Runs in the browser, on the page's own React. */
import { createElement as h, type ChangeEvent, useEffect, useState } from "react"
import { type Edit, editOf, type Row, sectionsOf, textOf, type View } from "./form.ts"

type Answer<A> = Promise<{ result: { ok: true; value: A } | { ok: false; error: { message: string } } }>

interface SettingsApi {
  describe(request: object): Answer<{ namespaces: ReadonlyArray<View> }>
  mutate(request: { ns: string; ops: ReadonlyArray<Edit>; expectedRevision: number }): Answer<View>
}

interface PageContext {
  inject(services: ReadonlyArray<string>, use: (ctx: PageContext) => void): void
  readonly connection: { readonly api: { readonly settings: SettingsApi } }
  readonly slots: {
    inject(slot: string, register: () => unknown): void
    register(entry: { name: string; key: string }, component: () => unknown): unknown
  }
}

const NAMESPACE = "farhand"
const SLOT = "settings.plugin.item"

const box = { border: "1px solid var(--dsw-alias-border-l2)", borderRadius: 8, padding: "6px 10px" }
const control = { ...box, font: "inherit", color: "inherit", background: "none" }
const note = { fontSize: 12, color: "var(--dsw-alias-label-tertiary)" }
const heading = { cursor: "pointer", fontWeight: 600, padding: "8px 0" }

const field = (row: Row, text: string, change: (text: string) => void) => {
  const { path, schema, secret } = row
  const shared = {
    "aria-label": path.join("."),
    value: text,
    style: control,
    onChange: (event: ChangeEvent<HTMLInputElement>) => change(event.target.value),
  }
  const fallback = textOf(schema.default)
  const choices = schema.type === "boolean" ? [true, false] : schema.enum
  const input = choices
    ? h(
        "select",
        shared,
        h("option", { value: "" }, fallback && `${fallback} (default)`),
        ...choices.map((choice) => h("option", {}, textOf(choice))),
      )
    : secret
      ? h("input", {
          ...shared,
          type: "password",
          autoComplete: "new-password",
          placeholder: secret.set ? "Set. Type to replace it." : "",
        })
      : h("input", { ...shared, placeholder: fallback })
  return h(
    "label",
    { key: path.at(-1), style: { display: "grid", gap: 4, padding: "8px 0" } },
    path.at(-1),
    input,
    h("span", { style: note }, schema.description?.replaceAll("`", "")),
  )
}

const cardWith = (api: SettingsApi) => () => {
  const [view, setView] = useState<View>()
  const [drafts, setDrafts] = useState<Record<string, string>>({})
  const [newHosts, setNewHosts] = useState<Array<string>>([])
  const [newHost, setNewHost] = useState("")
  const [status, setStatus] = useState("")
  const load = async () => {
    const { result } = await api.describe({})
    if (result.ok) setView(result.value.namespaces.find(({ ns }) => ns === NAMESPACE))
  }
  useEffect(() => void load(), [])
  if (view === undefined) return null

  const sections = sectionsOf(view, newHosts)
  const send = async (ops: ReadonlyArray<Edit>) => {
    const { result } = await api.mutate({ ns: NAMESPACE, ops, expectedRevision: view.revision })
    await load()
    if (result.ok) {
      setDrafts({})
      setNewHosts([])
    }
    return result.ok ? "Saved." : result.error.message
  }
  const save = (ops: ReadonlyArray<Edit>) => void send(ops).catch(String).then(setStatus)
  const edits = [...sections.values()].flat().flatMap((row) => {
    const draft = drafts[textOf(row.path)]
    return draft === undefined ? [] : [editOf(row, draft)]
  })
  const rowsOf = (rows: Array<Row>) =>
    rows.map((row) => {
      const key = textOf(row.path)
      return field(row, drafts[key] ?? row.text, (text) => (setStatus(""), setDrafts({ ...drafts, [key]: text })))
    })
  const button = (label: string, disabled: boolean, onClick: () => void) =>
    h("button", { type: "button", style: control, disabled, onClick }, label)
  const line = { style: { display: "flex", gap: 8, alignItems: "center", padding: "8px 0" } }

  return h(
    "li",
    { style: { ...box, listStyle: "none", borderRadius: 12, padding: "6px 16px", fontSize: 14 } },
    h(
      "details",
      {},
      h("summary", { style: heading }, "Farhand"),
      h(
        "p",
        { style: note },
        "These values lie over the profile's config. Empty a field to go back to that. Write lists as JSON.",
      ),
      ...[...sections].map(([name, rows]) =>
        h(
          "details",
          { key: name },
          h("summary", { style: heading }, name || "general"),
          rowsOf(rows),
          name.startsWith("hosts.") &&
            button("Remove what was saved here", false, () =>
              save([{ op: "unset", path: rows[0]!.path.slice(0, -1) }]),
            ),
        ),
      ),
      h(
        "div",
        line,
        h("input", {
          style: control,
          placeholder: "Machine name",
          value: newHost,
          onChange: (event: ChangeEvent<HTMLInputElement>) => setNewHost(event.target.value),
        }),
        button(
          "Add machine",
          newHost.trim() === "",
          () => (setNewHosts([...newHosts, newHost.trim()]), setNewHost("")),
        ),
      ),
      h(
        "div",
        line,
        button("Save", edits.length === 0, () => save(edits)),
        h("span", { role: "status" }, status),
      ),
    ),
  )
}

// A plugin that fails here takes DSH's whole page down, so it requires no service and returns nothing.
export const apply = (page: PageContext): void => {
  page.inject(["slots", "connection"], ({ slots, connection }) => {
    slots.inject(SLOT, () => slots.register({ name: SLOT, key: NAMESPACE }, cardWith(connection.api.settings)))
  })
}
