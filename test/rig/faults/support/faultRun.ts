import { readFileSync } from "node:fs"
import { join } from "node:path"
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
  call.then(
    (output) => ({ output, code: output.state ?? (output.ok ? "ok" : "not ok") }),
    (error) => ({ error, code: error.code ?? "ABORTED" }),
  )

/** When a fault strikes: just before the call, while the person decides, or at a random time of the call. */
const MOMENTS = { before: 1, question: 2, during: 9 }

/**
 * Plays rounds until enough faults were struck. The seed fixes each round's job, its faults and how far into the job
 * each falls; where that is in the product's work also depends on the machine's speed. A fault whose call has
 * already returned is neither struck nor counted.
 *
 * - `faults`: by name, `{ weight, moment?, strike(roll, round) }`. A fault's effect lasts until `heal`, unless it ends it itself.
 * - `jobs`: by name, `{ weight, prepare?, play(roll, round, prepared) }`. `play` starts the job and returns `{ ending, check }`.
 * - `check` throws when an invariant is broken. `afterwards` does so for what holds after any job.
 * - `home`: the state folder. A round is `unrecorded` if its audit log shows no change, and must then have made none.
 */
export const faultRun = async (title, { faults, jobs, mostFaultsARound, heal, afterwards, approval, home }) => {
  const weightsOf = (table) => Object.fromEntries(Object.entries(table).map(([name, { weight }]) => [name, weight]))
  const [struck, moments, endings, usualMs, broken] = [{}, {}, {}, {}, []]
  let total = 0

  /** Kinds that have not struck yet come first, so that a short run has them all. One that sets its moment comes alone. */
  const plan = (roll) => {
    const names = Array.from({ length: 1 + roll.below(mostFaultsARound) }, () => roll.weighted(weightsOf(faults)))
    const unseen = Object.keys(faults).filter((name) => !(name in struck))
    const alone = unseen.find((name) => faults[name].moment)
    return (alone ? [alone] : names.map((name, place) => unseen[place] ?? name)).map((name) => ({
      name,
      moment: faults[name].moment ?? roll.weighted(MOMENTS),
      roll: dice(roll.below(2 ** 20)),
    }))
  }

  const play = async (round, roll) => {
    const job = roll.weighted(weightsOf(jobs))
    const controller = new AbortController()
    // A job's first round has no fault: it shows that the job works, and how long it takes.
    const planned = job in usualMs ? plan(dice(roll.below(2 ** 20))) : []
    const dueAt = (moment) => planned.filter((fault) => fault.moment === moment)
    Object.assign(round, { job, signal: controller.signal, cancel: () => controller.abort() })
    const prepared = await jobs[job].prepare?.()
    const recordedBefore = changesOnRecord(home)
    const strike = ({ name, moment, roll }) => {
      count(struck, name)
      count(moments, moment)
      total++
      round.faults.push(name)
      return faults[name].strike(roll, round)
    }
    for (const fault of dueAt("before")) await strike(fault)

    const answered = Promise.withResolvers()
    let deciding
    approval.decide = async () => {
      await (deciding ??= dueAt("question").reduce(
        (earlier, fault) => earlier.then(() => strike(fault)),
        Promise.resolve(),
      ))
      approval.given = !round.denied
      answered.resolve()
    }
    const { ending, check } = jobs[job].play(roll, round, prepared)
    const started = performance.now()
    let [running, tookMs] = [true, 0]
    const ended = ending.finally(() => ([running, tookMs] = [false, performance.now() - started]))
    const runsOnFor = (ms) => Promise.race([ended, sleep(ms)]).then(() => running)
    if (dueAt("question").length > 0) await Promise.race([answered.promise, ended])
    for (const fault of dueAt("during")) {
      if (await runsOnFor((roll.random() * 1.2 * usualMs[job]) / dueAt("during").length)) await strike(fault)
    }
    await runsOnFor((roll.random() * (usualMs[job] ?? 0)) / 2)
    await deciding
    // Such faults must still hold when the call reaches its next stage, and cannot keep it from ending.
    if (planned.every(({ name }) => faults[name].moment)) await ended
    await heal()
    round.ending = await ended
    Object.assign(approval, { given: true, decide: async () => {} })
    count(endings, round.ending.code)
    if (!round.ending.error) usualMs[job] = Math.min(tookMs, 1.2 * (usualMs[job] ?? tookMs))
    round.unrecorded = changesOnRecord(home) === recordedBefore
    await check(round.ending)
    await afterwards(round)
  }

  const isDone = () => total >= wanted && Object.keys(faults).every((name) => name in struck)
  for (let number = 1; ; number++) {
    if (isDone() || broken.length >= MOST_BROKEN) break
    const round = { number, faults: [] }
    const watchdog = new AbortController()
    const played = play(round, dice(seed * 100_003 + number)).catch((error) => {
      const { code, error: failure } = round.ending ?? {}
      broken.push(
        `Seed ${seed}, round ${number}: ${round.job} under [${round.faults}] ended as ${code} ${failure?.message ?? ""}\n  ${error.message}`,
      )
      console.error(broken.at(-1))
    })
    const hung = await Promise.race([played, sleep(HANG_MS, true, { signal: watchdog.signal })])
    watchdog.abort()
    expect(hung, `Seed ${seed}, round ${number} hangs: ${round.job} under [${round.faults}]`).toBeUndefined()
  }
  console.log(
    `${title}, seed ${seed}: ${total} faults\n${[struck, moments, endings].map((tally) => JSON.stringify(tally)).join("\n")}`,
  )
  expect(broken).toEqual([])
  expect(Object.keys(endings)).toEqual(expect.arrayContaining(["APPROVAL_DENIED", "AUDIT_UNWRITABLE"]))
}

/** What can happen on the caller's own machine, whose state folder is `home` on `disk`. */
export const callerFaults = (disk, home, weights) => {
  const fill = () => disk.fill(join(home, "audit.jsonl"))
  return {
    cancel: { weight: weights.cancel, strike: (_roll, round) => round.cancel() },
    deny: { weight: weights.deny, moment: "question", strike: (_roll, round) => (round.denied = true) },
    "fill disk": { weight: weights.fill, strike: fill },
    "fill disk before the audit record": { weight: 1, moment: "question", strike: fill },
  }
}

/** How many changes the audit log says were begun. A full disk may leave blank lines and half a record. */
const changesOnRecord = (home) =>
  readFileSync(join(home, "audit.jsonl"), "utf8").match(/"outcome":"started"\}$/gm)?.length ?? 0

/** A fault that outlasts the product's timeouts, and so is left out of a short run. `begin` returns its end. */
export const outage = (name, begin) =>
  wanted > SHORT_RUN && {
    [name]: { weight: 1, strike: (roll, round) => sleep(OUTAGE_MS, begin(roll, round)).then((end) => end()) },
  }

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
