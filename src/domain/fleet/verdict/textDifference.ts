import * as TextDiff from "effect/TextDiff"
import { redact } from "../../secrets/redact.ts"
import type { Difference } from "../Report.ts"
import { listed } from "../wording.ts"
import type { Ran } from "./executions.ts"
import { platformComparer, platformKey } from "./platformText.ts"

const MAX_DIFFS = 8
const MAX_DIFF_LINES = 600
const LINE_WIDTH = 240
/** Bounds the diff's search, which keeps it linear; past it a diff is right but not minimal. */
const MAX_EDITS = 200

/** Executions that printed the same. */
export interface TextGroup {
  readonly members: ReadonlyArray<Ran>
  readonly text: string
}

/** Long lines are cut into several, so that a difference far to the right is still seen. */
const displayLines = (text: string) =>
  redact(text)
    .split("\n")
    .flatMap((line) => (line.length <= LINE_WIDTH ? line : (line.match(/[^]{1,240}/gu) ?? [])))

const firstDifference = (a: ReadonlyArray<string>, b: ReadonlyArray<string>) => {
  const place = a.findIndex((line, index) => line !== b[index])
  return place === -1 ? a.length : place
}

const unified = (before: ReadonlyArray<string>, after: ReadonlyArray<string>) => {
  const edits = TextDiff.lines(`${before.join("\n")}\n`, `${after.join("\n")}\n`, { maxEdits: MAX_EDITS })
  let left = MAX_DIFF_LINES
  const out: Array<string> = []
  for (const { beforeStart, beforeLines, afterStart, afterLines, lines } of TextDiff.hunks(edits, { context: 2 })) {
    if (left <= 0) return `${out.join("")}[... more differences left out ...]\n`
    out.push(`@@ -${beforeStart + 1},${beforeLines} +${afterStart + 1},${afterLines} @@\n`)
    // Each side gets its own share, so that a long deletion cannot hide what replaced it.
    const share = { Equal: left / 2, Delete: left / 2, Insert: left / 2 }
    const kept = lines.filter((line) => share[line._tag]-- > 0)
    for (const { _tag, text } of kept) out.push(`${_tag === "Equal" ? " " : _tag === "Delete" ? "-" : "+"}${text}`)
    if (kept.length < lines.length) out.push(`[... ${lines.length - kept.length} lines left out ...]\n`)
    left -= lines.length
  }
  return out.join("")
}

/** Respells the lines that the platforms explain as `reference` has them, so that they do not bury the real difference. */
const withoutPlatformNoise = (reference: TextGroup, { members, text }: TextGroup) => {
  const [ours, theirs] = [reference.members[0]?.envelope, members[0]?.envelope]
  if (!ours || !theirs || platformKey(ours) === platformKey(theirs)) return text
  const { explains, skeleton } = platformComparer(ours, theirs)
  const twins = new Map(reference.text.split("\n").map((line) => [skeleton(line), line]))
  const respelled = text
    .split("\n")
    .map((line) => {
      const twin = twins.get(skeleton(line))
      return twin !== undefined && explains(twin, line, new Set()) ? twin : line
    })
    .join("\n")
  return respelled === reference.text ? text : respelled
}

/** Gives each machine's first differing line as its value, and diffs from the largest group to the others. */
export const textDifference = (field: string, groups: ReadonlyArray<TextGroup>, explained: boolean): Difference => {
  const [first, ...others] = groups
    .toSorted((a, b) => b.members.length - a.members.length)
    .map((group, place, [largest = group]) => ({
      members: group.members,
      lines: displayLines(explained || place > MAX_DIFFS ? group.text : withoutPlatformNoise(largest, group)),
      name: listed(
        group.members.map(({ label }) => label),
        3,
      ),
    }))
  if (first === undefined) return { field, values: {}, explained, diffs: [] }
  const values = [first, ...others].flatMap((group) => {
    const rival = group === first ? (others[0] ?? first) : first
    const place = firstDifference(group.lines, rival.lines)
    const hidden = place === group.lines.length && place === rival.lines.length
    return group.members.map(({ lease }) => [
      lease.machine_id,
      hidden ? "(differs in text that is not shown)" : (group.lines[place] ?? "(no more lines)"),
    ])
  })
  const diffs = others
    .slice(0, MAX_DIFFS)
    .map(({ name, lines }) => ({ from: first.name, to: name, unified: unified(first.lines, lines) }))
  return { field, values: Object.fromEntries(values), explained, diffs: diffs.filter((diff) => diff.unified !== "") }
}
