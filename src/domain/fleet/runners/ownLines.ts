// Tells a runner's own lines from what its tests and their neighbours print. The first say only what the comparison of
// tests has covered, in a form that changes with the runner's version, its speed and the order of its tests.
import { asPrinted } from "./nodeTest.ts"
import type { Lines } from "./Reader.ts"
import { readerOf } from "./transcript.ts"
import { progressIn } from "./wrappers.ts"

/** node:test's details on a result: in TAP under each, and in the spec form after the totals, for a to-do that fails. */
const withoutDetails = (lines: Lines) => {
  let end: string | undefined
  let inList = false
  return lines.map((line) => {
    inList = line === "✖ failing tests:" || (inList && /^(?:$|test at |[✖⚠] | {2})/.test(line))
    end ??= /^ +---$/.test(line) ? line.replace("---", "...") : undefined
    const isDetail = inList || end !== undefined
    if (line === end) end = undefined
    return isDetail ? "" : line
  })
}

/** The lines of a stream that are neither these runners' own nor progress. Warnings and coverage stay. */
export const withoutOwnLines = (lines: Lines, runners: ReadonlySet<string>): Lines => {
  const own = [...runners].flatMap((runner) => readerOf(runner)?.ownLines ?? [])
  const isNode = runners.has("node:test")
  const rest = (isNode ? withoutDetails(lines) : lines).map((line) =>
    own.some((pattern) => pattern.test(line)) ? "" : line,
  )
  const tap = lines.includes("TAP version 13")
  const printed = isNode ? rest.map((line) => asPrinted(line.trim(), tap)) : rest
  const isProgress = progressIn(printed, runners)
  return printed.filter((line, place) => line.trim() !== "" && !isProgress(line, place))
}
