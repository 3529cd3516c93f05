/** The values that this process holds or withholds, which are hidden wherever they appear. */
import type { Span } from "./Span.ts"
import { isOrdinary } from "./values.ts"

/** A model can bring a new password with each call, so the oldest go past this many. */
const MAX_HELD = 2000

/** Each line of the value that is worth hiding, as it is and as JSON, a URL and `base64` write it. */
const spellingsOf = (value: string) =>
  value
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => !isOrdinary(line) && !line.startsWith("-----"))
    .flatMap((line) => [
      line,
      JSON.stringify(line).slice(1, -1),
      encodeURIComponent(line.toWellFormed()),
      // The last characters depend on what follows the value.
      Buffer.from(line)
        .toString("base64")
        .slice(0, Math.floor((Buffer.byteLength(line) * 4) / 3)),
    ])

// One set for the process: a secret of one conversation or toolset is no less secret in another's output.
const held = new Set<string>()

/** From now on every `redact` hides these. Short and ordinary values are passed over, because any text may hold them. */
export const holdSecrets = (values: Iterable<string | undefined>): void => {
  for (const value of values) for (const spelling of spellingsOf(value ?? "")) held.add(spelling)
  for (const oldest of [...held].slice(0, -MAX_HELD)) held.delete(oldest)
}

export const heldSecrets = (): Array<string> => [...held]

export const forgetSecrets = (): void => held.clear()

export const heldValues = (text: string, more: ReadonlyArray<string>, found: Array<Span>): void => {
  for (const value of more.length === 0 ? held : new Set([...held, ...more.flatMap(spellingsOf)]))
    for (let start = text.indexOf(value); start !== -1; start = text.indexOf(value, start + value.length))
      found.push({ start, end: start + value.length })
}
