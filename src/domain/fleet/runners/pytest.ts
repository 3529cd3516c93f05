import { type Counts, countsOf, sumOf, type TestCase, type TestStatus } from "../TestResults.ts"
import {
  EXPECTED_FAILURE,
  fileCounts,
  firstPlace,
  leftOpen,
  type Lines,
  numberBefore,
  type Reader,
  testCase,
} from "./Reader.ts"

const OUTCOMES: Record<string, TestStatus | "rerun"> = {
  PASSED: "passed",
  XPASS: "passed",
  SKIPPED: "skipped",
  XFAIL: "skipped",
  FAILED: "failed",
  ERROR: "failed",
  RERUN: "rerun",
}
const OUTCOME = `(${Object.keys(OUTCOMES).join("|")})`
const PROGRESS = /(?<! ) +\[ *(?:\d+%|\d+\/\d+)\]$/
const VERBOSE = new RegExp(String.raw`^(\S[^:]*)::(.+?)(?: <- \S+)?(?: ${OUTCOME}(?: \(.*)?)?$`)
const FROM_WORKER = new RegExp(String.raw`^\[gw\d+\] (?:\[[ \d%/]+\] )?${OUTCOME} ([^:]+)::(.+?)(?: <- \S+)?$`)
const OUTCOME_ALONE = new RegExp(String.raw`^${OUTCOME}(?: \(.*)?$`)
/** With capture off, what a test prints follows its name. */
const ID = /^[^\s[]*(?:\[.*?\](?= |$))?/
const MARKS = /^(?:(\S.*?\.\w+) )?([.sxXFERuy,-]+)$/

const named = (file: string, id: string, status: TestStatus, more?: Partial<TestCase>) =>
  testCase(file, id.replaceAll("::", " > "), status, more)

/** With live logs, a test's outcome comes some lines after its name. */
const verboseCases = (lines: Lines) => {
  const cases: Array<TestCase> = []
  const rerun = new Set<string>()
  let [file, id] = ["", ""]
  for (const line of lines) {
    const [worker, own] = [FROM_WORKER.exec(line), VERBOSE.exec(line)]
    if (worker) [file, id] = [worker[2]!, worker[3]!]
    else if (own && /\.\w+$/.test(own[1]!)) [file, id] = [own[1]!, own[3] ? own[2]! : ID.exec(own[2]!)![0]]
    const word = worker?.[1] ?? own?.[3] ?? OUTCOME_ALONE.exec(line)?.[1] ?? ""
    const outcome = OUTCOMES[word]
    if (outcome === "rerun") rerun.add(file + id)
    else if (word === "XFAIL" && id) cases.push(named(file, id, outcome!, EXPECTED_FAILURE))
    else if (outcome && id)
      cases.push(named(file, id, outcome, outcome === "passed" && rerun.has(file + id) ? { flaky: true } : {}))
  }
  return cases
}

const markCounts = (marks: string): Counts => ({
  passed: marks.replace(/[^.X]/g, "").length,
  failed: marks.replace(/[^FE]/g, "").length,
  skipped: marks.replace(/[^sx]/g, "").length,
})

/** A file's marks go on over the following lines when they are many. */
const markedFiles = (lines: Lines) => {
  let file = ""
  return lines.flatMap((line) => {
    const [, path = file, marks] = MARKS.exec(line) ?? []
    file = path
    return marks === undefined ? [] : [{ marks, counts: fileCounts(path, markCounts(marks)) }]
  })
}

/** What the header says when a plugin or a flag changes the order of the tests from run to run. */
const REORDERED = /random|shuffle|^run-last-failure: /i

/** A test's place in its file tells which one was skipped. A file that skips none, or all, needs no marks. */
const marksByFile = (marked: ReturnType<typeof markedFiles>) =>
  [...Map.groupBy(marked, ({ counts }) => counts.file)]
    .map(([file, lines]) => ({ file, marks: lines.flatMap(({ marks }) => marks.match(/[.sxXFE]/g) ?? []).join("") }))
    .filter(({ marks }) => /[sx]/.test(marks) && /[^s]/.test(marks))

const failuresIn = (lines: Lines) =>
  lines.slice(firstPlace(lines, /^=+ short test summary info =+$/)).flatMap((line) => {
    const [, file, id, message] = /^(?:FAILED|ERROR) ([^:]+?)(?:::(.+?))?(?: - (.*))?$/.exec(line) ?? []
    return file === undefined ? [] : [named(file, id ?? file, "failed", message ? { message } : {})]
  })

export const pytest: Reader = {
  runner: "pytest",
  command: /^py\.?test\b/,
  begins: /^=+ test session starts =+$/,
  ends: /^(?:=+ )?(?:no tests ran|\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?)(?:, \d+ [a-z ]+)*) in \d+\.\d\ds(?: \([\d:]+\))?(?: =+)?$/,
  stoppedEarly: (text, named) =>
    leftOpen(text, /^=+ test session starts =+$/gm, /^=+ .{1,300} in [\d.]{1,12}(?:s| seconds)\b/gm) ||
    /^!+ _pytest\.outcomes\.Exit: /m.test(text) ||
    // Twice quiet, it lists its failures and prints no totals.
    (named && /^(?:FAILED|ERROR) \S{1,999}\.py\b/m.test(text) && !/ in \d{1,9}\.\d\ds\b/.test(text)) ||
    (named && /^[.sxX]+$/.test(text.slice(-200).trimEnd().split("\n").at(-1)!)),
  read: ({ body, last }) => {
    const totals = {
      passed: numberBefore(last, "passed|xpassed"),
      failed: numberBefore(last, "failed|errors?"),
      skipped: numberBefore(last, "skipped|xfailed"),
    }
    const hasHeader = pytest.begins!.test(body[0] ?? "")
    const before = hasHeader
      ? 0
      : Math.min(firstPlace(body, PROGRESS), firstPlace(body, /^\.(?!\.?[/\\])|^bringing up nodes|^=+ .* =+$/))
    // Other programs count their errors and warnings too.
    if (before === body.length && !/^(?:no tests ran|\d+ (?:skipped|deselected))/.test(last)) return undefined
    const own = body.slice(hasHeader ? 1 : before)
    const progress = own.slice(0, firstPlace(own, /^=+ .* =+$/))
    const lines = progress.map((line) => line.replace(PROGRESS, "").trimEnd())
    const failures = failuresIn(own)
    // A file that skips itself as it is imported, or whose tests are all deselected, gets no line.
    const run = (detail: "tests" | "files" | "totals", listed: Counts) => ({
      detail,
      totals,
      expected_failures: numberBefore(last, "xfailed"),
      unnamed_files: Math.max(0, totals.skipped - listed.skipped) + numberBefore(last, "deselected"),
    })

    const listed = verboseCases(lines)
    if (listed.length > 0 && countsOf(listed).passed === totals.passed) {
      const cases = failures.length > 0 ? [...listed.filter(({ status }) => status !== "failed"), ...failures] : listed
      return { before, totals, run: { ...run("tests", countsOf(listed)), cases, files: [] } }
    }
    const marked = markedFiles(lines)
    const counts = sumOf(marked.map((one) => one.counts))
    if (counts.passed === totals.passed) {
      const files = marked.map((one) => one.counts).filter(({ file }) => file !== "")
      const flaky = marked
        .filter(({ marks, counts }) => marks.includes("R") && counts.failed === 0)
        .map(({ counts: { file } }) => testCase(file, file || "a test", "passed", { flaky: true }))
      const detail = files.length === marked.length ? "files" : "totals"
      const header = lines.slice(0, firstPlace(lines, /^(?:collecting \.\.\. )?collected \d/) + 2)
      const inOrder =
        hasHeader && detail === "files" && !header.some((line) => REORDERED.test(line) && !MARKS.test(line))
      const cases = [...failures, ...flaky]
      return {
        before,
        totals,
        run: { ...run(detail, counts), cases, files, ...(inOrder && { marks: marksByFile(marked) }) },
      }
    }
    // With capture off there is no percentage, and what tests print is mixed with the marks.
    const uncaptured = !progress.some((line) => PROGRESS.test(line))
    return { before, totals, run: uncaptured ? { ...run("totals", totals), cases: failures, files: [] } : undefined }
  },
}
