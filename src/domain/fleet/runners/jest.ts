import { countsOf, type TestCase, totalOf } from "../TestResults.ts"
import {
  fileCounts,
  firstPlace,
  ifAny,
  indentOf,
  messageAt,
  NOTHING_FOUND,
  numberBefore,
  type Reader,
  snapshotsIn,
  testCase,
  trailingLines,
  withPlainJoins,
} from "./Reader.ts"

const FILE =
  /(?:^ ?|(?<=\S))(PASS|FAIL) {1,2}(\S.{0,999}?\.\w+)(?: \([\d.]+ ?m?s(?:, \d+ MB heap size)?\)| \(\d+ MB heap size\))?$/
const TEST = /^ +(?:([✓√✕×]) (.*?)(?: \((\d+) ?ms\))?|(?:○ skipped|✎ todo) (.*))$/
const LOGS = /^ {2}(?:● Console$|console\.\w+)/

export const jest: Reader = {
  runner: "Jest",
  command: /^(?:jest|(?:react-scripts|craco) test)\b/,
  verbose: "with --verbose",
  ownLines: [/^(?: ?PASS | +[✓√○✎] |Test Suites: |Tests: |Snapshots: |Time: |Seed: | {2}● Console$| {2}console\.\w+$)/],
  ends: /^(?:Tests: +(?:\d+ [a-z]+, )*\d+ total|No tests found, exiting with code 0)$/,
  stoppedEarly: (text) => /^ {2}● {1,2}process\.exit called with /m.test(text),
  failure: /^(?:(?:Test Suites|Tests): {1,9}\d+ failed|No tests found, exiting with code 1$)/m,
  read: (passage) => {
    const { body, last } = passage
    if (last.startsWith("No ")) return { ...NOTHING_FOUND, before: body.length }
    const suites = body.at(-1) ?? ""
    if (!suites.startsWith("Test Suites: ")) return undefined
    const totals = {
      passed: numberBefore(last, "passed"),
      failed: numberBefore(last, "failed"),
      skipped: numberBefore(last, "skipped|todo"),
    }
    const files = []
    const listed: Array<TestCase> = []
    const failures = new Map<string, TestCase>()
    const retried = new Map<string, TestCase>()
    let titles: Array<string> = []
    // The list of a file's tests follows its line at once. A blank line inside it is part of a name.
    let inList = false
    for (const [place, line] of body.entries()) {
      if (line === "Summary of all failing tests") break
      const [, outcome, path] = FILE.exec(line) ?? []
      const file = files.at(-1)?.file ?? ""
      const [isTest, mark, title, ms, skippedTitle] = (inList && TEST.exec(line)) || []
      const depth = Math.max(0, (indentOf(line) >> 1) - 1)
      if (isTest) {
        const status = mark === undefined ? "skipped" : "✓√".includes(mark) ? "passed" : "failed"
        const name = [...titles.slice(0, depth), title ?? skippedTitle].join(" > ")
        listed.push(testCase(file, name, status, { duration_ms: Number(ms ?? 0) }))
      } else if (path !== undefined && !line.startsWith("  ")) {
        files.push(fileCounts(path.replace(/^ ?(\S+)  /, "$1 "), outcome === "PASS" ? { passed: 1 } : { failed: 1 }))
        ;[titles, inList] = [[], true]
      } else if (/^ {2}● (?!Console$)/.test(line) && files.at(-1)?.failed) {
        const name = withPlainJoins(line.slice(4)).replace(/^Test suite failed to run$/, () => file)
        failures.set(`${file} > ${name}`, testCase(file, name, "failed", messageAt(body, place + 1)))
        inList = false
      } else if (/^ ?LOGGING RETRY ERRORS /.test(line)) {
        retried.set(line, testCase("", line.replace(/^ ?LOGGING RETRY ERRORS +/, ""), "passed", { flaky: true }))
        inList = false
      } else if (line === "" ? listed.at(-1)?.file !== file : LOGS.test(line)) inList = false
      // The last line of a name that has several looks like a title, but for its time.
      else if (inList && line.startsWith("  "))
        titles = [...titles.slice(0, depth), line.replace(/ \(\d+ ms\)$/, "").trim()]
    }

    const unnamed_files = numberBefore(suites, "skipped")
    const span = {
      totals,
      before: Math.min(firstPlace(body, FILE), body.length - 1),
      trailing: trailingLines(passage, /^(?:Snapshots: |Time: |Seed: |Ran all test suites)/),
    }
    const passedFiles = files.filter(({ passed }) => passed > 0).length
    const counts = countsOf(listed)
    const addsUp =
      totalOf(totals) === numberBefore(last, "total") &&
      (passedFiles === 0 || passedFiles === numberBefore(suites, "passed")) &&
      (counts.passed === 0 || (counts.passed === totals.passed && counts.failed === totals.failed))
    if (!addsUp) return { ...span, run: undefined }
    const allListed = counts.passed === totals.passed && (unnamed_files > 0 || totalOf(counts) === totalOf(totals))
    const detail =
      listed.length > 0 && allListed ? "tests" : passedFiles === numberBefore(suites, "passed") ? "files" : "totals"
    const flaky = totals.failed === 0 ? [...retried.values()] : []
    const flakyNames = new Set(flaky.map(({ name }) => name))
    const cases =
      detail === "tests"
        ? [
            ...listed
              .filter(({ status }) => status !== "failed")
              .map((test) => (flakyNames.has(test.name.replaceAll(" > ", " ")) ? { ...test, flaky: true } : test)),
            ...failures.values(),
          ]
        : [...failures.values(), ...flaky]
    const told = {
      todo: ifAny(numberBefore(last, "todo"), "to-do"),
      snapshots: snapshotsIn(/^Snapshots: .*/.exec(passage.after(1))?.[0] ?? ""),
    }
    return { ...span, run: { detail, totals, cases, files, unnamed_files, told } }
  },
}
