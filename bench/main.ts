// `npm run bench` runs every suite; `npm run bench -- relay sync` those whose name contains one of the words.
import { fork } from "node:child_process"
import { once } from "node:events"
import { readdirSync } from "node:fs"
import { cpus, loadavg } from "node:os"
import { down } from "../scripts/rig/instance.ts"
import { downLinux, linuxState } from "../scripts/rig/linux/instance.ts"
import { runningState } from "../scripts/rig/state.ts"
import type { Row, Timings } from "./measure.ts"
import { failureLine, HEADER, isMet, line } from "./table.ts"

const SUITE_LIMIT_MS = 10 * 60_000

const words = process.argv.slice(2)
const all = readdirSync(new URL("suites/", import.meta.url)).map((file) => file.replace(/\.ts$/, ""))
const chosen = all.filter((name) => words.length === 0 || words.some((word) => name.includes(word)))
if (chosen.length === 0) throw new Error(`No suite matches. There are: ${all.join(", ")}`)

const verdicts: Array<boolean | undefined> = []
const failed: Array<string> = []
const durations: Array<string> = []
const startingLoad = loadavg()[0].toFixed(1)
const linuxWasUp = linuxState() !== undefined
const rigWasUp = runningState() !== undefined

// Ctrl+C reaches the suite too. This process stays to stop the rig.
let interrupted = false
process.on("SIGINT", () => (interrupted = true))

console.log(HEADER)
for (const name of chosen) {
  if (interrupted) break
  const start = performance.now()
  // A process of its own keeps a suite's crash, heap and timers from the others. Only rows go to stdout.
  const suite = fork(new URL("runSuite.ts", import.meta.url), [name], {
    stdio: ["ignore", 2, 2, "ipc"],
    serialization: "advanced",
    timeout: SUITE_LIMIT_MS,
  })
  suite.on("message", (row: Row | Timings) => {
    verdicts.push(isMet(row))
    console.log(line(row))
  })
  const [exitCode] = await once(suite, "close")
  durations.push(`${name} ${Math.round((performance.now() - start) / 1000)} s`)
  if (exitCode === 0) continue
  failed.push(name)
  console.log(failureLine(name))
}
if (!rigWasUp) await down()
if (!linuxWasUp) await downLinux()

const targets = verdicts.filter((met) => met !== undefined)
console.log(`
${targets.filter(Boolean).length} of ${targets.length} targets met. ${failed.length ? `Failed suites: ${failed.join(", ")}.` : "No suite failed."}
${cpus().length} x ${cpus()[0]?.model}, ${process.platform}, Node ${process.versions.node}, load ${startingLoad} at the start.
Took ${Math.round(process.uptime())} s: ${durations.join(", ")}.`)
process.exitCode = failed.length > 0 || interrupted ? 1 : 0
