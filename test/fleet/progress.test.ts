import { Result } from "effect"
import { expect, it } from "vitest"
import { acceptTask } from "../../src/domain/fleet/relay/acceptTask.ts"
import { progressOf } from "../../src/domain/fleet/relay/progress.ts"
import { startRun } from "../../src/domain/fleet/relay/startRun.ts"
import { progressText } from "../../src/domain/fleet/reports/runPhrases.ts"
import { deviceOf } from "../../src/layers/fake/fleet/FakeRun.ts"

const devices = [deviceOf({ name: "fast" }), deviceOf({ name: "slow" })]
const [fast, slow] = devices.map(({ machine_id }) => machine_id)

/** Plays a run second by second. Gives its progress at each, and when it really ended. */
const played = (request, secondsFor, known = {}) => {
  const task = Result.getOrThrow(acceptTask({ command_argv: ["t"], ...request }, 0))
  const board = Result.getOrThrow(startRun(task, { devices, timings: [], now: 0, leaseMs: 1e9, ...known }))
  const seen = []
  for (let now = 0; !board.idle; now += 1000) {
    for (const { machine_id } of devices) {
      const lease = board.find(machine_id, {})
      if (lease?.state === "running" && now >= Date.parse(lease.started_at) + 1000 * secondsFor(lease))
        board.report(lease, { outcome: "ok", refusal_reason: null, validation_errors: [] }, now)
      const next = board.find(machine_id, {})
      if (next?.state === "offered") board.heartbeat(next, {}, now)
    }
    seen.push(progressOf(board.plan, board.leases, now))
  }
  return { seen, endMs: seen.at(-1).elapsed_ms }
}

const items = Array.from({ length: 60 }, (_, place) => `item${place}`)
const paceOf = ({ machine_id }) => (machine_id === fast ? 1 : 3)
const longFirst = (item) => (items.indexOf(item) < 6 ? 30 : 2)
const sum = (values) => values.reduce((a, b) => a + b, 0)
const QUEUE = { command_argv: ["t", "{items}"], items }

it.each([
  ["a first queue", QUEUE, (lease) => 4 * paceOf(lease) * lease.items.length, {}],
  [
    "a timed queue whose long items go first",
    QUEUE,
    (lease) => paceOf(lease) * sum(lease.items.map(longFirst)),
    {
      timings: items.map((item) => [
        item,
        [
          [fast, 1000 * longFirst(item)],
          [slow, 3000 * longFirst(item)],
        ],
      ]),
    },
  ],
  ["slices", { mode: "split", index_total: 20 }, (lease) => 5 * paceOf(lease), {}],
  [
    "a replicated run that ran before",
    {},
    (lease) => 40 * paceOf(lease),
    {
      took: new Map([
        [fast, 40_000],
        [slow, 120_000],
      ]),
    },
  ],
])("tells the end of %s to within 15%% of its length, from its first quarter on", (_, request, secondsFor, known) => {
  const { seen, endMs } = played(request, secondsFor, known)
  for (const { elapsed_ms, left_ms } of seen.slice(seen.length >> 2, -1))
    expect(Math.abs(elapsed_ms + left_ms - endMs), `at ${elapsed_ms} of ${endMs}`).toBeLessThan(0.15 * endMs)
  expect(seen.map(({ done }) => done)).toEqual(seen.map(({ done }) => done).toSorted((a, b) => a - b))
  expect([seen[0].done, seen.at(-1).done]).toEqual([0, seen[0].total])
})

it("gives no time left when there is nothing to go by, or the estimate has proved wrong", () => {
  const { seen } = played({}, (lease) => 10 * paceOf(lease) ** 2)
  expect([5, 60].map((second) => progressText(seen[second]))).toEqual([
    "0 of 2 machines done after 5 s",
    "1 of 2 machines done after 60 s",
  ])
})
