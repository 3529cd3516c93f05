const AWKWARD = [
  ..."\0\n\r\t \"'\\/()[]{}<>*?+=,.:;#&%@|!-09e\x1b\xff",
  "\ud800",
  "\udc00",
  "\ufeff",
  "😀",
  "__proto__",
  "constructor",
  "1e999",
  "null",
]

const split = (text, { below }, longest) => {
  const from = below(text.length + 1)
  const to = from + 1 + below(longest)
  return [text.slice(0, from), text.slice(from, to), text.slice(to)]
}

/** `text` with a few parts cut, doubled or replaced. */
export const damaged = (text, roll) =>
  Array.from({ length: 1 + roll.below(4) }).reduce((current) => {
    const [before, part, after] = split(current, roll, 6)
    return (
      before +
      roll.pick(["", part + part, roll.pick(AWKWARD), part + roll.pick(AWKWARD)]) +
      (roll.below(10) === 0 ? "" : after)
    )
  }, text)

/** `text` with one part repeated until it has about `length` characters. */
export const swollen = (text, roll, length) => {
  const [before, part, after] = split(text, roll, roll.pick([1, 3, 20]))
  const end = roll.pick([after, ""])
  return {
    text: before + part.repeat(length / (part.length || 1)) + end,
    description: JSON.stringify([before, part, end]),
  }
}
