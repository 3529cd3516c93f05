// Chooses what "equal results" means for a run: its tests where a runner reports them, else its text.
import { scriptsIn } from "../runners/wrappers.ts"
import type { Difference, TestSummary } from "../Report.ts"
import type { Task } from "../wire/task.ts"
import { listed } from "../wording.ts"
import { STREAMS } from "./captured.ts"
import { compareOutput } from "./compareOutput.ts"
import { compareRest } from "./compareRest.ts"
import { compareTests, limitOf } from "./compareTests.ts"
import type { Ran } from "./executions.ts"
import { uncomparedNotes } from "./uncomparedText.ts"

export interface Comparison {
  readonly by: "tests" | "text" | "lines" | "exit_code"
  readonly tests: TestSummary | undefined
  readonly differences: ReadonlyArray<Difference>
  readonly masks: ReadonlyArray<string>
  readonly notes: ReadonlyArray<string>
  readonly limit: string
}

/** node:test's dot form has no totals, so it is compared as text, and it prints a skip as it does a pass. */
const printsOnlyDots = (task: Task, [first]: ReadonlyArray<Ran>) => {
  const [stdout = [], stderr = []] = STREAMS.map((stream) => first?.output[stream].text.slice(0, 4000).split(/\r?\n/))
  return [task.command_argv.join(" "), ...scriptsIn(stdout, stderr)].some((line) =>
    /--test-reporter[= ]dot\b/.test(line),
  )
}

/** Of the executions that ran. In a split nothing is compared, but their tests are still gathered. */
export const compare = (task: Task, ran: ReadonlyArray<Ran>): Comparison => {
  const junit = Boolean(task.junit?.length)
  const replicas = task.mode === "replicate" && task.compare !== "exit_code" && ran.length > 1
  const recognised = !junit && task.compare === undefined && ran.some(({ tests }) => tests.runs.length > 0)
  // A machine that failed may have stopped anywhere. That is no reason to compare the others' text.
  const unsure = ran.filter(({ tests, outcome }) => tests.unsure && outcome === "ok")
  const byTests = junit || (recognised && (unsure.length === 0 || task.mode === "split"))
  const tests = byTests ? compareTests(task, ran) : undefined

  const passed = ran.filter(({ outcome }) => outcome === "ok")
  const outputs =
    !replicas || junit
      ? []
      : byTests
        ? compareRest(task, passed)
        : STREAMS.map((stream) => compareOutput(task, stream, ran))
  // Where a diff shows the stream, a note on it would say the same again.
  const notDiffering = STREAMS.filter(
    (stream) => !outputs.some(({ difference }) => difference?.field === stream && !difference.explained),
  )
  const unaccounted = [...new Set(unsure.flatMap(({ tests }) => tests.transcript?.unaccounted ?? []))]
  return {
    by: task.compare === "exit_code" ? "exit_code" : byTests ? "tests" : (task.compare ?? "text"),
    tests: tests?.summary,
    limit: tests?.limit ?? limitOf(replicas && printsOnlyDots(task, ran) ? ["node:test"] : []),
    differences: [
      ...(replicas ? (tests?.differences ?? []) : []),
      ...outputs.flatMap(({ difference }) => difference ?? []),
    ],
    masks: [...new Set(outputs.flatMap(({ masks }) => masks))],
    notes: [
      ...outputs.flatMap(({ note }) => note ?? []),
      ...(tests?.notes ?? []),
      ...(replicas && byTests && !junit ? uncomparedNotes(passed, notDiffering) : []),
      ...(replicas && task.compare === undefined && unaccounted.length > 0
        ? [
            `The tests that ${listed(unaccounted)} listed on ${listed(unsure.map(({ label }) => label))} do not add up to its totals, ` +
              "so the output was compared as text. JUnit files would be compared by tests.",
          ]
        : []),
    ],
  }
}
