import { countsOf, sameCounts, type TestCase } from "../TestResults.ts"
import { addingUpTo, marksIn, MARKS_LINE } from "./marks.ts"
import {
  indentOf,
  leftOpen,
  type Lines,
  numberBefore,
  type Passage,
  type Reader,
  testCase,
  trailingLines,
} from "./Reader.ts"

// The spec form gives a slow test's time in brackets, and the list form every test's as it writes its line again.
const PASSED = /(?<! )( {2,})[✔✓√] (.*?)(?: \((\d{1,9})ms\)|: \d+ms$(?<=\\r {2}[✔✓√] .*))?$/s
const NOT_PASSED = /^((?:  )+)(?:(-)|\d+\)) (.*)$/
/** In the list form, a test that skips itself has its name twice. */
const SKIPPED_LATE = /^ {4}(.*): ( {2}- \1)$/
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 }

/** The list after the totals: each failure's titles, one a line, the last ending in a colon, and then its error. */
const failuresAfter = ({ after }: Passage, trailing: number) => {
  const failures: Array<TestCase> = []
  for (let distance = 1; distance <= trailing; distance++) {
    const first = new RegExp(String.raw`^  ${failures.length + 1}\) (.*)`).exec(after(distance))?.[1]
    if (first === undefined) continue
    const titles = [first]
    while (!titles.at(-1)!.endsWith(":") && distance < trailing) titles.push(after(++distance).trim())
    const message = (after(distance + 1) || after(distance + 2)).trim()
    failures.push(testCase("", titles.join(" > ").slice(0, -1), "failed", { message }))
  }
  return failures
}

/** Mocha starts with two blank lines. */
const startOf = (body: Lines) => {
  const first = body.findIndex((line) => PASSED.test(line) || NOT_PASSED.test(line))
  const head = body.slice(0, first < 0 ? body.findLastIndex(Boolean) + 1 : first)
  const start = head.findLastIndex((line, place) => line === "" && head[place + 1] === "")
  return start >= 0 ? start : head.findLastIndex((line) => /^\S/.test(line)) + 1
}

/** In older releases, only the stack shows that it was Mocha that could not load a file. */
const NOT_LOADED = /Exception during run: |[\\/]mocha[\\/]lib[\\/](?:nodejs[\\/])?esm-utils\.js:\d|at Mocha\.loadFiles/
const START = new RegExp(String.raw`(?:^|\n)\n\n {2}(?!\d+ passing )\S|${NOT_LOADED.source}`, "g")

/** Beside a run that ended, blank lines or a numbered line alone are too weak a sign, since a test may print them. */
const showsUnfinishedRun = (text: string) => {
  const isOpen = leftOpen(text, START, /^ {2}\d+ passing /gm)
  if (!/^ {2}\d+ passing /m.test(text)) return isOpen
  const hasFailure = /^ {2}[.․,]*![.․,!]*$/m.test(text) || (isOpen && /^ {2,99}1\) /m.test(text))
  return hasFailure && !/^ {2}\d+ failing$/m.test(text)
}

export const mocha: Reader = {
  runner: "Mocha",
  command: /^(?:_|ts-)?mocha\b/,
  verbose: "with --reporter=spec",
  reorders: (command) => /mocha\b[^;&|\n]{0,999} -p\b/.test(command),
  ownLines: [MARKS_LINE, /^ {2,}(?:[✔✓√-] |\d+ (?:passing|pending))/],
  ends: /^ {2}\d+ passing \(\d+(?:ms|[smh])\)$/,
  stoppedEarly: (text, ran) => (ran || NOT_LOADED.test(text)) && showsUnfinishedRun(text),
  midway: /\n\n(?: {2}\S.{0,999}\n(?: {4}.{0,999}\n){0,20})? {2,99}(?:[✔✓√]|\d+\)) |\n\n {2}[.․,!]+$/,
  crashesWithTests: true,
  failure: /^(?: {2}\d+ failing$|Error: No test files found)/m,
  read: (passage) => {
    const { last, after } = passage
    const body = passage.body.map((line) => (line.includes(":   - ") ? line.replace(SKIPPED_LATE, "$2") : line))
    const [, time, unit = ""] = /\((\d+)([a-z]+)\)$/.exec(last) ?? []
    const longest = (Number(time) + 0.5) * UNIT_MS[unit]!
    const summary = [last, ...[after(1), after(2)].filter((line) => /^ {2}\d+ (?:pending|failing)$/.test(line))]
    const [passed = 0, failed = 0, skipped = 0] = ["passing", "failing", "pending"].map((word) =>
      numberBefore(summary.join(), word),
    )
    const totals = { passed, failed, skipped }
    const before = startOf(body)
    const trailing = failed > 0 ? trailingLines(passage, /^ {2}/) : summary.length - 1
    const failures = failuresAfter(passage, trailing)

    const listed: Array<TestCase> = []
    let titles: Array<string> = []
    let unsure_suites = false
    // From a line that cannot be a title up to the next result, a test is printing.
    let printing = false
    for (const line of body.slice(before)) {
      const pass = PASSED.exec(line)
      const other = pass ? null : NOT_PASSED.exec(line)
      const depth = ((pass?.[1] ?? other?.[1])?.length ?? indentOf(line)) / 2 - 1
      const named = (title = "") => [...titles.slice(0, depth), title].join(" > ")
      // No test takes longer than the run, so such a time is part of its name.
      if (pass && Number(pass[3]) > longest) listed.push(testCase("", named(`${pass[2]} (${pass[3]}ms)`), "passed"))
      else if (pass) listed.push(testCase("", named(pass[2]), "passed", { duration_ms: Number(pass[3] ?? 0) }))
      else if (other) {
        // With none in the totals, such a line is a list that a test printed.
        if (other[2] ? skipped > 0 : failed > 0)
          listed.push(testCase("", named(other[3]), other[2] ? "skipped" : "failed"))
      } else if (!printing && Number.isInteger(depth) && depth >= 0 && depth <= titles.length)
        titles = [...titles.slice(0, depth), line.trim()]
      else printing = line !== ""
      unsure_suites ||= printing || (pass?.index ?? 0) > 0
      printing &&= !pass && !other
    }
    if (listed.length === 0 && passed + failed + skipped > 0) {
      const lines = body.map((line) => line.replace(/^ {2}/, ""))
      const marks = marksIn(lines, { ".": ".", "․": ".", ",": "s" }, addingUpTo(totals))
      return { before, trailing, totals, run: { detail: "totals", totals, cases: failures, files: [], ...marks } }
    }
    const cases =
      failures.length === failed ? [...listed.filter(({ status }) => status !== "failed"), ...failures] : listed
    const addsUp = sameCounts(countsOf(listed), totals)
    return {
      before,
      trailing,
      totals,
      run: addsUp ? { detail: "tests", totals, cases, files: [], unsure_suites } : undefined,
    }
  },
}
