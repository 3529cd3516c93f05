// A JUnit report on stdout, where most runners put it when no file is named.
import { readJUnit } from "../junit.ts"
import { countsOf, NO_TESTS, unpackCases } from "../TestResults.ts"
import { CUT, type Reader } from "./Reader.ts"

export const printedJUnit: Reader = {
  runner: "JUnit",
  command: /(?:reporter[= ]|-R )[jx]unit\b/,
  ownLines: [/^[ \t]*</],
  ends: /^<\/testsuites?>$/,
  read: ({ body, last }) => {
    const opening = new RegExp(`^<${last.slice(2, -1)}[ >]`)
    const start = body.findLastIndex((line) => opening.test(line))
    if (start < 0) return undefined
    const text = [...body.slice(start), last].join("\n")
    const report = readJUnit([{ path: "", data: Buffer.from(text) }], "")
    const cases = unpackCases(report) ?? []
    const totals = countsOf(cases)
    const before = body[start - 1]?.startsWith("<?xml ") ? start - 1 : start
    // The middle of a long line is not here, and may have held a failure.
    if (report.unreadable.length > 0 || (totals.failed === 0 && CUT.test(text)))
      return { before, totals: NO_TESTS, run: undefined }
    return { before, totals, run: { detail: "tests", totals, cases, files: [] } }
  },
}
