/** Whether `*` and `?` in `pattern` can stand for parts of `text`. Never worse than pattern length times text length. */
export const matchesWildcard = (pattern: string, text: string): boolean => {
  let at = 0
  let star = -1
  let starredUpTo = 0
  for (let position = 0; position < text.length;) {
    if (pattern[at] === "*") {
      star = at++
      starredUpTo = position
    } else if (pattern[at] === "?" || pattern[at] === text[position]) {
      at++
      position++
    } else if (star >= 0) {
      at = star + 1
      position = ++starredUpTo
    } else return false
  }
  while (pattern[at] === "*") at++
  return at === pattern.length
}

/** OpenSSH's rule for a list of host patterns: one matches, and none that starts with `!` does. Case is ignored. */
export const matchesHostPatterns = (patterns: ReadonlyArray<string>, host: string): boolean => {
  const matching = patterns.filter((pattern) =>
    matchesWildcard(pattern.replace(/^!/, "").toLowerCase(), host.toLowerCase()),
  )
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith("!"))
}
