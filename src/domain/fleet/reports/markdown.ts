import type { Report } from "../Report.ts"
import { printable } from "../terminalText.ts"
import { shownCommand } from "../wording.ts"
import * as Phrase from "./phrases.ts"

const inline = (text: string) =>
  printable(text)
    .replace(/[\\`*[\]<>|~&]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
    .replaceAll("\n", " ")

/** The fence is longer than any run of backticks inside, so the text cannot close it. */
const block = (text: string, language = "text") => {
  const body = printable(text).trimEnd()
  const fence = "`".repeat((body.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1)
  return `${fence}${language}\n${body}\n${fence}`
}

const bullets = (lines: ReadonlyArray<string>) => lines.map((line) => `- ${inline(line)}`).join("\n")
const row = (cells: ReadonlyArray<string>) => `| ${cells.map(inline).join(" | ")} |`
const section = (title: string, ...parts: ReadonlyArray<string>) =>
  parts.some(Boolean) ? [`## ${inline(title)}`, ...parts] : []

export const markdownReport = (report: Report): string => {
  const { tests } = report
  const table = [
    Phrase.MACHINE_COLUMNS,
    Phrase.MACHINE_COLUMNS.map(() => "---"),
    ...report.machines.map(Phrase.machineCells),
  ]
  const parts = [
    `# Verdict: ${Phrase.verdictName(report)}`,
    inline([report.summary, ...Phrase.historyLines(report)].join(" ")),
    block(shownCommand(report)),
    bullets(Phrase.runFacts(report).map(([name, value]) => `${name}: ${value}`)),
    ...section("Machines", table.map(row).join("\n")),
    ...section("Anchors", bullets(report.anchor_problems.map(Phrase.anchorLine))),
    ...section("Flaky", bullets(report.flaky?.map(Phrase.flakyLine) ?? [])),
    ...(tests
      ? section(
          "Tests",
          `${Phrase.testTotals(tests, report.machines)}.`,
          bullets(tests.findings.map(Phrase.findingLine)),
        )
      : []),
    ...report.differences.flatMap((difference) =>
      section(
        Phrase.differenceTitle(difference),
        bullets(Phrase.valueLines(report, difference)),
        ...difference.diffs.map(({ from, to, unified }) => block(`--- ${from}\n+++ ${to}\n${unified}`, "diff")),
      ),
    ),
    ...section("Artifacts", bullets(report.artifacts.map(Phrase.artifactLine))),
    ...section("Notes", bullets(Phrase.remarks(report))),
    ...report.outputs.flatMap(Phrase.printedStreams).flatMap(({ title, text }) => section(title, block(text))),
  ]
  return `${parts.filter(Boolean).join("\n\n")}\n`
}
