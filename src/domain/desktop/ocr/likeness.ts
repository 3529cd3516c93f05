/** Comparisons that allow for misread letters. */
import type { Span } from "../../secrets/Span.ts"
import type { Filter } from "../protocol/looks.ts"

// Lower case must not change the length, which it does for a dotted capital I.
const plain = (text: string) => text.replaceAll("İ", "i").toLowerCase().replaceAll(" ", "")

/** Where a text with no spaces holds `wanted` with at most one character in four misread, added or lost. */
export const placesNear = (text: string, wanted: string): Array<Span> => {
  const [shown, sought] = [plain(text), plain(wanted)]
  const allowed = sought.length >> 2
  if (shown.length < sought.length - allowed) return []
  // Of one piece more than there are errors, one is whole. Most texts fail this quick test.
  const length = Math.floor(sought.length / (allowed + 1))
  const pieces = Array.from({ length: allowed + 1 }, (_, n) => sought.slice(n * length, (n + 1) * length))
  if (!pieces.some((piece) => shown.includes(piece))) return []
  const costs = Array.from({ length: sought.length + 1 }, (_, length) => length)
  const places: Array<Span> = []
  let [least, earlier] = [Infinity, 0]
  for (let at = 0; at < shown.length; at++) {
    for (let [n, diagonal] = [1, 0]; n <= sought.length; n++) {
      const swapped = diagonal + Number(shown[at] !== sought[n - 1])
      diagonal = costs[n]!
      costs[n] = Math.min(swapped, diagonal + 1, costs[n - 1]! + 1)
    }
    const cost = costs.at(-1)!
    if (cost > allowed) [least, earlier] = [Infinity, places.length]
    if (cost > Math.min(allowed, least)) continue
    // Of neighbouring ends, those with the fewest errors count.
    if (cost < least) places.length = earlier
    places.push({ start: Math.max(0, at + 1 - sought.length), end: at + 1 })
    least = cost
  }
  return places
}

export const nearlyHolds = (text: string, wanted: string): boolean =>
  plain(wanted) === "" || placesNear(text, wanted).length > 0

/** Those that could be `wanted` misread, the nearest in length first. */
export const nearestTo = <A extends { readonly name: string }>(wanted: string, all: ReadonlyArray<A>): Array<A> =>
  all
    .filter(({ name }) => nearlyHolds(asDigits(name), asDigits(wanted)))
    .toSorted((a, b) => Math.abs(a.name.length - wanted.length) - Math.abs(b.name.length - wanted.length))

const SHORTEST_END = 8

const numbersIn = (text: string) => text.match(/\d+/g) ?? []

/** Whether a line could be `wanted` misread. One that has as many numbers, and others, is another text: "3 left" after "4 left". */
export const mayBeMisread = (line: string, wanted: string): boolean => {
  const [shown, sought] = [numbersIn(line), numbersIn(wanted)]
  const hasOtherNumber = shown.length >= sought.length && sought.some((number) => !line.includes(number))
  return !hasOtherNumber && nearlyHolds(line, wanted)
}

const asDigits = (text: string) => plain(text).replace(/[li|]/g, "1").replaceAll("o", "0")

/** Whether a field could hold `typed`. It shows only the end of a long text, and a digit is seldom read as another. */
export const mayShow = (shown: string, typed: string): boolean => {
  const { length } = plain(shown)
  const end = length >= SHORTEST_END ? plain(typed).slice(-length) : plain(typed)
  // Its first character may be half out of sight.
  const numbers = numbersIn(end.length < plain(typed).length ? end.slice(1) : end)
  return (
    nearlyHolds(asDigits(shown), asDigits(end)) &&
    numbers.every((number) => number.length < 2 || asDigits(shown).includes(number))
  )
}

/** The same for texts that differ only in what a picture does not tell apart. No letter or digit is forgiven beyond that. */
export const asSeen = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[l|]/g, "i")
    .replace(/(?<!\d),|,(?!\d)|。/g, ".")
    .replace(/["'‘’“”`]+/g, "'")
    .replace(/(?<!\d)\s|\s(?!\d)/g, "")

/**
 * An icon or a bullet before a text is often read as one sign, or as a Chinese character. Among Chinese `names` that
 * may well be a word, as in "非 VIP".
 */
export const withoutIconAmong = (names: ReadonlyArray<string>): ((name: string) => string) => {
  const isChinese = names.filter((name) => /\p{Script=Han}{2}/u.test(name)).length > names.length / 10
  const icon = isChinese ? /^[^\p{L}\p{N}] (?=\p{L})/u : /^(?:[^\p{L}\p{N}] (?=\p{L})|\p{Script=Han} ?(?=[A-Za-z]))/u
  return (name) => name.replace(icon, "")
}

/** In most interface fonts I and l are the same pixels. No escape or class of a selector's expression has either. */
export const withLookAlikes = (filter: Filter): Filter => ({
  ...filter,
  ...(filter.name !== undefined && { name: filter.name.replace(/[Il]/g, "[Il]") }),
})
