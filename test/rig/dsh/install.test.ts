// Each way to install ends with a real click, from a folder outside the checkout. web.test.ts has the web profile.
import { execFile } from "node:child_process"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { promisify } from "node:util"
import { expect, it, onTestFinished } from "vitest"
import { run } from "../../../scripts/rig/cache.ts"
import { testRunners } from "../../../scripts/rig/testRunners.ts"
import { createDshHome, launchSample, useRig } from "../support/index.ts"
import { gitUrl, packedTarball } from "../support/packed.ts"
import { addFromGit, allow, basedOnIn, clickInput, clicksOf, idIn, slowInstall } from "./support.ts"

const { config } = await useRig()

it.for([
  ["the tarball", packedTarball],
  ["a git URL", gitUrl],
])("npm install of %s gives a working farhand command", slowInstall, async ([, spec]) => {
  const cwd = mkdtempSync(join(tmpdir(), "farhand-install-"))
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }))
  const env = { ...process.env, FARHAND_HOME: join(cwd, "state") }
  const runHere = async (program, ...args) => (await promisify(execFile)(program, args, { cwd, env })).stdout
  writeFileSync(join(cwd, "package.json"), "{}")
  writeFileSync(join(cwd, "farhand.json"), JSON.stringify({ ...config, autoApproveWindows: ["^sample"] }))
  await runHere("npm", "install", "--no-audit", "--no-fund", spec())

  await using app = await launchSample()
  const call = (tool, input) =>
    runHere("node_modules/.bin/farhand", "call", tool, JSON.stringify(input), "--config", "farhand.json")
  const tree = await call("screen_read", { target: { windowId: app.windowId } })
  await call("click", { basedOn: basedOnIn(tree), target: { elementId: idIn(tree, "Button", "Submit") } })
  expect(await clicksOf(app)).toEqual(["submit"])
})

it("dsh plugin add of a git URL gives a working headless profile", slowInstall, async () => {
  using home = await createDshHome()
  addFromGit(home, gitUrl(), "headless")
  await using app = await launchSample()
  await using dsh = await home.start({ config, approve: allow })
  await dsh.call("pc_control")
  await dsh.call("click", await clickInput(dsh, app))
  expect(await clicksOf(app)).toEqual(["submit"])
})

it("dsh --patch mounts the unpacked plugin, with nothing installed", async () => {
  using home = await createDshHome()
  run("tar", ["-xzf", packedTarball()], { cwd: home.folder })
  await using app = await launchSample()
  await using dsh = await home.start({ config, approve: allow, mount: join(home.folder, "package/dist/plugin.mjs") })
  await dsh.call("pc_control")
  await dsh.call("click", await clickInput(dsh, app))
  expect(await clicksOf(app)).toEqual(["submit"])
})

it("on Node 20, farhand names the program that does start there", slowInstall, async () => {
  const cwd = mkdtempSync(join(tmpdir(), "farhand-install-"))
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }))
  run("tar", ["-xzf", packedTarball()], { cwd })
  const node = join((await testRunners()).node20, "node")
  const help = (program) => promisify(execFile)(node, [`package/dist/${program}.mjs`, "--help"], { cwd })
  await expect(help("farhand")).rejects.toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^farhand needs Node 22\.19 .* w2m-localside/),
  })
  expect((await help("agent")).stdout).toContain("--accept-sync")
})
