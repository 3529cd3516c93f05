// TAP with one line for each test and totals after them, as `ava --tap` and Mocha's tap reporter print it.
import { countsOf } from "../TestResults.ts"
import { firstPlace, ifAny, leftOpen, type Reader, testCase, trailingLines, withPlainJoins } from "./Reader.ts"
import { tapResult, TAP_LINE } from "./tapResult.ts"

const PLAN = /^1\.\.(\d{1,9})$/
const START = /^(?:TAP version 13$|1\.\.\d+$|(?:not )?ok \d)/

export const flatTap: Reader = {
  runner: "TAP",
  command: /^(?:ava|mocha)(?: |$)/,
  begins: /^TAP version 13$/,
  ownLines: [TAP_LINE],
  ends: /^# fail \d{1,9}$/,
  // node:test has this line too, amid longer totals.
  endsBetween: (before, after) => /^# (?:pass|skip|todo) \d+$/.test(before) && !after.startsWith("# cancelled "),
  // This holds for tape and any other TAP: without a plan, a stream is incomplete.
  stoppedEarly: (text, ran) =>
    [/^TAP version 1[34]$/gm, ...(ran ? [/^(?:not )?ok 1 /gm] : [])].some((start) =>
      [/^1\.\.\d+\b/gm, /^# pass +\d+$/gm].every((end) => leftOpen(text, start, end)),
    ),
  failure: /^not ok \d(?!.{0,2000}# (?:TODO|SKIP|todo|skip))/m,
  read: (passage) => {
    const { body, last, after } = passage
    const results = body.flatMap((line) => tapResult(line) ?? []).filter(({ nested }) => !nested)
    const cases = results.map(({ description, status }) => testCase("", withPlainJoins(description), status))
    const totals = countsOf(cases)
    const todo = results.filter((result) => result.todo).length
    const planned = PLAN.exec([...body, after(1)].findLast((line) => PLAN.test(line)) ?? "")?.[1]
    // Some releases of AVA count a to-do among its failures.
    const failed = Number(last.split(" ")[2])
    const addsUp =
      Number(planned) === cases.length &&
      body.slice(-3).includes(`# pass ${totals.passed}`) &&
      failed >= totals.failed &&
      failed <= totals.failed + todo
    return {
      before: firstPlace(body, START),
      trailing: trailingLines(passage, /^(?:1\.\.\d+|# (?:skip|todo) \d+)$/),
      totals: { ...totals, failed: addsUp ? totals.failed : Math.max(0, failed - todo) },
      run: addsUp ? { detail: "tests", totals, cases, files: [], told: { todo: ifAny(todo, "to-do") } } : undefined,
    }
  },
}
