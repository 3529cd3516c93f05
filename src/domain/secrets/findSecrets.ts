import { TERMINAL_CODE } from "../terminalCodes.ts"
import { heldValues } from "./held.ts"
import { INTERRUPTION, isInterrupted, uninterrupted } from "./interruptions.ts"
import { logins } from "./logins.ts"
import { namedLiterals } from "./namedLiterals.ts"
import { privateKeys } from "./privateKeys.ts"
import { merged, type Span } from "./Span.ts"
import { tokens } from "./tokens.ts"

/** No rule finds anything in less. */
const SHORTEST_TEXT = 5

/** The colon of a marker with a digest can pass for the one before a password. */
const BEFORE_DIGEST = "[redacted:"

const inPlainText = (text: string, held: ReadonlyArray<string>) => {
  const found: Array<Span> = []
  heldValues(text, held, found)
  for (const rule of [privateKeys, tokens, logins, namedLiterals]) rule(text, found)
  return merged(found.filter(({ start }) => !text.endsWith(BEFORE_DIGEST, start)))
}

/** Moves spans from the text without its interruptions to the text with them. */
const inWholeText = (text: string, spans: ReadonlyArray<Span>) => {
  const codes = text.matchAll(INTERRUPTION)
  let [code, shift] = [codes.next().value, 0]
  const placeOf = (plain: number) => {
    for (; code !== undefined && code.index - shift <= plain; code = codes.next().value) shift += code[0].length
    return plain + shift
  }
  return spans.map(({ start, end }) => ({ start: placeOf(start), end: placeOf(end - 1) + 1 }))
}

/** Every secret in the text, in order. A terminal code may stand anywhere, also inside a secret. */
export const findSecrets = (text: string, held: ReadonlyArray<string> = []): Array<Span> => {
  if (text.length < SHORTEST_TEXT) return []
  if (!isInterrupted(text)) return inPlainText(text, held)
  const shown = inWholeText(text, inPlainText(uninterrupted(text), held))
  if (!text.includes("\x1b]")) return shown
  // A window's title and a link's address lie inside their codes.
  const inside = [...text.matchAll(TERMINAL_CODE)]
    .filter(([code]) => code[1] === "]")
    .flatMap(({ index, 0: code }) =>
      inPlainText(code.slice(0, code.endsWith("\x07") ? -1 : -2), held).map(({ start, end }) => ({
        start: index + start,
        end: index + end,
      })),
    )
  return merged([...shown, ...inside])
}
