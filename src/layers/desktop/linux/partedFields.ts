/** Real keys for the controls that hold no text of their own: a combo box, and a date or time field. */
import * as Effect from "effect/Effect"
import { InputBlocked, Unsupported } from "../../../domain/desktop/errors.ts"
import { quoted } from "../../../domain/desktop/labels.ts"
import { abilitiesOf, hasState, type States } from "../../../domain/desktop/linux/accessibles.ts"
import { type ActionContext, again, labelOf, send } from "./ActionContext.ts"
import { DO_ACTION, method, type Node, property, read, STATE } from "./apps.ts"
import { findChoice } from "./backgroundCalls.ts"
import { popupsOf } from "./desktop.ts"
import { dateOf } from "./contents.ts"
import { type Seen } from "./elements.ts"
import { type Ask, until } from "./Pending.ts"
import type { RealInput } from "./realInput.ts"

const [STATE_MS, TYPED_MS] = [3000, 1500]

export const pressOn =
  ({ devices, keyGate }: RealInput) =>
  (name: string, ...modifiers: Array<"alt" | "shift">) =>
    devices.chord({ modifiers, key: { name } }, keyGate)

const getsFocus = ({ session }: ActionContext, node: Node) =>
  until(
    STATE_MS,
    () => Effect.map(read<States>(session.reading(), node, STATE), (states = []) => hasState(states, "focused")),
    Boolean,
  )

/** Firefox shows the choices in a menu of its own, and does not call the box expanded. */
const isOpen = (context: ActionContext, box: Seen) =>
  Effect.map(
    again(context, box.node.key),
    ({ desktop, seen }) =>
      hasState(seen?.states ?? [], "expanded") ||
      popupsOf(desktop, context.window).some(({ info }) => info.kind === "menu"),
  )

/** Typing the name would stop at the first choice that starts with it, and a closed box would report each on the way. */
export const pickByKeys = Effect.fnUntraced(function* (
  context: ActionContext,
  input: RealInput,
  box: Seen,
  name: string,
) {
  const { choice, choices } = yield* findChoice(context.desktop.ask, box, name)
  const place = choices.filter((each) => abilitiesOf(each).enabled).indexOf(choice)
  const press = pressOn(input)
  if (!(yield* isOpen(context, box)))
    yield* box.toolkit === "qt" ? send(context, box.node, DO_ACTION) : press("Down", "alt")
  // Enter in a closed box would submit its form.
  if (!(yield* until(STATE_MS, () => isOpen(context, box), Boolean)))
    return yield* new InputBlocked({ detail: `${labelOf(box)} did not open` })
  yield* press("Home")
  for (let step = 0; step < place; step++) yield* press("Down")
  yield* press("Enter")
})

const WORDS = /\d+|\p{L}+/gu
const plain = (word: string) => word.replace(/^0+/, "").toUpperCase()

/** Qt keeps all parts in one text, and drops keys that replace more than one. */
const typeQtDate = Effect.fnUntraced(function* (
  context: ActionContext,
  input: RealInput,
  { node }: Seen,
  words: ReadonlyArray<string>,
) {
  // A day may be refused until its month is in, so each part gets a second turn.
  for (const index of [...words.keys(), ...words.keys()]) {
    const { text } = yield* dateOf(context.session.reading(), node)
    const part = [...text.matchAll(WORDS)][index]
    if (!part || plain(part[0]) === plain(words[index]!)) continue
    yield* send(context, node, method("Text", "SetCaretOffset", "i", part.index))
    yield* send(context, node, method("Text", "SetSelection", "iii", 0, part.index, part.index + part[0].length))
    yield* input.devices.text(words[index]!, input.keyGate)
    yield* input.waitForApp
  }
  // What it shows becomes its value, or is put back, when the caret leaves the part.
  for (const key of ["Home", "End", "Home"]) yield* pressOn(input)(key)
})

/** Chromium shows a day that its month lacks, calls that valid, and gives the page no date. Ranges tell the parts apart. */
const isNoDay = Effect.fnUntraced(function* (ask: Ask, parts: ReadonlyArray<Node>, words: ReadonlyArray<string>) {
  const tops = yield* Effect.all(parts.map((part) => read<number>(ask, part, property("Value", "MaximumValue"))))
  const [day, year] = [tops.indexOf(31), tops.findIndex((top = 0) => top > 100)]
  // The three stand side by side. An hour may go up to 12 too.
  const month = tops.findIndex((top, at) => top === 12 && Math.max(at, day, year) - Math.min(at, day, year) === 2)
  if (Math.min(day, month, year) < 0) return false
  return Number(words[day]) > new Date(Date.UTC(Number(words[year]), Number(words[month]), 0)).getUTCDate()
})

/** Each part is given the focus, since a browser moves on by itself after some numbers and not after others. */
export const typeDate = Effect.fnUntraced(function* (
  context: ActionContext,
  input: RealInput,
  field: Seen,
  text: string,
) {
  const { parts, text: shown } = yield* dateOf(context.desktop.ask, field.node)
  const words = text.match(WORDS) ?? []
  const shownWords = shown.match(WORDS) ?? []
  const isQt = field.toolkit === "qt"
  const longAt = (all: ReadonlyArray<string>) =>
    all.findIndex((word) => word.length === 4 && (!isQt || /\d/.test(word)))
  const year = longAt(shownWords)
  if (words.length !== (isQt ? shownWords : parts).length || (year >= 0 && longAt(words) !== year))
    return yield* new Unsupported({
      detail: `${labelOf(field)} takes a text in the form that it shows: ${quoted(shown)}.`,
    })
  if (isQt) return yield* typeQtDate(context, input, field, words)
  if (field.toolkit === "chromium" && (yield* isNoDay(context.desktop.ask, parts, words)))
    return yield* new Unsupported({ detail: `Nothing was typed: that month has no such day, for ${labelOf(field)}.` })
  for (const [index, part] of parts.entries()) {
    yield* send(context, part, method("Component", "GrabFocus"))
    if (!(yield* getsFocus(context, part)))
      return yield* new InputBlocked({ detail: `${labelOf(field)} did not take the focus` })
    yield* input.devices.text(words[index]!, input.keyGate)
    // Firefox would move the focus before it has read the keys.
    const read = () => dateOf(context.session.reading(), part)
    yield* until(TYPED_MS, read, ({ text }) => plain(text) === plain(words[index]!))
  }
})
