// What a runner tells about outcomes beyond how many tests of a name passed, put into words that can be compared.
import { ifAny } from "../runners/Reader.ts"
import { type Counts, statusOf, sumOf, type TestCase, type TestRun, totalOf } from "../TestResults.ts"

export const countsText = (counts: Counts | undefined): string => {
  if (counts === undefined) return "absent"
  if (totalOf(counts) === 1) return statusOf(counts)
  const parts = (["passed", "failed", "skipped"] as const).filter((status) => counts[status] > 0)
  return parts.map((status) => `${counts[status]} ${status}`).join(", ") || "no tests"
}

export const remarkOn = ({ status, flaky, message }: TestCase): string | undefined =>
  status === "failed" || flaky ? undefined : message

const MEANING: Record<string, string> = { s: "skipped", x: "failing as expected", X: "passing unexpectedly" }

/** Where the tests that did not simply pass stand among the others, as "test 4 skipped". */
export const placesIn = (marks: string, noun = "test"): Array<string> =>
  [...marks.matchAll(/s+|x+|X+/g)].map(({ 0: { 0: mark = "", length }, index }) => {
    const places = length > 1 ? `${noun}s ${index + 1} to ${index + length}` : `${noun} ${index + 1}`
    return `${places} ${MEANING[mark]}`
  })

/** By machine, what its runs say of themselves as a whole, as far as every machine says it. */
export const summariesOf = (machines: ReadonlyArray<ReadonlyArray<TestRun>>, filtered: boolean) => {
  const all = machines.flat()
  const kinds = Object.keys(all[0]?.told ?? {}).filter((kind) => all.every(({ told }) => told?.[kind] !== undefined))
  // In another form, a runner may count other things.
  const withTotals = !filtered && all.every(({ detail }) => detail === all[0]!.detail)
  return machines.map((runs) => {
    const { passed, skipped } = sumOf(runs.map(({ totals }) => totals))
    return [
      ...(withTotals ? [`${passed} passed`, ...(skipped > 0 ? [`${skipped} skipped`] : [])] : []),
      ...runs.flatMap(({ errors = 0 }) => ifAny(errors, "unhandled error")),
      ...runs.flatMap(({ told }) => kinds.flatMap((kind) => told![kind]!)),
    ]
  })
}
