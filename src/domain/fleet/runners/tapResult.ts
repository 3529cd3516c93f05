import type { TestStatus } from "../TestResults.ts"

export const TAP_LINE = /^ *(?:TAP version \d+$|(?:not )?ok \d|\d+\.\.\d+$|# (?:tests|pass|fail|skip|todo) +\d+$)/

const RESULT = /^( *)(not )?ok \d+(?: -)?(?: (.*?))??(?: # (SKIP|TODO)\b.*)?$/
const IN_ANY_CASE = new RegExp(RESULT, "i")

/**
 * Reads a test's line in standard TAP; node:test and tape have dialects. Perl's harness takes a directive in any case,
 * but AVA leaves a title's own "# todo" unescaped.
 */
export const tapResult = (line: string, { anyCase = false } = {}) => {
  const [found, indent, not, description = "", directive] = (anyCase ? IN_ANY_CASE : RESULT).exec(line) ?? []
  if (found === undefined) return undefined
  const status: TestStatus = directive ? "skipped" : not ? "failed" : "passed"
  return { nested: indent !== "", ok: not === undefined, description, status, todo: /todo/i.test(directive ?? "") }
}
