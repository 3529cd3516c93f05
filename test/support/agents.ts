import { fileURLToPath } from "node:url"
import { Effect } from "effect"
import { startFleet } from "../../scripts/lib/localFleet.ts"
import { announcedBy } from "../../src/domain/fleet/wire/sync.ts"
import { sha256 } from "../../src/domain/sha256.ts"
import { AnchorVerifier } from "../../src/services/fleet/AnchorVerifier.ts"
import { ProjectSource } from "../../src/services/fleet/ProjectSource.ts"
import { startNode } from "./nodeProcess.ts"

export const AGENT_MAIN = fileURLToPath(new URL("../../src/programs/agent/main.ts", import.meta.url))

export const until = async (what, probe) => {
  for (const deadline = Date.now() + 45_000; Date.now() < deadline;) {
    const found = await probe()
    if (found) return found
    await new Promise((done) => setTimeout(done, 20))
  }
  throw new Error(`Gave up waiting until ${what}`)
}

/** A fleet with no agents yet, driven over the relay's routes: it can send what no tool would, and shows whole envelopes. */
export const bareFleet = async (options) => {
  const {
    folder,
    env,
    project: origin,
    relay,
    pairingCode,
    addAgent,
    run,
    defer,
    stop,
  } = await startFleet({ machines: [], ...options })
  const source = { ...(await run(AnchorVerifier)), ...(await run(ProjectSource)) }

  const request = async (method, path, body) => {
    const binary = body instanceof Uint8Array
    const headers = {
      authorization: `Bearer ${relay.operatorToken}`,
      "content-type": binary ? "application/octet-stream" : "application/json",
    }
    const response = await fetch(relay.url + path, { method, headers, body: binary ? body : JSON.stringify(body) })
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`)
    return response
  }
  const api = async (...args) => (await request(...args)).json()
  const devices = async () => (await api("GET", "/v1/devices")).devices

  const fleet = {
    folder,
    origin,
    relay,
    env,
    request,
    api,
    devices,
    pairingCode,
    source,
    stop,
    /** What the last sync sent to each machine. */
    packBytes: [],

    submit: async (command_argv, { sync, include, withHistory, from = origin, ...task } = {}) => {
      const snapshot = sync && (await Effect.runPromise(source.snapshot(from, { include })))
      const anchors = snapshot?.anchors ?? (await Effect.runPromise(source.take(from)))
      const packs = {}
      fleet.packBytes = []
      for (const device of sync ? await devices() : []) {
        const pack = await Effect.runPromise(snapshot.pack(announcedBy(device, snapshot.workTree), 2 ** 30))
        const history = withHistory && snapshot.repositories.history
        const lacksHistory = history && !announcedBy(device, snapshot.workTree).includes(history)
        const all = lacksHistory ? [pack, await Effect.runPromise(snapshot.historyPack)] : [pack]
        for (const one of all) await api("PUT", `/v1/blobs/${sha256(one)}`, one)
        packs[device.machine_id] = all.map((one) => sha256(one))
        fleet.packBytes.push(pack.length)
      }
      const base = { base_commit: anchors.commit, base_tree: anchors.tree, base_uncommitted: anchors.uncommitted }
      return (
        await api("POST", "/v1/task", {
          command_argv,
          ...base,
          ...task,
          ...(sync && {
            sync: {
              prefix: snapshot.prefix,
              work_tree: snapshot.workTree,
              packs,
              ...(withHistory && { repositories: snapshot.repositories }),
              ...sync,
            },
          }),
        })
      ).task_id
    },
    finished: async (id) => {
      const { run, aggregate } = await api("GET", `/v1/tasks/${id}/run?wait_ms=50000`)
      const envelopes = run.leases.map((lease) => lease.envelope)
      return { ...envelopes[0], verdict: aggregate?.status, envelopes, leases: run.leases }
    },
    /** The first envelope's fields, with the verdict and all envelopes beside them. */
    run: async (argv, task) => fleet.finished(await fleet.submit(argv, task)),
    /** Lets a command that never ends time out after it has printed something, however slowly it starts. */
    runUntilTimeout: async (argv, task) => {
      for (let timeout_ms = 500; ; timeout_ms *= 2) {
        const result = await fleet.run(argv, { ...task, timeout_ms })
        if (result.status !== "timeout" || result.stdout.head !== "") return result
      }
    },

    agent: addAgent,
    agentProcess: (args, moreEnv = {}) => {
      const { child, done, said } = startNode([AGENT_MAIN, ...args], { env: { ...env, ...moreEnv } })
      const exited = done.then(({ code }) => code)
      const kill = (signal = "SIGKILL") => (child.kill(signal), exited)
      defer(() => kill("SIGTERM"))
      const online = () =>
        until("the agent is online", () => {
          if (child.exitCode !== null && !said().includes("is online")) throw new Error(`The agent left: ${said()}`)
          return said().includes("is online")
        })
      return { pid: child.pid, said, exited, kill, online }
    },
  }
  return fleet
}
