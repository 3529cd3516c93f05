import { type Difference, type MachineRow, passes, type Report } from "../Report.ts"
import { shownArgv } from "../wording.ts"
import { type Content, markup } from "./markup.ts"
import * as Phrase from "./phrases.ts"
import { sideBySide } from "./sideBySide.ts"

const style = markup`
:root { color-scheme: light dark; --line: #8884; --dim: #8881; --good: light-dark(#17753a, #56d083); --bad: light-dark(#bb2a22, #ff8078) }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 } h2 { font-size: 1.1rem; margin-top: 2rem }
.good { color: var(--good) } .bad { color: var(--bad) }
pre, code, .diff td { font: 13px/1.45 ui-monospace, Consolas, monospace; white-space: pre-wrap; overflow-wrap: anywhere }
pre { background: var(--dim); padding: .75rem; border-radius: 6px }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem } dt { opacity: .7 } dd, li { margin: 0; overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100%; margin: .75rem 0 }
th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; border-bottom: 1px solid var(--line) }
.diff { table-layout: fixed; border: 1px solid var(--line) } .diff td { border: 0; padding: 0 .5rem } .diff th { background: var(--dim) }
col.n { width: 3.5rem } td.n { text-align: right; opacity: .55; user-select: none }
.removed { background: #f442 } .added { background: #2b52 } .none, .gap { background: var(--dim) } .diff .gap { text-align: center }
mark { color: inherit; border-radius: 2px } .removed mark { background: #f446 } .added mark { background: #2b56 }
summary { cursor: pointer }
`

const section = (title: string, body: Content) => markup`<h2>${title}</h2>\n${body}\n`
const list = (lines: ReadonlyArray<string>) => markup`<ul>${lines.map((line) => markup`<li>${line}</li>`)}</ul>`
const listSection = (title: string, lines: ReadonlyArray<string>) => lines.length > 0 && section(title, list(lines))

const machineHeads = Phrase.MACHINE_COLUMNS.map((name) => markup`<th>${name}</th>`)

const machineRow = (row: MachineRow) =>
  markup`<tr>${Phrase.machineCells(row).map((cell, column) =>
    Phrase.MACHINE_COLUMNS[column] === "Outcome"
      ? markup`<td class="${row.outcome === "ok" ? "good" : "bad"}">${cell}</td>`
      : markup`<td>${cell}</td>`,
  )}</tr>`

const difference = (report: Report, one: Difference) =>
  section(Phrase.differenceTitle(one), [list(Phrase.valueLines(report, one)), one.diffs.map(sideBySide)])

/** One page with no script and no link; its policy forbids both. */
export const htmlReport = (report: Report): string => {
  const { tests } = report
  const streams = report.outputs
    .flatMap(Phrase.printedStreams)
    .map(({ title, text }) => markup`<details><summary>${title}</summary><pre>\n${text}</pre></details>`)
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${Phrase.verdictName(report)}: ${shownArgv(report.command_argv)}</title>
<style>${style}</style>
<h1 class="${passes(report.status) ? "good" : "bad"}">${Phrase.verdictName(report)}</h1>
<p>${report.summary}</p>
<pre>${shownArgv(report.command_argv)}</pre>
<dl>${Phrase.runFacts(report).map(([name, value]) => markup`<dt>${name}</dt><dd>${value}</dd>`)}</dl>
${[
  section("Machines", markup`<table><tr>${machineHeads}</tr>${report.machines.map(machineRow)}</table>`),
  listSection("Anchors", report.anchor_problems.map(Phrase.anchorLine)),
  tests &&
    section("Tests", [markup`<p>${Phrase.testTotals(tests)}.</p>`, list(tests.findings.map(Phrase.findingLine))]),
  report.differences.map((one) => difference(report, one)),
  listSection("Artifacts", report.artifacts.map(Phrase.artifactLine)),
  listSection("Notes", Phrase.remarks(report)),
  streams.length > 0 && section("Output", streams),
]}</html>
`.text
}
