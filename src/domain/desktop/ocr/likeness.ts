/** Comparisons that allow for misread letters. */
import type { Filter } from "../protocol/looks.ts"

const isDigit = (char: string | undefined) => char !== undefined && char >= "0" && char <= "9"

/** Whether `text` holds `wanted` with at most one character in four misread. Another digit is another number. */
export const nearlyHolds = (text: string, wanted: string): boolean => {
  const [shown, sought] = [text.toLowerCase().replaceAll(" ", ""), wanted.toLowerCase().replaceAll(" ", "")]
  const allowed = sought.length >> 2
  let costs = Array.from({ length: sought.length + 1 }, (_, length) => length)
  for (let at = 0; at < shown.length; at++) {
    const next = [0]
    for (let n = 0; n < sought.length; n++) {
      const isOtherNumber = isDigit(shown[at]) && isDigit(sought[n])
      const swap = shown[at] === sought[n] ? 0 : isOtherNumber ? Infinity : 1
      const skip = isDigit(sought[n]) ? Infinity : 1
      next.push(Math.min(costs[n]! + swap, costs[n + 1]! + 1, next[n]! + skip))
    }
    if (next.at(-1)! <= allowed) return true
    costs = next
  }
  return false
}

/** In most interface fonts I and l are the same pixels. No escape or class of a selector's expression has either. */
export const withLookAlikes = (filter: Filter): Filter => ({
  ...filter,
  ...(filter.name !== undefined && { name: filter.name.replace(/[Il]/g, "[Il]") }),
})
