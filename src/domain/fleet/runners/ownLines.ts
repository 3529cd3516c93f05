// Tells a runner's own lines from what its tests and their neighbours print. The first say only what the comparison of
// tests has covered, in a form that changes with the runner's version, its speed and the order of its tests.
import { asPrinted } from "./nodeTest.ts"
import type { Lines } from "./Reader.ts"
import { withoutBanners } from "./wrappers.ts"

const TAP = String.raw`^ *(?:TAP version \d+$|(?:not )?ok \d|\d+\.\.\d+$|# (?:tests|pass|fail|skip|todo) +\d+$)`
const MARKS = String.raw`^ *[.․·,sixXu-]+(?: +\d+\/\d+)?$`

const OWN: Record<string, ReadonlyArray<string>> = {
  "node:test": [
    TAP,
    String.raw`^ *(?:# Subtest: |[✔✖﹣⚠▶] )|\(\d[\d.e-]{0,24}ms\)$`,
    String.raw`^[#ℹ] (?:tests|suites|pass|fail|cancelled|skipped|todo|duration_ms) [\d.]+$`,
  ],
  tape: [TAP],
  TAP: [TAP],
  Vitest: [MARKS, String.raw`^ +(?:[✓↓□] |RUN +v|Test Files |Tests |Start at |Duration )|^std(?:out|err) \| `],
  Jest: [
    String.raw`^(?: ?PASS | +[✓√○✎] |Test Suites: |Tests: |Snapshots: |Time: |Seed: | {2}● Console$| {2}console\.\w+$)`,
  ],
  Mocha: [MARKS, String.raw`^ {2,}(?:[✔✓√-] |\d+ (?:passing|pending))`],
  AVA: [String.raw`^ {2}(?:[✔√-] |\d+ tests? )`],
  pytest: [
    MARKS,
    String.raw`^(?:=+ |platform \w+ -- |(?:rootdir|cachedir|configfile|plugins): |\[gw\d+\] |\S+\.py(?:::| [.sxX]+$))`,
    String.raw`\[ *\d+%\]$|^\d+ (?:passed|skipped|workers)\b|^created: \d|^collect(?:ed|ing) |^Using --random`,
  ],
  unittest: [MARKS, String.raw`^(?:Ran \d+ tests? in |OK\b|ok$|\w+ \([\w.]+\)(?: \.\.\. |$))`],
  "go test": [String.raw`^(?:=== [A-Z]+ | *--- (?:PASS|SKIP): |PASS$|ok {2}\t|\? {3}\t|-test\.shuffle )`],
  "cargo test": [MARKS, String.raw`^(?:running \d+ tests?$|test (?:result: |\S.*\.\.\. )|all doctests ran in )`],
  ctest: [String.raw`^(?:Test project | +Start +\d+: | *\d+\/\d+ +Test +#|\d+% tests passed)`],
  prove: [
    TAP,
    String.raw`^Files=\d+, Tests=| \.\.(?: ok\b| skipped: | ?$)|\.\.\. (?:ok\b|skipped: )|^ok\b|^\[[\d:]{8}\]$`,
  ],
  JUnit: ["^[ \\t]*<"],
}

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

/** The lines of a stream that are neither these runners' own nor a wrapper's. */
export const withoutOwnLines = (lines: Lines, runners: ReadonlySet<string>): Lines => {
  const own = [...runners].flatMap((runner) => OWN[runner] ?? []).map((source) => new RegExp(source))
  const isNode = runners.has("node:test")
  const rest = (isNode ? withoutDetails(lines) : lines).map((line) =>
    own.some((pattern) => pattern.test(line)) ? "" : line,
  )
  const tap = lines.includes("TAP version 13")
  const printed = isNode ? rest.map((line) => asPrinted(line.trim(), tap)) : rest
  return withoutBanners(printed, runners).filter((line) => line.trim() !== "")
}
