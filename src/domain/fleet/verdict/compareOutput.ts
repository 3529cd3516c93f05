import * as Order from "effect/Order"
import type { Difference } from "../Report.ts"
import type { Envelope } from "../wire/envelope.ts"
import type { Task } from "../wire/task.ts"
import { listed } from "../wording.ts"
import type { Captured, StreamName } from "./captured.ts"
import { EVENED, type Line, lineComparer, timeless } from "./compareLines.ts"
import type { Ran } from "./executions.ts"
import { evened, withoutRoot } from "./masks.ts"
import { platformKey } from "./platformText.ts"
import { type Printed, textDifference } from "./textDifference.ts"

export interface OutputComparison {
  readonly masks: ReadonlyArray<string>
  readonly difference?: Difference
  readonly note?: string
}

/** What one execution printed to one stream. */
export type Witness = Captured & { readonly execution: Ran }

const allEqual = (values: ReadonlyArray<string | undefined>) =>
  values.every((value) => value !== undefined && value === values[0])

const linesOf = (text: string, { facts }: Envelope): Array<Line> => {
  const rooted = withoutRoot(text, facts?.project_root ?? []).split("\n")
  return text.split("\n").map((line, place) => ({ text: line, rooted: rooted[place] ?? line }))
}

const sortedBy = (lines: ReadonlyArray<Line>, keyOf: (line: Line) => string) =>
  lines
    .map((line) => ({ line, key: keyOf(line) }))
    .toSorted((a, b) => Order.String(a.key, b.key) || Order.String(a.line.rooted, b.line.rooted))
    .map(({ line }) => line)

/** Adds the kinds of difference between two texts to `kinds`; false when the machines do not account for all of it. */
const explains = (a: Printed, b: Printed, anyOrder: boolean, kinds: Set<string>) => {
  if (a.lines.length !== b.lines.length) return false
  const { kindsBetween, skeleton } = lineComparer(a.execution.envelope, b.execution.envelope)
  const [ours = [], theirs = []] = [a, b].map(({ execution, lines }) =>
    anyOrder ? sortedBy(lines, (line) => skeleton(line, execution.envelope)) : lines,
  )
  return ours.every((line, place) => {
    const found = line.text === theirs[place]!.text ? [] : kindsBetween(line, theirs[place]!)
    for (const kind of found ?? []) kinds.add(kind)
    return found !== undefined
  })
}

/** Machines of one platform have no excuse for differing from each other, whatever they share with a third. */
const explanation = (all: ReadonlyArray<Printed>, anyOrder: boolean) => {
  const kinds = new Set<string>()
  const platforms = [...Map.groupBy(all, ({ execution }) => platformKey(execution.envelope)).values()]
  const alike = ([first, ...others]: ReadonlyArray<Printed>) =>
    others.every((other) => explains(first!, other, anyOrder, kinds))
  return platforms.every(alike) && alike(platforms.map(([first]) => first!)) ? kinds : undefined
}

const withLinesSorted = (text: string) => text.split("\n").toSorted().join("\n")

const adviceOn = (stream: StreamName, all: ReadonlyArray<Printed>, anyOrder: boolean) => {
  if (!allEqual(all.map(({ lines }) => String(lines.length)))) return undefined
  const texts = all.map(({ execution, lines }) => lines.map((line) => timeless(line, execution.envelope)).join("\n"))
  if (allEqual(texts))
    return (
      `The ${stream} differs only in times that may be results: they are neither the clock during the run nor time that passed in it. ` +
      'If they do not matter, set compare to "exit_code".'
    )
  return !anyOrder && allEqual(texts.map(withLinesSorted))
    ? `Every ${stream} has the same lines, in another order. If the order does not matter, set compare to "lines".`
    : undefined
}

/** Compares texts that are whole. */
export const compareTexts = (
  task: Task,
  stream: StreamName,
  witnesses: ReadonlyArray<Pick<Witness, "execution" | "text">>,
): OutputComparison => {
  const anyOrder = task.compare === "lines"
  const { texts, masks } = evened(
    witnesses.map(({ text }) => text),
    task.compare_policy,
  )
  if (allEqual(anyOrder ? texts.map(withLinesSorted) : texts)) return { masks }
  const all = witnesses.map(({ execution }, place) => {
    const lines = linesOf(texts[place]!, execution.envelope)
    return { execution, lines: anyOrder ? sortedBy(lines, (line) => timeless(line, execution.envelope)) : lines }
  })
  const kinds = explanation(all, anyOrder)
  if (kinds === undefined) {
    const note = adviceOn(stream, all, anyOrder)
    return { masks: [], difference: textDifference(stream, all, false), ...(note && { note }) }
  }
  const shown = [...kinds].filter((kind) => !EVENED.includes(kind)).toSorted()
  return {
    masks: [...masks, ...EVENED.filter((kind) => kinds.has(kind)), ...shown],
    ...(shown.length > 0 && { difference: textDifference(stream, all, true) }),
  }
}

/** Without the whole text of each, only hashes can prove anything. */
const compareHashes = (stream: StreamName, witnesses: ReadonlyArray<Witness>): OutputComparison => {
  if (allEqual(witnesses.map(({ normalized }) => normalized))) return { masks: ["colour codes", "line endings"] }
  const all = witnesses.map(({ execution, text }) => ({ execution, lines: linesOf(text, execution.envelope) }))
  const opaque = witnesses.filter(({ whole, decoded }) => !whole || !decoded).map(({ execution }) => execution.label)
  return {
    masks: [],
    difference: textDifference(stream, all, false),
    note:
      `The ${stream} of ${listed(opaque)} did not decode or was too long to keep whole, so only hashes were compared. ` +
      "Set the agent's encoding, or compare JUnit files or exit codes.",
  }
}

/** Compares one stream of the executions of a replicated command. */
export const compareOutput = (task: Task, stream: StreamName, executions: ReadonlyArray<Ran>): OutputComparison => {
  const witnesses = executions.map((execution) => ({ execution, ...execution.output[stream] }))
  if (allEqual(witnesses.map(({ raw }) => raw))) return { masks: [] }
  return witnesses.every(({ whole, decoded }) => whole && decoded)
    ? compareTexts(task, stream, witnesses)
    : compareHashes(stream, witnesses)
}
