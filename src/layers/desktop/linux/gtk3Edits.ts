/** `EditableText` changes a GTK 3 field behind the signals by which its app follows a person's edits. These ways send them. */
import * as Effect from "effect/Effect"
import { NeedsRealInput, NotApplied } from "../../../domain/desktop/errors.ts"
import { hasState, type States } from "../../../domain/desktop/linux/accessibles.ts"
import { keysymOf } from "../../../domain/desktop/linux/keysyms.ts"
import { type ActionContext, labelOf, send } from "./ActionContext.ts"
import { method, property, read, STATE } from "./apps.ts"
import { popupsOf } from "./desktop.ts"
import type { Seen } from "./elements.ts"
import { DRAIN_MS, tell } from "./gtk3Events.ts"
import { until } from "./Pending.ts"
import type { X11 } from "./x11.ts"
import { drain } from "./x11Windows.ts"

/** Not a space, with which an editor's Backspace may take a whole indent. */
const SPARE = "."

const lengthOf = ({ session }: ActionContext, { node }: Seen) =>
  read<number>(session.reading(), node, property("Text", "CharacterCount"))

/** Deletes an entry's text, as the first key would. False if the app has put some back. */
export const emptyEntry = Effect.fnUntraced(function* (context: ActionContext, seen: Seen) {
  const length = yield* lengthOf(context, seen)
  if (!length) return length === 0
  yield* send(context, seen.node, method("EditableText", "DeleteText", "ii", 0, length))
  return (yield* lengthOf(context, seen)) === 0
})

const backspaceCode = Effect.fnUntraced(function* ({ session }: ActionContext, x: X11) {
  const { first, count } = x.keycodes
  const rows = (yield* session.reading()(x.query("GetKeyboardMapping", first, count))) ?? []
  const index = rows.findIndex(([keysym]) => keysym === keysymOf({ name: "Backspace" }))
  return index < 0 ? undefined : first + index
})

/** Adds a character at the caret, and has the view delete it at a key, which is a user action of its buffer. */
const endWithEdit = Effect.fnUntraced(function* (context: ActionContext, x: X11, seen: Seen, keycode: number) {
  const { node, around } = seen
  const look = () => {
    const ask = context.session.reading()
    return Effect.all({
      length: read<number>(ask, node, property("Text", "CharacterCount")),
      caret: read<number>(ask, node, property("Text", "CaretOffset")),
      states: read<States>(ask, node, STATE),
    })
  }
  const { length = 0, caret = length } = yield* look()
  yield* send(context, node, method("EditableText", "InsertText", "isi", caret, SPARE, SPARE.length))
  yield* send(context, node, method("Text", "SetCaretOffset", "i", caret + 1))
  let now = yield* look()
  // Otherwise the key would delete something else.
  if (now.length === length + 1 && now.caret === caret + 1 && hasState(now.states ?? [], "focused")) {
    tell(x, around.window, ["KeyPress", "KeyRelease"], { root: x.root, keycode })
    yield* drain(x, around.window, DRAIN_MS)
    // An input method hands the key back later.
    now = yield* until(DRAIN_MS, look, (after) => after.length !== length + 1)
    if (now.length === length) return
  }
  if (now.length === length + 1)
    yield* send(context, node, method("EditableText", "DeleteText", "ii", caret, caret + 1))
  return yield* new NotApplied({
    detail: `${labelOf(seen)} was written to but took no key afterwards, so its app may not have the text`,
  })
})

/** An app may take a text view's text only at the end of a person's edit. `enter` gives the view the focus. */
export const editTextView = Effect.fnUntraced(function* <E1, E2>(
  context: ActionContext,
  seen: Seen,
  enter: Effect.Effect<unknown, E1>,
  write: Effect.Effect<unknown, E2>,
) {
  const { session, desktop } = context
  const { x } = session
  if (!x) return yield* write
  const { window } = seen.around
  const keycode = yield* backspaceCode(context, x)
  const noKeys = new NeedsRealInput({ detail: `${labelOf(seen)} cannot be given a key in the background` })
  if (!keycode || popupsOf(desktop, window).some(({ info }) => info.kind === "menu")) return yield* noKeys
  const hasFocus = Effect.suspend(() =>
    Effect.map(read<States>(session.reading(), seen.node, STATE), (states = []) => hasState(states, "focused")),
  )
  const edit = Effect.gen(function* () {
    if (!(yield* hasFocus) && !(yield* Effect.andThen(enter, hasFocus))) return yield* noKeys
    yield* write
    yield* endWithEdit(context, x, seen, keycode)
  })
  if (window.info.foreground) return yield* edit
  // A window says where its keys would go only while it believes that it has the keyboard.
  const say = (name: string) => Effect.suspend(() => (tell(x, window, [name]), drain(x, window, DRAIN_MS)))
  return yield* Effect.ensuring(Effect.andThen(say("FocusIn"), edit), Effect.ignore(say("FocusOut")))
})
