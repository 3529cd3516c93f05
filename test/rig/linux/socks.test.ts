import { spawn } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { beforeAll, expect, it, onTestFinished } from "vitest"
import { fleetEnv } from "../../../scripts/lib/localFleet.ts"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { installOnHost } from "../../../scripts/rig/cache.ts"
import { freePort } from "../../../scripts/rig/freePort.ts"
import { linuxInfo } from "../../../scripts/rig/linux/instance.ts"
import { splitAddress } from "../../../src/domain/fleet/relayUrl.ts"
import { findProgram } from "../../../src/layers/findProgram.ts"
import { relayProcess } from "../../relay/support/relay.ts"
import { AGENT_MAIN, until } from "../../support/agents.ts"
import { scratchFolder } from "../../support/core.ts"
import { startNode } from "../../support/nodeProcess.ts"
import { makeRepository } from "../../support/repositories.ts"

beforeAll(async () => {
  if (findProgram("ssh", "/", process.env) === undefined) await installOnHost("openssh-client")
})

/** OpenSSH's SOCKS server, whose log names each connection that it is asked for. */
const startSocks = async () => {
  const { host, port: sshPort, user, privateKeyPath } = linuxInfo().config.ssh
  const port = await freePort()
  const options = ["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "IdentitiesOnly=yes"]
  const flags = ["-vvN", "-F", "none", "-i", privateKeyPath, "-p", `${sshPort}`, "-D", `127.0.0.1:${port}`]
  const ssh = spawn("ssh", [...flags, ...options.map((option) => `-o${option}`), `${user}@${host}`])
  onTestFinished(() => void ssh.kill())
  let log = ""
  ssh.stderr.on("data", (chunk) => (log += chunk))
  await until("ssh listens", () => log.includes("Entering interactive session"))
  return { at: `127.0.0.1:${port}`, requests: () => log.match(/dynamic request: socks\d/g) ?? [] }
}

/** It leads to the relay on this machine, yet is not loopback by name, so a proxy applies. */
const fromAfar = (address) => address.replace("127.0.0.1", "0.0.0.0")

it("pairs, syncs, runs and fetches through ssh -D, and still checks the relay's certificate", async () => {
  const socks = await startSocks()
  const folder = scratchFolder()
  const relay = await relayProcess(join(folder, "relay"), ["--tls", "auto"])
  onTestFinished(() => relay.stop())
  const address = fromAfar(relay.listening.address)
  const project = makeRepository(join(folder, "project"), { "a.cjs": `require("fs").writeFileSync("out", "built")` })
  const env = { ...fleetEnv(folder), W2M_OPERATOR_TOKEN: relay.token, NO_PROXY: "", no_proxy: "" }
  const farhand = (scheme, url, ...args) =>
    startNode([join(projectRoot, "src/programs/cli/main.ts"), ...args], {
      cwd: project,
      env: { ...env, W2M_RABBIT_URL: url, https_proxy: `${scheme}://${socks.at}` },
    })

  const flags = ["--join", fromAfar(relay.listening.join), "--allow", "node", "--accept-sync"]
  const agent = startNode([AGENT_MAIN, ...flags], {
    cwd: folder,
    env: { ...env, https_proxy: `socks5h://${socks.at}` },
  })
  onTestFinished(() => agent.kill())
  await until("the agent is online", () => agent.said().includes("is online at"))
  expect(socks.requests()).toContain("dynamic request: socks5")

  const run = ["run", "--json", "--sync", "--artifacts", "out", "--", "node", "a.cjs"]
  const { state, files } = JSON.parse((await farhand("socks4", address, ...run).done).stdout)
  expect([state, readFileSync(files[0].saved, "utf8")]).toEqual(["consistent", "built"])
  expect(socks.requests()).toContain("dynamic request: socks4")

  const unpinned = await farhand("socks5", splitAddress(address).url, "devices").done
  expect(unpinned.stderr).toContain("SELF_SIGNED")
  const closed = await farhand("socks5", `https://0.0.0.0:${await freePort()}`, "devices").done
  expect(closed.stderr).toMatch(/https_proxy names, did not connect to it.*NO_PROXY/)
})
