// What a fleet round runs, and how its verdict is held against the log that the command itself keeps.
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "vitest"
import { settled } from "./faultRun.ts"
import { MACHINES } from "./faultyFleet.ts"

export const PROJECT_FILES = {
  "content.txt": "committed",
  "job.sh": `log=$1 plan=$2; shift 2
for unit; do echo "start $W2M_MACHINE_NAME $unit $(cat content.txt)" >> "$log"; done
sleep 0.15
code=0
if [ "$plan" = flaky ] && [ "$(grep -c "^start $W2M_MACHINE_NAME $1 " "$log")" = 1 ]; then code=1; fi
case $plan,$W2M_MACHINE_NAME in fails,* | failsOnBeta,beta) code=1 ;; differs,alpha) echo 41 ;; *) echo 42 ;; esac
for unit; do echo "end $W2M_MACHINE_NAME $unit $code" >> "$log"; done
exit $code
`,
}

const SHAPES = {
  replicate: { word: "all", input: {} },
  sync: { word: "all", input: { sync: true } },
  split: { word: "{index}", input: { mode: "split", index_total: 3 }, units: ["0", "1", "2"] },
  queue: { word: "{items}", input: { items: ["a", "b", "c", "d", "e"] }, units: ["a", "b", "c", "d", "e"] },
  syncWithRetry: { word: "all", input: { sync: true, retry: 1 } },
  queueWithRetry: { word: "{items}", input: { items: ["a", "b", "c"], retry: 1 }, units: ["a", "b", "c"] },
}

const PLANS = ["passes", "passes", "passes", "differs", "failsOnBeta", "fails"]
const RETRY_PLANS = ["flaky", "flaky", "flaky", "differs", "failsOnBeta", "fails"]

const isRetry = ({ attempt }, shape) => Boolean(shape.input.retry) && attempt > 1

/** The fault without which a machine may not end that way. A brief loss of link or a dead relay excuses nothing. */
const isExcused = ({ outcome, machine_name }, { faults, harmed = [] }) =>
  outcome === "cancelled"
    ? faults.includes("cancel")
    : outcome === "expired"
      ? harmed.includes(`lost ${machine_name}`)
      : harmed.includes(`filled ${machine_name}`)

const rightVerdicts = (rows, { units }, plan, codes) => {
  if (rows.some(({ outcome }) => outcome === "unverifiable")) return ["unverifiable"]
  const complete = codes.length === (units ?? MACHINES).length
  // A slice or an item runs once, so one that fails has failed wherever it ran.
  if (codes.includes("1")) return [units || !codes.includes("0") ? "failed" : "partial"]
  if (!complete) return ["partial"]
  return [plan === "differs" && !units ? "divergent" : "consistent"]
}

const checkVerdict = (verdict, log, shape, plan, round) => {
  const said = `${verdict.summary} ${JSON.stringify(verdict.machines.map(({ label, outcome, reasons }) => [label, outcome, reasons]))}`
  const unitsOf = (row) => row.items ?? [shape.units ? `${row.index}` : "all"]
  // A retry is its machine's second start of that unit. Any further start belongs to no row, which fails below.
  const logged = (kind, row) =>
    unitsOf(row).flatMap((wanted) => {
      const own = log.filter(
        ([what, machine, unit]) => what === kind && machine === row.machine_name && unit === wanted,
      )
      return own.slice(Number(isRetry(row, shape))).slice(0, 1)
    })
  const codes = []
  for (const row of verdict.machines) {
    if (row.outcome === "ok" || row.outcome === "failed") {
      const ends = logged("end", row).map(([, , , code]) => code)
      expect(ends, `how ${row.label} really ended. ${said}`).toEqual(
        unitsOf(row).map(() => (row.outcome === "ok" ? "0" : "1")),
      )
      if (!row.superseded && !row.retried) codes.push(...ends)
      continue
    }
    expect(isExcused(row, round), `no fault explains ${row.label}. ${said}`).toBe(true)
    if (row.outcome === "refused" || row.outcome === "unverifiable")
      expect(logged("start", row), `${row.label} ran. ${said}`).toEqual([])
  }
  const starts = log.filter(([what]) => what === "start")
  expect(
    verdict.machines.flatMap((row) => logged("start", row)).toSorted(),
    `every start is reported, once. ${said}`,
  ).toEqual(starts.toSorted())
  const retries = verdict.machines.filter((row) => isRetry(row, shape))
  const again = new Set(retries.flatMap((row) => logged("start", row)))
  const keys = starts
    .filter((start) => !again.has(start))
    .map(([, machine, unit]) => (shape === SHAPES.split ? unit : `${machine} ${unit}`))
  expect(keys, `nothing but a retry starts twice. ${said}`).toEqual([...new Set(keys)])
  const tries = (some) => some.map(({ machine_name, index }) => `${machine_name} ${index}`).toSorted()
  const failed = verdict.machines.filter((row) => shape.input.retry && row.outcome === "failed" && !isRetry(row, shape))
  expect(tries(failed), `only a failure is retried, on its machine. ${said}`).toEqual(
    expect.arrayContaining(tries(retries)),
  )
  if (!round.faults.includes("cancel"))
    expect(tries(retries), `each failure is retried. ${said}`).toEqual(tries(failed))
  expect(
    (verdict.flaky ?? []).map(({ label }) => label),
    `what is flaky. ${said}`,
  ).toEqual(retries.filter(({ outcome }) => outcome === "ok").map(({ label }) => label))
  expect(rightVerdicts(verdict.machines, shape, plan, codes), said).toContain(verdict.state)
  expect(verdict.ok).toBe(verdict.state === "consistent")
}

/** `input` is added to each run. `onMachine` makes a log in `folder` ready for the machines, and gives its path there. */
export const fleetJobs = ({ call }, project, folder, { input: more = {}, onMachine = (file) => file } = {}) => {
  const finished = []
  const read = (file) =>
    readFileSync(file, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => line.split(" "))
  const play = (shape) => (roll, round) => {
    const plan = roll.pick(shape.input.retry ? RETRY_PLANS : PLANS)
    const content = shape.input.sync || more.ssh ? `edit${round.number}` : "committed"
    const file = join(folder, `round-${round.number}.log`)
    const there = onMachine(file)
    if (!existsSync(file)) writeFileSync(file, "")
    writeFileSync(join(project, "content.txt"), content)
    const input = { command_argv: ["sh", "job.sh", there, plan, shape.word], wait: true, ...shape.input, ...more }

    const check = async ({ output, error, code }) => {
      const run = (await call("w2m_history", { limit: 5 })).tasks.filter(({ command_argv }) =>
        command_argv.includes(there),
      )
      const mayHaveStarted =
        !round.denied && !round.unrecorded && (!error || code === "ABORTED" || error.taskId !== undefined)
      expect(run.length, "runs that the call started").toBeLessThanOrEqual(mayHaveStarted ? 1 : 0)
      const verdict = output ?? (run[0] && (await call("w2m_wait", { task_id: run[0].task_id })))
      const log = read(file)
      finished.push({ file, log })
      if (!verdict) return expect(log).toEqual([])
      checkVerdict(verdict, log, shape, plan, round)
      expect(
        log.filter(([what, , , seen]) => what === "start" && seen !== content),
        "runs on other content",
      ).toEqual([])
      expect((await call("w2m_wait", { task_id: verdict.task_id })).state, "the verdict when asked again").toBe(
        verdict.state,
      )
    }
    return { ending: settled(call("w2m_run", input, round.signal)), check }
  }
  return {
    jobs: Object.fromEntries(Object.entries(SHAPES).map(([name, shape]) => [name, { weight: 1, play: play(shape) }])),
    ranAfterItsVerdict: () =>
      finished.filter(({ file, log }) => read(file).length !== log.length).map(({ file }) => file),
  }
}
