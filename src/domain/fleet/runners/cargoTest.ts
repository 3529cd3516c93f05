// Each test program that cargo starts, and each batch of documentation tests, is a run of its own.
import { countsOf, sameCounts, totalOf } from "../TestResults.ts"
import { addingUpTo, marksIn, MARKS_LINE } from "./marks.ts"
import {
  firstPlace,
  leftOpen,
  type Lines,
  messageAt,
  numberBefore,
  type Reader,
  testCase,
  trailingLines,
} from "./Reader.ts"

// What a test prints without capture can stand anywhere in a line, also between a name and its outcome.
const TEST = /test (\S+(?: - .*?\(line \d+\))?)(?: - (?:should panic|compile fail|compile))? {1,200}\.\.\. (ignored)?/g

/** The failed tests are listed last, each on an indented line. */
const failuresIn = (body: Lines) => {
  const list = body.lastIndexOf("failures:")
  const messages = new Map<string, { message?: string }>()
  for (const [place, line] of list < 0 ? [] : body.entries()) {
    const name = /^thread '(.*?)' .*panicked at /.exec(line)?.[1]
    if (name !== undefined) messages.set(name, messageAt(body, place + 1))
  }
  const names = list < 0 ? [] : body.slice(list + 1).map((line) => line.trim())
  return new Map(names.filter(Boolean).map((name) => [name, messages.get(name) ?? {}]))
}

export const cargoTest: Reader = {
  runner: "cargo test",
  command: /^cargo (?:\+\S+ )?t(?:est)?(?: |$)/,
  verbose: "without -q",
  reorders: (command) => !/(?:--test-threads[= ]|RUST_TEST_THREADS=)1\b/.test(command),
  runsInTurn: true,
  // Those with `harness = false`.
  startsOthers: true,
  begins: /^running \d+ tests?$/,
  ownLines: [MARKS_LINE, /^(?:running \d+ tests?$|test (?:result: |\S.*\.\.\. )|all doctests ran in )/],
  ends: /^test result: (?:ok|FAILED)\. \d+ passed; \d+ failed; \d+ ignored; /,
  stoppedEarly: (text, ran) =>
    (ran || /^ +(?:Running .{1,999} \(|Doc-tests )/m.test(text)) &&
    leftOpen(text, /^running \d+ tests?$/gm, /^test result: /gm),
  failure:
    /^(?:test result: FAILED\. |error: (?:(?:doc)?test failed, to rerun |\d+ targets? failed:$|could not compile \S+ \(.{0,200}\btest\b))/m,
  read: (passage) => {
    const { body, last } = passage
    if (!cargoTest.begins!.test(body[0] ?? "")) return undefined
    const totals = {
      passed: numberBefore(last, "passed|measured"),
      failed: numberBefore(last, "failed"),
      skipped: numberBefore(last, "ignored"),
    }
    const failures = totals.failed > 0 ? failuresIn(body) : new Map<string, { message?: string }>()
    const listed = body
      .slice(0, firstPlace(body, /^(?:failures|successes):$/))
      .flatMap((line) => [...line.matchAll(TEST)])
      .map(([, name = "", ignored]) =>
        testCase("", name, failures.has(name) ? "failed" : ignored ? "skipped" : "passed", failures.get(name)),
      )
    const trailing = trailingLines(passage, /^all doctests ran in /)
    if (totalOf(totals) !== numberBefore(body[0]!, "tests?")) return { trailing, totals, run: undefined }
    if (listed.length === 0 && totalOf(totals) > 0) {
      const cases = [...failures].map(([name, more]) => testCase("", name, "failed", more))
      const marks = marksIn(body, { ".": ".", i: "s" }, addingUpTo(totals))
      return { trailing, totals, run: { detail: "totals", totals, cases, files: [], ...marks } }
    }
    const addsUp = sameCounts(countsOf(listed), totals)
    return { trailing, totals, run: addsUp ? { detail: "tests", totals, cases: listed, files: [] } : undefined }
  },
}
