import { join } from "node:path"
import { expect, it } from "vitest"
import { commitAll, git, makeRepository, writeFiles } from "../../support/repositories.ts"
import { node, world } from "./support.ts"

it("gives no verdict on an edit inside a submodule, on either side", async () => {
  const { fleet, origin, project, folder } = await world()
  const submodule = (repo, ...args) => git(repo, "-c", "protocol.file.allow=always", "submodule", "-q", ...args)
  submodule(origin, "add", makeRepository(join(folder, "library"), { "s.txt": "41" }), "my lib")
  commitAll(origin)
  git(project, "pull", "-q")
  submodule(project, "update", "--init")
  await fleet.agent({ project })

  writeFiles(project, { "my lib/built.o": "" })
  expect((await fleet.run(node("1"))).verdict).toBe("consistent")
  writeFiles(project, { "my lib/s.txt": "42" })
  expect(await fleet.run(node("1"))).toMatchObject({ verdict: "unverifiable", fingerprint_error: "SUBMODULE_DIRTY" })
  writeFiles(origin, { "my lib/s.txt": "43" })
  await expect(fleet.submit(node("1"))).rejects.toThrow("uncommitted edits in my lib")
})
