// Reads from a file's source the node:test tests that it declares wherever it loads. A test in any doubt is left out.

const CLOSING: Record<string, string> = { "(": ")", "[": "]", "{": "}" }
const BEFORE_PATTERN = /(?:[(,=:[!&|?{;>]|\breturn) ?$/

/** Past the string, the piece of a template or the regular expression that starts at `from`. */
const endOfLiteral = (source: string, from: number, quote: string) => {
  let inClass = false
  for (let at = from + 1; at < source.length; at++) {
    const char = source[at]
    if (char === "\\") at++
    else if (quote === "/" && (char === "[" || char === "]")) inClass = char === "["
    else if (char === quote && !inClass) return at + 1
    else if (quote === "`" && source.startsWith("${", at)) return at + 2
    else if (quote !== "`" && char === "\n") break
  }
  return undefined
}

/** The source with blanks for comments, literals and all that brackets hold. Undefined if its brackets do not pair. */
const topLevelOf = (source: string) => {
  const open: Array<string> = []
  let [top, recent] = ["", ";"]
  for (let at = 0; at < source.length;) {
    const char = source[at]!
    const commentEnd = char === "/" ? { "/": "\n", "*": "*/" }[source[at + 1] ?? ""] : undefined
    const inTemplate = char === "}" && open.at(-1) === "`"
    let [end, kept] = [at + 1, false]
    if (commentEnd !== undefined || (at === 0 && char === "#")) {
      const found = source.indexOf(commentEnd ?? "\n", at + 2)
      end = found < 0 ? source.length : found + (commentEnd === "*/" ? 2 : 0)
    } else if (inTemplate || "\"'`".includes(char) || (char === "/" && BEFORE_PATTERN.test(recent))) {
      const quote = inTemplate ? open.pop()! : char
      const found = endOfLiteral(source, at, quote)
      if (found === undefined) return undefined
      if (source[found - 1] === "{") open.push("`")
      ;[end, recent] = [found, '"']
    } else {
      if (")]}".includes(char) && open.pop() !== char) return undefined
      kept = open.length === 0
      if (CLOSING[char]) open.push(CLOSING[char])
      recent = char.trim() === "" ? `${recent.trimEnd()} ` : (recent + char).slice(-8)
    }
    top += kept ? char : " ".repeat(end - at)
    at = end
  }
  return open.length === 0 ? top : undefined
}

const IMPORTED =
  /^(?:import|const|let|var) ([^;'"=]{1,400})(?:from ?|= ?require\()["']node:test["']\)?(?:\.(?:test|it))?;?\r?$/gm
const DECLARES = /^(?:test|it|describe|suite)$/

/** The names that a file takes from node:test, and those of them that declare a test or a suite. */
const namesTaken = (source: string, top: string) => {
  const taken = [...source.matchAll(IMPORTED)]
    .filter(({ index }) => top[index] !== " ")
    .flatMap(([, clause = ""]) => {
      const [whole = "", parts = ""] = clause.split("{")
      const words = (text: string) => text.match(/[\w$]+/g) ?? []
      return [["test", ...words(whole)].slice(0, 2), ...parts.split(",").map(words)].filter(
        (names, place) => names.length > (place === 0 ? 1 : 0),
      )
    })
  return {
    all: new Set(taken.map((names) => names.at(-1))),
    declaring: new Set(taken.filter(([name = ""]) => DECLARES.test(name)).map((names) => names.at(-1))),
  }
}

const STATEMENT = /(?:^|;) {0,200}(?:await |void )?([\w$]+)/gm
const ONLY_DEFINES = /^(?:import|export|const|let|var|function|async|class|type|interface|require|process)$/
const MAY_LEAVE = /exit|skip/i
const CALL = /^(?:\.(?:test|it|describe|suite|skip|todo))?\(/
const GOES_ON = /(?:[&|?:,]|=>?)$/
const TITLE = /^\s{0,20}(["'`])(\w[\w .,:;!?()/=+-]{0,200})\1\s{0,20}[,)]/

/**
 * The tests and suites at the top level, each by its title if that is plain text. It stops at the first statement that
 * is no import, definition or hook, since a condition or a call may be the file's way to skip the rest.
 */
export const declaredTests = (source: string): Array<string | undefined> => {
  const top = source.includes("node:test") ? topLevelOf(source) : undefined
  if (top === undefined) return []
  const { all, declaring } = namesTaken(source, top)
  const titles: Array<string | undefined> = []
  let from = 0
  for (const { 0: found, 1: word = "", index } of top.matchAll(STATEMENT)) {
    if (!all.has(word) && !ONLY_DEFINES.test(word)) break
    const end = index + found.length
    const call = declaring.has(word) ? CALL.exec(top.slice(end, end + 10))?.[0] : undefined
    if (call === undefined) continue
    const between = top.slice(from, index).trimEnd()
    if (MAY_LEAVE.test(between) || GOES_ON.test(between.slice(-2))) break
    from = end + call.length
    titles.push(TITLE.exec(source.slice(from, from + 300))?.[2]?.trimEnd())
  }
  return titles
}
