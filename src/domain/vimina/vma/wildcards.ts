const evenedOut = (text: string) => text.replace(/\s+/g, " ").trim().toLowerCase()

/** Whether `pattern` is the whole of `text`, in any case and spacing. A `*` in it stands for any text. */
export const fitsPattern = (pattern: string, rawText: string): boolean => {
  const text = evenedOut(rawText)
  const [first = "", ...rest] = evenedOut(pattern).split("*")
  const last = rest.pop()
  if (last === undefined) return text === first
  if (!text.startsWith(first)) return false
  let at = first.length
  for (const part of rest) {
    const found = text.indexOf(part, at)
    if (found < 0) return false
    at = found + part.length
  }
  return text.length - last.length >= at && text.endsWith(last)
}

/** A part that every text that fits has in it. */
export const longestWordOf = (pattern: string): string =>
  pattern.split(/[\s*]+/).reduce((longest, word) => (word.length > longest.length ? word : longest))
