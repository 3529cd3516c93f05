import { printable } from "../terminalText.ts"

/** Markup that is known to be ours. Only `markup` makes it. */
class Markup {
  readonly text: string
  constructor(text: string) {
    this.text = text
  }
}

export type Content = Markup | string | number | false | undefined | ReadonlyArray<Content>

const written = (content: Content): string => {
  if (content === false || content === undefined) return ""
  if (content instanceof Markup) return content.text
  if (typeof content === "object") return content.map(written).join("")
  return printable(String(content).toWellFormed()).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
}

/** A template for HTML and XML in which every value is text, unless it came from `markup` itself. */
export const markup = (parts: TemplateStringsArray, ...values: ReadonlyArray<Content>): Markup =>
  new Markup(parts.map((part, place) => part + written(values[place])).join(""))
