import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, statSync, utimesSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { Effect } from "effect"
import { expect, it, onTestFinished } from "vitest"
import { AGENT_MAIN, until } from "../../support/agents.ts"
import { cloneRepository, commitAll, git, makeRepository, writeFiles } from "../../support/repositories.ts"
import { node, posix, textOf, world } from "./support.ts"

const sync = {}
const printed = ({ stdout }) => stdout.head.trim()
const WHERE = node("console.log(process.cwd())")
const write = (...paths) =>
  node(
    "for (const file of process.argv.slice(1)) fs.mkdirSync(path.dirname(file), { recursive: true }), fs.writeFileSync(file, '')",
    ...paths,
  )
const existing = (...paths) =>
  node("console.log(process.argv.slice(1).filter((file) => fs.existsSync(file)).join())", ...paths)

it("gives each project a private work tree, whatever its name or history shares with another", async () => {
  const { fleet, origin, project, folder } = await world()
  await fleet.agent({ project, acceptSync: true })
  git(origin, "worktree", "add", "-q", join(folder, "linked"))
  const projects = [
    origin,
    makeRepository(join(folder, "other", basename(origin)), { ".gitignore": "ignored/\n" }),
    cloneRepository(origin, join(folder, "fork")),
    cloneRepository(origin, join(folder, "shallow"), "--no-local", "--depth=1"),
    join(folder, "linked"),
  ]
  const marks = projects.map((_, at) => `ignored/${at}`)
  for (const [at, from] of projects.entries()) await fleet.run(write(marks[at]), { sync, from })
  commitAll(origin)
  for (const [at, from] of projects.entries()) {
    expect(printed(await fleet.run(existing(...marks), { sync, from }))).toBe(marks[at])
  }

  const root = printed(await fleet.run(WHERE, { sync }))
  expect([dirname(dirname(root)), basename(root)]).toEqual([join(folder, "state-one", "work"), "project"])
  if (posix) expect(statSync(dirname(root)).mode & 0o077).toBe(0)

  writeFiles(origin, { ".git": null })
  makeRepository(origin, { "new.txt": "another project in the same folder" })
  expect(printed(await fleet.run(existing(...marks), { sync }))).toBe("")
})

it("tells projects apart by their first commit, and says nothing of one that it cannot know", async () => {
  const { fleet, origin, project, folder } = await world()
  commitAll(origin)
  const rootsOf = async (directory) => (await Effect.runPromise(fleet.source.identify(directory))).roots
  const first = [git(project, "rev-parse", "HEAD")]
  git(folder, "init", "-q", "unborn")
  const shallow = cloneRepository(origin, join(folder, "shallow"), "--no-local", "--depth=1")
  const known = await Promise.all([origin, join(origin, "pkg"), shallow, join(folder, "unborn"), folder].map(rootsOf))
  expect(known).toEqual([first, first, [], [], []])
  await fleet.agent({ project })
  expect((await fleet.devices())[0].project).toEqual({ name: "clone", roots: first })
  await expect(fleet.submit(WHERE, { sync, from: join(folder, "unborn") })).rejects.toThrow("Make a first commit")
})

it("keeps dot folders out of the path, and two agents of one user apart", async () => {
  const { fleet, origin, project, folder } = await world()
  const home = join(folder, "user")
  const start = (name) =>
    fleet.agent(
      { name, project, acceptSync: true, state: join(home, ".dsh", name) },
      { env: { HOME: home, USERPROFILE: home } },
    )
  const [first] = [await start("a"), await start("b")]
  expect(existsSync(join(home, "farhand-work"))).toBe(false)
  const dotted = cloneRepository(origin, join(folder, ".dotfiles"))
  const roots = (await fleet.run(WHERE, { sync, from: dotted })).envelopes.map(printed)
  expect(new Set(roots).size).toBe(2)
  for (const root of roots) expect(root.slice(home.length)).toMatch(/^.farhand-work.\w{8}.\w{12}.dotfiles$/)

  // An agent whose state is gone will never prune its own.
  await first.stop()
  writeFiles(home, { ".dsh/a": null, "farhand-work/mine/notes.txt": "mine" })
  for (const root of roots) utimesSync(join(root, "..", ".record-1.json"), new Date(), Date.now() / 1000 - 2 * 86_400)
  await start("c")
  expect([roots.filter((root) => existsSync(root)).length, textOf(join(home, "farhand-work/mine/notes.txt"))]).toEqual([
    1,
    "mine",
  ])
})

it("prunes the work trees that were used longest ago", async () => {
  const { fleet, origin, project, folder } = await world()
  await fleet.agent({ project, acceptSync: true })
  const roots = []
  for (let at = 0; at < 9; at++) {
    roots.push(printed(await fleet.run(WHERE, { sync, from: cloneRepository(origin, join(folder, `p${at}`)) })))
  }
  const kept = () => roots.flatMap((root, at) => (existsSync(root) ? [at] : []))
  expect(kept()).toEqual([1, 2, 3, 4, 5, 6, 7, 8])
  utimesSync(join(roots[5], "..", ".record-1.json"), 1, 1)
  await fleet.run(WHERE, { sync, from: join(folder, "p8") })
  expect(kept()).toEqual([1, 2, 3, 4, 6, 7, 8])
  expect((await fleet.run(WHERE, { sync, from: join(folder, "p5") })).verdict).toBe("consistent")
})

it("deletes nothing of the user's in the state folder, and clears only the work tree of release 0.1", async () => {
  const { fleet, project, folder } = await world()
  const mine = { "work/0123456789ab/a": "mine", "anchors/0123456789abcdef/a": "mine" }
  makeRepository(join(folder, "data", "sync"), { "thesis.txt": "mine" })
  writeFiles(join(folder, "data"), mine)
  writeFiles(join(folder, "old"), { "sync/.git/farhand-sha1": "", "sync/a.txt": "" })
  for (const name of ["data", "old"]) await fleet.agent({ name, project, acceptSync: true, state: join(folder, name) })
  expect((await fleet.run(node("1"), { sync: { clean: true } })).verdict).toBe("consistent")
  for (const path of [...Object.keys(mine), "sync/thesis.txt"]) expect(textOf(join(folder, "data", path))).toBe("mine")
  expect(git(join(folder, "data", "sync"), "status", "--short")).toBe("")
  expect(existsSync(join(folder, "old", "sync"))).toBe(false)
})

it("keeps what commands left until it could pass for a later run's own", async () => {
  const { fleet, origin, project } = await world({ ".gitignore": "dist\nnode_modules\ntarget\n*.o\n", "old.c": "" })
  await fleet.agent({ project, acceptSync: true })
  const left = ["dist/old.js", "pkg/old.o", "node_modules/x", "target/CACHEDIR.TAG"]
  const after = async (change, task = {}) => {
    await fleet.run(write(...left), { sync })
    writeFiles(origin, change)
    return printed(await fleet.run(existing(...left, "pkg", "a.txt/in"), { sync, ...task })).split(",")
  }
  expect(await after({ "a.txt": "edit" })).toEqual([...left, "pkg"])
  expect(await after({ "old.c": null })).toEqual([...left.slice(2), "pkg"])
  expect(await after({}, { artifacts: ["dist/**"] })).toEqual([...left.slice(2), "pkg"])
  expect(await after({}, { sync: { clean: true } })).toEqual(["pkg"])
  expect(await after({ pkg: null, "a.txt": null, "a.txt/in": "" })).toEqual([...left.slice(2), "a.txt/in"])
})

it.runIf(posix)("finds twice that make builds other bytes on each machine", async () => {
  const Makefile = "dist/app: a.txt\n\tmkdir -p dist; echo $$W2M_MACHINE_NAME > dist/app\n"
  const { fleet, project } = await world({ Makefile, ".gitignore": "dist\n" })
  for (const name of ["a", "b"]) await fleet.agent({ name, project, acceptSync: true, allow: ["make"] })
  for (let run = 0; run < 2; run++) {
    const { verdict, stdout } = await fleet.run(["make"], { sync, artifacts: ["dist/**"] })
    expect([verdict, stdout.head]).toEqual(["divergent", expect.stringContaining("mkdir")])
  }
})

it("keeps the dependencies of projects apart for a dispatcher that names no work tree", async () => {
  const { fleet, project, folder } = await world({ "package.json": "{}", ".gitignore": "node_modules\n" })
  await fleet.agent({ project, acceptSync: true })
  const unnamed = { work_tree: undefined }
  await fleet.run(write("node_modules/x"), { sync: unnamed })
  expect(printed(await fleet.run(existing("node_modules/x"), { sync: unnamed }))).toBe("node_modules/x")
  const from = makeRepository(join(folder, "b"), { "package.json": "{ }", ".gitignore": "node_modules\n" })
  expect(printed(await fleet.run(existing("node_modules/x"), { sync: unnamed, from }))).toBe("")
})

it.runIf(process.platform === "linux")("recovers from folders that a job has made read-only", async () => {
  const { fleet, origin, project } = await world()
  // Root ignores modes, unless it gives up the right to.
  const asUser = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner"] : []
  const flags = ["--rabbit", fleet.relay.url, "--pair", await fleet.pairingCode(), "--accept-sync", "--allow", "sh"]
  const [program, ...args] = [...asUser, process.execPath, AGENT_MAIN, ...flags]
  const agent = spawn(program, args, { cwd: project, env: fleet.env, stdio: "ignore" })
  onTestFinished(() => (agent.kill(), once(agent, "exit")))
  await until("the agent is online", async () => (await fleet.devices())[0]?.online)

  const script = `mkdir -p out/deep ignored/deep && touch out/deep/$$ ignored/deep/$$ pkg/$$ && cat pkg/b.txt
    chmod 555 out/deep ignored/deep pkg .git/objects; chmod 444 a.txt; chmod 0 out; chmod 555 .; ! touch out/x`
  for (const [text, task] of [["1"], ["1"], ["2"], ["3", { clean: true }]]) {
    writeFiles(origin, { "pkg/b.txt": text })
    const result = await fleet.run(["sh", "-ec", script], { sync: { ...task } })
    expect([result.status, result.message, printed(result)]).toMatchObject({ 0: "ok", 2: text })
  }
})
