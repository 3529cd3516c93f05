// Perl's harness, behind `prove` and `make test`. It judges files, and counts a skipped test as one that passed.
import { countsOf, NO_TESTS, sumOf, type TestCase, type TestStatus } from "../TestResults.ts"
import { EXPECTED_FAILURE, fileCounts, firstPlace, ifAny, type Lines, type Reader, testCase } from "./Reader.ts"

const FILE = /^(?:\[[\d:]{8}\] )?(?!#|(?:not )?ok\b)(\S.*?) \.{2,}(?: (ok\b.*|skipped: .*|\d+\/[\d?]+ *|))?$/
const FILE_PASSED = /^ok(?: +[\d.<]+ m?s\b.*)?$/
const RESULT = /^( *)(not )?ok \d+(?: -)?(?: (.*?))??(?: # (SKIP|TODO)\b.*)?$/i
const SUMMARY = /^(?:All tests successful\.|Test Summary Report)$/
const TOTALS = /^Files=(\d{1,9}), Tests=(\d{1,9}), +\d+ wallclock secs? /

/** A skipped test has no description, so its number names it. The description is compared too. */
const testsIn = (file: string, lines: Lines, filePassed: boolean) => {
  const cases: Array<TestCase> = []
  let [count, parts] = [0, 0]
  for (const line of lines) {
    const [found, indent, not, description = "", directive] = RESULT.exec(line) ?? []
    if (found === undefined) continue
    const name = indent ? `test ${count + 1}, part ${++parts}` : `test ${++count}`
    if (!indent) parts = 0
    // The parts of a to-do fail without saying that they may.
    const todo = directive?.toUpperCase() === "TODO" || (not && filePassed)
    const remark = todo && (not ? EXPECTED_FAILURE.message : "an unexpected pass")
    const message = [description, remark].filter(Boolean).join(", ")
    const status = directive || todo ? "skipped" : not ? "failed" : "passed"
    cases.push(testCase(file, name, status, message ? { message } : {}))
  }
  return { cases, count }
}

const filesIn = (lines: Lines) => {
  const starts = lines.flatMap((line, place) => (FILE.test(line) ? place : []))
  return starts.map((start, index) => {
    const [, file = "", outcome = ""] = FILE.exec(lines[start]!)!
    const own = lines.slice(start + 1, starts[index + 1])
    const passed = [outcome, ...own].some((line) => FILE_PASSED.test(line))
    const skipped = [outcome, ...own].some((line) => line.startsWith("skipped: "))
    const status: TestStatus = passed ? "passed" : skipped ? "skipped" : "failed"
    const { cases, count } = testsIn(file, own, passed)
    // A file also fails by its exit code or its plan.
    const isShown = status === "passed" || cases.some((test) => test.status === "failed")
    return {
      counts: fileCounts(file, { [status]: 1 }),
      count,
      cases: isShown ? cases : [...cases, testCase(file, file, status)],
    }
  })
}

export const prove: Reader = {
  runner: "prove",
  command: /^prove(?: |$)/,
  verbose: "with -v",
  hidesSkips: true,
  ends: TOTALS,
  read: ({ body, last, after }) => {
    const result = /^Result: (PASS|FAIL|NOTESTS)$/.exec(after(1))?.[1]
    if (result === undefined) return undefined
    const [fileCount = 0, tests = 0] = TOTALS.exec(last)!.slice(1).map(Number)
    const summary = firstPlace(body, SUMMARY)
    const listed = filesIn(body.slice(0, summary))
    const told = {
      tests: ifAny(tests, "test"),
      xpassed: body.slice(summary).flatMap((line) => /^ {2}(TODO passed: +[\d, -]+)$/.exec(line)?.[1] ?? []),
    }
    const span = { before: Math.min(firstPlace(body, FILE), summary), trailing: 1 }
    const whole = { ...NO_TESTS, ...(result === "FAIL" ? { failed: 1 } : result === "PASS" && { passed: fileCount }) }
    if (listed.length === 0)
      return { ...span, totals: whole, run: { detail: "totals", totals: whole, cases: [], files: [], told } }
    const files = listed.map(({ counts }) => counts)
    const totals = sumOf(files)
    if (files.length !== fileCount || totals.failed > 0 !== (result === "FAIL"))
      return { ...span, totals: whole, run: undefined }
    const cases = listed.flatMap((one) => one.cases)
    const namesAll = tests > 0 && listed.reduce((sum, { count }) => sum + count, 0) === tests
    return {
      ...span,
      totals,
      run: namesAll
        ? { detail: "tests", totals: countsOf(cases), cases, files, told }
        : { detail: "files", totals, cases: [], files, told },
    }
  },
}
