import { findSecrets } from "../secrets/findSecrets.ts"
import { MARKER, redact, redactLabelled } from "../secrets/redact.ts"
import { redactScreen, TERMINAL } from "./terminal.ts"
import type { Rect } from "./protocol/shapes.ts"

/**
 * Controls, line separators and the marks that reorder text: each could forge a line of a tree or of a question, so a
 * run of them is shown as a space. This is the inside of a character class, which .NET reads alike.
 */
export const INVISIBLE = String.raw`\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069`
const invisible = new RegExp(`[${INVISIBLE}]+`, "g")

const oneLine = (text: string) => redact(text).replace(invisible, " ").trim()

/** At most `maxLength` UTF-16 units from the start, never half a character. */
export const headOf = (text: string, maxLength: number): string =>
  text.slice(0, maxLength).replace(/[\ud800-\udbff]$/, "")

/** A title, name or value as one redacted line of at most `maxLength` characters. */
export const cleanLabel = (text: string, maxLength: number): string => {
  const line = oneLine(text)
  return line.length <= maxLength ? line : `${headOf(line, maxLength - 1)}…`
}

/** Like `cleanLabel`, but a line break stays apart from a space. */
export const cleanValue = (text: string, maxLength: number): string =>
  cleanLabel(
    redact(text)
      .trim()
      .replace(/\r\n|[\r\n]/g, " ⏎ "),
    maxLength,
  )

/** Hides the cells of a row, whose first cell may name a secret, as a registry value's name does. */
export const redactRow = ([first = "", ...rest]: ReadonlyArray<string>): Array<string> => {
  const hidden = redactLabelled(first, rest.map((cell) => cell.replaceAll("\t", " ")).join("\t")).split("\t")
  return [first, ...rest.map((_, index) => hidden[index] ?? MARKER)]
}

/** An element's name counts as the label of its value. A list row's value is its other cells. */
export const redactValue = (
  { controlType, name }: { readonly controlType: string; readonly name: string },
  value: string,
): string =>
  controlType === "ListItem"
    ? redactRow([name, ...value.split(" | ")])
        .slice(1)
        .join(" | ")
    : controlType === TERMINAL
      ? redactScreen(value)
      : redactLabelled(name, value)

/** Like `cleanLabel`, but keeps the tail, where a path's file name is. */
export const cleanPath = (path: string, maxLength: number): string => {
  const line = oneLine(path)
  return line.length <= maxLength ? line : `…${line.slice(1 - maxLength).replace(/^[\udc00-\udfff]/, "")}`
}

/** In double quotes, so that text from the screen cannot pass for the words around it. */
export const quoted = (label: string): string => `"${label.replaceAll('"', '\\"')}"`

const MAX_QUOTED = 120

export const quotedLabel = (text: string): string => quoted(cleanLabel(text, MAX_QUOTED))

/** For errors, such as `Button "Save"`. */
export const elementLabel = (element: {
  readonly controlType: string
  readonly name: string
  readonly automationId?: string
}): string => {
  const { controlType, name, automationId = "" } = element
  if (name !== "") return `${controlType} ${quotedLabel(name)}`
  return /^[\w.-]{1,60}$/.test(automationId) ? `${controlType} #${redact(automationId)}` : controlType
}

export const pointText = ({ x, y }: { readonly x: number; readonly y: number }): string => `(${x}, ${y})`

export const rectText = ({ x, y, width, height }: Rect): string => `@${x},${y} ${width}x${height}`

/** Text of any number of lines, redacted and then cut. */
export const cleanText = (raw: string, maxLength: number) => {
  const text = redact(raw)
  return { text: headOf(text, maxLength), truncated: text.length > maxLength }
}

/**
 * A selection by itself may not look like a secret, so it is judged where it stands in the whole text. `undefined`
 * when it is not in there.
 */
export const selectionIn = (rawText: string, rawSelection: string): string | undefined => {
  const [text = "", selection = ""] = [rawText, rawSelection].map((raw) => raw.replace(/\r\n?/g, "\n"))
  if (!text.includes(selection)) return undefined
  const secrets = findSecrets(text)
  const touching = secrets.map(({ start, end }) => {
    const at = text.indexOf(selection, Math.max(0, start - selection.length + 1))
    return at >= 0 && at < end ? at : -1
  })
  const from = touching.find((at) => at >= 0)
  if (from === undefined) return rawSelection
  return secrets
    .filter(({ start, end }) => end > from && start < from + selection.length)
    .reduceRight(
      (rest, { start, end }) => rest.slice(0, Math.max(0, start - from)) + MARKER + rest.slice(end - from),
      selection,
    )
}

export const namesPassword = (words: string): boolean => /pass(word|wd|phrase|code)|pwd|\bpin\b|密码|口令/i.test(words)

/** Stands in a question for text that may be a password. Its shape shows, so that a command or a move to another field cannot pass for one. */
export const maskedText = (text: string): string =>
  `(hidden, since it may go to a password field) ${JSON.stringify(text.replace(/[^\t\r\n]/gu, "•"))}`
