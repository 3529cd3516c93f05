// What every form of the report says alike.
import { counted } from "../../counted.ts"
import type {
  Age,
  AnchorProblem,
  ArtifactRow,
  Difference,
  Flaky,
  MachineRow,
  OutputGroup,
  Report,
  TestSummary,
} from "../Report.ts"
import { listed } from "../wording.ts"
import { findingsOf } from "./runPhrases.ts"

export const verdictName = ({ status, reason }: { readonly status: string; readonly reason: string | null }) =>
  reason ? `${status} (${reason})` : status

export const outcomeName = ({ outcome, superseded, retried }: MachineRow) =>
  `${outcome === "expired" ? "lost" : outcome}${superseded ? ", handed on" : retried ? ", retried" : ""}`

const ageText = (age: Age) =>
  age.new ? "new failure" : `old failure: ${age.runs} runs in a row, since ${age.since_at.slice(0, 16)}Z`

/** "Against earlier runs: 1 new failure and 2 old failures." */
export const historyLines = ({ failures }: Pick<Report, "failures">) =>
  failures ? [`Against earlier runs: ${listed(findingsOf({ failures }))}.`] : []

export const flakyLine = ({ label, tries, items, tests }: Flaky) =>
  `${items ? `${listed(items, Infinity)} on ${label}` : label} is flaky: it failed, and passed within ${tries} tries` +
  (tests.length > 0 ? ` (${listed(tests, 5)})` : "")

export const timeTaken = (ms: number | null) =>
  ms === null ? "" : ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`

/** No item that may be the cause of a failure is left out. */
const itemsText = (items: ReadonlyArray<string>, failed: ReadonlyArray<string> = []) =>
  failed.length === 0
    ? `items: ${listed(items, 5)}`
    : failed.length < items.length
      ? `failed: ${listed(failed, Infinity)}, in a batch of ${items.length}`
      : `items: ${listed(items, Infinity)}`

export const rowDetails = (row: MachineRow) =>
  [
    ...row.reasons,
    ...(row.age ? [ageText(row.age)] : []),
    ...(row.items ? [itemsText(row.items, row.failed_items)] : []),
    ...(row.changed_paths.length > 0 ? [`changed: ${listed(row.changed_paths, 10)}`] : []),
  ].join("; ")

export const MACHINE_COLUMNS = ["Machine", "OS", "Outcome", "Time", "Details"]
export const machineCells = (row: MachineRow) => [
  row.label,
  row.os ?? "",
  outcomeName(row),
  timeTaken(row.duration_ms),
  rowDetails(row),
]

export const anchorLine = ({ machine_name, anchor, problem, paths }: AnchorProblem) =>
  `${machine_name}, ${anchor} anchor: ${problem}${paths.length > 0 ? `. Differing paths: ${listed(paths, 30)}` : ""}`

export type TestFindings = Omit<TestSummary, "runs">

export const findingLine = ({ test, finding, message, age }: TestFindings["findings"][number]) =>
  `${test} ${finding}${age ? ` (${ageText(age)})` : ""}${message ? `: ${message}` : ""}`

export const testTotals = ({ total, passed, failed, skipped }: TestFindings, rows: ReadonlyArray<MachineRow>) => {
  const ran = rows.filter(({ outcome }) => outcome === "ok" || outcome === "failed")
  const together = new Set(ran.map(({ machine_id }) => machine_id)).size > 1 ? " on all machines together" : ""
  return `${counted(total, "test result")}${together}: ${passed} passed, ${failed} failed, ${skipped} skipped`
}

export const artifactLine = ({ path, equal, copies }: ArtifactRow) => {
  const from = listed(copies.map(({ label }) => label))
  return `${path}: ${equal === null ? `from ${from}` : equal ? `equal on ${from}` : `not equal everywhere (on ${from})`}`
}

export const differenceTitle = ({ field, explained }: Difference) =>
  `${field} differs${explained ? ", as the machines explain" : ""}`

/** Each distinct value with the machines that have it. */
export const valueLines = (report: Pick<Report, "machines">, { values }: Difference) => {
  const holders = report.machines.filter(({ machine_id, retried }) => !retried && Object.hasOwn(values, machine_id))
  return [...Map.groupBy(holders, ({ machine_id }) => values[machine_id])].map(
    ([value, rows]) => `${listed(rows.map(({ label }) => label))}: ${value}`,
  )
}

export const printedStreams = (group: OutputGroup) =>
  (["stdout", "stderr"] as const)
    .filter((stream) => group[stream].trim() !== "")
    .map((stream) => ({
      title: `${stream} of ${listed(group.labels)}${group.unfinished ? ", so far" : ""}`,
      text: group[stream],
    }))

/** Masks, machines that stayed out, work without a result, and the notes. */
export const remarks = ({ masks, absent, missing, notes }: Pick<Report, "masks" | "absent" | "missing" | "notes">) => [
  ...(masks.length > 0 ? [`Differences that the machines account for: ${listed(masks, 20)}.`] : []),
  ...(absent.length > 0
    ? [
        `Did not take part: ${listed(absent.map(({ machine_name, reason }) => `${machine_name} (${reason.replaceAll("_", " ")})`))}.`,
      ]
    : []),
  ...(missing.length > 0 ? [`Without exactly one result: ${listed(missing, 500)}.`] : []),
  ...notes,
]

export const runFacts = (report: Report): Array<[string, string]> => [
  ["Run", report.task_id],
  ["Mode", report.split ? `split (${report.split}, ${report.index_total})` : `replicate, comparing ${report.compare}`],
  ["Commit", report.expected.base_commit ?? "none"],
  ["Working tree", `${report.expected.base_tree ?? "none"}${report.synced ? " (synced)" : ""}`],
  ["Started", `${report.created_at}${report.created_by ? ` by ${report.created_by}` : ""}`],
]
