// The forms that print one character for each test. A test's place among them is all that tells which one was skipped.
import type { TestRun } from "../TestResults.ts"
import type { Lines } from "./Reader.ts"

/**
 * The marks in these lines, as pytest spells them, if `addsUp` takes their counts. `spelling` maps a runner's own.
 * What a test prints starts right after the marks so far and ends their line, so marks are what a line starts with.
 */
export const marksIn = (
  lines: Lines,
  spelling: Record<string, string>,
  addsUp: (passed: number, skipped: number) => boolean,
): Pick<TestRun, "marks"> => {
  const leading = new RegExp(`^[${Object.keys(spelling).join("").replace("-", "\\-")}]*`)
  const parts = lines.map((line) => {
    const start = leading.exec(line)![0]
    return { start, rest: line.slice(start.length) }
  })
  const marks = [
    parts.map(({ start, rest }) => (rest === "" ? start : "")),
    parts.map(({ start }) => start),
    // The text may itself start with the letter of a mark.
    parts.map(({ start, rest }) => (/^[a-z]/.test(rest) ? start.replace(/[a-z]$/, "") : start)),
  ]
    .map((starts) => Array.from(starts.join(""), (mark) => spelling[mark]).join(""))
    .find((all) => addsUp(all.replace(/[^.X]/g, "").length, all.replace(/[^sx]/g, "").length))
  return marks === undefined ? {} : { marks: [{ file: "", marks }] }
}

export const addingUpTo =
  (totals: TestRun["totals"]) =>
  (passed: number, skipped: number): boolean =>
    passed === totals.passed && skipped === totals.skipped
