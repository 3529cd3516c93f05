// Perl's harness, behind `prove` and `make test`. It judges files, and counts a skipped test as one that passed.
import { countsOf, NO_TESTS, sumOf, type TestCase, type TestStatus } from "../TestResults.ts"
import { EXPECTED_FAILURE, fileCounts, firstPlace, ifAny, type Lines, type Reader, testCase } from "./Reader.ts"
import { tapResult, TAP_LINE } from "./tapResult.ts"

const FILE = /^(?:\[[\d:]{8}\] )?(?!#|(?:not )?ok\b)(\S.*?) (\.{2,})(?: (ok\b.*|skipped: .*|\d+\/[\d?]+ *|))?$/
const FILE_PASSED = /^ok(?: +[\d.<]+ m?s\b.*)?$/
const SUMMARY = /^(?:All tests successful\.|Test Summary Report)$/
const TOTALS = /^Files=(\d{1,9}), Tests=(\d{1,9}), +\d+ wallclock secs? /

/** A skipped test has no description, so its number names it. The description is compared too. */
const testsIn = (file: string, lines: Lines, filePassed: boolean) => {
  const cases: Array<TestCase> = []
  let [count, parts] = [0, 0]
  for (const line of lines) {
    const result = tapResult(line, { anyCase: true })
    if (result === undefined) continue
    const { nested, ok, description } = result
    const name = nested ? `test ${count + 1}, part ${++parts}` : `test ${++count}`
    if (!nested) parts = 0
    // The parts of a to-do fail without saying that they may.
    const todo = result.todo || (!ok && filePassed)
    const remark = todo && (ok ? "an unexpected pass" : EXPECTED_FAILURE.message)
    const message = [description, remark].filter(Boolean).join(", ")
    const status = todo ? "skipped" : result.status
    cases.push(testCase(file, name, status, message ? { message } : {}))
  }
  return { cases, count }
}

/** Dots pad all names to one width, two for the longest. That tells them from a test's own "Connecting ... ok". */
const headersIn = (lines: Lines, fileCount: number) => {
  const all = lines.flatMap((line, start) => {
    const [, file, dots = "", outcome = ""] = FILE.exec(line) ?? []
    return file === undefined ? [] : { start, file, outcome, dots: dots.length, width: file.length + dots.length }
  })
  const longest = all.find(({ dots }) => dots === 2)
  return all.length > fileCount ? all.filter(({ width }) => width === longest?.width) : all
}

const filesIn = (lines: Lines, fileCount: number) =>
  headersIn(lines, fileCount).map(({ start, file, outcome }, index, headers) => {
    const own = lines.slice(start + 1, headers[index + 1]?.start)
    const passed = [outcome, ...own].some((line) => FILE_PASSED.test(line))
    const skipped = [outcome, ...own].some((line) => line.startsWith("skipped: "))
    const status: TestStatus = passed ? "passed" : skipped ? "skipped" : "failed"
    const { cases, count } = testsIn(file, own, passed)
    // A file also fails by its exit code or its plan.
    const isShown = status === "passed" || cases.some((test) => test.status === "failed")
    return {
      start,
      counts: fileCounts(file, { [status]: 1 }),
      count,
      cases: isShown ? cases : [...cases, testCase(file, file, status)],
    }
  })

/** The summary lists them under their file's line. */
const passingTodosIn = (summary: Lines) => {
  let file = ""
  return summary.flatMap((line) => {
    file = /^(\S.*?)(?<! ) +\(Wstat: /.exec(line)?.[1] ?? file
    const tests = /^ {2}TODO passed: +(\d[\d, -]*)$/.exec(line)?.[1]
    return tests === undefined ? [] : `to-do ${tests} of ${file} passing`
  })
}

export const prove: Reader = {
  runner: "prove",
  command: /^prove(?: |$)/,
  verbose: "with -v",
  hidesSkips: true,
  ownLines: [
    TAP_LINE,
    /^Files=\d+, Tests=| \.\.(?: ok\b| skipped: | ?$)|\.\.\. (?:ok\b|skipped: )|^ok\b|^\[[\d:]{8}\]$/,
  ],
  ends: TOTALS,
  failure: /^(?:Result: FAIL$|Cannot detect source of ')/m,
  read: ({ body, last, after }) => {
    const result = /^Result: (PASS|FAIL|NOTESTS)$/.exec(after(1))?.[1]
    if (result === undefined) return undefined
    const [fileCount = 0, tests = 0] = TOTALS.exec(last)!.slice(1).map(Number)
    const summary = firstPlace(body, SUMMARY)
    const listed = filesIn(body.slice(0, summary), fileCount)
    const told = { tests: ifAny(tests, "test"), xpassed: passingTodosIn(body.slice(summary)) }
    const span = { before: listed[0]?.start ?? summary, trailing: 1 }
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
