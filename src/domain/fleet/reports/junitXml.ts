import { passes, type Report, type TestSummary } from "../Report.ts"
import type { TestCase } from "../TestResults.ts"
import { evidenceText } from "./brief.ts"
import { markup } from "./markup.ts"
import { rowDetails, verdictName } from "./phrases.ts"

const totals = (cases: ReadonlyArray<TestCase>) => {
  const count = (wanted: TestCase["status"]) => cases.filter(({ status }) => status === wanted).length
  const seconds = cases.reduce((sum, { duration_ms }) => sum + duration_ms, 0) / 1000
  return markup`tests="${cases.length}" failures="${count("failed")}" errors="0" skipped="${count("skipped")}" time="${seconds}"`
}

const testCase = ({ file, name, status, duration_ms, message = "", flaky }: TestCase) => {
  const body =
    status === "failed"
      ? markup`<failure message="${message.split("\n", 1)}">${message}</failure>`
      : status === "skipped"
        ? markup`<skipped/>`
        : flaky && markup`<flakyFailure message="${message.split("\n", 1)}">${message}</flakyFailure>`
  return markup`    <testcase classname="${file}" name="${name}" time="${duration_ms / 1000}">${body}</testcase>\n`
}

const testSuite = ({ label, cases }: TestSummary["runs"][number]) =>
  markup`  <testsuite name="${label}" ${totals(cases)}>\n${cases.map(testCase)}  </testsuite>\n`

/** Without JUnit files, each execution stands for one test. */
const executionSuites = ({ machines, flaky = [] }: Report) =>
  machines
    .filter(({ retried }) => !retried)
    .map((row) => {
      const status = row.outcome === "ok" ? "passed" : row.outcome === "failed" ? "failed" : "skipped"
      const test: TestCase = {
        file: "farhand",
        name: row.label,
        status,
        duration_ms: row.duration_ms ?? 0,
        message: rowDetails(row),
        flaky: flaky.some(({ label }) => label === row.label),
      }
      return { label: row.label, cases: [test] }
    })

/** One suite for each execution. A verdict that does not pass always shows as a failure, even when every test passed. */
export const junitReport = (report: Report): string => {
  const runs = report.tests?.runs ?? executionSuites(report)
  const unexplained =
    !passes(report.status) && !runs.some(({ cases }) => cases.some(({ status }) => status === "failed"))
  const message = `${verdictName(report)}: ${report.summary}\n${evidenceText(report)}`
  const verdict: TestCase = { file: "farhand", name: "verdict", status: "failed", duration_ms: 0, message }
  const suites = unexplained ? [...runs, { label: "verdict", cases: [verdict] }] : runs
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="${report.task_id}" ${totals(suites.flatMap(({ cases }) => cases))}>
${suites.map(testSuite)}</testsuites>
`.text
}
