// The dispatcher has the real git-lfs, and the machine has none.
import { execFileSync } from "node:child_process"
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { rmSync } from "node:fs"
import { createServer } from "node:http"
import { delimiter, join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import { condaComponent } from "../../../scripts/rig/cache.ts"
import { sha256 } from "../../../src/domain/sha256.ts"
import { syncingFleet } from "../../fleet/agent/support.ts"
import { gitEnv, writeFiles } from "../../support/repositories.ts"

const lfs = join(await condaComponent("git-lfs", "Git LFS", ["git-lfs"]), "bin")

it("carries the content of LFS files, edited or not, and asks no server for what is not here", async () => {
  const { PATH } = process.env
  vi.stubEnv("PATH", PATH + delimiter + lfs)
  onTestFinished(() => void vi.unstubAllEnvs())
  const { project, sh } = await syncingFleet(undefined, { PATH })
  const git = (...args) => execFileSync("git", args, { cwd: project, env: { ...gitEnv, PATH: process.env.PATH } })
  let requests = 0
  const server = createServer((_, response) => (requests++, response.writeHead(404).end()))
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => void server.close())

  const [model, edited] = [randomBytes(300_000), randomBytes(300_000)]
  git("lfs", "install", "--local")
  git("lfs", "track", "*.bin")
  const lfsConfig = `[lfs]\nurl = http://127.0.0.1:${server.address().port}/\n`
  writeFiles(project, { "资料/a model.bin": model, "other.bin": "other", "empty.bin": "", ".lfsconfig": lfsConfig })
  git("add", "-A")
  git("commit", "-qm", "Add a model")
  const look = "cat 资料/* | sha256sum; cat other.bin empty.bin; git status --short"
  expect(await sh(look)).toMatchObject({ printed: `${sha256(model)}  -\nother`, notes: [] })

  writeFiles(project, { "README.md": "Edited.\n" })
  expect((await sh("echo more >> other.bin")).machines[0].changed_paths).toEqual(["other.bin"])
  writeFiles(project, { "README.md": "A project.\n", "资料/a model.bin": edited })
  expect((await sh(look)).printed).toMatch(new RegExp(`^${sha256(edited)}  -\notherM  ".*a model.bin"\n$`))
  expect((await sh("true")).sent).toBeLessThan(1000)

  // As after a clone with GIT_LFS_SKIP_SMUDGE.
  writeFiles(project, { "far.bin": "never fetched" })
  git("add", "-A")
  writeFiles(project, { "far.bin": git("cat-file", "blob", ":far.bin") })
  rmSync(join(project, ".git/lfs/objects"), { recursive: true })
  const { printed, notes } = await sh("head -c 7 far.bin")
  expect([printed, notes]).toEqual(["version", [expect.stringMatching(/pointer of far\.bin .*git lfs pull/)]])
  expect(requests).toBe(0)
})
