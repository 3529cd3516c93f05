// Shows how texts differ. Every line is shown as its own machine printed it; what was evened out only steers the diff.
import * as TextDiff from "effect/TextDiff"
import type { Difference } from "../Report.ts"
import { listed } from "../wording.ts"
import { EVENED, type Line, lineComparer } from "./compareLines.ts"
import type { Ran } from "./executions.ts"

const MAX_DIFFS = 8
const MAX_DIFF_LINES = 600
const LINE_WIDTH = 240
/** Bounds the diff's search, which keeps it linear; past it a diff is right but not minimal. */
const MAX_EDITS = 200

export interface Printed {
  readonly execution: Ran
  readonly lines: ReadonlyArray<Line>
}

/** A line to show. Two rows with the same key count as equal. */
interface Row {
  readonly text: string
  readonly key: string
}

/** Long lines are cut into several, so that a difference far to the right is still seen. A secret's marker stays whole. */
const piecesOf = (line: string): Array<string> =>
  line.length <= LINE_WIDTH ? [line] : line.match(/(?:\[redacted:\w{16}\]|[^]){1,240}/gu)!

const rowsOf = (text: string, key = text): Array<Row> => {
  const [own, keys] = [piecesOf(text), piecesOf(key)]
  return keys.map((piece, place) => ({
    key: piece,
    text: place === keys.length - 1 ? own.slice(place).join("") : (own[place] ?? ""),
  }))
}

/** A line that differs from one of the reference only in what is not the point gets that line as its key. Unless `whole`, it stops at the first line that differs. */
const keyedBy = (reference: Printed, { execution, lines }: Printed, explained: boolean, whole: boolean) => {
  const { kindsBetween, skeleton } = lineComparer(reference.execution.envelope, execution.envelope)
  const isTwin = (ours: Line | undefined, theirs: Line) => {
    const kinds = ours && kindsBetween(ours, theirs)
    return kinds !== undefined && (!explained || [...kinds].every((kind) => EVENED.includes(kind)))
  }
  let bySkeleton: Map<string, Line> | undefined
  const twinOf = (line: Line, place: number) => {
    if (isTwin(reference.lines[place], line)) return reference.lines[place]
    if (reference.lines.length === lines.length) return undefined
    const fromEnd = reference.lines.at(place - lines.length)
    if (isTwin(fromEnd, line)) return fromEnd
    bySkeleton ??= new Map(reference.lines.map((one) => [skeleton(one, reference.execution.envelope), one]))
    const twin = bySkeleton.get(skeleton(line, execution.envelope))
    return isTwin(twin, line) ? twin : undefined
  }
  const rows: Array<Row> = []
  for (const [place, line] of lines.entries()) {
    const twin = twinOf(line, place)
    for (const row of rowsOf(line.text, twin?.text)) rows.push(row)
    if (!whole && twin === undefined) break
  }
  return rows
}

/** The place of the first row that differs, or -1. */
const firstDifference = (a: ReadonlyArray<Row>, b: ReadonlyArray<Row>) => {
  const place = a.findIndex(({ key }, index) => key !== b[index]?.key)
  return place === -1 && b.length > a.length ? a.length : place
}

const unified = (before: ReadonlyArray<Row>, after: ReadonlyArray<Row>) => {
  const [ours = [], theirs = []] = [before, after].map((rows) => rows.map(({ key }) => `${key}\n`))
  const hunks = TextDiff.hunks(TextDiff.diff(ours, theirs, { maxEdits: MAX_EDITS }), { context: 2 })
  let left = MAX_DIFF_LINES
  const out: Array<string> = []
  for (const { beforeStart, beforeLines, afterStart, afterLines, lines } of hunks) {
    if (left <= 0) return `${out.join("")}[... more differences left out ...]\n`
    out.push(`@@ -${beforeStart + 1},${beforeLines} +${afterStart + 1},${afterLines} @@\n`)
    // Each side gets its own share, so that a long deletion cannot hide what replaced it.
    const share = { Equal: left / 2, Delete: left / 2, Insert: left / 2 }
    let [from, to, omitted] = [beforeStart, afterStart, 0]
    for (const { _tag } of lines) {
      const removed = _tag === "Insert" ? undefined : before[from++]!.text
      const added = _tag === "Delete" ? undefined : after[to++]!.text
      if (share[_tag]-- <= 0) omitted++
      else if (removed === added) out.push(` ${added}\n`)
      else out.push(removed === undefined ? "" : `-${removed}\n`, added === undefined ? "" : `+${added}\n`)
    }
    if (omitted > 0) out.push(`[... ${omitted} lines left out ...]\n`)
    left -= lines.length
  }
  return out.join("")
}

/** Gives each machine's first differing line as its value, and diffs from the commonest text to the others. */
export const textDifference = (field: string, all: ReadonlyArray<Printed>, explained: boolean): Difference => {
  const groups = [...Map.groupBy(all, ({ lines }) => lines.map(({ text }) => text).join("\n")).values()].toSorted(
    (a, b) => b.length - a.length,
  )
  const reference = groups[0]![0]!
  const ours = reference.lines.flatMap(({ text }) => rowsOf(text))
  const compared = (rowsFor: (printed: Printed, whole: boolean) => Array<Row>) => {
    let diffsLeft = MAX_DIFFS
    return groups.map((members, index) => {
      const rows = index === 0 ? ours : rowsFor(members[0]!, diffsLeft > 0)
      const place = firstDifference(ours, rows)
      if (place >= 0) diffsLeft--
      const labels = members.map(({ execution }) => execution.label)
      return { members, rows, place, name: listed(labels, 3) }
    })
  }
  const keyed = compared((printed, whole) => keyedBy(reference, printed, explained, whole))
  // Two machines of one platform can differ although each is explained against a third.
  const sides = keyed.some(({ place }) => place >= 0)
    ? keyed
    : compared(({ lines }) => lines.flatMap(({ text }) => rowsOf(text)))
  const differing = sides.filter(({ place }) => place >= 0)
  const values = sides.flatMap(({ members, rows, place }) => {
    const at = place >= 0 ? place : differing[0]?.place
    const value = at === undefined ? "(differs in text that is not shown)" : (rows[at]?.text ?? "(no more lines)")
    return members.map(({ execution }) => [execution.lease.machine_id, value])
  })
  const diffs = differing
    .slice(0, MAX_DIFFS)
    .map(({ name, rows }) => ({ from: sides[0]!.name, to: name, unified: unified(ours, rows) }))
  return { field, values: Object.fromEntries(values), explained, diffs }
}
