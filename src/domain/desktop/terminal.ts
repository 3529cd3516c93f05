/** The text of a console or terminal. Its news is at the end, so that is the part which is kept and compared. */
import { findSecrets } from "../secrets/findSecrets.ts"
import { withMarkers } from "../secrets/redact.ts"

export const TERMINAL = "Terminal"
/** How much of the text a driver gives as the value, whatever the request's limit. */
export const TERMINAL_VALUE_LENGTH = 16_000
export const UNKNOWN_CELL = "\ufffd"
const [SHOWN_LINES, SHOWN_LENGTH] = [50, 4000]

export const isTerminal = ({ controlType }: { readonly controlType: string }): boolean => controlType === TERMINAL

/** The whole lines at the end that fit in `maxLength`, without the blanks that pad a screen. */
export const endOf = (screen: string, maxLength: number): string => {
  const text = screen
    .split(/\r\n|[\r\n]/)
    .map((line) => line.trimEnd())
    .join("\n")
    .trimEnd()
  if (text.length <= maxLength) return text
  const lineEnd = text.indexOf("\n", text.length - maxLength - 1)
  return text.slice(lineEnd < 0 ? -maxLength : lineEnd + 1).replace(/^[\udc00-\udfff]/, "")
}

/** A grid does not say where a line was wrapped. A row that is full is taken to go on, so that a secret stays in one piece. */
export const unwrapped = (rows: ReadonlyArray<string>): string =>
  rows.map((row) => (/[ \u2500-\u259f]$/.test(row) ? `${row}\n` : row)).join("")

/** Also hides the rest of a private key whose first line has scrolled away. */
export const redactScreen = (text: string): string => {
  const [, edge, kind] = /-----(BEGIN|END)( [A-Z\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----)/.exec(text) ?? []
  const opening = edge === "END" ? `-----BEGIN${kind}\n` : ""
  return withMarkers(opening + text, findSecrets(opening + text), {}, opening.length)
}

// Each could forge a line of a result.
const invisible = /[^\P{Cc}\n]|[\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu

/** What a read shows of a text that has been redacted. */
export const shownLines = (text: string): string =>
  endOf(text, SHOWN_LENGTH).split("\n").slice(-SHOWN_LINES).join("\n").replace(invisible, " ")

/**
 * The lines of `now` from the first one that `before` did not have, however far the screen has scrolled. `isWhole` is
 * false when no old line is left to show that nothing came in between.
 */
export const newLines = (before: string, now: string) => {
  const [old, lines] = [before.split("\n"), now.split("\n")]
  const keptFrom = (start: number) => {
    const kept = old.slice(start).findIndex((line, index) => line !== lines[index])
    // What has scrolled keeps all its lines but the last, which may have been written on.
    return kept < 0 ? old.length - start : start === 0 || start + kept === old.length - 1 ? kept : 0
  }
  const kept = Math.min(Math.max(...old.map((_, start) => keptFrom(start))), lines.length - 1)
  return { lines: lines.slice(kept), isWhole: kept > 0 || !isFull(now) }
}

/** There may be more above these lines. */
export const isFull = (shown: string): boolean =>
  shown.split("\n").length === SHOWN_LINES || shown.length > SHOWN_LENGTH / 2
