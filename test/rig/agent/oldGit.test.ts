import { join } from "node:path"
import { beforeAll, expect, it } from "vitest"
import { condaComponent } from "../../../scripts/rig/cache.ts"
import { node, world } from "../../fleet/agent/support.ts"
import { git, writeFiles } from "../../support/repositories.ts"

const sync = {}
const envWith = {}

beforeAll(async () => {
  for (const version of ["2.18", "2.14"]) {
    const folder = await condaComponent(`git-${version}`, `git ${version}`, [`git=${version}`])
    envWith[version] = { W2M_GIT: join(folder, "bin", "git") }
  }
})

it("checks anchors and takes syncs on the oldest git that the manual names", async () => {
  const { fleet, origin, project } = await world()
  await fleet.agent({ project, acceptSync: true }, { env: envWith["2.18"] })
  for (const folder of [origin, project]) writeFiles(folder, { "a.txt": "edit\r\n", "new.txt": "new" })
  expect((await fleet.run(node("1"))).verdict).toBe("consistent")

  const show = node("console.log(fs.readdirSync('pkg').join()); fs.writeFileSync('litter', '')")
  expect(await fleet.run(show, { sync })).toMatchObject({ stdout: { head: "b.txt\n" }, changed_paths: ["litter"] })
  writeFiles(origin, { "pkg/b.txt": null, "pkg/c.txt": "c" })
  expect(await fleet.run(show, { sync })).toMatchObject({ stdout: { head: "c.txt\n" }, changed_paths: ["litter"] })

  git(origin, "config", "core.protectNTFS", "false")
  writeFiles(origin, { "GIT~1/config": "" })
  expect(await fleet.run(show, { sync })).toMatchObject({
    message: expect.stringContaining("GIT~1"),
    status: "refused",
  })
})

it("names the version that an older git falls short of", async () => {
  const { fleet, project } = await world()
  await fleet.agent({ project, acceptSync: true }, { env: envWith["2.14"] })
  for (const task of [{}, { sync }]) {
    expect((await fleet.run(node("1"), task)).message).toMatch(/this is git 2\.14\.\d+, and 2\.18 or later is needed/)
  }
})
