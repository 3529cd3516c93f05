import { randomBytes } from "node:crypto"
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { expect, it } from "vitest"
import { checkFit, inspect, layOut } from "../../../src/layers/fleet/workTrees/layOut.ts"
import { openStore, receive } from "../../../src/layers/fleet/workTrees/store.ts"
import { cloneRepository, commitAll, git, writeFiles } from "../../support/repositories.ts"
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
  writeFiles(origin, { "a.txt": "again" })
  expect(listed(await fleet.run(LIST, { sync }))).toBe("a.txt=again big=big ignored/dep=d new.txt=new unpushed.txt=u")
  expect(fleet.packBytes[0]).toBeLessThan(1000)
})

it("needs no checkout on the machine, keeps a project's subfolder, and is taken only with --accept-sync", async () => {
  const { fleet, origin, folder, project } = await world()
  mkdirSync(join(folder, "empty"))
  await fleet.agent({ project: join(folder, "empty"), acceptSync: true })
  await fleet.agent({ project, name: "closed" })
  const result = await fleet.run(LIST, { sync, from: join(origin, "pkg") })
  expect([listed(result), result.leases[1].state]).toEqual(["b.txt=b", "refused"])
  expect(existsSync(join(folder, "state-closed", "work"))).toBe(false)
})

it("refuses filtered files by name, also those that a sparse checkout leaves out with their attributes file", async () => {
  const { fleet, origin } = await world({ "art/.gitattributes": "*.psd filter=git-crypt\n", "art/logo.psd": "x" })
  await expect(fleet.submit(LIST, { sync })).rejects.toThrow(/art\/logo\.psd.*git filter/)
  git(origin, "sparse-checkout", "set", "pkg")
  await expect(fleet.submit(LIST, { sync })).rejects.toThrow(/art\/logo\.psd.*git filter/)
})

it.runIf(process.platform === "linux")(
  "lays out links as git does where there are none, and refuses case clashes",
  async () => {
    const { fleet, origin, folder } = await world()
    const layOutWith = (name, abilities) =>
      Effect.gen(function* () {
        const { anchors, pack } = yield* fleet.source.snapshot(origin)
        const bytes = yield* pack([], 1e6)
        mkdirSync(join(folder, name, "tree"), { recursive: true })
        const store = openStore(join(folder, name), "tree", fleet.env, { exec_bit: true, ...abilities })
        yield* receive(store, anchors.commit, undefined, ["pack"], (_, file) =>
          Effect.sync(() => writeFileSync(file, bytes)),
        )
        const notes = yield* checkFit(store, anchors.tree)
        yield* layOut(store, { tree: anchors.tree, collects: false, shared: false })
        expect((yield* inspect(store, anchors)).anchors.tree).toBe(anchors.tree)
        return { notes, link: textOf(join(store.root, "link")) }
      })
    symlinkSync("a.txt", join(origin, "link"))
    writeFiles(origin, { "PKG/c.txt": "c" })
    expect(await Effect.runPromise(layOutWith("one", { symlinks: false, case_sensitive_fs: true }))).toEqual({
      notes: [expect.stringMatching(/cannot make symbolic links.*: link\./)],
      link: "a.txt",
    })
    expect(
      await Effect.runPromise(Effect.flip(layOutWith("two", { symlinks: true, case_sensitive_fs: false }))),
    ).toMatchObject({ reason: "SYNC_CASE_CLASH", subjects: ["PKG", "pkg"] })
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

it("carries what is staged: an ignored file, a mode, and a name's case", async () => {
  const { fleet, origin, project } = await world()
  await fleet.agent({ project, acceptSync: true, allow: ["node", "git"] })
  writeFiles(origin, { "ignored/forced": "f", "ignored/other": "o" })
  git(origin, "config", "core.fileMode", "false")
  git(origin, "config", "core.ignoreCase", "true")
  git(origin, "add", "-f", "ignored/forced")
  git(origin, "update-index", "--chmod=+x", "a.txt")
  git(origin, "mv", "pkg/b.txt", "pkg/B.txt")
  expect(listed(await fleet.run(LIST, { sync }))).toBe("a.txt=a ignored/forced=f pkg/B.txt=b")
  expect(listed(await fleet.run(["git", "diff", "--cached", "--summary", "a.txt"], { sync }))).toMatch(/100755 a.txt/)
  expect((await fleet.run(LIST)).anchor_mismatches[0].paths).toEqual([
    "a.txt",
    "ignored/forced",
    "pkg/B.txt",
    "pkg/b.txt",
  ])
})

/** Every object in every repository under `folder`, unpacked. */
const objectsUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => /(\.git|\.store)$/.test(path))
    .map((path) => git(folder, "--git-dir", path, "cat-file", "--batch-all-objects", "--batch"))
    .join("")

it.each(["--skip-worktree", "--assume-unchanged"])("keeps back an edit that %s hides, and says so", async (flag) => {
  const { fleet, origin, project, folder } = await world()
  await fleet.agent({ project, acceptSync: true })
  git(origin, "update-index", flag, "a.txt", ".gitignore")
  writeFiles(origin, { "a.txt": "local-password", "pkg/b.txt": "edit" })
  expect(listed(await fleet.run(LIST, { sync }))).toBe("a.txt=a pkg/b.txt=edit")
  expect(objectsUnder(join(folder, "state-one"))).not.toContain("local-password")
  const { notes, anchors } = await Effect.runPromise(fleet.source.snapshot(origin))
  expect(notes).toEqual([expect.stringContaining("The committed version of a.txt was sent")])
  expect(anchors.uncommitted.changes.map(({ path }) => path)).toEqual(["pkg/b.txt"])
})

it("names new files, stops at a credential file, and forgets every version of one that is deleted", async () => {
  const { fleet, origin, project, folder } = await world()
  await fleet.agent({ project, acceptSync: true })
  writeFiles(origin, { ".env": "first-secret", "pkg/id_ed25519": "key", "staged.txt": "s", "notes.txt": "n" })
  git(origin, "add", "staged.txt")
  await expect(fleet.submit(LIST, { sync })).rejects.toThrow(/\.env, pkg\/id_ed25519.*--include/)
  await expect(fleet.submit(LIST, { sync, include: [".env"] })).rejects.toThrow("(pkg/id_ed25519)")
  writeFiles(origin, { "pkg/.gitignore": "id_*" })
  const include = ["./.env"]
  const { newFiles } = await Effect.runPromise(fleet.source.snapshot(origin, { include }))
  expect(newFiles).toEqual([".env", "notes.txt", "pkg/.gitignore", "staged.txt"])

  expect(listed(await fleet.run(LIST, { sync, include }))).toContain(".env=first")
  writeFiles(origin, { ".env": "second-secret" })
  await fleet.run(node("fs.copyFileSync('.env', 'copy')"), { sync, include })
  expect(objectsUnder(join(folder, "state-one"))).toMatch(/first-secret/)
  writeFiles(origin, { ".env": null })
  expect(listed(await fleet.run(LIST, { sync }))).not.toContain(".env")
  expect(objectsUnder(join(folder, "state-one"))).not.toMatch(/-secret/)
  writeFiles(origin, { "a.txt": "later" })
  expect(listed(await fleet.run(LIST, { sync }))).toContain("a.txt=later notes.txt=n")
})

it("says when the machine's own checkout has other line endings, and follows a change of attributes", async () => {
  const { fleet, origin, folder, project } = await world()
  const crlf = cloneRepository(origin, join(folder, "crlf"), "-c", "core.autocrlf=true")
  git(crlf, "config", "--unset", "core.autocrlf")
  await fleet.agent({ project: crlf, acceptSync: true, name: "a" })
  await fleet.agent({ project, acceptSync: true, name: "b" })
  const show = node("console.log(JSON.stringify(fs.readFileSync('a.txt', 'utf8')))")
  const notesOf = ({ envelopes }) =>
    Object.fromEntries(envelopes.map(({ machine_name, notes }) => [machine_name, notes]))
  expect(notesOf(await fleet.run(show, { sync }))).toEqual({
    a: [expect.stringMatching(/has CRLF, as in .*a\.txt/)],
    b: undefined,
  })
  writeFiles(origin, { ".gitattributes": "* text eol=crlf\n" })
  const converted = await fleet.run(show, { sync })
  expect([listed(converted), notesOf(converted)]).toEqual(['"a\\r\\n"', {}])
})

it.runIf(posix)("runs no hook or filter that a project names or its jobs set up", async () => {
  const { fleet, origin, project, folder } = await world()
  const sign = join(folder, "ran")
  writeFiles(folder, { "user/.gitconfig": `[filter "mine"]\nclean = touch ${sign}\nsmudge = touch ${sign}\n` })
  await fleet.agent(
    { project, acceptSync: true },
    { env: { HOME: join(folder, "user"), GIT_CONFIG_GLOBAL: join(folder, "user/.gitconfig") } },
  )
  const configure = node(
    `fs.appendFileSync(".git/config", '[filter "its"]\\nclean = touch ' + process.argv[1] + '\\n[core]\\nworktree = /nowhere')
    fs.writeFileSync(".git/info/exclude", "*")
    fs.writeFileSync(".gitattributes", "a.txt filter=its\\npkg/* filter=mine")
    for (const file of ["a.txt", "pkg/b.txt"]) fs.writeFileSync(file, "changed")`,
    sign,
  )
  expect((await fleet.run(configure, { sync })).changed_paths).toEqual([".gitattributes", "a.txt", "pkg/b.txt"])
  writeFiles(origin, { "a.txt": "next" })
  expect(listed(await fleet.run(LIST, { sync }))).toBe("a.txt=next pkg/b.txt=b")
  await fleet.run(node("fs.rmSync('.git', { recursive: true })"), { sync })
  expect(listed(await fleet.run(node("console.log(String(child_process.execSync('git status -s')))"), { sync }))).toBe(
    "M  a.txt",
  )
  expect(existsSync(sign)).toBe(false)
})

it("keeps a bounded store, on which a run that was sent earlier can still build", async () => {
  const { fleet, origin, project, folder } = await world()
  await fleet.agent({ project, acceptSync: true })
  const gate = join(folder, "gate")
  const edit = (version) => writeFiles(origin, { data: `${version}    ${randomBytes(25_000).toString("hex")}` })
  for (let version = 0; version < 6; version++) {
    const waiting = await fleet.submit(
      node("setInterval(() => fs.existsSync(process.argv[1]) && process.exit(), 10)", gate + version),
      { sync },
    )
    const queued = []
    for (let more = 0; more < 5; more++) queued.push((edit(more), await fleet.submit(LIST, { sync })))
    writeFileSync(gate + version, "")
    await fleet.finished(waiting)
    for (const [more, id] of queued.entries()) expect(listed(await fleet.finished(id))).toContain(`data=${more}`)
  }
  const work = join(folder, "state-one", "work")
  const packs = readdirSync(work, { recursive: true }).filter((path) => path.endsWith(".pack"))
  expect(packs.length).toBeLessThanOrEqual(16)
  expect(objectsUnder(work).match(/ blob 50005/g).length / 2).toBeLessThanOrEqual(24)
})
