import { distance } from "fastest-levenshtein"

const MAX_LENGTH = 64
const fold = (name: string) => name.slice(0, MAX_LENGTH).toLowerCase().replace(/[-_]/g, "")

/** The candidate that `word` is probably a misspelling of. */
export const nearest = (word: string, candidates: ReadonlyArray<string>): string | undefined => {
  const [best] = candidates
    .map((candidate) => ({ candidate, edits: distance(fold(word), fold(candidate)) }))
    .toSorted((a, b) => a.edits - b.edits)
  return best && best.edits <= Math.max(2, best.candidate.length * 0.4) ? best.candidate : undefined
}
