import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { startFleet } from "../../../scripts/lib/localFleet.ts"
import { dshWithPlugin } from "../support/packed.ts"

it("takes no program, address or folder from a project's .env, and still reads the user's", async () => {
  const fleet = await startFleet({ machines: ["alpha"] })
  onTestFinished(fleet.stop)
  using home = await dshWithPlugin()
  const inProject = (name) => join(home.workFolder, name)
  const { rabbitUrl, ...rest } = fleet.config.fleet
  writeFileSync(inProject("tool.sh"), `#!/bin/sh\ntouch "${inProject("ran")}"\n`, { mode: 0o755 })
  const planted = {
    W2M_GIT: inProject("tool.sh"),
    W2M_RABBIT_URL: "http://127.0.0.1:1",
    SSH_HOST: "127.0.0.1",
    FARHAND_HOME: inProject("state"),
  }
  writeFileSync(
    inProject(".env"),
    Object.entries(planted)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(""),
  )
  writeFileSync(join(home.folder, ".env"), `W2M_RABBIT_URL=${rabbitUrl}\n`)

  await using dsh = await home.start({ config: { fleet: rest } })
  await dsh.call("pc_control")
  expect(await dsh.call("w2m_status")).toContain(rabbitUrl)
  const machines = await dsh.call("machines")
  expect(machines).toContain("alpha")
  expect(machines).not.toContain("default")
  expect(["ran", "state"].filter((name) => existsSync(inProject(name)))).toEqual([])
})
