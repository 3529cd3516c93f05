/** How text gets into a field that only a picture shows. It is sent and never confirmed: a misread letter would pass for a right one. */
import { NeedsRealInput, Unsupported } from "../errors.ts"
import { elementLabel } from "../labels.ts"
import type { Call } from "../protocol/calls.ts"
import type { Element } from "../protocol/shapes.ts"
import type { InputMode, StepOf } from "../steps.ts"
import { isTerminal } from "../terminal.ts"
import { cannotReplace } from "./typing.ts"

const press = (name: string, ...modifiers: Array<"shift" | "ctrl">): Call => ({
  kind: "key",
  chord: { modifiers, key: { name } },
})

export const END_OF_LINE = press("End")
/** Ctrl+A selects nothing in Tk or in a terminal. */
export const SELECT_LINE = press("Home", "shift")
/** For a field that has Emacs's keys and no selecting by key, as Athena's. */
export const KILL_LINE = press("K", "ctrl")

const objection = ({ text, secret, byPattern, mode }: StepOf<"type">, field: Element | undefined) => {
  if (field && (field.controlType !== "Edit" || byPattern)) {
    return `${elementLabel(field)} was read from the picture, and ${byPattern ? "has no patterns" : "does not look like a field"}. Click where the text goes, then type with no element.`
  }
  if (!field && mode !== "insert")
    return "This window does not say which field has the focus, so only mode: insert works without an element."
  if (secret === "password field") {
    return "Nothing was typed: a picture cannot show that a field is a password field, and that secret goes only into one unless its config says anyField."
  }
  if (field && /\p{Cc}/u.test(text)) {
    return `Nothing was typed: ${elementLabel(field)} holds one line, and a line break or Tab in the text would send the form or leave the field.`
  }
  return secret && /[\t\r\n]/.test(text)
    ? "Nothing was typed: a Tab or Enter in the text could send its secret to another field."
    : undefined
}

/** The calls that put the caret in place, and those that type. If it `replaces`, the old text must go in between. Without `field`, the text goes wherever the focus is. */
export const typeInPicture = (
  step: StepOf<"type">,
  input: InputMode,
  field: Element | undefined,
): Unsupported | NeedsRealInput | { aiming: Array<Call>; replaces: boolean; typing: Array<Call> } => {
  const { text, mode } = step
  if (field && isTerminal(field) && !step.byPattern) {
    // A click would be input for a program that follows the mouse, and the window has nothing else to focus.
    return mode === "replace" ? cannotReplace() : typeInPicture({ ...step, mode: "insert" }, input, undefined)
  }
  const detail = objection(step, field)
  if (detail !== undefined) return new Unsupported({ detail })
  if (input === "background") return new NeedsRealInput({ detail: "this window only takes text from the keyboard" })
  const replaces = mode === "replace" || mode === "fill"
  const aiming: Array<Call> = [
    ...(field ? [{ kind: "click", button: "left", count: 1, modifiers: [] } as const] : []),
    ...(mode === "insert" ? [] : [END_OF_LINE]),
  ]
  const typing: Array<Call> = [replaces && text === "" ? press("Delete") : { kind: "text", text }]
  return { aiming, replaces, typing }
}
