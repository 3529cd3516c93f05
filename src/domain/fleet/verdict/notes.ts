import { hasMarker, withoutDigests } from "../../secrets/redact.ts"
import { listed } from "../wording.ts"
import { type Evidence, machineNames, untestedFiles } from "./decide.ts"
import type { Execution } from "./executions.ts"
import { skippedItems } from "./items.ts"
import { retryNotes } from "./retries.ts"
import { testName } from "./testsOf.ts"

const about = (executions: ReadonlyArray<Execution>, note: (machines: string) => string) =>
  executions.length > 0 ? [note(listed(machineNames(executions)))] : []

/** What a reader should know besides the verdict, and what to do next. */
export const notesOn = ({ run: { task }, executions, ran, gaps, tests, differences }: Evidence): Array<string> => {
  const otherFiles = executions.filter(({ problems }) =>
    problems.some(({ anchor }) => anchor === "commit" || anchor === "tree"),
  )
  const leftAs = new Set(ran.flatMap(({ envelope }) => envelope.post_tree_fingerprint || []))
  const contentIgnored = task.mode === "replicate" && !task.write && !task.junit?.length && task.compare !== "exit_code"
  const skipped = ran.filter(({ outcome }) => outcome === "ok").flatMap(skippedItems)
  const untested = untestedFiles({ ran, tests })
  const testsOfSlices =
    task.split === "queue" || task.mode !== "split"
      ? []
      : (tests?.runs ?? []).map(({ cases }) => cases.map(testName).toSorted().join("\n"))
  const slicesAlike =
    testsOfSlices.length > 1 &&
    new Set(testsOfSlices).size === 1 &&
    ran.every((one) => one.tests.runs.some(({ detail }) => detail !== "totals"))
  const said = executions.flatMap((one) => (one.lease.envelope?.notes ?? []).map((note) => ({ note, one })))
  const secretsDiffer = differences.some(({ values }) => {
    const all = Object.values(values)
    return all.some(hasMarker) && new Set(all.map(withoutDigests)).size < new Set(all).size
  })
  return [
    ...gaps.flatMap(({ notes }) => notes),
    ...retryNotes(task, ran),
    ...(skipped.length > 0 ? [`Skipped as a whole: ${listed(skipped, 20)}.`] : []),
    ...(untested.length > 0
      ? [
          `No test was reported by ${listed(untested, 20)}. node:test prints a script, a file that a filter empties and ` +
            "one whose test calls process.exit(0) alike.",
        ]
      : []),
    ...(tests?.total === 0 && gaps.length === 0 && ran.every(({ outcome }) => outcome === "ok")
      ? ["The runner found no test."]
      : []),
    ...(slicesAlike && tests?.total
      ? ["Every slice ran the same tests. To share them out, pass {shard} and {total} to the runner."]
      : []),
    ...(secretsDiffer ? ["Where the machines show the same marker, they printed different secrets."] : []),
    ...(differences.some(({ field }) => field === "changed_paths")
      ? ["If the changed paths that differ are build output or a cache, add their folder to .gitignore."]
      : []),
    ...(task.notes ?? []),
    ...[...Map.groupBy(said, ({ note }) => note)].flatMap(([note, by]) =>
      about(
        by.map(({ one }) => one),
        (machines) => `On ${machines}: ${note}`,
      ),
    ),
    ...about(
      contentIgnored && differences.every(({ explained }) => explained) && leftAs.size > 1 ? ran : [],
      (machines) =>
        `The command wrote the same files on ${machines}, with other content. To count that, name them in \`write\` or \`artifacts\`.`,
    ),
    ...about(
      task.sync ? [] : otherFiles,
      (machines) =>
        `To run this working tree on ${machines} without committing, run again with sync (\`sync: true\`, or \`--sync\`). ` +
        "An agent must be started with --accept-sync for that.",
    ),
    ...about(
      task.sync?.setup ? otherFiles : [],
      (machines) =>
        `If \`setup\` changed a tracked file on ${machines}, such as a lock file, use a step that leaves it as it is, or make ` +
        "the same change here. If it wrote a new file, add that to the project here or to its .gitignore.",
    ),
    ...about(
      executions.filter(({ lease, outcome }) => lease.superseded && outcome === "expired"),
      (machines) => `Contact with ${machines} was lost and the work was handed on; some of it may also have run there.`,
    ),
    ...about(
      ran.some(({ envelope }) => envelope.line_endings === "lf")
        ? ran.filter(({ envelope }) => envelope.line_endings === "crlf")
        : [],
      (machines) => `The source is the same, but git checks it out with CRLF line endings on ${machines}.`,
    ),
    ...about(
      task.mode === "split" ? ran.filter(({ envelope }) => envelope.stdout === undefined) : [],
      (machines) =>
        `W2M's agent runs on ${machines}. Before 1.1.15 it does not pass on W2M_INDEX, so the command may not have known its slice.`,
    ),
  ]
}
