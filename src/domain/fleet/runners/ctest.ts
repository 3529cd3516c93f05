import { countsOf, type TestCase } from "../TestResults.ts"
import { firstPlace, numberBefore, type Reader, testCase, trailingLines } from "./Reader.ts"

const RESULT = /^ *(?:\d+\/\d+ +)?Test +#(\d+): (.*?) \.*(?: {3}|\*{3})(\w.*?)(?<! ) +([\d.]+) sec$/
const AFTER_TOTALS =
  /^(?:(?:Label|Subproject) Time Summary:|\S.* = +[\d.]+ sec|The following tests (?:did not run|FAILED):|\t *\d+ - )/

export const ctest: Reader = {
  runner: "ctest",
  command: /^ctest\b/,
  begins: /^Test project /,
  ownLines: [/^(?:Test project | +Start +\d+: | *\d+\/\d+ +Test +#|\d+% tests passed)/],
  ends: /^(?:\d+% tests passed(?:, \d+ tests? failed)? out of \d+|No tests were found!!!)$/,
  read: (passage) => {
    const { body, last } = passage
    // With `--repeat`, a test has a line for each try, and the last one counts.
    const byNumber = new Map<string, TestCase>()
    const disabled = new Set<string>()
    for (const line of body) {
      const [, number, name = "", outcome = "", seconds] = RESULT.exec(line) ?? []
      if (number === undefined) continue
      if (outcome.includes("Disabled")) disabled.add(number)
      const status =
        outcome === "Passed" ? "passed" : outcome === "Skipped" || disabled.has(number) ? "skipped" : "failed"
      byNumber.set(
        number,
        testCase("", name, status, {
          duration_ms: Math.round(Number(seconds) * 1000) || 0,
          ...(status === "failed" && { message: outcome }),
          ...(status === "passed" && byNumber.get(number)?.status === "failed" && { flaky: true }),
        }),
      )
    }
    const cases = [...byNumber].toSorted(([a], [b]) => Number(a) - Number(b)).map(([, test]) => test)
    const totals = countsOf(cases)
    const failed = numberBefore(last, "tests? failed")
    const addsUp =
      cases.length - disabled.size === Number(/(?<= )\d+$/.exec(last)?.[0] ?? 0) && totals.failed === failed
    return {
      before: firstPlace(body, /^Test project |^ +Start +\d+: /),
      trailing: trailingLines(passage, AFTER_TOTALS),
      totals: { ...totals, failed },
      run: addsUp ? { detail: "tests", totals, cases, files: [] } : undefined,
    }
  },
}
