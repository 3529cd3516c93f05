import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { expect, onTestFinished } from "vitest"
import { startFleet } from "../../../scripts/lib/localFleet.ts"
import { Caller } from "../../../src/services/Caller.ts"
import { LiveOutput } from "../../../src/services/fleet/LiveOutput.ts"
import { w2mRun } from "../../../src/tools/fleet/w2mRun.ts"
import { bareFleet, until } from "../../support/agents.ts"
import { cloneRepository } from "../../support/repositories.ts"

export const posix = process.platform !== "win32"

export const node = (script, ...args) => ["node", "-e", script, "--", ...args]

/** A relay, the dispatcher's checkout and a clone of it for an agent. */
export const world = async (files = {}, relay = {}) => {
  const fleet = await bareFleet({
    files: { "a.txt": "a\n", "pkg/b.txt": "b\n", ".gitignore": "ignored/\n", ...files },
    relay,
  })
  onTestFinished(fleet.stop)
  const { folder, origin } = fleet
  return { folder, origin, project: cloneRepository(origin, join(folder, "clone")), fleet }
}

/** One machine with no checkout. `sh` runs a script in a synced copy through `w2m_run`, and it must pass. */
export const syncingFleet = async (files, env = {}) => {
  const { folder, project, addAgent, run, stop } = await startFleet({ machines: [], files })
  onTestFinished(stop)
  await addAgent({ project: folder, allow: ["sh"], acceptSync: true }, { env })
  const sh = async (script) => {
    let [printed, sent] = ["", 0]
    const progress = (line) => Effect.sync(() => (sent += Number(/^Sending (\d+)/.exec(line)?.[1] ?? 0)))
    const show = ({ stream, text }) => Effect.sync(() => (printed += stream === "stdout" ? text : ""))
    const outcome = await run(
      w2mRun
        .run({ command_argv: ["sh", "-ec", script], sync: true, wait: true })
        .pipe(
          Effect.provideService(Caller, { conversation: "test", readOnly: false, progress }),
          Effect.provideService(LiveOutput, show),
        ),
    )
    expect(outcome.state, w2mRun.render(outcome)).toBe("consistent")
    return { ...outcome, printed, sent }
  }
  return { folder, project, sh }
}

export const textOf = (file) => (existsSync(file) ? readFileSync(file, "utf8") : "")

/** A container with no init keeps dead orphans as zombies. */
const isAlive = (pid) => {
  try {
    return process.kill(pid, 0) && !/\) Z /.test(textOf(`/proc/${pid}/stat`))
  } catch {
    return false
  }
}

export const gone = (...pids) =>
  until(`processes ${pids} are gone`, () => pids.every((pid) => Number(pid) > 0 && !isAlive(Number(pid))))
