import { type Counts, countsOf, sumOf, type TestCase, type TestStatus } from "../TestResults.ts"
import { addingUpTo, markCounts, marksIn, MARKS_LINE, OPEN_MARKS } from "./marks.ts"
import {
  EXPECTED_FAILURE,
  fileCounts,
  firstPlace,
  ifAny,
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
/** Twice quiet, it lists its failures and prints no totals. The marks of a run that stopped lead those of the next. */
const QUIET_FAILURE = /^(?:(?:FAILED|ERROR) \S{1,999}\.py\b|[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$)/m
const FAILED_TOTALS = /\b\d{1,9} (?:failed|errors?)\b.{0,300} in \d{1,9}\.\d\ds\b/
const TIME_TAKEN = /(?<! ) {2,}(?:[\d.]+[mu]?s|\d+[hm] \d+[ms])$/
const VERBOSE = new RegExp(String.raw`^(\S[^:]*)::(.+?)(?: <- \S+)?(?: ${OUTCOME}(?: \(.*)?)?$`)
const FROM_WORKER = new RegExp(String.raw`^\[gw\d+\] (?:\[[ \d%/]+\] )?${OUTCOME} ([^:]+)::(.+?)(?: <- \S+)?$`)
const SUBTEST = /(?:^|\s)SUB(PASS|SKIP|XFAIL)/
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
  // A test's subtests have their lines before its own. Workers mix them with those of other tests.
  const subtests = new Map<string, { count: number; remarks: Array<string> }>()
  let [file, id] = ["", ""]
  for (const line of lines) {
    const [worker, own] = [FROM_WORKER.exec(line), VERBOSE.exec(line)]
    const subtest = SUBTEST.exec(line)?.[1]
    const owner = subtest && /(?<![^\s:])[^\s:]+::[^\s[]+(?:\[.*?\](?= |$))?/.exec(line)?.[0]
    if (owner) {
      const parts = subtests.get(owner) ?? subtests.set(owner, { count: 0, remarks: [] }).get(owner)!
      parts.count++
      if (subtest !== "PASS")
        parts.remarks.push(`subtest ${parts.count} ${subtest === "SKIP" ? "skipped" : "failing as expected"}`)
      continue
    }
    if (worker) [file, id] = [worker[2]!, worker[3]!]
    else if (own && /\.\w+$/.test(own[1]!)) [file, id] = [own[1]!, own[3] ? own[2]! : ID.exec(own[2]!)![0]]
    const word = worker?.[1] ?? own?.[3] ?? OUTCOME_ALONE.exec(line)?.[1] ?? ""
    const outcome = OUTCOMES[word]
    if (outcome === "rerun") rerun.add(file + id)
    else if (word === "XFAIL" && id) cases.push(named(file, id, outcome!, EXPECTED_FAILURE))
    else if (outcome === "passed" && id && rerun.has(file + id)) cases.push(named(file, id, outcome, { flaky: true }))
    else if (outcome && id) {
      const remarks = outcome === "passed" ? (subtests.get(`${file}::${id}`)?.remarks ?? []) : []
      const message = [...(word === "XPASS" ? ["an unexpected pass"] : []), ...remarks].join(", ")
      cases.push(named(file, id, outcome, message ? { message } : {}))
    }
  }
  return cases
}

/** A file's marks go on over the following lines when they are many. */
const markedFiles = (lines: Lines) => {
  let file = ""
  return lines.flatMap((line) => {
    const [, path = file, marks] = MARKS.exec(line) ?? []
    file = path
    return marks === undefined ? [] : [{ marks, counts: fileCounts(path, markCounts(marks)) }]
  })
}

/** What it says when workers or earlier failures decide the order of the tests. */
const REORDERED = /^(?:bringing up nodes|created: \d|\d+ workers? \[|gw0 |run-last-failure: )/
/** A plugin that shuffles gives its seed. Its name among the plugins proves nothing, since it may be switched off. */
const SEED = /^(?:Using --random[a-z-]{1,20}seed=|Tests are shuffled using seed number )(\S+)/

/** Subtests get a place only when one did not pass, since only some releases print them. */
const withSubtests = (marks: string) =>
  /[y-]/.test(marks) ? marks.replace(/[u,]/g, ".").replaceAll("-", "s").replaceAll("y", "x") : marks

/** A test's place in its file tells which one was skipped. A file that skips none, or all, needs no marks. */
const marksByFile = (marked: ReturnType<typeof markedFiles>) =>
  [...Map.groupBy(marked, ({ counts }) => counts.file)]
    .map(([file, lines]) => ({
      file,
      marks: withSubtests(lines.map(({ marks }) => marks).join("")).replace(/[^.sxXFE]/g, ""),
    }))
    .filter(({ marks }) => /[sxX]/.test(marks) && /[^s]/.test(marks))

/** `-ra` says where in the project each skip is, in whatever order the tests ran. */
const skipsIn = (lines: Lines) =>
  lines.flatMap((line) => {
    const [, count, where] = /^SKIPPED \[(\d{1,9})\] (\w[^:]*(?::\d+)?): /.exec(line) ?? []
    const test = /^XFAIL (\S+)/.exec(line)?.[1]
    if (test) return `${test} failing as expected`
    return where && !/site-packages|^\w:/.test(where) ? `${count} skipped at ${where.replaceAll("\\", "/")}` : []
  })

const failuresIn = (lines: Lines) =>
  lines.slice(firstPlace(lines, /^=+ short test summary info =+$/)).flatMap((line) => {
    const [, file, id, message] = /^(?:FAILED|ERROR) ([^:]+?)(?:::(.+?))?(?: - (.*))?$/.exec(line) ?? []
    return file === undefined ? [] : [named(file, id ?? file, "failed", message ? { message } : {})]
  })

export const pytest: Reader = {
  runner: "pytest",
  command: /^py\.?test\b/,
  verbose: "with -v and without -q",
  reorders: (command) => /(?:^|[\s=])--(?:[fn]f|failed-first|new-first)\b/.test(command),
  begins: /^=+ test session starts =+$/,
  ownLines: [
    MARKS_LINE,
    /^(?:=+ |platform \w+ -- |(?:rootdir|cachedir|configfile|plugins): |\[gw\d+\] |\S+\.py(?:::| [.sxX]+$))/,
    /\[ *\d+%\]$|^\d+ (?:passed|skipped|workers)\b|^created: \d|^collect(?:ed|ing) |^Using --random/,
  ],
  ends: /^(?:=+ )?(?:no tests ran|\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?)(?:, \d+ [a-z ]+)*) in \d+\.\d\ds(?: \([\d:]+\))?(?: =+)?$/,
  stoppedEarly: (text, ran) =>
    leftOpen(text, /= test session starts =+$/gm, /^=+ .{1,300} in [\d.]{1,12}(?:s| seconds)\b/gm) ||
    /^!+ (?:_pytest\.outcomes\.Exit: |KeyboardInterrupt )/m.test(text) ||
    (ran && QUIET_FAILURE.test(text) && !FAILED_TOTALS.test(text)),
  midway: OPEN_MARKS,
  failure: /^(?:ImportError while loading conftest |INTERNALERROR> |ERROR: (?:file or directory not found: |usage: ))/m,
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
    const lines = progress.map((line) => line.replace(PROGRESS, "").replace(TIME_TAKEN, "").trimEnd())
    const failures = failuresIn(own)
    const inOrder = !lines.some((line) => REORDERED.test(line))
    const seed = SEED.exec(lines[firstPlace(lines, SEED)] ?? "")?.[1]
    const countsSubtests = !lines.some((line) => /^platform .* pytest-[0-8]\./.test(line))
    const run = (detail: "tests" | "files" | "totals", listed: Counts) => ({
      detail,
      totals,
      ...(seed && { seed }),
      told: {
        xpassed: ifAny(numberBefore(last, "xpassed"), "unexpectedly passing test"),
        ...(countsSubtests && { subtests: ifAny(numberBefore(last, "subtests passed"), "passed subtest") }),
        ...(detail === "totals" && { skips: skipsIn(own) }),
      },
      expected_failures: numberBefore(last, "xfailed"),
      // A file that skips itself as it is imported, or whose tests are all deselected, gets no line.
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
      const cases = [...failures, ...flaky]
      return {
        before,
        totals,
        run: { ...run(detail, counts), cases, files, ...(inOrder && { marks: marksByFile(marked) }) },
      }
    }
    // With capture off there is no percentage, and what tests print is mixed with the marks.
    const uncaptured = !progress.some((line) => PROGRESS.test(line))
    if (!uncaptured) return { before, totals, run: undefined }
    const bare = lines.slice(hasHeader ? lines.indexOf("") : 0).map((line) => line.replace(/^\S+\.py /, ""))
    const marks = inOrder && marksIn(bare, { ".": ".", s: "s", x: "x", X: "X" }, addingUpTo(totals))
    return { before, totals, run: { ...run("totals", totals), cases: failures, files: [], ...marks } }
  },
}
