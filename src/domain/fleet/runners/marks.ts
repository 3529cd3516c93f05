// The forms that print one character for each test. A test's place among them is all that tells which one was skipped.
import type { Counts, TestRun } from "../TestResults.ts"
import type { Lines } from "./Reader.ts"

export const MARKS_LINE = /^ *[.․·,sixXu-]+(?: +\d+\/\d+)?$/

/** Python's runners end their line of marks only with the run. */
export const OPEN_MARKS = /(?:^|\n)[.sxXuFE]+$/

export const markCounts = (marks: string): Counts => ({
  passed: marks.replace(/[^.X]/g, "").length,
  failed: marks.replace(/[^FE]/g, "").length,
  skipped: marks.replace(/[^sx]/g, "").length,
})

/**
 * The marks in these lines, as pytest spells them, if `addsUp` takes their counts. `spelling` maps a runner's own.
 * What a test prints starts right after the marks so far and ends their line, so marks are what a line starts with.
 */
export const marksIn = (
  lines: Lines,
  spelling: Record<string, string>,
  addsUp: (counts: Counts) => boolean,
): Pick<TestRun, "marks"> => {
  const leading = new RegExp(`^[${Object.keys(spelling).join("").replace("-", "\\-")}]*`)
  const parts = lines.map((line) => {
    const start = leading.exec(line)![0]
    return { start, rest: line.slice(start.length) }
  })
  const marks = [
    parts.map(({ start }) => start),
    // The text may itself start with the letter of a mark, or with several.
    parts.map(({ start, rest }) => (/^[a-z]/.test(rest) ? start.replace(/[a-z]$/, "") : start)),
    parts.map(({ start, rest }) => (rest === "" ? start : "")),
  ]
    .map((starts) => Array.from(starts.join(""), (mark) => spelling[mark]).join(""))
    .find((all) => addsUp(markCounts(all)))
  return marks === undefined ? {} : { marks: [{ file: "", marks }] }
}

export const addingUpTo =
  (totals: Counts) =>
  ({ passed, skipped }: Counts): boolean =>
    passed === totals.passed && skipped === totals.skipped
