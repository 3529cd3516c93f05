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

/** An environment with this Node, all state under `folder`, and none of the developer's own settings. */
export const fleetEnv = (folder: string) => ({
  ...gitEnv,
  PATH: dirname(process.execPath) + delimiter + process.env.PATH,
  DSH_HOME: join(folder, "dsh"),
  FARHAND_HOME: join(folder, "home"),
  FARHAND_CONFIG: "",
  W2M_RABBIT_URL: "",
  W2M_OPERATOR_TOKEN: "",
})

/**
 * A relay, a dispatcher and one agent for each of `machines`, all in this process. Each agent has its own clone of
 * `project`, by default a new repository that holds `files`. `agent` and `relay` add to their configs.
 */
export const startFleet = async ({
  machines = ["alpha", "beta"],
  files = { "README.md": "A project.\n" },
  project = undefined,
  agent = {},
  relay: relayOptions = {},
} = {}) => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "farhand-fleet-")))
  const env = fleetEnv(folder)
  const closers: Array<() => unknown> = [() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })]
  /** `stop` calls these, the last first. */
  const defer = (close: () => unknown) => void closers.push(close)
  const open = (layer) => {
    const runtime = ManagedRuntime.make(layer)
    defer(() => runtime.dispose())
    return runtime
  }
  const stop = async () => {
    for (const close of closers.splice(0).toReversed()) await close()
  }

  try {
    project ??= makeRepository(join(folder, "project"), files)
    const relay = await open(RelayLive({ port: 0, ...relayOptions })).runPromise(Relay)
    const pairingCode = () => Effect.runPromise(relay.pairingCode)
    const addAgent = async ({ name = "one", ...config }, host = {}) => {
      const usual = {
        rabbit: relay.url,
        pair: await pairingCode(),
        name,
        state: join(folder, `state-${name}`),
        allow: ["node"],
      }
      const runtime = open(AgentLive({ ...usual, ...config }, { ...host, env: { ...env, ...host.env } }))
      return { ...(await runtime.runPromise(Agent)), stop: () => runtime.dispose() }
    }
    const checkouts = Object.fromEntries(machines.map((name) => [name, cloneRepository(project, join(folder, name))]))
    for (const name of machines) await addAgent({ name, project: checkouts[name], acceptSync: true, ...agent })

    const config = { fleet: { rabbitUrl: relay.url, operatorToken: relay.operatorToken, projectDir: project } }
    const services = Layer.mergeAll(FleetLive, AttachmentsFolder, AuditFile, scriptedApproval(true).layer)
    const dispatcher = open(Layer.provideMerge(services, SettingsLive(config, env)))
    /** Runs a tool's program, with every question answered yes. */
    const run = dispatcher.runPromise
    return { folder, env, config, project, checkouts, relay, pairingCode, addAgent, run, defer, stop }
  } catch (error) {
    await stop()
    throw error
  }
}
