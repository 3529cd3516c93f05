import { mkdtempSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { delimiter, dirname, join } from "node:path"
import { Effect, Layer, ManagedRuntime } from "effect"
import { AttachmentsFolder } from "../../src/layers/AttachmentsFolder.ts"
import { AuditFile } from "../../src/layers/AuditFile.ts"
import { scriptedApproval } from "../../src/layers/fake/ScriptedApproval.ts"
import { FleetLive } from "../../src/layers/fleet/FleetLive.ts"
import { SettingsLive } from "../../src/layers/SettingsLive.ts"
import { Agent, AgentLive } from "../../src/programs/agent/AgentLive.ts"
import { Relay, RelayLive } from "../../src/programs/relay/RelayLive.ts"
import { cloneRepository, gitEnv, makeRepository } from "../../test/support/repositories.ts"

/**
 * A relay and one agent for each of `machines` in this process, each agent in its own clone of a new repository
 * that holds `files`. `agent` adds to every agent's config.
 */
export const startFleet = async ({ machines = ["alpha", "beta"], files = { "README.md": "A project.\n" }, agent = {} } = {}) => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "farhand-fleet-")))
  const PATH = dirname(process.execPath) + delimiter + process.env.PATH
  const env = { ...gitEnv, PATH, DSH_HOME: folder, FARHAND_HOME: join(folder, "home") }
  const runtimes = []
  const open = (layer) => runtimes[runtimes.push(ManagedRuntime.make(layer)) - 1]
  const stop = async () => {
    for (const runtime of runtimes.toReversed()) await runtime.dispose()
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
  }

  try {
    const project = makeRepository(join(folder, "project"), files)
    const relay = await open(RelayLive({ port: 0 })).runPromise(Relay)
    const checkouts = Object.fromEntries(machines.map((name) => [name, cloneRepository(project, join(folder, name))]))
    for (const name of machines) {
      const pair = await Effect.runPromise(relay.pairingCode)
      const config = { rabbit: relay.url, pair, name, project: checkouts[name], state: join(folder, `${name}-state`) }
      await open(AgentLive({ ...config, allow: ["node"], acceptSync: true, ...agent }, { env })).runPromise(Agent)
    }
    const config = { fleet: { rabbitUrl: relay.url, operatorToken: relay.operatorToken, projectDir: project } }
    const services = Layer.mergeAll(FleetLive, AttachmentsFolder, AuditFile, scriptedApproval(true).layer)
    const dispatcher = open(Layer.provideMerge(services, SettingsLive(config, env)))
    return { config, project, checkouts, stop, /** Runs a tool's program, with every question answered yes. */ run: dispatcher.runPromise }
  } catch (error) {
    await stop()
    throw error
  }
}
