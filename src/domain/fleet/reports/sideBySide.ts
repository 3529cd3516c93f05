import type { Difference } from "../Report.ts"
import { type Content, markup } from "./markup.ts"

const words = (text: string) => text.match(/[\p{L}\p{N}]+|[^]/gu) ?? []

/** Marks what is left of `line` between the start and the end that it shares with `other`. */
const highlighted = (line: string, other: string | undefined): Content => {
  if (other === undefined) return line
  const [ours, theirs] = [words(line), words(other)]
  const shortest = Math.min(ours.length, theirs.length)
  let [start, end] = [0, 0]
  while (start < shortest && ours[start] === theirs[start]) start++
  while (start + end < shortest && ours.at(-1 - end) === theirs.at(-1 - end)) end++
  const stop = ours.length - end
  return markup`${ours.slice(0, start)}<mark>${ours.slice(start, stop)}</mark>${ours.slice(stop)}`
}

const side = (kind: string, number: number, content: Content) =>
  content === undefined
    ? markup`<td class="n"></td><td class="none"></td>`
    : markup`<td class="n">${number}</td><td class="${kind}">${content}</td>`

/** A unified diff as a table with one machine on each side. */
export const sideBySide = ({ from, to, unified }: Difference["diffs"][number]): Content => {
  const rows: Array<Content> = []
  let [left, right] = [1, 1]
  let [removed, added]: [Array<string>, Array<string>] = [[], []]
  const flush = () => {
    for (let place = 0; place < Math.max(removed.length, added.length); place++) {
      const [before, after] = [removed[place], added[place]]
      rows.push(
        markup`<tr>${side("removed", left + place, before && highlighted(before, after))}${side(
          "added",
          right + place,
          after && highlighted(after, before),
        )}</tr>`,
      )
    }
    ;[left, right, removed, added] = [left + removed.length, right + added.length, [], []]
  }
  for (const line of unified.split("\n")) {
    if (line.startsWith("-")) removed.push(line.slice(1))
    else if (line.startsWith("+")) added.push(line.slice(1))
    else {
      flush()
      const hunk = /^@@ -(\d+),\d+ \+(\d+)/.exec(line)
      if (hunk) [left, right] = [Number(hunk[1]), Number(hunk[2])]
      if (line.startsWith(" "))
        rows.push(markup`<tr>${[left++, right++].map((at) => side("same", at, line.slice(1)))}</tr>`)
      else if (line !== "" && rows.length > 0)
        rows.push(markup`<tr><td class="gap" colspan="4">${hunk ? "⋯" : line}</td></tr>`)
    }
  }
  return markup`<table class="diff"><colgroup><col class="n"><col><col class="n"><col></colgroup>
<tr><th colspan="2">${from}</th><th colspan="2">${to}</th></tr>${rows}</table>`
}
