// node:test prints TAP to a pipe up to Node 22, and its spec form from Node 23. Both give the same cases here.
import type { TestCase, TestStatus, Transcript } from "../TestResults.ts"
import {
  EXPECTED_FAILURE,
  firstPlace,
  ifAny,
  indentOf,
  type Lines,
  linesAfter,
  messageAt,
  type Passage,
  type Reader,
  testCase,
} from "./Reader.ts"
import { TAP_LINE } from "./tapResult.ts"

/** A test or a suite. Both forms print it after everything that it holds. */
interface Entry {
  readonly depth: number
  readonly name: string
  readonly status: TestStatus
  readonly more: Partial<TestCase>
  /** It ran and failed, whether or not that counts. */
  readonly threw: boolean
  readonly todo?: boolean
  /** The lines that it takes in the text. */
  readonly from: number
  readonly to: number
}

/** A file in which it finds no test is listed as one test, under a name like this. */
export const TEST_FILE = /^(?=.*(?:test|spec))\S+\.[cm]?[jt]s$/

/** The files that it passed by their exit code alone. */
export const filesWithoutTests = (transcript: Transcript | undefined): Array<string> =>
  transcript?.runs.some(({ runner }) => runner === nodeTest.runner)
    ? [...new Set((transcript.unjudged ?? []).map(({ name }) => name).filter((name) => TEST_FILE.test(name)))]
    : []

const unescaped = (text: string) => text.replace(/\\([\\#])/g, "$1")

const TAP_RESULT = /^( *)(not )?ok \d+(?: - (.*?))?(?: # (SKIP|TODO|EXPECTED FAILURE).*)?$/

const tapEntries = (body: Lines) => {
  const entries: Array<Entry> = []
  for (let place = 0; place < body.length; place++) {
    const [found, indent = "", not, name = "", directive] = TAP_RESULT.exec(body[place]!) ?? []
    if (found === undefined) continue
    const from = body[place - 1]?.startsWith(`${indent}# Subtest: `) ? place - 1 : place
    const more: { duration_ms?: number; message?: string } = {}
    const hasDetails = body[place + 1] === `${indent}  ---`
    for (let open = hasDetails; open && ++place < body.length; open = body[place] !== `${indent}  ...`) {
      const [, key, value = ""] = /^(duration_ms|error): (.*)/.exec(body[place]!.slice(indent.length + 2)) ?? []
      if (key === "duration_ms") more.duration_ms = Math.round(Number(value)) || 0
      if (key === "error")
        Object.assign(more, /^[|>]/.test(value) ? messageAt(body, place + 1) : { message: value.slice(1, -1) })
    }
    const status = directive === "SKIP" || directive === "TODO" ? "skipped" : not ? "failed" : "passed"
    entries.push({
      depth: indent.length / 4,
      name: unescaped(name),
      status,
      more,
      threw: not !== undefined,
      todo: directive === "TODO",
      from,
      to: place + 1,
    })
  }
  return entries
}

const SPEC_MARK = /^((?:  )*)([✔✖﹣⚠▶]) /
const SPEC_RESULT = /^(?:[^✔✖﹣⚠▶]*[^ ✔✖﹣⚠▶])?( *)([✔✖﹣⚠▶]) (.*?) \((\d[\d.e-]{0,24})ms\)( # .*)?$/s
const MOST_NAME_LINES = 20

const spelledAsInTap = (name: string) =>
  name.replaceAll("\t", "\\t").replaceAll("\f", "\\f").replaceAll("\v", "\\v").replaceAll("\b", "\\b")

const specEntries = (body: Lines) => {
  const entries: Array<Entry> = []
  for (const [place, first] of body.entries()) {
    if (!/[✔✖﹣⚠▶] /.test(first)) continue
    let line = first
    const span = { from: place, to: place + 1 }
    // A name may hold line breaks, which TAP writes as `\n`.
    for (let next = place + 1; !SPEC_RESULT.test(line) && next < place + MOST_NAME_LINES; next++) {
      if (body[next] === undefined || /[✔✖﹣⚠▶ℹ] /.test(body[next]!)) break
      line += `\\n${body[next]}`
      if (SPEC_RESULT.test(line)) span.to = next + 1
    }
    const [found, indent = "", mark, name = "", ms, remark = ""] = SPEC_RESULT.exec(line) ?? []
    // A test that was cancelled before its start has no time.
    if (found === undefined && /^ *✖ /.test(first))
      entries.push({
        depth: indentOf(first) / 2,
        name: first.trim().slice(2),
        status: "failed",
        more: {},
        threw: true,
        ...span,
      })
    if (found === undefined) continue
    const skipped = mark === "﹣" || mark === "⚠" || (remark !== "" && remark !== " # EXPECTED FAILURE")
    const status = skipped ? "skipped" : mark === "✖" ? "failed" : "passed"
    const more = { duration_ms: Math.round(Number(ms)) || 0 }
    entries.push({
      depth: indent.length / 2,
      name: spelledAsInTap(name),
      status,
      more,
      threw: mark === "✖" || mark === "⚠",
      todo: skipped && mark !== "﹣",
      ...span,
    })
  }
  return entries
}

/** A line that a file printed, the same from either form. TAP makes a comment of it. */
export const asPrinted = (line: string, tap: boolean): string =>
  tap ? unescaped(line.replace(/^# ?/, "")) : spelledAsInTap(line.replace(/^ℹ /, ""))

/** What stands above a file without tests: its stdout and stderr, and what the file before it printed last. */
const scriptsIn = (entries: ReadonlyArray<Entry>, body: Lines, tap: boolean) =>
  entries.flatMap(({ depth, name, status, from }, place) => {
    const previous = entries[place - 1]
    if (depth > 0 || previous?.depth || status !== "passed" || !TEST_FILE.test(name)) return []
    const lines = body.slice(previous?.to ?? (tap ? 1 : 0), from).map((line) => asPrinted(line, tap))
    return { name: name.replaceAll("\\", "/"), lines }
  })

/** Node 20 counts what passes inside a to-do as passed, and later releases count it as to do. */
const withTodoInherited = (entries: ReadonlyArray<Entry>) => {
  const all = [...entries]
  let [todoDepth, inherited] = [Infinity, 0]
  for (let place = all.length - 1; place >= 0; place--) {
    const { depth, status, todo } = all[place]!
    if (depth <= todoDepth) todoDepth = todo ? depth : Infinity
    else if (status === "passed" && (all[place - 1]?.depth ?? -1) <= depth) {
      all[place] = { ...all[place]!, status: "skipped" }
      inherited++
    }
  }
  return { entries: all, inherited }
}

/** The entries that hold no others, and those that failed by themselves, each named with its parents. */
const casesOf = (entries: ReadonlyArray<Entry>, messages: ReadonlyMap<string, string>) => {
  const parents: Array<string> = []
  const cases: Array<TestCase> = []
  for (let place = entries.length - 1; place >= 0; place--) {
    const { depth, name, status, more, threw } = entries[place]!
    parents.length = Math.min(parents.length, Math.floor(depth))
    // In the spec form, a CRLF in a name cannot be told from a line's end on Windows.
    parents.push(name.replace(/(?:\\r){1,2}\\n/g, "\\n"))
    let [child, childFailed] = [place - 1, false]
    if (status === "failed")
      for (; (entries[child]?.depth ?? -1) > depth && !childFailed; child--)
        childFailed = entries[child]!.status === "failed"
    const holdsOthers = (entries[place - 1]?.depth ?? -1) > depth
    if (status === "failed" ? childFailed : holdsOthers) continue
    // In the spec form, only the list of failures shows that a test threw after it had skipped itself.
    const failedUncounted = threw || (status === "skipped" && messages.has(name))
    const message =
      status === "failed" ? (more.message ?? messages.get(name)) : failedUncounted && EXPECTED_FAILURE.message
    cases.push(
      testCase("", parents.join(" > "), status, { duration_ms: more.duration_ms ?? 0, ...(message && { message }) }),
    )
  }
  return cases.toReversed()
}

const COVERAGE = /^[#ℹ] (?:(?:start|end) of coverage report$|-{3}|[^|]*\|)/

/** After the totals come the coverage and, in the spec form, each failure again with its error. */
const failureMessages = ({ after }: Passage) => {
  const messages = new Map<string, string>()
  let [trailing, failing] = [0, false]
  for (let distance = 1; distance <= trailing + 3; distance++) {
    const line = after(distance)
    failing ||= line === "✖ failing tests:"
    if ((failing ? /^(?:test at |[✖⚠﹣] |  )/ : COVERAGE).test(line)) trailing = distance
    else if (line !== "") break
    const name = SPEC_RESULT.exec(line)?.[3]
    if (name !== undefined) messages.set(name, after(distance + 1).trim())
  }
  return { messages, trailing }
}

const LOCATION = /^(?: +location: '(.+):\d+:\d+'|test at (.+):\d+:\d+)$/

/** Undefined unless every failure says where it is. */
const failedFiles = (lines: Lines, cases: ReadonlyArray<TestCase>) => {
  const failures = cases.filter(({ status }) => status === "failed").length
  const files = (failures === 0 ? [] : lines).flatMap((line) => LOCATION.exec(line)?.slice(1).find(Boolean) ?? [])
  return failures > 0 && files.length >= failures
    ? [...new Set(files.map((file) => file.replace(/\\+/g, "/")))]
    : undefined
}

/** No other runner times a test to the microsecond in these forms. */
const TIMED_RESULT = /^ {0,99}(?:[✔✖] .{1,999} \(\d+\.\d{3,}ms\)|---\n {2,99}duration_ms: \d+\.\d{3,})$/m

const SUMMARY = ["tests", "suites", "pass", "fail", "cancelled", "skipped", "todo"]

export const nodeTest: Reader = {
  runner: "node:test",
  command: /^(?:node|tsx)(?: -\S+(?: [^-\s]\S*)?)*? --test(?: |$)/,
  verbose: "with --test-reporter=spec",
  begins: /^TAP version 13$/,
  ownLines: [
    TAP_LINE,
    /^ *(?:# Subtest: |[✔✖﹣⚠▶] )|\(\d[\d.e-]{0,24}ms\)$/,
    /^[#ℹ] (?:tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) [\d.]+$/,
  ],
  ends: /^[#ℹ] duration_ms [\d.]+$/,
  // `node file.js` runs the tests in the process that prints, so one of them can end it.
  stoppedEarly: (text) => TIMED_RESULT.test(text) && !/^[#ℹ] duration_ms [\d.]+$/m.test(text),
  midway: TIMED_RESULT,
  failure: /^(?:ℹ fail|[#ℹ] cancelled) [1-9]|^# fail [1-9]\d*\n# cancelled |^ {0,99}✖ .{1,999} \(\d+\.\d{3,}ms\)$/m,
  read: (passage) => {
    const { body, last } = passage
    const numbers = SUMMARY.map((word, place) =>
      Number(new RegExp(String.raw`^[#ℹ] ${word} (\d{1,9})$`).exec(body.at(place - SUMMARY.length) ?? "")?.[1]),
    )
    if (numbers.some(Number.isNaN)) return undefined
    const [tests = 0, suites = 0, passed = 0, fail = 0, cancelled = 0, skipped = 0, todo = 0] = numbers
    const tap = last.startsWith("#")
    const { entries, inherited } = withTodoInherited(tap ? tapEntries(body) : specEntries(body))
    // An empty suite is listed as a test is, but not counted.
    const moved = Math.min(inherited, passed)
    const { messages, trailing } = failureMessages(passage)
    const cases = casesOf(entries, messages)
    const totals = { passed: passed - moved, failed: fail + cancelled, skipped: skipped + todo + moved }
    const failed_in = failedFiles(tap ? body : linesAfter(passage, trailing), cases)
    const told = { todo: ifAny(todo + moved, "to-do") }
    const addsUp =
      entries.length === tests + suites &&
      tests === totals.passed + totals.failed + totals.skipped &&
      (totals.failed === 0 || cases.some(({ status }) => status === "failed"))
    return {
      before: tap ? 0 : Math.min(firstPlace(body, SPEC_MARK), body.length - SUMMARY.length),
      trailing,
      totals,
      run: addsUp ? { detail: "tests", totals, cases, files: [], told, ...(failed_in && { failed_in }) } : undefined,
      earlyLines: tap ? body.slice(1, firstPlace(body, /^# Subtest: /)).map((line) => asPrinted(line, tap)) : [],
      unjudged: scriptsIn(entries, body, tap),
    }
  },
}
