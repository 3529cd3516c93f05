// TAP with one line for each test and totals after them, as `ava --tap` and Mocha's tap reporter print it.
import { countsOf, type TestCase } from "../TestResults.ts"
import { firstPlace, ifAny, type Reader, testCase, trailingLines } from "./Reader.ts"

const RESULT = /^(not )?ok \d+(?: -)?(?: (.*?))??(?: # (SKIP|TODO)\b.*)?$/i
const PLAN = /^1\.\.(\d{1,9})$/
const START = /^(?:TAP version 13$|1\.\.\d+$|(?:not )?ok \d)/

export const flatTap: Reader = {
  runner: "TAP",
  command: /^(?:ava|mocha)(?: |$)/,
  begins: /^TAP version 13$/,
  ends: /^# fail \d{1,9}$/,
  // node:test has this line too, amid longer totals.
  endsBetween: (before, after) => /^# (?:pass|skip|todo) \d+$/.test(before) && !after.startsWith("# cancelled "),
  read: (passage) => {
    const { body, last, after } = passage
    const results = body.flatMap((line) => {
      const [found, not, name = "", directive] = RESULT.exec(line) ?? []
      return found ? [{ not, name, directive: directive?.toUpperCase() }] : []
    })
    const cases = results.map(({ not, name, directive }): TestCase =>
      testCase("", name.replaceAll(" › ", " > "), directive ? "skipped" : not ? "failed" : "passed"),
    )
    const totals = countsOf(cases)
    const todo = results.filter(({ directive }) => directive === "TODO").length
    const planned = PLAN.exec([...body, after(1)].findLast((line) => PLAN.test(line)) ?? "")?.[1]
    // AVA counts a to-do among its failures.
    const failed = Number(last.split(" ")[2])
    const addsUp = Number(planned) === cases.length && failed >= totals.failed && failed <= totals.failed + todo
    return {
      before: firstPlace(body, START),
      trailing: trailingLines(passage, /^(?:1\.\.\d+|# (?:skip|todo) \d+)$/),
      totals: { ...totals, failed: addsUp ? totals.failed : Math.max(0, failed - todo) },
      run: addsUp ? { detail: "tests", totals, cases, files: [], told: { todo: ifAny(todo, "to-do") } } : undefined,
    }
  },
}
