// Each relay is a process of its own on SQLite. The simulated agents share this one, on loopback.
import { mkdtempSync, rmSync } from "node:fs"
import { globalAgent } from "node:http"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { relayProcess } from "../../test/relay/support/relay.ts"
import { median, medianMs, type Suite } from "../measure.ts"

const ROUNDS = 9

/** As a real agent does: a heartbeat, then the result. */
// The verdict is checked; the relay may be stopped before its last reply.
const answer = (event, machine) =>
  event.type === "task.offer" &&
  machine
    .beat(event)
    .then(() => machine.report(event))
    .catch(() => {})

const simulatedAgents = async (size: number, stack: AsyncDisposableStack) => {
  const state = mkdtempSync(join(tmpdir(), "farhand-bench-"))
  stack.defer(() => rmSync(state, { recursive: true }))
  const relay = await relayProcess(state)
  stack.defer(async () => void (await relay.stop()))
  for (let n = 0; n < size; n++) await relay.join(`m${n}`, {}, answer)
  return {
    run: async () => {
      const { task_id } = await relay.submit()
      const { aggregate } = await (await relay.watch(task_id)).next("finished")
      if (aggregate.status !== "consistent" || aggregate.counts.ok !== size) throw new Error(aggregate.summary)
    },
    megabytes: async () =>
      Number(/^process_resident_memory_bytes (\d+)$/m.exec(await relay.ok("GET", "/metrics"))?.[1]) / 1e6,
  }
}

export default (async function* () {
  await using stack = new AsyncDisposableStack()
  // Every real agent keeps a connection of its own.
  globalAgent.maxFreeSockets = 2000

  const single = await simulatedAgents(1, stack)
  yield {
    name: "Relay: submit to verdict, one simulated agent",
    unit: "ms",
    ours: await medianMs(single.run, { samples: 101, warmUp: 50 }),
  }

  const [small, large] = [await simulatedAgents(100, stack), await simulatedAgents(1000, stack)]
  await medianMs(small.run, { samples: 1, warmUp: 20 })
  await medianMs(large.run, { samples: 1, warmUp: 1 })
  const times = { small: [], large: [] }
  let megabytes = 0
  for (let round = 0; round < ROUNDS; round++) {
    times.small.push(await medianMs(small.run, { samples: 3, warmUp: 0 }))
    times.large.push(await medianMs(large.run, { samples: 1, warmUp: 0 }))
    megabytes = Math.max(megabytes, await large.megabytes())
  }
  yield {
    name: "Relay: submit to verdict, 1,000 simulated agents",
    unit: "ms",
    ours: median(times.large),
    baseline: { name: "100 agents", value: median(times.small) },
    target: { ratio: 12 },
  }
  yield {
    name: "Relay: most resident memory after a run on 1,000 simulated agents",
    unit: "MB",
    ours: megabytes,
    target: { limit: 400 },
  }
}) satisfies Suite
