// Two real agents, one of which takes four times as long over each item. The items sleep, so the cores do not matter.
import { startFleet } from "../../scripts/lib/localFleet.ts"
import { w2mRun } from "../../src/tools/fleet/index.ts"
import { medianMs, type Suite } from "../measure.ts"

const SLOWDOWN = 4
// In pairs, so that modulo gives each machine exactly half of the work, as it does on average.
const ITEM_MS = [100, 700, 200, 2000, 100, 300, 1400, 100, 500, 200, 1000, 100, 400, 100, 300].flatMap((ms) => [ms, ms])

const work = `const all = ${JSON.stringify(ITEM_MS)}
const { W2M_INDEX, W2M_INDEX_TOTAL, W2M_MACHINE_NAME } = process.env
const named = process.argv.slice(2)
const mine = named.length ? named.map((item) => all[item]) : all.filter((_, place) => place % W2M_INDEX_TOTAL == W2M_INDEX)
setTimeout(() => {}, mine.reduce((sum, ms) => sum + ms) * (W2M_MACHINE_NAME === "slow" ? ${SLOWDOWN} : 1))
`

const withFleet = async <A>(use: (seconds: (input) => Promise<number>) => Promise<A>) => {
  const fleet = await startFleet({ machines: ["fast", "slow"], files: { "work.cjs": work } })
  const run = async (input) => {
    const { ok, summary } = await fleet.run(w2mRun.run({ ...input, wait: true }))
    if (!ok) throw new Error(summary)
  }
  return use(async (input) => (await medianMs(() => run(input), { samples: 1, warmUp: 0 })) / 1000).finally(fleet.stop)
}

const suite: Suite = async function* () {
  const queue = { command_argv: ["node", "work.cjs", "{items}"], items: ITEM_MS.map((_, place) => String(place)) }
  // Modulo sleeps on a fleet of its own meanwhile.
  const [value, [first, timed]] = await Promise.all([
    withFleet((seconds) => seconds({ command_argv: ["node", "work.cjs"], mode: "split", index_total: 2 })),
    withFleet(async (seconds) => [await seconds(queue), await seconds(queue)]),
  ])
  const modulo = { name: "modulo", value }
  const ideal = { name: "ideal", value: ITEM_MS.reduce((sum, ms) => sum + ms) / (1 + 1 / SLOWDOWN) / 1000 }
  const name = `Queue of ${ITEM_MS.length} uneven items, one of two machines ${SLOWDOWN}x slower`
  yield { name: `${name}, first run`, unit: "s", ours: first, baseline: modulo }
  yield { name, unit: "s", ours: timed, baseline: modulo, target: { speedup: 2 } }
  yield { name, unit: "s", ours: timed, baseline: ideal, target: { ratio: 1.15 } }
}
export default suite
