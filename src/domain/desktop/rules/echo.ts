/** Typed text is taken for no password only on evidence: it went where none is asked for, or the window then showed it. */
import { nearlyHolds } from "../ocr/likeness.ts"
import type { Rect } from "../protocol/shapes.ts"
import { isTerminal, shownLines } from "../terminal.ts"
import { mayBePassword } from "./delivery.ts"
import { asksForPassword, isPictured, marksNoPasswords, type Shown, waitsForCommand } from "./passwordPrompts.ts"

/** Where typed text will go. */
export interface Focus {
  readonly element?: Shown | undefined
  readonly mayBePassword: boolean
  /** What the window shows, as far as that was read. */
  readonly shown: ReadonlyArray<Shown>
  /** Input has been sent since, so its last line may be the prompt no more. */
  readonly isOutdated?: boolean
}

export interface Typed {
  readonly windowId: number
  readonly text: string
  readonly isKey?: boolean
  readonly before: Focus
  /** The focused element as it was read back. */
  readonly after?: Shown | undefined
  /** The field of a picture that it was aimed at. */
  readonly within?: Rect | undefined
}

/** `unseen`: nothing says that the text is a password, and nothing shows that it is none. */
export type Arrival = "plain" | "password" | "unseen"

/** A field shows only the end of a long text. */
const SHOWN_END = 12

export const isPlainField = (element: Shown | undefined): boolean =>
  element !== undefined &&
  !marksNoPasswords(element) &&
  !mayBePassword(element) &&
  element.patterns.some((pattern) => pattern === "value" || pattern === "text")

/** An app may put dots into a field without marking it, and leave the last character for a moment. */
export const isMasked = (after: Shown | undefined, text: string): boolean => {
  const value = after?.value?.trim() ?? ""
  return after?.states.includes("password") || (/^[*•●·∙]{2,}.?$/u.test(value) && !text.includes(value))
}

/** What is typed at such a prompt is a password, even if the same word then appears. */
export const isAtPasswordPrompt = ({ element, shown, isOutdated }: Focus): boolean =>
  element?.states.includes("password") || (!isOutdated && asksForPassword(shown.filter(isTerminal)))

/** A single key may be a shortcut, which nothing echoes. A tree would have marked a field for passwords. */
const takesPlainKeys = (focus: Focus) => {
  const { element, shown } = focus
  const known = element ? [element, ...shown] : shown
  return !focus.mayBePassword && known.length > 0 && !known.some(marksNoPasswords)
}

/** Tab and Enter lead to another field or prompt, so what follows them is judged by itself. */
export const partsToSee = ({ text, isKey, before }: Typed): Array<string> => {
  if (isKey && takesPlainKeys(before)) return []
  const { element, shown, isOutdated } = before
  const isField = isPlainField(element)
  const parts = text.split(isField && element!.controlType === "Document" ? "\t" : /[\t\r\n]/)
  // A command may clear the screen before its echo is read.
  return parts.slice(isField || (!isOutdated && waitsForCommand(shown)) ? 1 : 0).filter((part) => part.trim() !== "")
}

const packed = (text: string) => text.replace(/\s/g, "")
const textOf = ({ name, value = name, ...element }: Shown) => packed(isTerminal(element) ? shownLines(value) : value)

/** Gives the number of places at which the elements show a text. */
const tally = (elements: ReadonlyArray<Shown>) => {
  const exact = elements.flatMap((element) => (isPictured(element) ? [] : [textOf(element)])).join("\n")
  const pictured = elements.filter(isPictured).map(textOf)
  return (text: string) => exact.split(text).length - 1 + pictured.filter((line) => nearlyHolds(line, text)).length
}

/** In more places than before, since "password1" nearly stands in its own prompt. */
export const echoes = (before: ReadonlyArray<Shown>, now: ReadonlyArray<Shown>, parts: ReadonlyArray<string>) => {
  const [was, is] = [tally(before), tally(now)]
  return parts.map((part) => packed(part).slice(-SHOWN_END)).every((end) => is(end) > was(end))
}

/** For text that was not shown. One that fills several fields is no single secret. */
export const hiddenAs = ({ text, before }: Typed): Arrival =>
  before.mayBePassword && !/[\t\r\n]/.test(text.trimEnd()) ? "password" : "unseen"
