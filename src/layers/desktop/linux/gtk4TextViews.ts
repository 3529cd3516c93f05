/**
 * A person's edit of a GTK 4 text view that no drop can reach. The view's own command that deletes the selection is
 * one, so a new text goes in before the old one, which that command then deletes.
 */
import * as Effect from "effect/Effect"
import { NeedsRealInput } from "../../../domain/desktop/errors.ts"
import { type ActionContext, labelOf, send } from "./ActionContext.ts"
import { method, property, read } from "./apps.ts"
import type { Seen } from "./elements.ts"

/** The list holds only the commands that are enabled, so their numbers change. */
const run = Effect.fnUntraced(function* (context: ActionContext, { node }: Seen, command: string) {
  const commands = yield* read<Array<[string]>>(context.session.reading(), node, method("Action", "GetActions"))
  const index = commands?.findIndex(([name]) => name === command) ?? -1
  return index >= 0 && (yield* send(context, node, method("Action", "DoAction", "i", index))) === true
})

export const replaceInTextView = Effect.fnUntraced(function* (context: ActionContext, seen: Seen, text: string) {
  const { node } = seen
  const insert = (part: string) =>
    send(context, node, method("EditableText", "InsertText", "isi", 0, part, Buffer.byteLength(part)))
  const isEmpty = !(yield* read<number>(context.session.reading(), node, property("Text", "CharacterCount")))
  if (isEmpty && text === "") return
  if (isEmpty) yield* insert(" ")
  const isSelected = yield* run(context, seen, "selection.select-all")
  // Text that is put at the start of a selection stays outside it.
  if (isSelected && text !== "") yield* insert(text)
  if (isSelected && (yield* run(context, seen, "selection.delete"))) return
  const added = (isSelected ? [...text].length : 0) + Number(isEmpty)
  yield* send(context, node, method("EditableText", "DeleteText", "ii", 0, added))
  return yield* new NeedsRealInput({ detail: `${labelOf(seen)} only takes text from the keyboard` })
})
