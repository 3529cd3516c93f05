// How far a run has come, and how long it may still take.
import { sumAll } from "effect/Number"
import type { Progress } from "../wire/events.ts"
import { isOpen, type Lease } from "../wire/run.ts"
import { slicesOf } from "../wire/task.ts"
import type { RunPlan } from "./stored.ts"

const hasFailed = ({ outcome }: Lease) => outcome === "nonzero_exit" || outcome === "timeout" || outcome === "crashed"

/** A run that takes this much longer than expected has shown the estimate to be wrong. */
const OVERRUN = 1.5

/**
 * Each machine's milliseconds for work of weight 1: as measured in this run, else in earlier ones, else as on the
 * other machines.
 */
const pacesOf = (
  { task, workers, weights }: RunPlan,
  leases: ReadonlyArray<Lease>,
  weightOf: (lease: Lease) => number,
) => {
  const timed = leases.filter(({ state, started_at, ended_at }) => state === "done" && started_at && ended_at)
  const paceIn = (some: ReadonlyArray<Lease> = []) =>
    some.length === 0
      ? undefined
      : sumAll(some.map(({ started_at, ended_at }) => Date.parse(ended_at!) - Date.parse(started_at!))) /
        sumAll(some.map(weightOf))
  const [byMachine, overall] = [Map.groupBy(timed, ({ machine_id }) => machine_id), paceIn(timed)]
  return new Map(
    workers.map(({ machine_id, pace, last_ms }) => {
      const earlier = task.split === "queue" ? (weights ? pace : undefined) : last_ms
      return [machine_id, paceIn(byMachine.get(machine_id)) ?? earlier ?? overall]
    }),
  )
}

const timeLeft = (plan: RunPlan, leases: ReadonlyArray<Lease>, waiting: ReadonlyArray<string>, now: number) => {
  const { task, workers, weights } = plan
  const weightOfItem = new Map(task.items?.map((item, place) => [item, weights?.[place] ?? 1]))
  const weightOf = ({ items }: Pick<Lease, "items">) =>
    items ? sumAll(items.map((item) => weightOfItem.get(item)!)) : 1
  const paces = pacesOf(plan, leases, weightOf)
  const open = Map.groupBy(leases.filter(isOpen), ({ machine_id }) => machine_id)
  let [longest, work, speed] = [0, weightOf({ items: waiting }), 0]
  for (const { machine_id, slots } of workers.filter(({ machine_id }) => open.has(machine_id))) {
    const pace = paces.get(machine_id)
    if (!pace) return null
    const rests = open.get(machine_id)!.map((lease) => {
      const [expected, spent] = [weightOf(lease) * pace, lease.started_at ? now - Date.parse(lease.started_at) : 0]
      return spent > expected * OVERRUN && waiting.length === 0 ? NaN : Math.max(0, expected - spent)
    })
    longest = Math.max(longest, sumAll(rests) / slots, ...rests)
    work += sumAll(rests) / pace
    speed += slots / pace
  }
  const left = Math.max(longest, work / speed)
  return Number.isFinite(left) ? Math.round(left) : null
}

export const progressOf = (plan: RunPlan, leases: ReadonlyArray<Lease>, now: number): Progress => {
  const { task } = plan
  const held = leases.filter(({ superseded }) => !superseded)
  const latest = [...new Map(held.map((lease) => [`${lease.machine_id} ${lease.index}`, lease])).values()]
  const given = new Set(held.flatMap(({ items = [] }) => items))
  const waiting = task.items?.filter((item) => !given.has(item)) ?? []
  const unit = task.split === "queue" ? "item" : task.split ? "slice" : "machine"
  const total = unit === "item" ? task.index_total : unit === "slice" ? slicesOf(task).length : latest.length
  return {
    unit,
    total,
    done: total - waiting.length - sumAll(latest.filter(isOpen).map(({ items }) => items?.length ?? 1)),
    failed: latest.filter(hasFailed).length,
    elapsed_ms: now - Date.parse(task.created_at),
    left_ms: timeLeft(plan, leases, waiting, now),
  }
}
