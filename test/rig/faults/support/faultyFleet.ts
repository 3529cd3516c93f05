// A relay and two agents as processes, and a dispatcher. Each has a small disk, and each client a proxy of its own.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { join } from "node:path"
import { relayProcess } from "../../../relay/support/relay.ts"
import { AGENT_MAIN } from "../../../support/agents.ts"
import { cloneRepository, gitEnv } from "../../../support/repositories.ts"
import { freePort, startProxy, waitFor } from "../../support/index.ts"
import { product } from "./product.ts"
import { smallDisk } from "./smallDisk.ts"

export const MACHINES = ["alpha", "beta"]

export const faultyFleet = async (folder, project, variables = {}) => {
  await using stack = new AsyncDisposableStack()
  const env = {
    ...gitEnv,
    ...variables,
    DSH_HOME: folder,
    FARHAND_HOME: join(folder, "home"),
    NODE_COMPILE_CACHE: join(folder, "compiled"),
  }
  const port = await freePort()
  const linkToRelay = async () => {
    const proxy = stack.use(await startProxy(port))
    return Object.assign(proxy, { url: `http://127.0.0.1:${proxy.port}` })
  }

  const relayDisk = stack.use(smallDisk(join(folder, "relay-disk"), 48))
  let running
  const relay = {
    disk: relayDisk,
    said: () => running.stderr(),
    start: async () =>
      (running ??= await relayProcess(
        join(relayDisk.folder, "state"),
        ["--port", `${port}`, "--heartbeat-ms", "1000"],
        { env },
      )),
    kill: async () => void (running = void (await running?.stop())),
  }
  const operator = await relay.start()
  stack.defer(relay.kill)

  const agents = await Promise.all(
    MACHINES.map(async (name) => {
      const [disk, link] = [stack.use(smallDisk(join(folder, `${name}-disk`), 16)), await linkToRelay()]
      const cwd = cloneRepository(project, join(folder, name))
      const flags = [
        "--rabbit",
        link.url,
        "--name",
        name,
        "--state",
        join(disk.folder, "state"),
        "--allow",
        "sh",
        "--accept-sync",
        "--slots",
        "2",
      ]
      let [child, said] = [undefined, ""]
      const start = (...more) => {
        if (child) return
        child = spawn(process.execPath, [AGENT_MAIN, ...flags, ...more], {
          cwd,
          env,
          stdio: ["ignore", "pipe", "pipe"],
        })
        for (const stream of [child.stdout, child.stderr])
          stream.on("data", (text) => (said = (said + text).slice(-3000)))
      }
      const kill = async (signal = "SIGKILL") => {
        if (child?.kill(signal)) await once(child, "exit")
        child = undefined
      }
      stack.defer(() => kill("SIGTERM"))
      start("--pair", (await operator.ok("POST", "/v1/pairing-codes")).pairing_code)
      return { name, disk, link, start, kill, said: () => said, hasLeft: () => child.exitCode !== null }
    }),
  )

  const link = await linkToRelay()
  const config = { fleet: { rabbitUrl: link.url, operatorToken: operator.token, projectDir: project } }
  const disk = stack.use(smallDisk(join(folder, "dispatcher-disk"), 16))
  const home = join(disk.folder, "home")
  const farhand = stack.use(product(config, { ...env, FARHAND_HOME: home }))
  const allOnline = () =>
    waitFor("both agents to be online", async () => {
      const left = agents.find(({ hasLeft }) => hasLeft())
      if (left) throw new Error(`${left.name} left by itself:\n${left.said()}`)
      return (await farhand.call("w2m_devices")).count === agents.length
    })
  await allOnline()
  const owned = stack.move()
  return {
    relay,
    agents,
    link,
    config,
    farhand,
    disk,
    home,
    allOnline,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  }
}
