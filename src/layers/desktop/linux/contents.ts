/** What an accessible object holds: its children, attributes and text. */
import * as Effect from "effect/Effect"
import type { AppHung } from "../../../domain/desktop/errors.ts"
import * as A from "../../../domain/desktop/linux/accessibles.ts"
import {
  type App,
  CHILDREN,
  isNull,
  method,
  NAME,
  type Node,
  nodeAt,
  property,
  read,
  readConstant,
  type Reference,
} from "./apps.ts"
import type { Ask } from "./Pending.ts"

export const MAX_TEXT = 1_000_000
/** Stands for a child in its parent's text. */
export const EMBEDDED = "\uFFFC"
const ENTRY = 79

export const ROLE = method("Accessible", "GetRole")
export const CHILD_COUNT = property("Accessible", "ChildCount")
export const WHOLE_TEXT = method("Text", "GetText", "ii", 0, -1)
export const CURRENT_VALUE = property("Value", "CurrentValue")
export const INTERFACES = method("Accessible", "GetInterfaces")
export const ATTRIBUTES = method("Accessible", "GetAttributes")

/** A child may belong to another process, as a WebKitGTK page does. Its path means something else in this one. */
export const ownNodes = (app: App, references: ReadonlyArray<Reference | undefined>) =>
  references.flatMap((each) => (isNull(each) || each[0] !== app.peer ? [] : [nodeAt(app, each[1])]))

export const childrenOf = (ask: Ask, node: Node) =>
  Effect.map(read<Array<Reference>>(ask, node, CHILDREN), (children = []) => ownNodes(node.app, children))

export const attributesOf = (ask: Ask, node: Node) => read<Record<string, string>>(ask, node, ATTRIBUTES)

const PARAGRAPH_ROLES = new Set([73, 83, 85])
/** Emphasis, code and the like, subscript, superscript and a highlight. */
const STYLE_ROLES = new Set([A.Role.static, 119, 120, 127])
const INLINE_ROLES = new Set([...STYLE_ROLES, 27, 29, 88, 125, 126, 128])

/** The children that have a place in an object's text, in order. `places` is their number, where that is known. */
const embeddedIn = Effect.fnUntraced(function* (ask: Ask, node: Node, places?: number) {
  const nodes = yield* childrenOf(ask, node)
  const roles = yield* Effect.all(nodes.map((child) => readConstant<number>(ask, child, ROLE)))
  const children = nodes.map((child, index) => ({ child, role: roles[index] ?? 0 }))
  if (node.app.toolkit !== "chromium") return children
  // Chromium also has a child for each run of plain text, in the same role as emphasis. A run is a leaf with a name.
  const others = children.filter(({ role }) => role !== A.Role.static)
  if (others.length === places) return others
  const isRun = ({ child, role }: (typeof children)[number]) =>
    role === A.Role.static
      ? Effect.zipWith(
          read<string>(ask, child, NAME),
          read<number>(ask, child, CHILD_COUNT),
          (name, count) => Boolean(name) && !count,
        )
      : Effect.succeed(false)
  const areRuns = yield* Effect.all(children.map(isRun))
  return children.filter((_, index) => !areRuns[index])
})

/** Whether its text is all that it holds, with some of it in another style, as the letters that a search has matched. */
export const isStyledText = (ask: Ask, node: Node) =>
  Effect.map(embeddedIn(ask, node), (children) => children.every(({ role }) => STYLE_ROLES.has(role)))

/** After a key, Chromium may go on giving a spin box's old text. An attribute has the new one. */
const textOfSpinBox = Effect.fnUntraced(function* (ask: Ask, node: Node) {
  if (node.app.toolkit !== "chromium" || (yield* readConstant<number>(ask, node, ROLE)) !== A.Role.spinButton) return
  const { "text-input-type": type = "", valuetext = "" } = (yield* attributesOf(ask, node)) ?? {}
  return ["number", "text"].includes(type) ? valuetext : undefined
})

/** An object's text with that of its children in their places. It stops reading soon after `limit` characters. */
export const textOf = Effect.fnUntraced(function* (
  ask: Ask,
  node: Node,
  limit: number,
): Effect.fn.Return<string | undefined, AppHung> {
  const interfaces = (yield* readConstant<Array<string>>(ask, node, INTERFACES)) ?? []
  if (!A.implementsInterface({ interfaces }, "Text")) return undefined
  const counted = read<number>(ask, node, property("Text", "CharacterCount"))
  const inSpinBox = yield* textOfSpinBox(ask, node)
  if (inSpinBox !== undefined) return inSpinBox
  const length = yield* counted
  if (!length) return length === 0 ? "" : undefined
  // A GTK 4 entry takes an end of -1 for 0.
  const isCut = length > limit || node.app.toolkit === "gtk4"
  const text = yield* read<string>(ask, node, isCut ? method("Text", "GetText", "ii", 0, limit) : WHOLE_TEXT)
  if (!text?.includes(EMBEDDED)) return text
  const [first = "", ...gaps] = text.split(EMBEDDED)
  const embedded = yield* embeddedIn(ask, node, isCut ? undefined : gaps.length)
  const textOfChild = Effect.fnUntraced(function* ({ child, role }: (typeof embedded)[number]) {
    if (role === A.Role.password) return ""
    const inner =
      (yield* textOf(ask, child, limit)) || (role === ENTRY ? "" : ((yield* read<string>(ask, child, NAME)) ?? ""))
    return INLINE_ROLES.has(role) || inner.endsWith("\n") ? inner : `${inner}\n`
  })
  let whole = first
  for (let at = 0; at < gaps.length && whole.length <= limit; at += 64) {
    const parts = yield* Effect.forEach(embedded.slice(at, at + 64), textOfChild, { concurrency: "unbounded" })
    gaps.slice(at, at + 64).forEach((gap, index) => {
      const startsLine = PARAGRAPH_ROLES.has(embedded[at + index]?.role ?? 0) && whole !== "" && !whole.endsWith("\n")
      whole += (startsLine ? "\n" : "") + (parts[index] ?? "") + gap
    })
  }
  return whole
})

/** A date field's parts, and the text that it shows. Chromium gives a part's text only as an attribute. */
export const dateOf = Effect.fnUntraced(function* (
  ask: Ask,
  node: Node,
): Effect.fn.Return<{ parts: Array<Node>; text: string }, AppHung> {
  const [role, text = ""] = yield* Effect.all([
    readConstant<number>(ask, node, ROLE),
    read<string>(ask, node, WHOLE_TEXT),
  ])
  if (role === A.Role.spinButton || role === ENTRY) {
    const { valuetext = "", placeholder = "" } = text ? {} : ((yield* attributesOf(ask, node)) ?? {})
    return { parts: [node], text: text || (valuetext === "0" ? placeholder : valuetext) }
  }
  if (!text.includes(EMBEDDED)) return { parts: [], text }
  const children = yield* Effect.forEach(yield* childrenOf(ask, node), (child) => dateOf(ask, child), {
    concurrency: "unbounded",
  })
  const filled = children.filter(({ parts }) => parts.length > 0)
  const gaps = text.split(EMBEDDED)
  return {
    parts: filled.flatMap(({ parts }) => parts),
    text: gaps
      .map((gap, index) => gap + (filled[index]?.text ?? ""))
      .join("")
      .replace(/\s/g, " "),
  }
})
