/** Where a secret lies in a text: from `start` up to, but without, `end`. */
export interface Span {
  readonly start: number
  readonly end: number
}

/** The longest secret. Nothing hides more than this at once, whatever the text looks like. */
export const MAX_SECRET_LENGTH = 32_768

/** In order, with those that overlap joined. */
export const merged = (spans: Array<Span>): Array<Span> => {
  const result: Array<Span> = []
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1)
    if (last === undefined || span.start >= last.end) result.push(span)
    else if (span.end > last.end) result[result.length - 1] = { start: last.start, end: span.end }
  }
  return result
}

/** What a sticky pattern matches at that place. */
export const matchAt = (pattern: RegExp, text: string, at: number): RegExpExecArray | null => {
  pattern.lastIndex = at
  return pattern.exec(text)
}
