import { type Counts, countsOf, sameCounts, sumOf, type TestCase, totalOf } from "../TestResults.ts"
import { addingUpTo, marksIn, MARKS_LINE } from "./marks.ts"
import {
  fileCounts,
  firstPlace,
  ifAny,
  leftOpen,
  type Lines,
  messageAt,
  NOTHING_FOUND,
  numberBefore,
  type Reader,
  snapshotsIn,
  testCase,
  trailingLines,
} from "./Reader.ts"

// A project's name stands before the file: between bars, or between spaces when it is coloured.
const PROJECT = String.raw`((?:\|[^|]+\| | \S[^>]*?  )*)`
const FILE = new RegExp(
  String.raw`^ [✓❯↓×] ${PROJECT}(\S.*?) {1,2}\((\d{1,9}) tests?((?: \| \d+ \w+)*)\)(?: \d+m?s)?(?: \d+ MB heap used)?$`,
)
const TEST = new RegExp(String.raw`^ ([✓↓×□]) ${PROJECT}(.+?)(?::\d+){0,2} > (.*)$`)
const FAILURE = new RegExp(String.raw`^ FAIL  ${PROJECT}(.+?)(?::\d+){0,2}(?: > (.*)| \[ .* \])$`)
/** More lines of the summary, and hints on speed: a label that ends in column 11, or text under the one before. */
const AFTER_TOTALS = /^(?:(?=.{10}[a-z] {2}\S) {0,10}[A-Z]| {13}\S)/
const REMARKS = /(?: (\d+)ms)?( \(retry x\d+\))?(?: \(repeat x\d+\))?(?: \d+ MB heap used)?$/

/** Several projects may run one file. */
const inProject = (project: string, file: string) => `${project.replaceAll("|", "").trim()} ${file}`.trimStart()

const countsIn = (text: string): Counts => ({
  passed: numberBefore(text, "passed|expected fail"),
  failed: numberBefore(text, "failed"),
  skipped: numberBefore(text, "skipped|todo"),
})

const namedCase = (file: string, title: string, mark: string): TestCase => {
  const status = mark === "✓" ? "passed" : mark === "×" ? "failed" : "skipped"
  // `context.skip("why")` adds its note, after the time that the test ran.
  const text = status === "skipped" ? title.replace(/(?<=\dms) \[.*\]$/, "") : title
  const { index, 1: ms, 2: retried } = REMARKS.exec(text)!
  const name = text.slice(0, index)
  return testCase(file, name, status, { duration_ms: Number(ms ?? 0), ...(retried && mark === "✓" && { flaky: true }) })
}

const failuresIn = (lines: Lines) =>
  lines.flatMap((line, place) => {
    const [, project = "", path, name] = FAILURE.exec(line) ?? []
    if (path === undefined) return []
    const file = inProject(project, path)
    return [testCase(file, name ?? file, "failed", messageAt(lines, place + 1))]
  })

const key = ({ file, name }: TestCase) => `${file} > ${name}`

export const vitest: Reader = {
  runner: "Vitest",
  command: /^vitest\b/,
  verbose: "with --reporter=verbose",
  begins: /^ (?:RUN|DEV) +v\d+\.\d+\.\d+/,
  ownLines: [MARKS_LINE, /^ +(?:[✓↓□] |RUN +v|Test Files |Tests |Start at |Duration )|^std(?:out|err) \| /],
  ends: /^(?: +Tests {2}(?:no tests|\d+ [a-z].* \(\d+\))|No test files found, exiting with code 0)$/,
  stoppedEarly: (text) =>
    /^ [✓↓] .{1,999} \(\d+ tests?\b/m.test(text) &&
    leftOpen(text, /^ RUN +v\d/gm, /^(?: +Tests {2}|No test files found)/gm),
  failure:
    /^(?: {1,9}(?:(?:Test Files|Tests) {2}\d+ failed|Errors {2}\d+ errors?$)|No test files found, exiting with code 1$|⎯+ Startup Error ⎯)/m,
  read: (passage) => {
    const { body, last, stderr } = passage
    if (last.startsWith("No ")) return { ...NOTHING_FOUND, before: firstPlace(body, vitest.begins!) }
    if (!body.slice(-3).some((line) => /^ *Test Files {2}/.test(line))) return undefined
    const totals = countsIn(last)
    const files = []
    const [listed, flaky]: [Array<TestCase>, Array<TestCase>] = [[], []]
    for (const line of body) {
      const [, project = "", file, all, rest = ""] = FILE.exec(line) ?? []
      const [, mark = "", testProject = "", testFile, title = ""] = TEST.exec(line) ?? []
      if (file !== undefined && !file.includes(" > ")) {
        const { failed, skipped } = countsIn(rest)
        files.push(
          fileCounts(inProject(project, file), {
            passed: Math.max(0, Number(all) - failed - skipped),
            failed,
            skipped,
          }),
        )
      } else if (testFile !== undefined) listed.push(namedCase(inProject(testProject, testFile), title, mark))
      else if (/^ {3,}✓ .* \(retry x\d+\)/.test(line))
        flaky.push(namedCase(files.at(-1)?.file ?? "", line.trim().slice(2), "✓"))
    }
    const anyFailed = body.slice(-3).some((line) => /^ *Test Files {2}\d+ failed/.test(line))
    const failures = anyFailed ? [...failuresIn(body), ...failuresIn(stderr)] : []
    const trailing = trailingLines(passage, AFTER_TOTALS)
    const errors = numberBefore([1, 2].map(passage.after).find((line) => /^ +Errors {2}/.test(line)) ?? "", "errors?")
    if (totalOf(totals) !== Number(/\((\d+)\)$/.exec(last)?.[1] ?? 0)) return { trailing, totals, run: undefined }

    const snapshots = body.findLastIndex((line) => /^ +Snapshots {2}/.test(line))
    const told = {
      todo: ifAny(numberBefore(last, "todo"), "to-do"),
      snapshots: snapshotsIn(
        snapshots < 0
          ? ""
          : body
              .slice(snapshots)
              .filter((line) => /^ +(?:Snapshots +)?\d/.test(line))
              .join(),
      ),
    }
    if (listed.length > 0 && files.length === 0) {
      const explained = new Map(failures.map((test) => [key(test), test]))
      const cases = [
        ...listed.map((test) => (test.status === "failed" ? { ...test, ...explained.get(key(test)) } : test)),
        ...failures.filter(({ file, name }) => file === name),
      ]
      // Some versions leave the skipped tests out of the list.
      const counts = countsOf(listed)
      const addsUp = sameCounts({ ...counts, skipped: Math.max(counts.skipped, totals.skipped) }, totals)
      const skippedFiles = numberBefore(
        body.findLast((line) => /^ *Test Files {2}/.test(line))!,
        "skipped",
      )
      const run = {
        totals,
        cases,
        files,
        errors,
        told,
        ...(counts.skipped < totals.skipped && { unnamed_files: skippedFiles }),
      }
      return { trailing, totals, run: addsUp ? { detail: "tests", ...run } : undefined }
    }
    const cases = [...failures, ...flaky]
    // The dot and minimal reporters name no file, or only those that failed.
    if (files.every(({ failed }) => failed > 0) && !sameCounts(sumOf(files), totals)) {
      // Files run side by side, so only the dots of a single one keep their order.
      const alone = body.slice(-3).some((line) => /^ *Test Files {2}.*\(1\)$/.test(line))
      const marks = alone && marksIn(body, { "·": ".", "-": "s" }, addingUpTo(totals))
      return { trailing, totals, run: { detail: "totals", totals, cases, files: [], errors, told, ...marks } }
    }
    return {
      trailing,
      totals,
      run: sameCounts(sumOf(files), totals) ? { detail: "files", totals, cases, files, errors, told } : undefined,
    }
  },
}
