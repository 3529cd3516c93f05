/** Seeded choices, so that a failure can be repeated. */
export const dice = (seed) => {
  let state = ((seed * 2_654_435_761) % 2_147_483_646) + 1
  const random = () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647
  const below = (bound) => Math.floor(random() * bound)
  const pick = (items) => items[below(items.length)]
  return {
    random,
    below,
    pick,
    /** A key of `weights`, as often as its value says. */
    weighted: (weights) => pick(Object.entries(weights).flatMap(([key, weight]) => Array(weight).fill(key))),
    /** Fewer than `most` of `pieces`, joined. */
    text: (pieces, most) => Array.from({ length: below(most) }, () => pick(pieces)).join(""),
  }
}
