/** The longest path or command line that Windows takes. */
const MAX_TEXT = 32_767
/** Keys that carry a document. A file's content is further held to `maxFilesystemTransferBytes`. */
const MAX_DOCUMENT = new Map([
  ["text", 16_000_000],
  ["script", 16_000_000],
  ["content", 140_000_000],
])
const MAX_ALL_TEXTS = 16_000_000
const MAX_KEY = 256
const MAX_VALUES = 250_000
const MAX_DEPTH = 16

/** Why a tool's input is too large to look at, if it is. It reads no more of the input than the limits allow. */
export const sizeProblem = (input: unknown): string | undefined => {
  let values = 0
  let characters = 0

  const problemIn = (value: unknown, name: string, depth: number): string | undefined => {
    if (typeof value === "string") {
      const limit = (depth === 1 && MAX_DOCUMENT.get(name)) || MAX_TEXT
      if (value.length > limit) return `a text in "${name}" has ${value.length} characters, and the limit is ${limit}.`
      if (limit === MAX_TEXT) characters += value.length
      return characters > MAX_ALL_TEXTS
        ? `its texts have over ${MAX_ALL_TEXTS} characters in all. Split the call.`
        : undefined
    }
    if (typeof value !== "object" || value === null) return undefined
    if (depth > MAX_DEPTH) return `"${name}" is nested more than ${MAX_DEPTH} deep.`
    const keys = Array.isArray(value) ? undefined : Object.keys(value)
    const parts: ReadonlyArray<unknown> = Array.isArray(value) ? value : Object.values(value)
    if ((values += parts.length) > MAX_VALUES)
      return `"${name}" brings the input to over ${MAX_VALUES} values. Split the call.`
    if (keys?.some((key) => key.length > MAX_KEY)) return `a key in "${name}" has over ${MAX_KEY} characters.`
    for (const [place, part] of parts.entries()) {
      const problem = problemIn(part, keys?.[place] ?? name, depth + 1)
      if (problem) return problem
    }
    return undefined
  }

  return problemIn(input, "input", 0)
}
