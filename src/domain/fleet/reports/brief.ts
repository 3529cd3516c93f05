import { shortened } from "../../shortened.ts"
import type { MachineRow, Report } from "../Report.ts"
import { printable } from "../terminalText.ts"
import { listed } from "../wording.ts"
import * as Phrase from "./phrases.ts"

export type Findings = Pick<
  Report,
  "machines" | "anchor_problems" | "differences" | "outputs" | "artifacts" | "masks" | "absent" | "missing" | "notes"
> & { readonly tests?: Phrase.TestFindings }

const SHOWN = { rows: 20, findings: 20, differences: 4, diffs: 2, groups: 4, artifacts: 20 }
const CHARACTERS = { line: 600, diff: 2000, passing: 1500, failing: 3000, all: 20_000 }

const upTo = (limit: number, lines: ReadonlyArray<string>) => [
  ...lines.slice(0, limit).map((line) => shortened(line, CHARACTERS.line)),
  ...(lines.length > limit ? [`... and ${lines.length - limit} more`] : []),
]

const rowLine = (row: MachineRow) => {
  const details = Phrase.rowDetails(row)
  const time = row.duration_ms === null || row.output === null ? "" : ` in ${Phrase.timeTaken(row.duration_ms)}`
  return `${row.label}${row.os ? ` (${row.os})` : ""}: ${Phrase.outcomeName(row)}${time}${details && `; ${details}`}`
}

const machineLines = ({ machines }: Findings) => {
  const rows = machines.filter(({ outcome }) => outcome !== "unverifiable")
  const troubledFirst = [
    ...rows.filter(({ outcome }) => outcome !== "ok"),
    ...rows.filter(({ outcome }) => outcome === "ok"),
  ]
  return upTo(SHOWN.rows, troubledFirst.map(rowLine))
}

const testLines = ({ tests }: Findings) =>
  tests ? [`${Phrase.testTotals(tests)}.`, ...upTo(SHOWN.findings, tests.findings.map(Phrase.findingLine))] : []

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

/** The evidence for a verdict in a bounded number of characters, without the output of the executions in `alreadySeen`. */
export const evidenceText = (findings: Findings, alreadySeen: ReadonlySet<string> = new Set()): string =>
  shortened(
    printable(
      [
        ...upTo(SHOWN.rows, findings.anchor_problems.map(Phrase.anchorLine)),
        ...machineLines(findings),
        ...testLines(findings),
        ...differenceLines(findings),
        ...upTo(SHOWN.artifacts, findings.artifacts.map(Phrase.artifactLine)),
        ...outputLines(findings, alreadySeen),
        ...upTo(SHOWN.rows, Phrase.remarks(findings)),
      ].join("\n"),
    ),
    CHARACTERS.all,
  )
