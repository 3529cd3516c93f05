import { execFile, execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { getCACertificates, setDefaultCACertificates } from "node:tls"
import { promisify } from "node:util"
import { chromium } from "playwright-core"
import { expect, it, onTestFinished } from "vitest"
import { fleetEnv } from "../../../scripts/lib/localFleet.ts"
import { freePort } from "../../../scripts/rig/freePort.ts"
import { chromiumPath } from "../../../scripts/rig/chromium.ts"
import { startNginx } from "../../../scripts/rig/nginx.ts"
import { projectRoot } from "../../../scripts/lib/paths.mjs"
import { relayProcess } from "../../relay/support/relay.ts"
import { call, EXTENDED } from "../../relay/support/wire.ts"
import { AGENT_MAIN, until } from "../../support/agents.ts"
import { scratchFolder } from "../../support/core.ts"
import { startNode } from "../../support/nodeProcess.ts"
import { gitEnv, makeRepository } from "../../support/repositories.ts"

const tlsRelay = async (...flags) => {
  const state = scratchFolder()
  const [cert, key] = [join(state, "cert.pem"), join(state, "key.pem")]
  const subject = ["-subj", "/CN=relay", "-addext", "subjectAltName=IP:127.0.0.1"]
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, "-keyout", key, "-out", cert], {
    stdio: "pipe",
  })
  const relay = await relayProcess(state, ["--tls-cert", cert, "--tls-key", key, ...flags])
  onTestFinished(() => relay.stop())
  return { relay, cert }
}

it("serves TLS, and nothing in clear, when given a certificate", async () => {
  const { relay, cert } = await tlsRelay()
  expect(relay.url).toMatch(/^https:/)
  expect(await relay.call("GET", "/v1/devices", undefined, { ca: readFileSync(cert) })).toMatchObject({
    status: 200,
    body: { devices: [] },
  })
  await expect(call(`${relay.url}/healthz`)).rejects.toThrow("self-signed")
  await expect(call(`${relay.url.replace("https", "http")}/healthz`)).rejects.toThrow("socket hang up")
  expect(await relay.stop("SIGINT")).toBe(0)
})

it("carries a synced run and its artifact between a dispatcher and an agent that trust the certificate", async () => {
  const { relay, cert } = await tlsRelay("--base-path", "/fleet")
  const folder = scratchFolder()
  const project = makeRepository(join(folder, "project"), {
    "build.cjs": `require("fs").writeFileSync("out.txt", "built")`,
  })
  const env = {
    ...gitEnv,
    FARHAND_HOME: join(folder, "home"),
    W2M_RABBIT_URL: relay.url,
    W2M_OPERATOR_TOKEN: relay.token,
  }
  const node = (args, more) => promisify(execFile)(process.execPath, args, { cwd: project, env: { ...env, ...more } })
  const farhand = (args, more) => node([join(projectRoot, "src/programs/cli/main.ts"), ...args], more)
  const trusting = { NODE_EXTRA_CA_CERTS: cert }

  const flags = ["--pair", relay.listening.pairingCode, "--project", scratchFolder(), "--state", join(folder, "agent")]
  const agent = node([AGENT_MAIN, ...flags, "--allow", "node", "--accept-sync", "--once"], trusting)
  onTestFinished(() => void agent.child.kill())
  const devices = async () =>
    (await relay.call("GET", "/v1/devices", undefined, { ca: readFileSync(cert) })).body.devices
  await until("the agent is online", async () => (await devices())[0]?.online)

  await expect(farhand(["devices"])).rejects.toThrow("SELF_SIGNED")
  const { stdout } = await farhand(
    ["run", "--json", "--sync", "--artifacts", "out.txt", "--", "node", "build.cjs"],
    trusting,
  )
  const { state, files } = JSON.parse(stdout)
  expect([state, readFileSync(files[0].saved, "utf8")]).toEqual(["consistent", "built"])
  await agent
})

it("pairs machines by the lines that it prints with a certificate of its own, which outlasts a restart", async () => {
  const folder = scratchFolder()
  const [env, project] = [fleetEnv(folder), makeRepository(join(folder, "project"), { a: "" })]
  const flags = ["--tls", "auto", "--port", String(await freePort())]
  let relay = await relayProcess(join(env.FARHAND_HOME, "relay"), flags)
  onTestFinished(() => relay.stop())
  const farhand = (args, more) =>
    startNode([join(projectRoot, "src/programs/cli/main.ts"), ...args], { cwd: project, env: { ...env, ...more } })
  const startAgent = async (name, ...joining) => {
    const agent = farhand([
      "agent",
      ...joining,
      "--name",
      name,
      "--state",
      join(folder, name),
      "--allow",
      "node",
      "--accept-sync",
    ])
    onTestFinished(() => agent.kill())
    await until(`${name} is online`, () => agent.said().includes(`is online at ${relay.url},`))
    return agent
  }
  const first = await startAgent("first", "--join", relay.listening.join)
  const second = await startAgent("second", "--join", (await relay.nextLine()).join)
  await Promise.all([first.kill(), second.kill(), relay.stop()])

  const { address } = relay.listening
  relay = await relayProcess(join(env.FARHAND_HOME, "relay"), flags)
  await Promise.all([startAgent("first"), startAgent("second")])
  const elsewhere = {
    FARHAND_HOME: join(folder, "elsewhere"),
    W2M_RABBIT_URL: address,
    W2M_OPERATOR_TOKEN: relay.token,
  }
  const { stdout } = await farhand(["run", "--json", "--sync", "--", "node", "-v"], elsewhere).done
  expect(JSON.parse(stdout)).toMatchObject({ state: "consistent", counts: { ok: 2 } })
})

it("shows live output and a verdict on Windows and macOS rows, under TLS and through nginx as the manual sets it up", async () => {
  const { relay, cert } = await tlsRelay("--base-path", "/fleet")
  const trusted = getCACertificates()
  setDefaultCACertificates([readFileSync(cert, "utf8")])
  onTestFinished(() => setDefaultCACertificates(trusted))
  const [, block] = /```nginx\n([^`]*)/.exec(readFileSync(join(projectRoot, "docs/fleet-deployment.md"), "utf8"))
  await using nginx = await startNginx(block.replace("http://127.0.0.1:8787", new URL(relay.url).origin))
  await using browser = await chromium.launch({ executablePath: await chromiumPath() })

  const on = (os, arch) => relay.join(os, { ...EXTENDED, platform: { os, arch } })
  const [mac, win] = [await on("macos", "arm64"), await on("windows", "x64")]
  const { task_id } = await relay.submit()
  const { read_token } = await relay.ok("GET", `/page/runs/${task_id}`)
  const pages = []
  for (const address of [relay.url, `${nginx.url}/fleet`]) {
    pages.push(await browser.newPage({ ignoreHTTPSErrors: true }))
    await pages.at(-1).goto(`${address}/#${task_id}~${read_token}`)
    await pages.at(-1).locator(".panes .badge").first().waitFor()
  }
  const offer = await mac.offer()
  await mac.beat(offer)
  await mac.print(offer, "still going\n")
  for (const page of pages) await page.getByText("still going").waitFor()
  await mac.report(offer, { stdout: "built for darwin\n" })
  await win.work({ stdout: "built for win32\r\n" })
  for (const page of pages) {
    expect(await page.locator(".report").textContent()).toMatch(
      /^divergent-platform[^]*macos: .*darwin[^]*windows: .*win32/,
    )
    expect(await page.locator(".machines td:nth-child(2)").allTextContents()).toEqual(["macos", "windows"])
  }
})
