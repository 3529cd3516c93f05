// Compares the stdout that no runner has judged, in a run that is compared by its tests.
import { asPrinted } from "../runners/nodeTest.ts"
import { linesRead, ranOnlyRunners } from "../runners/transcript.ts"
import type { Task } from "../wire/task.ts"
import { compareOutput, compareTexts, type OutputComparison } from "./compareOutput.ts"
import type { Ran } from "./executions.ts"

const withNote = (comparison: OutputComparison, note: string) =>
  comparison.difference?.explained === false ? { note, ...comparison } : comparison

/** By execution, the lines before, between and after the runners. Undefined when all of them are the runners' own. */
const linesAround = (task: Task, executions: ReadonlyArray<Ran>) => {
  const transcripts = executions.map(({ tests }) => tests.transcript!)
  if (transcripts.every((transcript) => ranOnlyRunners(task.command_argv, transcript))) return undefined
  // One form of node:test marks what a test prints before the first result, and the other cannot.
  const early = new Set(transcripts.flatMap(({ early_lines }) => early_lines))
  return transcripts.map(({ other }) => other.split("\n").filter((line) => !early.has(line)))
}

const compareAround = (task: Task, executions: ReadonlyArray<Ran>, around: ReadonlyArray<ReadonlyArray<string>>) => {
  const witnesses = executions.map((execution, place) => ({ execution, text: around[place]!.join("\n") }))
  const undecoded = witnesses.some(({ execution, text }) => !execution.output.stdout.decoded && text.includes("\ufffd"))
  return withNote(
    undecoded ? compareOutput(task, "stdout", executions) : compareTexts(task, "stdout", witnesses),
    "What differs is stdout that may not be the runner's. If tests print it, start the runner by itself, or compare JUnit files.",
  )
}

/**
 * Whether a line may be a neighbour's, since node:test does not say where one file's printing ends. Such a line is
 * printed as often on every machine, and on some of them outside the files without tests.
 */
const strayTest = (executions: ReadonlyArray<Ran>) => {
  const counts = executions.map(({ envelope, output: { stdout }, tests }) => {
    const lines = stdout.whole ? linesRead(stdout.text, envelope.facts?.project_root ?? []) : []
    const tap = lines.includes("TAP version 13")
    return {
      all: Map.groupBy(lines, (line) => asPrinted(line, tap)),
      inside: Map.groupBy(
        (tests.transcript!.unjudged ?? []).flatMap(({ text }) => text.split("\n")),
        (line) => line,
      ),
    }
  })
  return (line: string) => {
    const total = counts[0]!.all.get(line)?.length ?? 0
    return (
      counts.every(({ all }) => all.get(line)?.length === total) &&
      counts.some(({ inside }) => (inside.get(line)?.length ?? 0) < total)
    )
  }
}

/** What the files and packages printed that reported no test on any machine. Their stdout and stderr come mixed. */
const compareUnjudged = (task: Task, executions: ReadonlyArray<Ran>, around?: ReadonlyArray<ReadonlyArray<string>>) => {
  const printed = executions.map(({ tests }) => Map.groupBy(tests.transcript!.unjudged ?? [], ({ name }) => name))
  const textOf = (name: string, place: number) =>
    printed[place]!.get(name)!
      .map(({ text }) => text)
      .join("\n")
  const names = [...(printed[0]?.keys() ?? [])].filter(
    (name) => printed.every((one) => one.has(name)) && new Set(printed.map((_, place) => textOf(name, place))).size > 1,
  )
  if (names.length === 0) return []
  const isStray = strayTest(executions)
  const compared = executions.map((_, place) => new Set(around?.[place]))
  const all = names.map((name) => {
    const witnesses = executions.map((execution, place) => {
      const lines = textOf(name, place).split("\n")
      return {
        execution,
        text: lines.filter((line) => line && !isStray(line) && !compared[place]!.has(line)).join("\n"),
      }
    })
    return withNote(
      compareTexts({ ...task, compare: "lines" }, "stdout", witnesses),
      `${name} reported no test, so its runner judged only its exit code, and what it printed was compared as text.`,
    )
  })
  const shown =
    all.find(({ difference }) => difference?.explained === false) ?? all.find(({ difference }) => difference)
  return [{ ...shown, masks: all.flatMap(({ masks }) => masks) }]
}

export const compareRest = (task: Task, executions: ReadonlyArray<Ran>): Array<OutputComparison> => {
  if (executions.some(({ tests }) => tests.transcript === undefined)) return []
  const around = linesAround(task, executions)
  return [...(around ? [compareAround(task, executions, around)] : []), ...compareUnjudged(task, executions, around)]
}
