// AVA lists its tests as they end, which is in another order each time. It names a test's file only by a prefix.
import { countsOf, sameCounts, type TestCase } from "../TestResults.ts"
import {
  EXPECTED_FAILURE,
  firstPlace,
  ifAny,
  type Lines,
  linesAfter,
  numberBefore,
  type Reader,
  testCase,
  trailingLines,
  withPlainJoins,
} from "./Reader.ts"

const RESULT = /^ {2}([✔√✖✘×-]) (?:\[(skip|todo|expected fail|fail|unexpected pass)\]:? )?(.*)$/
const TIME = / \((?:\d+[hm] ){0,2}[\d.]+(?:ms|[smh])\)$/
const RULE = /^ {2}─$/
const TOTAL =
  /^ {2}\d+ (?:tests? (?:passed|failed|skipped|todo)|hooks? failed|known failures?|unhandled rejections?|uncaught exceptions?)$/

/** A failure's line runs its title and its message together. The details under the list give the title alone. */
const failure = (text: string, titles: ReadonlySet<string>) => {
  const end = [...`${text} `.matchAll(/ /g)].findLast(({ index }) => titles.has(text.slice(0, index)))?.index
  const message = end === undefined ? "" : text.slice(end + 1)
  return testCase("", withPlainJoins(text.slice(0, end)), "failed", message ? { message } : {})
}

const casesIn = (list: Lines, details: Lines) => {
  const titles = new Set(details.map((line) => line.slice(2)))
  return list.flatMap((line): TestCase | [] => {
    const [, mark, label, text = ""] = RESULT.exec(line) ?? []
    if (mark === undefined) return []
    if (mark === "-") return testCase("", withPlainJoins(text), "skipped")
    if (label === "expected fail") return testCase("", withPlainJoins(text), "skipped", EXPECTED_FAILURE)
    if (!"✔√".includes(mark)) return failure(text, titles)
    const duration_ms = Number(/ \((\d{1,9})ms\)$/.exec(text)?.[1] ?? 0)
    return testCase("", withPlainJoins(text.replace(TIME, "")), "passed", { duration_ms })
  })
}

export const ava: Reader = {
  runner: "AVA",
  command: /^ava(?: |$)/,
  ownLines: [/^ {2}(?:[✔√-] |\d+ tests? )/],
  ends: TOTAL,
  failure:
    /^ {2}(?:\d+ (?:(?:test|hook)s? failed|unhandled rejections?|uncaught exceptions?)$|[✘✖×] (?:No tests found in |Timed out while |Couldn.t find any |\S{1,999} exited (?:with a non-zero|due to) ))/m,
  read: (passage) => {
    const { body, last } = passage
    const [first, rule] = [firstPlace(body, RESULT), firstPlace(body, RULE)]
    if (rule === body.length || first > rule) return undefined
    const trailing = trailingLines(passage, TOTAL)
    const summary = [last, ...linesAfter(passage, trailing)].join()
    const cases = casesIn(body.slice(first, rule), body.slice(rule))
    const listed = countsOf(cases)
    const failed = numberBefore(summary, "(?:test|hook)s? failed")
    const totals = {
      // After a failure it does not say how many passed.
      passed: failed > 0 ? listed.passed : numberBefore(summary, "tests? passed"),
      failed,
      skipped: numberBefore(summary, "tests? (?:skipped|todo)|known failures?"),
    }
    const errors = numberBefore(summary, "unhandled rejections?|uncaught exceptions?")
    const told = { todo: ifAny(numberBefore(summary, "tests? todo"), "to-do") }
    // It starts with a blank line, and what its hooks log can come before the first result.
    const blank = body.slice(0, first).findLastIndex((line) => !line.startsWith("    "))
    return {
      before: blank + 1,
      trailing,
      totals,
      run: sameCounts(listed, totals) ? { detail: "tests", totals, cases, files: [], errors, told } : undefined,
    }
  },
}
