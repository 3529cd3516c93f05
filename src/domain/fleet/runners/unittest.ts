import { type Counts, countsOf, type TestCase } from "../TestResults.ts"
import { markCounts, marksIn, MARKS_LINE, OPEN_MARKS } from "./marks.ts"
import { EXPECTED_FAILURE, firstPlace, ifAny, type Lines, type Reader, testCase } from "./Reader.ts"

const STARTED = /^([\p{L}\p{N}_]+|\S+(?= \(unittest\.loader\.)) \(([\p{L}\p{N}_.]+)\)(?: \.\.\. |$)/u
const DOCTEST = /^(Doctest): (\S+) \.\.\. /
const FIXTURE = /^(?:setUp|tearDown)(?:Class|Module)$/
// Django's runner prints in this form too.
const REORDERED = /^(?:Cloning test database|Us(?:ed|ing) shuffle seed)/
const RULE = /^(?:={70}|-{70})$/
/** A test's name in the verbose form, with or without a description under it. */
const LISTED = /(?:^|\n)[\p{L}\p{N}_]+ \([\p{L}\p{N}_]+\.[\p{L}\p{N}_.]+\)(?:\n.{1,999})? \.\.\. /u
/** Marks that no other program's dots look like: they hold a failure, or run into the report of a crash. */
const BROKEN_OFF =
  /(?:^|\n)(?:[.sx]+[FE][.sxFE]*\n?$|[.sxFE]+(?:Aborted|Segmentation fault|Killed|Bus error|Fatal Python error)\b)/
/** In either form. The marks of a run that stopped lead those of the next. */
const FAILURE = / \.\.\. (?:FAIL|ERROR)$|^[.sxu]*[FE][.sxuFE]*\n-{70}$/m

/**
 * Python 3.11 added the method's name to the class in brackets. A fixture stands for its whole class or module, and so
 * does the test that the loader makes up for a module that skips itself or does not load.
 */
const nameOf = (method: string, owner: string) =>
  (FIXTURE.test(method) || owner.endsWith(`.${method}`) ? owner : `${owner}.${method}`)
    .replace(/^unittest\.loader\.\w+\./, "")
    .replaceAll(".", " > ")

const failuresIn = (lines: Lines) => {
  const failures = new Map<string, TestCase>()
  let name: string | undefined
  for (const [place, line] of lines.entries()) {
    const [, method, owner = ""] = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([^)]+)\)/.exec(line) ?? []
    if (method !== undefined && RULE.test(lines[place - 1] ?? "")) {
      name = nameOf(method, owner)
      failures.set(name, testCase("", name, "failed"))
    } else if (name !== undefined && /^[\w.]+(?::|$)/.test(line) && lines[place - 1]!.startsWith("  ")) {
      failures.set(name, testCase("", name, "failed", { message: line }))
    }
  }
  return failures
}

/**
 * Its totals do not say how many passed, because a skipped class, module or subtest counts as a skip but not as a test
 * that ran. Its dots do. Where all that ran passed, such skips stand for the tests that did not run.
 */
const byDots = ({ passed, skipped }: Counts, ran: number) => ({
  totals: { passed, failed: 0, skipped: ran - passed || skipped },
  unnamed_files: passed + skipped - ran,
})

export const unittest: Reader = {
  runner: "unittest",
  command: /^unittest(?: |$)/,
  verbose: "with -v",
  reorders: (command) => /\bunittest[-_]parallel\b/.test(command),
  ownLines: [MARKS_LINE, /^(?:Ran \d+ tests? in |OK\b|ok$|\w+ \([\w.]+\)(?: \.\.\. |$))/],
  ends: /^Ran \d+ tests? in \d+\.\d+s$/,
  stoppedEarly: (text, ran) =>
    (ran || LISTED.test(text) || BROKEN_OFF.test(text)) &&
    (!/^(?:Ran \d+ tests? in |usage: )/m.test(text) || (FAILURE.test(text) && !/^FAILED \(/m.test(text))),
  midway: new RegExp(`${OPEN_MARKS.source}|${LISTED.source}|${BROKEN_OFF.source}`, "u"),
  failure: /^FAILED \((?:failures|errors|unexpected successes)=/m,
  read: ({ body, last, after }) => {
    const result = after(2)
    if (!RULE.test(body.at(-1) ?? "") || !/^(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$/.test(result)) return undefined
    const number = (key: string) => Number(new RegExp(String.raw`(?:\(|, )${key}=(\d{1,9})`).exec(result)?.[1] ?? 0)
    const ran = Number(/\d+/.exec(last)?.[0])
    const failed = number("failures") + number("errors") + number("unexpected successes")
    const expected_failures = number("expected failures")
    const skipped = number("skipped") + expected_failures
    const totals = { passed: Math.max(0, ran - failed - skipped), failed, skipped }
    const failures = failuresIn(body)

    const listed: Array<TestCase> = []
    const skippedSubtests = new Map<number, Array<string>>()
    let [started, afterSubtest, ended] = [0, false, true]
    for (const [place, line] of body.slice(0, firstPlace(body, RULE)).entries()) {
      // The doctests of a top module or a text file have no name of the usual form before their description.
      const described = STARTED.test(body[place - 1] ?? "") || body[place - 1]?.startsWith("  ")
      const [, method, owner = ""] = STARTED.exec(line) ?? (described ? null : DOCTEST.exec(line)) ?? []
      // After a subtest has had a line, the test's name is printed again.
      const again = method !== undefined && listed.at(-1)?.name === nameOf(method, owner) && afterSubtest
      afterSubtest = method === undefined && (afterSubtest || line.startsWith("  "))
      if (method !== undefined && !again) {
        listed.push(testCase("", nameOf(method, owner), "passed"))
        if (!FIXTURE.test(method)) started++
      }
      // An indented line is a subtest's. Up to Python 3.10, a fixture's skip has no name and follows another test's end.
      ended &&= method === undefined
      if (!ended && /^(?:\S.*? \.\.\. )?(?:skipped ['"].*|expected failure)$/.test(line))
        listed.push({ ...listed.pop()!, status: "skipped", ...(line.endsWith("expected failure") && EXPECTED_FAILURE) })
      const subtest = /^ {2}\S+ \(\S+\) (.*?) \.\.\. skipped ['"]/.exec(line)?.[1]
      if (subtest !== undefined) {
        const own = skippedSubtests.get(listed.length - 1) ?? []
        own.push(`subtest ${subtest} skipped`)
        skippedSubtests.set(listed.length - 1, own)
      }
      ended ||= line === "ok" || line.endsWith(" ... ok")
    }
    for (const [place, remarks] of skippedSubtests)
      if (listed[place]) listed[place] = { ...listed[place], message: remarks.join(", ") }
    const span = {
      totals,
      before: Math.min(...[STARTED, /^[.sxFEu]+$/, RULE].map((one) => firstPlace(body, one))),
      trailing: 2,
    }
    if (listed.length === 0 && ran > 0) {
      const { marks } = marksIn(
        body,
        { ".": ".", s: "s", x: "x" },
        (dots) => dots.skipped === skipped && dots.passed >= totals.passed && dots.passed <= ran,
      )
      const run = {
        detail: "totals" as const,
        totals,
        ...(marks && failed === 0 && byDots(markCounts(marks[0]!.marks), ran)),
        cases: [...failures.values()],
        files: [],
        expected_failures,
        told: { skips: ifAny(skipped, "skip") },
        ...(marks && !body.some((line) => REORDERED.test(line)) && { marks }),
      }
      return { ...span, run }
    }
    const cases = [...listed.filter(({ name }) => !failures.has(name)), ...failures.values()]
    const counts = { ...countsOf(cases), skipped }
    // Python 3.12.1 leaves skipped tests out of its count.
    const addsUp = ran <= started && ran >= started - countsOf(listed).skipped
    return {
      ...span,
      run: addsUp ? { detail: "tests", totals: counts, cases, files: [], expected_failures } : undefined,
    }
  },
}
