// What only real Windows would do to the agent, staged in ways that every system allows.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { expect, it, onTestFinished } from "vitest"
import { NO_SLICE } from "../../../src/domain/fleet/agent/allowList.ts"
import { servicePlan } from "../../../src/domain/fleet/agent/servicePlan.ts"
import { admit } from "../../../src/layers/fleet/agent/admit.ts"
import { AGENT_MAIN, until } from "../../support/agents.ts"
import { scratchFolder } from "../../support/core.ts"
import { gone, textOf, world } from "./support.ts"

it("stops when Task Scheduler ends its console host, and nothing else", async () => {
  const { fleet, folder, project } = await world()
  const { text } = servicePlan("win32", { name: "a", state: "s", home: "h", env: {}, user: "u", argv: ["node"] })
  const added = /node&#34; (.*)<\/Arguments>/.exec(text)[1]
  const log = join(folder, "log")
  const settings = {
    rabbit: fleet.relay.url,
    pair: await fleet.pairingCode(),
    project,
    state: join(folder, "state"),
    "log-file": log,
  }
  const argv = [AGENT_MAIN, ...Object.entries(settings).flatMap(([flag, value]) => [`--${flag}`, value]), added]
  const hosting = `console.log(child_process.spawn(process.execPath, ${JSON.stringify(argv)}, { detached: true }).pid)`
  const host = spawn(process.execPath, ["-e", hosting])
  onTestFinished(() => void host.kill())
  const [agent] = await once(host.stdout, "data")
  await until("the agent is online", () => textOf(log).includes("is online"))
  host.kill("SIGKILL")
  await gone(agent)
})

it("admits a Store app's alias, which cannot be opened or resolved", () => {
  const folder = scratchFolder()
  const aliases = join(folder, "Microsoft", "WindowsApps")
  mkdirSync(aliases, { recursive: true })
  symlinkSync(join(folder, "out of reach"), join(aliases, "python.exe"), "junction")
  const admitted = admit(
    [["python.exe"]],
    { argv: ["python.exe", "a.py"], slice: NO_SLICE },
    { project: folder, cwd: folder, env: { PATH: aliases } },
  )
  expect(Effect.runSync(admitted)).toBe(join(aliases, "python.exe"))
})
