import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { Layer, ManagedRuntime } from "effect"
import { fleetEnv } from "../../../scripts/lib/localFleet.ts"
import { freePort } from "../../../scripts/rig/freePort.ts"
import { FleetLive } from "../../../src/layers/fleet/FleetLive.ts"
import { relayProcess } from "../../relay/support/relay.ts"
import { AGENT_MAIN, until } from "../../support/agents.ts"
import { coreServices } from "../../support/core.ts"
import { startNode } from "../../support/nodeProcess.ts"
import { cloneRepository } from "../../support/repositories.ts"

const CLI = fileURLToPath(new URL("../../../src/programs/cli/main.ts", import.meta.url))

/** A relay and agents as processes of their own, each agent in a clone of `project`. The dispatcher has no config for the relay. */
export const processFleet = async (folder, project, agents) => {
  const env = fleetEnv(folder)
  const home = env.FARHAND_HOME
  const started = []
  const start = (args, cwd) => {
    const { done, kill, said } = startNode(args, { cwd, env })
    const says = (text) => until(`it says ${text}`, () => said().includes(text))
    return started[started.push({ done, kill, says }) - 1]
  }

  const port = await freePort()
  const startRelay = () => relayProcess(join(home, "relay"), ["--port", String(port)])
  let relay = await startRelay()
  const machines = Object.fromEntries(
    await Promise.all(
      Object.entries(agents).map(async ([name, flags]) => {
        const checkout = cloneRepository(project, join(folder, name))
        const where = [
          "--rabbit",
          relay.url,
          "--pair",
          await relay.code(),
          "--name",
          name,
          "--state",
          join(folder, `${name}-state`),
        ]
        const agent = start([AGENT_MAIN, ...where, "--allow", "node", ...flags], checkout)
        await agent.says("is online")
        return [name, { checkout, ...agent }]
      }),
    ),
  )
  const runtime = ManagedRuntime.make(
    Layer.provideMerge(FleetLive, coreServices({ home, env, config: { fleet: { projectDir: project } } }).layer),
  )

  return {
    machines,
    relay: () => relay,
    call: (tool, input = {}) => runtime.runPromise(tool.run(input)),
    farhand: (...args) => start([CLI, ...args], project),
    farhandIn: (cwd, ...args) => start([CLI, ...args], cwd),
    restartRelay: async () => {
      await relay.stop()
      relay = await startRelay()
    },
    stop: async () => {
      await runtime.dispose()
      await Promise.all(started.map(({ kill }) => kill("SIGTERM")))
      await relay.stop()
    },
  }
}
