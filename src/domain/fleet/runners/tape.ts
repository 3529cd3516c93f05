// tape counts assertions, under a comment that names their test. Here a test is one case, as with every other runner,
// and its message keeps the counts.
import { countsOf, statusOf, type TestCase } from "../TestResults.ts"
import { EXPECTED_FAILURE, linesAfter, type Reader, testCase, trailingLines, withParts } from "./Reader.ts"
import { TAP_LINE } from "./tapResult.ts"

const ASSERTION = /^(not )?ok \d+(?: (.*?))??( # (?:SKIP|TODO).*)?$/
const TITLE = /^# (SKIP |TODO )?(.*)$/

export const tape: Reader = {
  runner: "tape",
  command: /^tape(?: |$)/,
  begins: /^TAP version 13$/,
  // An assertion's name may hold a random value, so it is not compared, and is left to be quoted where it differs.
  ownLines: [new RegExp(String.raw`^(?!ok \d+ (?!.*# (?:SKIP|TODO)))${TAP_LINE.source}`)],
  ends: /^# pass {2}\d+$/,
  crashesWithTests: true,
  failure: /^# fail {2}[1-9]/m,
  read: (passage) => {
    const { body } = passage
    const total = /^# tests (\d+)$/.exec(body.at(-1) ?? "")?.[1]
    if (total === undefined || !tape.begins!.test(body[0]!)) return undefined
    const tests = [{ name: "(anonymous)", skipped: false, assertions: [] as Array<TestCase> }]
    for (const line of body.slice(0, -1)) {
      const [, mark, title] = TITLE.exec(line) ?? []
      const [found, not, message = "", directive] = ASSERTION.exec(line) ?? []
      if (title !== undefined) tests.push({ name: title, skipped: mark === "SKIP ", assertions: [] })
      else if (found) {
        const status = directive ? "skipped" : not ? "failed" : "passed"
        tests.at(-1)!.assertions.push(testCase("", message, status, directive && not ? EXPECTED_FAILURE : {}))
      }
    }
    // A comment with no assertion under it is a test's own remark, or a test that only holds others.
    const places = tests.flatMap(({ skipped, assertions }, place) => (skipped || assertions.length > 0 ? place : []))
    const headings = places
      .map((at, place) => ({ place, lines: tests.slice((places[place - 1] ?? 0) + 1, at).map(({ name }) => name) }))
      .filter(({ lines }) => lines.length > 0)
    const cases = places
      .map((place) => tests[place]!)
      .map(({ name, assertions }) => {
        const message = assertions.find(({ status }) => status === "failed")?.name
        const counts = countsOf(assertions)
        const expected = assertions.filter((one) => one.message).length
        const parts = withParts({
          "passed assertion": counts.passed,
          "skipped assertion": counts.passed > 0 ? counts.skipped - expected : 0,
          "expected failure": expected,
        })
        return testCase("", name, statusOf(counts), message ? { message } : parts)
      })
    const trailing = trailingLines(passage, /^# (?:ok|(?:skip|todo|fail) {2}\d+)$/)
    const failed = Number(/# fail {2}(\d{1,9})/.exec(linesAfter(passage, trailing).join())?.[1] ?? 0)
    const listed = tests.flatMap(({ assertions }) => assertions)
    const addsUp = listed.length === Number(total) && countsOf(listed).failed === failed
    const totals = countsOf(cases)
    const told = {
      skips: listed.flatMap(({ status, message }, place) =>
        status === "skipped" ? `assertion ${place + 1} ${message ? "failing as expected" : "skipped"}` : [],
      ),
    }
    return {
      trailing,
      totals: { ...totals, failed },
      run: addsUp ? { detail: "tests", totals, cases, files: [], headings, told } : undefined,
    }
  },
}
