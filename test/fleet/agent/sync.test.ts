import { randomBytes } from "node:crypto"
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { expect, it } from "vitest"
import { syncTree } from "../../../src/layers/fleet/git/syncTree.ts"
import { commitAll, git, makeRepository, writeFiles } from "../../support/repositories.ts"
import { node, posix, textOf, world } from "./support.ts"

const sync = {}
const LIST = node(`console.log(fs.readdirSync(".", { recursive: true }).map((name) => name.replaceAll("\\\\", "/"))
  .filter((name) => !name.startsWith(".git") && fs.statSync(name).isFile()).sort().map((name) => name + "=" + fs.readFileSync(name, "utf8").slice(0, 5).trim()).join(" "))`)
const listed = ({ stdout }) => stdout.head.trim()
const everything = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => statSync(join(folder, path)).isFile())
    .map((path) => [path, readFileSync(join(folder, path), "hex")])

it("runs the dispatcher's working tree, sends only what is lacking, and touches neither checkout", async () => {
  const { fleet, origin, project } = await world({ big: `big  ${randomBytes(30_000).toString("hex")}` })
  await fleet.agent({ project, acceptSync: true })
  writeFiles(origin, { "unpushed.txt": "u" })
  commitAll(origin)
  writeFiles(origin, {
    "a.txt": "edit\r\n",
    "new.txt": `new  ${randomBytes(30_000).toString("hex")}`,
    "pkg/b.txt": null,
    "ignored/secret": "s",
  })
  writeFiles(project, { "a.txt": "mine", "mine.txt": "m" })
  const before = [everything(origin), everything(project)]

  const first = await fleet.run(LIST, { sync })
  expect([first.verdict, listed(first)]).toEqual(["consistent", "a.txt=edit big=big new.txt=new unpushed.txt=u"])
  expect(first.pre_head_commit).toBe(git(origin, "rev-parse", "HEAD"))
  expect(fleet.packBytes[0]).toBeLessThan(45_000)
  expect([everything(origin), everything(project)]).toEqual(before)

  const messy = await fleet.run(
    node(
      "fs.writeFileSync('big', 'x'); fs.writeFileSync('litter', ''); fs.mkdirSync('ignored'); fs.writeFileSync('ignored/dep', 'd')",
    ),
    { sync },
  )
  expect(messy.changed_paths).toEqual(["big", "litter"])
  writeFiles(origin, { "a.txt": "again", "unpushed.txt": null })
  expect(listed(await fleet.run(LIST, { sync }))).toBe("a.txt=again big=big ignored/dep=d new.txt=new")
  expect(fleet.packBytes[0]).toBeLessThan(1000)
})

it("needs no checkout on the machine, keeps a project's subfolder, and is taken only with --accept-sync", async () => {
  const { fleet, origin, folder, project } = await world()
  mkdirSync(join(folder, "empty"))
  await fleet.agent({ project: join(folder, "empty"), acceptSync: true })
  await fleet.agent({ project, name: "closed" })
  const result = await fleet.run(LIST, { sync, from: join(origin, "pkg") })
  expect([listed(result), result.leases[1].state]).toEqual(["b.txt=b", "refused"])
  expect(existsSync(join(folder, "state-closed", "sync"))).toBe(false)
})

it("runs setup the first time and when a lock file changes, under the allow-list", async () => {
  const { fleet, origin, project, folder } = await world({ lock: "1" })
  await fleet.agent({ project, acceptSync: true })
  const log = join(folder, "setups")
  const argv = node(
    "const lock = fs.readFileSync('lock', 'utf8'); fs.appendFileSync(process.argv[1], lock); if (lock === '!') throw 'bad lock'",
    log,
  )
  const run = (files, setup = { argv, lock_files: ["lock"] }) => (
    writeFiles(origin, files),
    fleet.run(node("console.log('ran')"), { sync: { setup } })
  )

  expect(await run({})).toMatchObject({ verdict: "consistent", setup: { exit_code: 0 } })
  expect(await run({ "a.txt": "other" })).not.toHaveProperty("setup")
  expect(await run({ lock: "!" })).toMatchObject({
    verdict: "failed",
    stdout: { head: "" },
    stderr: { head: expect.stringContaining("bad lock") },
  })
  expect((await run({ lock: "1" })).verdict).toBe("consistent")
  expect(textOf(log)).toBe("1!1")
  await fleet.run(node("1"), { sync })
  expect(await run({})).not.toHaveProperty("setup")
  writeFiles(origin, { lock: "2" })
  await fleet.run(node("1"), { sync })
  expect(await run({ lock: "1" })).toHaveProperty("setup")
  expect((await run({}, { argv: ["git", "status"], lock_files: [] })).refusal_reason).toBe("COMMAND_NOT_ALLOWED")
  expect(await run({}, { argv: node("fs.writeFileSync('a.txt', 'patched')"), lock_files: [] })).toMatchObject({
    verdict: "unverifiable",
    anchor_mismatches: [{ paths: ["a.txt"] }],
  })
})

it("refuses submodules and LFS files by name", async () => {
  const { fleet, origin } = await world()
  writeFiles(origin, { ".gitattributes": "*.psd filter=lfs\n", "art/logo.psd": "x" })
  await expect(fleet.submit(LIST, { sync })).rejects.toThrow(/art\/logo\.psd.*LFS/)
  makeRepository(join(origin, "vendor"), { "v.txt": "v" })
  await expect(fleet.submit(LIST, { sync })).rejects.toThrow(/vendor.*submodules/)
  writeFiles(origin, { ".gitattributes": null })
  await expect(fleet.submit(LIST, { sync })).rejects.toThrow(/vendor.*submodules/)
  commitAll(origin)
  await expect(fleet.submit(LIST, { sync })).rejects.toThrow(/vendor.*submodules/)
})

it("refuses LFS files that a sparse checkout leaves out, with their attributes file", async () => {
  const { fleet, origin } = await world({ "art/.gitattributes": "*.psd filter=lfs\n", "art/logo.psd": "x" })
  git(origin, "sparse-checkout", "set", "pkg")
  await expect(fleet.submit(LIST, { sync })).rejects.toThrow(/art\/logo\.psd.*LFS/)
})

it.runIf(process.platform === "linux")(
  "refuses links and case clashes by name where the file system cannot hold them",
  async () => {
    const { fleet, origin, folder } = await world()
    const layOut = (abilities) =>
      Effect.runPromise(
        Effect.gen(function* () {
          const { anchors, pack } = yield* fleet.source.snapshot(origin)
          writeFiles(folder, { pack: yield* pack([], 1e6) })
          const tree = syncTree(join(folder, "state"), folder, fleet.env, abilities)
          return yield* Effect.flip(tree.layOut(anchors.commit, anchors.tree, [join(folder, "pack")], false))
        }),
      )
    symlinkSync("a.txt", join(origin, "link"))
    writeFiles(origin, { "PKG/c.txt": "c" })
    expect(await layOut({ symlinks: false, case_sensitive_fs: true })).toMatchObject({
      reason: "SYNC_SYMLINK",
      subjects: ["link"],
    })
    expect(await layOut({ symlinks: true, case_sensitive_fs: false })).toMatchObject({
      reason: "SYNC_CASE_CLASH",
      subjects: ["PKG", "pkg"],
    })
  },
)

it.runIf(posix)("carries links and modes, and writes nothing through a link", async () => {
  const { fleet, origin, project, folder } = await world()
  await fleet.agent({ project, acceptSync: true, allow: ["node", "./run.sh"] })
  const outside = join(folder, "outside")
  writeFiles(outside, { keep: "keep" })
  writeFiles(origin, { "run.sh": "#!/bin/sh\nreadlink door\n" })
  chmodSync(join(origin, "run.sh"), 0o755)
  symlinkSync(outside, join(origin, "door"))
  expect(listed(await fleet.run(["./run.sh"], { sync }))).toBe(outside)
  expect((await fleet.run(LIST, { sync, cwd_rel: "door" })).refusal_reason).toBe("CWD_OUTSIDE_PROJECT")

  await fleet.run(node("fs.rmSync('pkg', { recursive: true }); fs.symlinkSync(process.argv[1], 'pkg')", outside), {
    sync,
  })
  writeFiles(origin, { door: null, "door/keep": "new" })
  expect(listed(await fleet.run(LIST, { sync }))).toContain("door/keep=new pkg/b.txt=b")
  expect(everything(outside)).toEqual([["keep", Buffer.from("keep").toString("hex")]])
})

it.runIf(posix)(
  "refuses a folder that some file systems take for .git, whatever the machine's git config allows",
  async () => {
    const { fleet, origin, project } = await world()
    await fleet.agent({ project, acceptSync: true }, { env: { GIT_CONFIG_PARAMETERS: "'core.protectNTFS=false'" } })
    git(origin, "config", "core.protectNTFS", "false")
    writeFiles(origin, { "GIT~1/config": "" })
    expect(await fleet.run(LIST, { sync })).toMatchObject({
      refusal_reason: "SYNC_FAILED",
      message: expect.stringContaining("GIT~1"),
    })
  },
)

it("asks for everything again once objects that it announced are gone", async () => {
  const { fleet, project } = await world()
  await fleet.agent({ project, acceptSync: true })
  writeFiles(project, { ".git": null })
  expect(await fleet.run(LIST, { sync })).toMatchObject({ refusal_reason: "SYNC_FAILED", sync_has: [] })
  expect((await fleet.run(LIST, { sync })).verdict).toBe("consistent")
})
