/** Terminals and pictures mark no field as a password, so it is told by what the screen asks for and what it echoes. */
import { namesPassword } from "../labels.ts"
import { nearlyHolds } from "../ocr/likeness.ts"
import type { Element } from "../protocol/shapes.ts"
import { isTerminal } from "../terminal.ts"

type Shown = Pick<Element, "controlType" | "name" | "states" | "rect" | "value">

/** A field shows only the end of a long text. */
const SHOWN_END = 12

const isPictured = ({ states }: Shown) => states.includes("ocr")
export const marksNoPasswords = (element: Shown): boolean => isTerminal(element) || isPictured(element)

const lastLineOf = (elements: ReadonlyArray<Shown>) => {
  const terminal = elements.find(isTerminal)
  if (terminal) return (terminal.value ?? "").trimEnd().split("\n").at(-1)!
  const texts = elements.filter((element) => isPictured(element) && element.controlType === "Text")
  const top = Math.max(...texts.map(({ rect }) => rect.y))
  const row = texts.filter(({ rect }) => rect.y + rect.height > top)
  return row.map(({ name }) => name).join(" ")
}

/** A picture may have the cursor after the prompt. */
export const waitsForCommand = (elements: ReadonlyArray<Shown>): boolean => /[$#%>][\s■]*$/.test(lastLineOf(elements))

export const asksForPassword = (elements: ReadonlyArray<Shown>): boolean =>
  (namesPassword(lastLineOf(elements)) && !waitsForCommand(elements)) ||
  elements.some((element) => isPictured(element) && element.controlType === "Edit" && namesPassword(element.name))

/** Other text can go unseen too, since a picture is not read in every script and a command may clear the screen. */
export const looksLikePassword = (text: string): boolean => /^[!-~]{4,}[\r\n]*$/.test(text)

export const echoes = (elements: ReadonlyArray<Shown>, text: string): boolean =>
  elements.some(({ name, value = name }) => nearlyHolds(value, text.trimEnd().slice(-SHOWN_END)))
