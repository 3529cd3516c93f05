import { spawnSync } from "node:child_process"
import { mkdtempSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { cacheRoot, projectRoot } from "../../scripts/lib/paths.mjs"
import { useRig } from "./support/index.ts"

const rig = await useRig()

const demo = ({ env = {}, prefix = [] } = {}) => {
  const HOME = mkdtempSync(join(tmpdir(), "farhand-demo-"))
  onTestFinished(() => rmSync(HOME, { recursive: true }))
  const [program, ...args] = [...prefix, process.execPath, "scripts/demo/main.ts"]
  return spawnSync(program, args, {
    cwd: projectRoot,
    encoding: "utf8",
    env: { PATH: process.env.PATH, HOME, FARHAND_CACHE: cacheRoot, ...env },
  })
}

it("shows the fleet's verdicts, then fills in a form, has a stale click refused, saves a screenshot, fills in a WPF form and edits a file on Linux", () => {
  const picture = join(projectRoot, "demo-output/form.png")
  rmSync(picture, { force: true })
  const result = demo()
  expect(result).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(
      /unverifiable.*Hello, Zoë 你好.*Refused\. STALE.*own log says: saved: Zoë 你好, by Courier, gift: True.*Linux rig.*saved file holds: Zoë 你好/s,
    ),
  })
  expect(readFileSync(picture).toString("latin1", 1, 4)).toBe("PNG")
})

it("goes to SSH_HOST when that is set, and does not accept its unknown key by itself", () => {
  const { host, hostKey, port, user } = rig.config.ssh
  const result = demo({ env: { SSH_HOST: host, SSH_PORT: `${port}`, SSH_USER: user, SSH_PASSWORD: rig.password } })
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(hostKey) })
})

it("succeeds with the fleet part alone where no desktop can be had", () => {
  const result = demo({ prefix: ["unshare", "--map-user=1000"] })
  expect(result).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/unverifiable.*desktop part is left out.*not root/s),
  })
})
