import * as Order from "effect/Order"
import type { Difference } from "../Report.ts"
import type { Task } from "../wire/task.ts"
import { listed } from "../wording.ts"
import { type Captured, captured, type StreamName } from "./captured.ts"
import type { Ran } from "./executions.ts"
import { type Mask, masked, MASKS } from "./masks.ts"
import { platformComparer, platformKey } from "./platformText.ts"
import { textDifference } from "./textDifference.ts"
import { computedTimestamps, withoutAnyDuration } from "./times.ts"

export interface OutputComparison {
  readonly masks: ReadonlyArray<string>
  readonly difference?: Difference
  readonly note?: string
  /** Equal for the executions whose output counts as the same. */
  readonly keyOf: (execution: Ran) => unknown
}

type Witness = Captured & { readonly execution: Ran }
interface Evened {
  readonly execution: Ran
  readonly text: string
}

const allowedMasks = ({ compare_policy: policy = {} }: Task) =>
  MASKS.filter((mask) =>
    mask === "colour codes"
      ? policy.strip_ansi !== false
      : mask === "line endings"
        ? policy.normalize_crlf !== false && policy.strip_trailing_blank_lines !== false
        : true,
  )

const withLinesSorted = (text: string) => text.split("\n").toSorted().join("\n")

const allEqual = (values: ReadonlyArray<string | undefined>) =>
  values.every((value) => value !== undefined && value === values[0])

/** The kinds of platform fact that explain how the others differ from the first; undefined when they do not. */
const explanation = (first: Evened, others: Iterable<Evened>, anyOrder: boolean): Set<string> | undefined => {
  const kinds = new Set<string>()
  let firstLines: Array<string> | undefined
  for (const { execution, text } of others) {
    if (text === first.text) continue
    if (platformKey(execution.envelope) === platformKey(first.execution.envelope)) return undefined
    const { explains, skeleton } = platformComparer(first.execution.envelope, execution.envelope)
    const paired = (lines: Array<string>) =>
      anyOrder
        ? lines
            .map((line) => ({ line, key: skeleton(line) }))
            .toSorted((a, b) => Order.String(a.key, b.key))
            .map(({ line }) => line)
        : lines
    const [ours, theirs] = [paired((firstLines ??= first.text.split("\n"))), paired(text.split("\n"))]
    if (ours.length !== theirs.length || !ours.every((line, place) => explains(line, theirs[place] ?? "", kinds)))
      return undefined
  }
  return kinds
}

/** Machines of one platform have no excuse for differing from each other, whatever they share with a third. */
const alikePerPlatform = (texts: ReadonlyArray<Evened>) =>
  [...Map.groupBy(texts, ({ execution }) => platformKey(execution.envelope)).values()].every((group) =>
    allEqual(group.map(({ text }) => text)),
  )

const adviceOn = (stream: StreamName, texts: ReadonlyArray<string>) =>
  allEqual(texts.map(withLinesSorted))
    ? `Every ${stream} has the same lines, in another order. If the order does not matter, set compare to "lines".`
    : allEqual(texts.map(withoutAnyDuration)) &&
      `The ${stream} differs only in durations that may be results, as nothing shows that they were measured. ` +
        'If they were, set compare to "exit_code", or compare JUnit files.'

const compareTexts = (
  task: Task,
  stream: StreamName,
  first: Witness,
  others: ReadonlyArray<Witness>,
): OutputComparison => {
  const anyOrder = task.compare === "lines"
  const computed = computedTimestamps(
    [first, ...others].map(({ execution: { envelope }, text = "" }) => ({
      text,
      startedAt: Date.parse(envelope.started_at ?? task.created_at),
      durationMs: envelope.duration_ms ?? Infinity,
    })),
  )
  const evened = ({ execution, text = "" }: Witness, masks: ReadonlyArray<Mask>) => {
    const result = masked(text, execution.envelope.facts?.project_root ?? [], masks, computed)
    return { execution, used: result.used, text: anyOrder ? withLinesSorted(result.text) : result.text }
  }
  function* othersEvened(masks: ReadonlyArray<Mask>) {
    for (const witness of others) yield evened(witness, masks)
  }
  const lazily = (masks: ReadonlyArray<Mask>) => explanation(evened(first, masks), othersEvened(masks), anyOrder)

  const everyMask = allowedMasks(task)
  const head = evened(first, everyMask)
  const all = [head, ...others.map((witness) => evened(witness, everyMask))]
  const used = everyMask.filter((mask) => all.some((one) => one.used.includes(mask)))
  const kinds = alikePerPlatform(all) ? explanation(head, all, anyOrder) : undefined

  // A path that every machine prints alike can be one machine's root, and masking it would then make a difference.
  const rootAside = used.filter((mask) => mask !== "project root")
  const equalWithRoot = kinds?.size !== 0 && rootAside.length < used.length && lazily(rootAside)?.size === 0
  const best = equalWithRoot ? new Set<string>() : kinds
  let needed = best === undefined ? [] : equalWithRoot ? rootAside : used
  for (const mask of needed) {
    const without = needed.filter((other) => other !== mask)
    if (lazily(without)?.size === best?.size) needed = without
  }
  if (best?.size === 0) return { masks: needed, keyOf: () => "" }

  const groups = [...Map.groupBy(all, ({ text }) => text)].map(([text, group]) => ({
    text,
    members: group.map((one) => one.execution),
  }))
  const groupOf = new Map(groups.flatMap(({ members }, place) => members.map((member) => [member, place])))
  const note =
    best === undefined &&
    adviceOn(
      stream,
      groups.map(({ text }) => text),
    )
  return {
    masks: [...needed, ...[...(best ?? [])].toSorted()],
    difference: textDifference(stream, groups, best !== undefined),
    ...(note && { note }),
    keyOf: (execution) => groupOf.get(execution),
  }
}

/** Without the whole text of each, only hashes can prove anything. */
const compareHashes = (stream: StreamName, witnesses: ReadonlyArray<Witness>): OutputComparison => {
  if (allEqual(witnesses.map(({ normalized }) => normalized)))
    return { masks: ["colour codes", "line endings"], keyOf: () => "" }
  const keys = new Map(witnesses.map(({ execution, raw }) => [execution, raw ?? execution.label]))
  const groups = [...Map.groupBy(witnesses, ({ execution }) => keys.get(execution)).values()].map((group) => ({
    text: group[0]?.shown ?? "",
    members: group.map(({ execution }) => execution),
  }))
  const opaque = witnesses.filter(({ text }) => text === undefined).map(({ execution }) => execution.label)
  return {
    masks: [],
    difference: textDifference(stream, groups, false),
    note:
      `The ${stream} of ${listed(opaque)} did not decode or was too long to keep whole, so only hashes were compared. ` +
      "Set the agent's encoding, or compare JUnit files or exit codes.",
    keyOf: (execution) => keys.get(execution),
  }
}

/** Compares one stream of the executions of a replicated command. */
export const compareOutput = (task: Task, stream: StreamName, executions: ReadonlyArray<Ran>): OutputComparison => {
  const witnesses = executions.map((execution) => ({ execution, ...captured(execution.envelope, stream) }))
  const [first, ...others] = witnesses
  if (first === undefined || others.length === 0 || allEqual(witnesses.map(({ raw }) => raw)))
    return { masks: [], keyOf: () => "" }
  return witnesses.every(({ text }) => text !== undefined)
    ? compareTexts(task, stream, first, others)
    : compareHashes(stream, witnesses)
}
