import * as Result from "effect/Result"
import { acceptTask } from "../../../src/domain/fleet/relay/acceptTask.ts"
import { startRun } from "../../../src/domain/fleet/relay/startRun.ts"
import { learn } from "../../../src/domain/fleet/relay/timings.ts"

export const LEASE_MS = 1000

/** Numbers from 0 up to 1, the same for the same seed. */
export const seededRandom = (seed) => {
  let state = ((seed * 2_654_435_761) % 2_147_483_646) + 1
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647
}

export const device = (name, more) => ({
  machine_id: name,
  machine_name: name,
  platform: { os: "linux" },
  caps: {},
  features: ["extended"],
  online: true,
  ...more,
})

export const newBoard = (request, devices, timings = []) => {
  const task = Result.getOrThrow(acceptTask({ command_argv: request.items ? ["x", "{items}"] : ["x"], ...request }, 0))
  return Result.getOrThrow(startRun(task, { devices, timings, now: 0, leaseMs: LEASE_MS }))
}

export const result = (outcome) => ({ outcome, refusal_reason: null, validation_errors: [] })

/** Plays a queue run in simulated time. A batch takes `startMs` plus its items' costs, times the machine's slowness. */
export const playQueue = (costs, slowness, { timings = [], startMs = 0 } = {}) => {
  const board = newBoard(
    { items: [...costs.keys()] },
    Object.keys(slowness).map((name) => device(name)),
    timings,
  )
  const takes = (lease) =>
    slowness[lease.machine_id] * lease.items.reduce((total, item) => total + costs.get(item), startMs)
  const ends = new Map()
  let now = 0
  for (;;) {
    for (const lease of board.takeChanges()) if (lease.state === "offered") ends.set(lease, now + takes(lease))
    if (ends.size === 0) break
    const [lease, end] = [...ends].reduce((first, other) => (other[1] < first[1] ? other : first))
    ends.delete(lease)
    board.report(lease, result("ok"), (now = end))
  }
  const leases = board.leases.map((lease) => ({ ...lease, envelope: { status: "ok", duration_ms: takes(lease) } }))
  return { ms: now, leases, timings: learn(timings, { task: board.plan.task, leases }) }
}
