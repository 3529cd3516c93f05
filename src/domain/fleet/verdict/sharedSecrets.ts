// An agent hides the values that it holds, and another agent may print the same value without knowing it for a secret.
// The digest in the first one's marker finds the value in the other's text, so that it can be hidden there too.
import { KEYED_MARKER, secretDigest } from "../../secrets/redact.ts"
import { withoutEscapes } from "../terminalText.ts"

const MAX_DIGESTS = 64
const MAX_SECRET_CHARS = 4096
/** Digests to try for one marker in one text, and for a whole run. */
const MAX_TRIES = { one: 20_000, all: 200_000 }

/** Where a marker stands: its line, and the character on each side of it, or "" at an end of the line. */
interface Sighting {
  readonly lines: ReadonlyArray<string>
  readonly place: number
  readonly before: string
  readonly after: string
}

const linesOf = (text: string) => withoutEscapes(text).split(/\r?\n/)

const sightingsIn = (texts: ReadonlyArray<string>) => {
  const byDigest = new Map<string, Sighting>()
  for (const text of texts.filter((one) => one.includes("[redacted:"))) {
    const lines = linesOf(text)
    for (const [place, line] of lines.entries()) {
      for (const { 0: marker, 1: digest = "", index } of line.matchAll(KEYED_MARKER)) {
        if (byDigest.size === MAX_DIGESTS) return byDigest
        if (!byDigest.has(digest))
          byDigest.set(digest, {
            lines,
            place,
            before: line[index - 1] ?? "",
            after: line[index + marker.length] ?? "",
          })
      }
    }
  }
  return byDigest
}

/** The parts of `lines` that stand as the marker does, from the lines that its own text lacks, the nearest first. */
function* candidates({ lines: own, place, before, after }: Sighting, lines: ReadonlyArray<string>) {
  const known = new Set(own)
  for (let distance = 0; distance <= Math.max(place, lines.length); distance++) {
    for (const line of new Set([lines[place + distance], lines[place - distance]])) {
      if (line === undefined || known.has(line)) continue
      for (let start = 0; start < (before === "" ? 1 : line.length); start++) {
        if ((line[start - 1] ?? "") !== before) continue
        const last = Math.min(line.length, start + MAX_SECRET_CHARS)
        for (let end = start + 1; end <= last; end++) if ((line[end] ?? "") === after) yield line.slice(start, end)
      }
    }
  }
}

/** The values that are hidden in some of these texts and stand in the clear in others. */
export const sharedSecrets = (texts: ReadonlyArray<string>, key: string): Array<string> => {
  const distinct = [...new Set(texts)]
  let left = MAX_TRIES.all
  const valueIn = (text: string, digest: string, sighting: Sighting) => {
    if (left <= 0 || text.includes(digest)) return undefined
    const stop = Math.max(0, left-- - MAX_TRIES.one)
    for (const candidate of candidates(sighting, linesOf(text))) {
      if (secretDigest(candidate, key) === digest) return candidate
      if (--left <= stop) break
    }
    return undefined
  }
  return [...sightingsIn(distinct)].flatMap(([digest, sighting]) => {
    for (const text of distinct) {
      const value = valueIn(text, digest, sighting)
      if (value !== undefined) return [value]
    }
    return []
  })
}
