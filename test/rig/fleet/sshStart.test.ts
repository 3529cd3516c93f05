import { join } from "node:path"
import { expect, it } from "vitest"
import { fleetEnv } from "../../../scripts/lib/localFleet.ts"
import { processesWhose } from "../../../scripts/rig/guest.ts"
import { scratchFolder } from "../../support/core.ts"
import { makeRepository } from "../../support/repositories.ts"
import { product } from "../faults/support/product.ts"
import { useRig } from "../support/index.ts"

const rig = await useRig()

// The rig has no git for Windows, so a run gets as far as the agent's saying that.
it.for(["withoutForwarding", "powerShell"])("starts the agent on Windows through sshd's port %s", async (port) => {
  const folder = scratchFolder()
  const hosts = { win: { ...rig.config.ssh, port: rig.ports[port], allowCommands: true } }
  const projectDir = makeRepository(join(folder, "项目"), { "a.txt": "a" })
  await using farhand = product({ hosts, fleet: { projectDir } }, fleetEnv(folder))
  const ran = await farhand.call("w2m_run", { ssh: ["win"], command_argv: ["node", "-v"], wait: true })
  expect(ran).toMatchObject({ ok: false, state: "unverifiable", machines: [{ os: "windows" }] })
  expect(JSON.stringify(ran)).toMatch(/项目.*git was not found/)
  await expect.poll(() => processesWhose("cmdline", (text) => text.includes("eval("))).toEqual([])
})
