/** Terminals and pictures mark no field as a password, so it is told by what the screen asks for. */
import { namesPassword } from "../labels.ts"
import type { Element } from "../protocol/shapes.ts"
import { isTerminal } from "../terminal.ts"

export type Shown = Pick<Element, "controlType" | "name" | "states" | "rect" | "value" | "patterns" | "traits">

export const isPictured = ({ states }: Shown) => states.includes("ocr")
export const marksNoPasswords = (element: Shown): boolean => isTerminal(element) || isPictured(element)

const lastLineOf = (elements: ReadonlyArray<Shown>) => {
  const terminal = elements.find(isTerminal)
  if (terminal) return (terminal.value ?? "").trimEnd().split("\n").at(-1)!
  const texts = elements.filter((element) => isPictured(element) && element.controlType === "Text")
  const top = Math.max(...texts.map(({ rect }) => rect.y))
  const row = texts.filter(({ rect }) => rect.y + rect.height > top)
  return row.map(({ name }) => name).join(" ")
}

/** As `~$`, `host%`, `root#`, `C:\>` and `>>>` are, and `Key>` and `Card #` are not. */
const SHELL_PROMPT = /(?:\$|(?<!\d)%|(?<![a-z] )#|[\\/][^\\/>]{0,200}>|>>>)$/i

/** A picture may have the cursor after the prompt. */
export const waitsForCommand = (elements: ReadonlyArray<Shown>): boolean =>
  SHELL_PROMPT.test(lastLineOf(elements).replaceAll("■", "").trimEnd())

export const asksForPassword = (elements: ReadonlyArray<Shown>): boolean =>
  (namesPassword(lastLineOf(elements)) && !waitsForCommand(elements)) ||
  elements.some((element) => isPictured(element) && element.controlType === "Edit" && namesPassword(element.name))
