// `go test` prints no totals, so each package is a run of its own, and every test that starts must end.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { countsOf, NO_TESTS, type TestCase, type TestRun } from "../TestResults.ts"
import { fileCounts, firstPlace, messageAt, type Reader, testCase, trailingLines } from "./Reader.ts"

const PACKAGE =
  /^(ok {2}|FAIL|\? {3}|(?=\t\S+\t\tcoverage: ))\t(\S+)(?:\t(?:[\d.]+s|\(cached\)|\[no test files\]|\tcoverage: )| \[(?:build|setup) failed\])/
const RESULT = /--- (PASS|FAIL|SKIP): (\S+) \(([\d.]+)s\)$/
const STARTED = /=== RUN {3}\S+$/
const ENDED = /PASS$|^FAIL\b/
const LOGGED = /^ +\S+\.go:\d+: /

const { optionalKey } = Schema
const decodeEvent = Schema.decodeUnknownOption(
  Schema.fromJsonString(
    Schema.Struct({ Action: Schema.String, Package: optionalKey(Schema.String), Output: optionalKey(Schema.String) }),
  ),
)

/** `go test -json` wraps each line of the verbose form in an event, and mixes the packages. This undoes both. */
export const withoutGoEvents = (text: string): string => {
  if (!/^\{"Time":"[^"]+","Action":"/m.test(text)) return text
  const parts: Array<Array<string>> = []
  const byPackage = new Map<string, Array<string>>()
  for (const line of text.split("\n")) {
    const event = line.startsWith('{"') ? Option.getOrUndefined(decodeEvent(line)) : undefined
    if (event?.Package === undefined) parts.push([event ? (event.Output ?? "") : `${line}\n`])
    else if (event.Output !== undefined) {
      if (!byPackage.has(event.Package)) byPackage.set(event.Package, parts[parts.push([]) - 1]!)
      byPackage.get(event.Package)!.push(event.Output)
    }
  }
  return parts.flat().join("")
}

/** Whether a package counts as `ok` although a test of it started and never ended. */
const leftMidway = (text: string) => {
  if (!text.includes("=== RUN   ")) return false
  let open = 0
  return withoutGoEvents(text)
    .split("\n")
    .some((line) => {
      if (open > 0 && line.startsWith("ok  \t")) return true
      open = ENDED.test(line) ? 0 : open + Number(STARTED.test(line)) - Number(RESULT.test(line))
      return false
    })
}

/** The packages whose result came from Go's cache, unless the same command also ran them. */
export const replayedPackages = (text: string): Array<string> => {
  if (!text.includes("(cached)")) return []
  const results = [...withoutGoEvents(text).matchAll(/^ok {2}\t(\S+)\t(\(cached\))?/gm)]
  return [...Map.groupBy(results, ([, name = ""]) => name)]
    .filter(([, own]) => own.every(([, , cached]) => cached))
    .map(([name]) => name)
}

const LEFT_EARLY = { detail: "tests", unnamed_files: 1 } as const

/** When every package leaves before its tests, only the commands show that the form is the verbose one. */
export const withGoFormOf = (commands: ReadonlyArray<string>) => {
  const own = commands.filter((command) => goTest.command.test(command))
  const verbose = own.length > 0 && own.every((command) => / -(?:v|json)(?:=true)?(?: |$)/.test(command))
  return (run: TestRun): TestRun =>
    verbose && run.runner === goTest.runner && run.totals.passed > 0 && run.told?.end?.length === 0
      ? { ...run, ...LEFT_EARLY }
      : run
}

export const goTest: Reader = {
  runner: "go test",
  command: /^go test\b/,
  verbose: "with -v",
  hidesSkips: true,
  byPackage: true,
  ownLines: [/^(?:=== [A-Z]+ | *--- (?:PASS|SKIP): |PASS$|ok {2}\t(?!.*\tcoverage: )|\? {3}\t|-test\.shuffle )/],
  ends: PACKAGE,
  stoppedEarly: leftMidway,
  failure: /^FAIL\t\S{1,999}(?:\t[\d.]+s$| \[(?:build|setup) failed\]$)/m,
  read: (passage) => {
    const { body, last } = passage
    const [, outcome, file = ""] = PACKAGE.exec(last) ?? []
    const results: Array<TestCase> = []
    const logged = new Map<string, string>()
    let [started, running] = [0, ""]
    for (const [place, line] of body.entries()) {
      if (STARTED.test(line)) started++
      running = /=== (?:RUN|CONT|NAME) +(\S+)$/.exec(line)?.[1] ?? running
      if (LOGGED.test(line)) logged.set(running, line.trim())
      const [, word, name = "", seconds] = RESULT.exec(line) ?? []
      if (word === undefined) continue
      const status = word === "PASS" ? "passed" : word === "FAIL" ? "failed" : "skipped"
      const message = started > 0 ? logged.get(name) : messageAt(body, place + 1).message
      const more = {
        duration_ms: Math.round(Number(seconds) * 1000) || 0,
        ...(status === "failed" && message && { message }),
      }
      results.push(testCase(file, name.replaceAll("/", " > "), status, more))
    }
    const counts = countsOf(results)
    // A TestMain can exit with 0 after a failure. The package is then `ok`, under the FAIL that its tests ended with.
    const failed = outcome === "FAIL" || (counts.failed > 0 && body.findLast((line) => ENDED.test(line)) === "FAIL")
    const empty = !failed && (outcome !== "ok  " || last.includes("[no tests to run]"))
    const totals = { ...NO_TESTS, ...(failed ? { failed: 1 } : !empty && { passed: 1 }) }
    const span = {
      totals,
      before: firstPlace(
        body,
        /=== RUN {3}|^--- FAIL: |^(?:PASS|FAIL)$|^testing: warning: no tests to run|^goos: |^-test\.shuffle /,
      ),
      trailing: trailingLines(passage, /^FAIL$/),
    }
    const own = fileCounts(file, totals)
    if (started === 0 && !empty) {
      const run = { totals, cases: results, files: [own] }
      // In the verbose form, a package that prints no PASS has left its TestMain before any test.
      const unjudged = !failed && !body.includes("PASS") ? [{ name: file, lines: body }] : []
      if (unjudged.length > 0 && passage.anywhere(STARTED)) return { ...span, unjudged, run: { ...run, ...LEFT_EARLY } }
      // Started in a package's folder, it prints that line in the default form too.
      const told = { end: body.includes("PASS") ? ["a PASS after its tests"] : [] }
      return { ...span, unjudged, run: { ...run, detail: "files", told } }
    }
    const addsUp = started === results.length && counts.failed > 0 === failed
    return { ...span, run: addsUp ? { detail: "tests", totals: counts, cases: results, files: [own] } : undefined }
  },
}
