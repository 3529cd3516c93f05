import { shortened } from "../../shortened.ts"
import { isFailure, type MachineRow, type Report } from "../Report.ts"
import { printable } from "../terminalText.ts"
import { listed } from "../wording.ts"
import * as Phrase from "./phrases.ts"

export type Findings = Pick<
  Report,
  | "machines"
  | "anchor_problems"
  | "differences"
  | "outputs"
  | "artifacts"
  | "masks"
  | "absent"
  | "missing"
  | "notes"
  | "flaky"
> & { readonly tests?: Phrase.TestFindings }

const SHOWN = { rows: 20, findings: 20, differences: 4, diffs: 2, groups: 4, artifacts: 20 }
const CHARACTERS = { line: 600, diff: 2000, passing: 1500, failing: 3000, all: 20_000 }

const upTo = (limit: number, lines: ReadonlyArray<string>) => [
  ...lines.slice(0, limit).map((line) => shortened(line, CHARACTERS.line)),
  ...(lines.length > limit ? [`... and ${lines.length - limit} more`] : []),
]

const partition = <A>(all: ReadonlyArray<A>, isSecond: (one: A) => boolean) =>
  [all.filter((one) => !isSecond(one)), all.filter(isSecond)] as const

const rowLine = (row: MachineRow) => {
  const details = Phrase.rowDetails(row)
  const time = row.duration_ms === null || row.output === null ? "" : ` in ${Phrase.timeTaken(row.duration_ms)}`
  return `${row.label}${row.os ? ` (${row.os})` : ""}: ${Phrase.outcomeName(row)}${time}${details && `; ${details}`}`
}

const machineLines = ({ machines }: Findings) => {
  const rows = machines.filter(({ outcome }) => outcome !== "unverifiable")
  const troubledFirst = partition(rows, ({ outcome }) => outcome === "ok").flat()
  return upTo(SHOWN.rows, troubledFirst.map(rowLine))
}

export const flakyLines = ({ flaky = [] }: Findings) => upTo(SHOWN.rows, flaky.map(Phrase.flakyLine))

const testLines = ({ tests }: Findings, { machines }: Findings) =>
  tests
    ? [`${Phrase.testTotals(tests, machines)}.`, ...upTo(SHOWN.findings, tests.findings.map(Phrase.findingLine))]
    : []

const SAID_BY_OTHER_LINES = new Set(["exit_code", "tests"])

const differenceLines = (findings: Findings) =>
  findings.differences
    .filter(({ field }) => !SAID_BY_OTHER_LINES.has(field))
    .slice(0, SHOWN.differences)
    .flatMap((difference) => [
      `${Phrase.differenceTitle(difference)}:`,
      ...(difference.diffs.length === 0 || difference.diffs.length > SHOWN.diffs
        ? upTo(SHOWN.rows, Phrase.valueLines(findings, difference))
        : []),
      ...difference.diffs
        .slice(0, SHOWN.diffs)
        .map(({ from, to, unified }) => `--- ${from}\n+++ ${to}\n${shortened(unified, CHARACTERS.diff).trimEnd()}`),
    ])

const outputLines = ({ machines, outputs, differences, masks, tests }: Findings, alreadySeen: ReadonlySet<string>) => {
  const failing = new Set(machines.filter(({ outcome }) => outcome !== "ok").map(({ output }) => output))
  const diffed = differences.some(({ diffs }) => diffs.length > 0)
  // Beside a diff, or where the outputs count as equal, one that passed is enough to read the others from.
  const enough = diffed || masks.length > 0 || tests !== undefined
  const passing = outputs.filter((_, place) => !failing.has(place))
  const shown = Math.min(SHOWN.groups, enough ? failing.size || 1 : Infinity)
  const groups = [
    ...outputs.filter((_, place) => failing.has(place)).map((group) => ({ group, limit: CHARACTERS.failing })),
    ...passing.map((group) => ({ group, limit: CHARACTERS.passing })),
  ].filter(
    ({ group }) => Phrase.printedStreams(group).length > 0 && !group.labels.some((label) => alreadySeen.has(label)),
  )
  const rest = groups.slice(shown).flatMap(({ group }) => group.labels)
  return [
    ...groups
      .slice(0, shown)
      .flatMap(({ group, limit }) =>
        Phrase.printedStreams(group).map(({ title, text }) => `${title}:\n${shortened(text, limit).trimEnd()}`),
      ),
    ...(rest.length > 0 ? [`The output of ${listed(rest)} is in the full report.`] : []),
  ]
}

const bounded = (lines: ReadonlyArray<string>) => shortened(printable(lines.join("\n")), CHARACTERS.all)

/** `shown` has the rows and findings to list, which may be fewer than the run's. */
const evidenceLines = (findings: Findings, shown: Findings, alreadySeen: ReadonlySet<string>) => [
  ...upTo(SHOWN.rows, findings.anchor_problems.map(Phrase.anchorLine)),
  ...machineLines(shown),
  ...flakyLines(shown),
  ...testLines(shown, findings),
  ...differenceLines(findings),
  ...upTo(SHOWN.artifacts, findings.artifacts.map(Phrase.artifactLine)),
  ...outputLines(findings, alreadySeen),
  ...upTo(SHOWN.rows, Phrase.remarks(findings)),
]

/** The evidence for a verdict in a bounded number of characters. */
export const evidenceText = (findings: Findings): string => bounded(evidenceLines(findings, findings, new Set()))

const END = { outputs: 3, lines: 12, characters: 1500 }

const endOf = (text: string) =>
  text.slice(-END.characters).toWellFormed().trimEnd().split("\n").slice(-END.lines).join("\n")

const failsOn = ({ statuses }: Phrase.TestFindings["findings"][number]) =>
  Object.keys(statuses).filter((label) => statuses[label] === "failed")

/**
 * The evidence in two parts, the second of which has the failures. Output that came live is left out, but for the end
 * of a failure that no test explains: it may have scrolled away long ago. What is flaky comes after all output.
 */
export const failuresApart = (findings: Findings, alreadySeen: ReadonlySet<string>): [string, string] => {
  const { machines, tests, outputs } = findings
  const [otherRows, rows] = partition(machines, ({ outcome, retried }) => outcome === "failed" && !retried)
  const [otherTests, failing] = partition(tests?.findings ?? [], isFailure)
  const explained = new Set(failing.flatMap(failsOn))
  const unexplained = rows.filter(({ label }) => alreadySeen.has(label) && !explained.has(label))
  const ends = [...new Set(unexplained.flatMap(({ output }) => outputs[output ?? -1] ?? []))]
    .slice(0, END.outputs)
    .flatMap(Phrase.printedStreams)
    .map(({ title, text }) => `The end of ${title}:\n${endOf(text)}`)
  const others = {
    ...findings,
    flaky: [],
    machines: otherRows,
    ...(tests && { tests: { ...tests, findings: otherTests } }),
  }
  const failures = [
    ...ends,
    ...upTo(SHOWN.rows, rows.map(rowLine)),
    ...upTo(SHOWN.findings, failing.map(Phrase.findingLine)),
  ]
  return [
    [bounded(evidenceLines(findings, others, alreadySeen)), bounded(flakyLines(findings))].filter(Boolean).join("\n"),
    rows.length === 0 ? "" : bounded(["", "Failures:", ...failures, ""]),
  ]
}
