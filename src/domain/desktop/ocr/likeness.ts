/** Comparisons that allow for misread letters. */
import type { Filter } from "../protocol/looks.ts"

const plain = (text: string) => text.toLowerCase().replaceAll(" ", "")

/** Whether `text` holds `wanted` with at most one character in four misread, added or lost. */
export const nearlyHolds = (text: string, wanted: string): boolean => {
  const [shown, sought] = [plain(text), plain(wanted)]
  const allowed = sought.length >> 2
  if (shown.length < sought.length - allowed) return false
  // Of one piece more than there are errors, one is whole. Most texts fail this quick test.
  const length = Math.floor(sought.length / (allowed + 1))
  const pieces = Array.from({ length: allowed + 1 }, (_, n) => sought.slice(n * length, (n + 1) * length))
  if (!pieces.some((piece) => shown.includes(piece))) return false
  const costs = Array.from({ length: sought.length + 1 }, (_, length) => length)
  for (let at = 0; at < shown.length && costs.at(-1)! > allowed; at++) {
    for (let [n, diagonal] = [1, 0]; n <= sought.length; n++) {
      const swapped = diagonal + Number(shown[at] !== sought[n - 1])
      diagonal = costs[n]!
      costs[n] = Math.min(swapped, diagonal + 1, costs[n - 1]! + 1)
    }
  }
  return costs.at(-1)! <= allowed
}

const numbersIn = (text: string) => text.match(/\d+/g) ?? []

/** Whether a line could be `wanted` misread. One that has as many numbers, and others, is another text: "3 left" after "4 left". */
export const mayBeMisread = (line: string, wanted: string): boolean => {
  const [shown, sought] = [numbersIn(line), numbersIn(wanted)]
  const hasOtherNumber = shown.length >= sought.length && sought.some((number) => !line.includes(number))
  return !hasOtherNumber && nearlyHolds(line, wanted)
}

/** In most interface fonts I and l are the same pixels. No escape or class of a selector's expression has either. */
export const withLookAlikes = (filter: Filter): Filter => ({
  ...filter,
  ...(filter.name !== undefined && { name: filter.name.replace(/[Il]/g, "[Il]") }),
})
