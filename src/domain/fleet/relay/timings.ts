import { sumAll } from "effect/Number"
import { posix } from "node:path"
import { LIMITS } from "../wire/basics.ts"
import type { Envelope } from "../wire/envelope.ts"
import type { RunRecord } from "../wire/run.ts"

type Sample = readonly [machineId: string, ms: number]

/** What the items of one command took, on the last few machines that ran each. Stored as JSON. */
export type Timings = ReadonlyArray<readonly [item: string, samples: ReadonlyArray<Sample>]>

const MACHINES_KEPT = 3
const FITTING_ROUNDS = 12

const mean = (values: ReadonlyArray<number>) => sumAll(values) / values.length

/**
 * Splits each duration into the item's weight times the machine's pace. Items that ran on two machines fix the
 * ratio of their paces; until there are some, a machine's mean duration stands in for it.
 */
const fit = (timings: Timings) => {
  const rows = timings.map(([, samples]) => samples)
  const byMachine = Map.groupBy(rows.flat(), ([machine]) => machine)
  const overall = mean(rows.flat().map(([, ms]) => ms))
  const paces = new Map(
    [...byMachine].map(([machine, samples]) => [machine, mean(samples.map(([, ms]) => ms)) / overall]),
  )
  const weightOf = (samples: ReadonlyArray<Sample>) =>
    mean(samples.map(([machine, ms]) => ms / (paces.get(machine) ?? 1)))
  const shared = rows.filter((samples) => samples.length > 1)
  for (let round = 0; round < FITTING_ROUNDS; round++) {
    const totals = new Map<string, readonly [ms: number, weight: number]>()
    for (const samples of shared) {
      const weight = weightOf(samples)
      for (const [machine, ms] of samples) {
        const [allMs, allWeight] = totals.get(machine) ?? [0, 0]
        totals.set(machine, [allMs + ms, allWeight + weight])
      }
    }
    for (const [machine, [ms, weight]] of totals) paces.set(machine, ms / weight)
  }
  return { paces, weights: new Map(timings.map(([item, samples]) => [item, weightOf(samples)])) }
}

export interface Estimate {
  /** In the order of the items; null when none was ever timed. A new item gets the mean. */
  readonly weights: ReadonlyArray<number> | null
  readonly paceOf: (machineId: string) => number
}

export const estimate = (timings: Timings, items: ReadonlyArray<string>): Estimate => {
  const { paces, weights } = fit(timings)
  const known = items.flatMap((item) => weights.get(item) ?? [])
  const usualWeight = mean(known)
  const usualPace = paces.size === 0 ? 1 : mean([...paces.values()])
  return {
    weights: known.length === 0 ? null : items.map((item) => weights.get(item) ?? usualWeight),
    paceOf: (machineId) => paces.get(machineId) ?? usualPace,
  }
}

/** Each item's part of its batch's time, if the batch's test report covers them all. */
const testTimes = ({ tests }: Envelope, cwd: string, items: ReadonlyArray<string>) => {
  const byFile = Map.groupBy(tests?.cases ?? [], (test) => test.file)
  const cases = items.map((item) => byFile.get(posix.join(cwd, item)))
  return cases.every((found) => found !== undefined)
    ? cases.map((found) => 1 + sumAll(found.map((test) => Math.max(test.duration_ms, 0))))
    : undefined
}

/** Adds what a finished queue run measured. A batch that did not run to its end measures nothing. */
export const learn = (timings: Timings, { task, leases }: RunRecord): Timings => {
  const all = task.items ?? []
  const { weights } = estimate(timings, all)
  const expected = new Map(all.map((item, place) => [item, weights?.[place] ?? 1]))
  const next = new Map(timings)
  for (const { items = [], envelope, machine_id } of leases) {
    if (!envelope?.duration_ms || (envelope.status !== "ok" && envelope.status !== "nonzero_exit")) continue
    const shares = testTimes(envelope, task.cwd_rel, items) ?? items.map((item) => expected.get(item) ?? 1)
    const msPerShare = envelope.duration_ms / sumAll(shares)
    for (const [place, item] of items.entries()) {
      const others = (next.get(item) ?? []).filter(([machine]) => machine !== machine_id).slice(1 - MACHINES_KEPT)
      next.delete(item)
      next.set(item, [...others, [machine_id, Math.max(0.01, (shares[place] ?? 1) * msPerShare)]])
    }
  }
  return [...next].slice(-LIMITS.items)
}
