import { type Difference, type MachineRow, passes, type Report } from "../Report.ts"
import { shownCommand } from "../wording.ts"
import { type Content, markup } from "./markup.ts"
import * as Phrase from "./phrases.ts"
import { sideBySide } from "./sideBySide.ts"

const documentStyle = markup`
:root { color-scheme: light dark; --line: #8884; --dim: #8881; --good: light-dark(#17753a, #56d083); --bad: light-dark(#bb2a22, #ff8078) }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
`

const style = markup`
h1 { margin-bottom: 0 } h2 { font-size: 1.1rem; margin-top: 2rem }
.good { color: var(--good) } .bad { color: var(--bad) }
pre, code, .diff td { font: 13px/1.45 ui-monospace, Consolas, monospace; white-space: pre-wrap; overflow-wrap: anywhere }
pre { background: var(--dim); padding: .75rem; border-radius: 6px }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem } dt { opacity: .7 } dd, li { margin: 0; overflow-wrap: anywhere } li { white-space: pre-wrap }
table { border-collapse: collapse; width: 100%; margin: .75rem 0 }
th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; border-bottom: 1px solid var(--line) }
.diff { table-layout: fixed; border: 1px solid var(--line) } .diff td { border: 0; padding: 0 .5rem } .diff th { background: var(--dim) }
col.n { width: 3.5rem } td.n { text-align: right; opacity: .55; user-select: none }
.removed { background: #f442 } .added { background: #2b52 } .none, .gap { background: var(--dim) } .diff .gap { text-align: center }
mark { color: inherit; border-radius: 2px } .removed mark { background: #f446 } .added mark { background: #2b56 }
summary { cursor: pointer } .machines { max-height: 28rem; overflow: auto }
p, h2, summary, .diff th, td:first-child, td:last-child { overflow-wrap: anywhere }
@media (max-width: 600px) { th, td { padding: .3rem .25rem } col.n { width: 2rem } .diff td { padding: 0 .2rem } }
`

/** A browser lays out only the outputs that are open. */
const OPEN_OUTPUTS = 10

const section = (title: string, body: Content) => markup`<h2>${title}</h2>\n${body}\n`
const list = (lines: ReadonlyArray<string>) => markup`<ul>${lines.map((line) => markup`<li>${line}</li>`)}</ul>`
const listSection = (title: string, lines: ReadonlyArray<string>) => lines.length > 0 && section(title, list(lines))

const machineHeads = Phrase.MACHINE_COLUMNS.map((name) => markup`<th>${name}</th>`)

const machineRow = (row: MachineRow) =>
  markup`<tr>${Phrase.machineCells(row).map((cell, column) =>
    Phrase.MACHINE_COLUMNS[column] === "Outcome"
      ? markup`<td class="${row.outcome === "ok" ? "good" : row.outcome === "pending" || row.retried ? "" : "bad"}">${cell}</td>`
      : markup`<td>${cell}</td>`,
  )}</tr>`

const difference = (report: Report, one: Difference) =>
  section(Phrase.differenceTitle(one), [list(Phrase.valueLines(report, one)), one.diffs.map(sideBySide)])

/** What went wrong comes first, so that it is not lost among many passes. */
const troubleFirst = <A>(all: ReadonlyArray<A>, isTrouble: (one: A, place: number) => boolean) => [
  ...all.filter(isTrouble),
  ...all.filter((one, place) => !isTrouble(one, place)),
]

const isTrouble = ({ outcome }: MachineRow) => outcome !== "ok"

const outputs = ({ machines, outputs }: Report) => {
  const troubled = new Set(machines.filter(isTrouble).map(({ output }) => outputs[output ?? -1]))
  return troubleFirst(outputs, (group) => troubled.has(group)).flatMap((group, place) => {
    const open = place < OPEN_OUTPUTS && (troubled.has(group) || outputs.length === 1) && markup` open`
    return Phrase.printedStreams(group).map(
      ({ title, text }) => markup`<details${open}><summary>${title}</summary><pre>\n${text}</pre></details>`,
    )
  })
}

const body = (report: Report) => {
  const { tests, status } = report
  const counting = troubleFirst(report.machines, ({ retried }) => !retried)
  const [rows, streams] = [troubleFirst(counting, isTrouble).map(machineRow), outputs(report)]
  return markup`<h1 class="${passes(status) ? "good" : status === "pending" ? "" : "bad"}">${Phrase.verdictName(report)}</h1>
<p>${[report.summary, ...Phrase.historyLines(report)].join(" ")}</p>
<pre>${shownCommand(report)}</pre>
<dl>${Phrase.runFacts(report).map(([name, value]) => markup`<dt>${name}</dt><dd>${value}</dd>`)}</dl>
${[
  listSection("Anchors", report.anchor_problems.map(Phrase.anchorLine)),
  listSection("Flaky", report.flaky?.map(Phrase.flakyLine) ?? []),
  tests &&
    section("Tests", [
      markup`<p>${Phrase.testTotals(tests, report.machines)}.</p>`,
      list(tests.findings.map(Phrase.findingLine)),
    ]),
  report.differences.map((one) => difference(report, one)),
  listSection("Notes", Phrase.remarks(report)),
  section("Machines", markup`<div class="machines"><table><tr>${machineHeads}</tr>${rows}</table></div>`),
  listSection("Artifacts", report.artifacts.map(Phrase.artifactLine)),
  streams.length > 0 && section("Output", streams),
]}`
}

/** These two are all that the relay's page shows of a verdict, so it cannot leave out what the report has. */
export const reportBody = (report: Report): string => body(report).text
export const reportStyle: string = style.text

/** One page with no script and no link; its policy forbids both. */
export const htmlReport = (report: Report): string =>
  markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${Phrase.verdictName(report)}: ${shownCommand(report)}</title>
<style>${documentStyle}${style}</style>
${body(report)}</html>
`.text
