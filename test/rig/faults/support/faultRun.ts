import { setTimeout as sleep } from "node:timers/promises"
import { expect } from "vitest"
import { dice } from "../../../support/dice.ts"

const seed = Number(process.env.FARHAND_FAULT_SEED || 1)
const SHORT_RUN = 20
const wanted = Number(process.env.FARHAND_FAULTS || SHORT_RUN)
const HANG_MS = 240_000
const MOST_BROKEN = 10
/** Longer than a lease and than an operation's timeout, at their defaults. */
const OUTAGE_MS = 36_000

/** The test's own limit. A round that hangs fails long before it. */
export const TIME_LIMIT = { timeout: 2 * HANG_MS + wanted * 20_000 }

const count = (tally, key) => void (tally[key] = (tally[key] ?? 0) + 1)

/** How a call ended, as a value. */
export const settled = (call) =>
  call.then((output) => ({ output, code: output.state ?? (output.ok ? "ok" : "not ok") }), (error) => ({ error, code: error.code ?? "ABORTED" }))

/**
 * Plays rounds until enough faults were struck. The seed fixes each round's job, its faults and how far into the job
 * each falls; where that is in the product's work also depends on the machine's speed.
 *
 * - `faults`: by name, `{ weight, strike(roll, round) }`. A fault's effect lasts until `heal`, unless it ends it itself.
 * - `jobs`: by name, `{ weight, prepare?, play(roll, round, prepared) }`. `play` starts the job and returns `{ ending, check }`.
 * - `check` throws when an invariant is broken. `afterwards` does so for what holds after any job.
 */
export const faultRun = async (title, { faults, jobs, mostFaultsARound, heal, afterwards, approval }) => {
  const weightsOf = (table) => Object.fromEntries(Object.entries(table).map(([name, { weight }]) => [name, weight]))
  const [struck, endings, usualMs, broken] = [{}, {}, {}, []]
  const [deck, deckRoll] = [Object.keys(faults), dice(seed)]
  let [total, late] = [0, 0]

  const play = async (round, roll) => {
    const job = roll.weighted(weightsOf(jobs))
    const controller = new AbortController()
    // A job's first round has no fault: it shows that the job works, and how long it takes.
    const planned = Array.from({ length: job in usualMs ? 1 + roll.below(mostFaultsARound) : 0 }, () => ({
      // Every kind is dealt once before the weights apply, so that a short run has them all.
      name: deck.length > 0 ? deck.splice(deckRoll.below(deck.length), 1)[0] : roll.weighted(weightsOf(faults)),
      roll: dice(roll.below(2 ** 20)),
    }))
    Object.assign(round, { job, signal: controller.signal, cancel: () => controller.abort(), denied: planned.some(({ name }) => name === "deny") })
    const prepared = await jobs[job].prepare?.()
    approval.given = !round.denied
    const strike = ({ name, roll }) => {
      count(struck, name)
      total++
      round.faults.push(name)
      return faults[name].strike(roll, round)
    }
    if (planned.length > 0 && roll.below(3) === 0) await strike(planned.shift())
    const { ending, check } = jobs[job].play(roll, round, prepared)
    const started = performance.now()
    let [running, tookMs] = [true, 0]
    const ended = ending.finally(() => ([running, tookMs] = [false, performance.now() - started]))
    for (const fault of planned) {
      await sleep((roll.random() * 1.2 * usualMs[job]) / planned.length)
      if (!running && fault.name !== "deny") late++
      await strike(fault)
    }
    await sleep(roll.random() * (usualMs[job] ?? 0) / 2)
    await heal()
    round.ending = await ended
    count(endings, round.ending.code)
    if (!round.ending.error) usualMs[job] = Math.min(tookMs, 1.2 * (usualMs[job] ?? tookMs))
    approval.given = true
    await check(round.ending)
    await afterwards(round)
  }

  for (let number = 1;; number++) {
    if (total >= wanted || broken.length >= MOST_BROKEN) break
    const round = { number, faults: [] }
    const watchdog = new AbortController()
    const played = play(round, dice(seed * 100_003 + number)).catch((error) => {
      const { code, error: failure } = round.ending ?? {}
      broken.push(`Seed ${seed}, round ${number}: ${round.job} under [${round.faults}] ended as ${code} ${failure?.message ?? ""}\n  ${error.message}`)
      console.error(broken.at(-1))
    })
    const hung = await Promise.race([played, sleep(HANG_MS, true, { signal: watchdog.signal })])
    watchdog.abort()
    expect(hung, `Seed ${seed}, round ${number} hangs: ${round.job} under [${round.faults}]`).toBeUndefined()
  }
  console.log(`${title}, seed ${seed}: ${total} faults, ${late} of them after the call had returned\n${JSON.stringify(struck)}\n${JSON.stringify(endings)}`)
  expect(broken).toEqual([])
  expect(total).toBeGreaterThanOrEqual(wanted)
}

/** A fault that outlasts the product's timeouts, and so is left out of a short run. `begin` returns its end. */
export const outage = (name, begin) =>
  wanted > SHORT_RUN && { [name]: { weight: 1, strike: (roll, round) => sleep(OUTAGE_MS, begin(roll, round)).then((end) => end()) } }

/** What a bad network does, on the proxy that `choose` picks. */
export const linkFaults = (choose, weight) => {
  const stall = async (roll, direction = roll.pick(["up", "down", "both"])) => {
    const proxy = choose(roll)
    proxy.stall(direction)
    await sleep(roll.below(200))
    return proxy
  }
  return {
    "drop link": { weight, strike: (roll) => choose(roll).drop() },
    "stall link": { weight, strike: async (roll) => (await stall(roll)).resume() },
    "stall, then drop link": { weight, strike: async (roll) => (await stall(roll)).drop() },
    "drop link, deliver late": {
      weight,
      strike: async (roll) => void setTimeout((await stall(roll, "up")).dropClients(), roll.below(600)),
    },
  }
}
