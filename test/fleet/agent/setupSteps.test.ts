import { chmodSync } from "node:fs"
import { delimiter, join } from "node:path"
import { describe, expect, it } from "vitest"
import { isManifest, plannedSetup, setupOf, stillDone } from "../../../src/domain/fleet/setup.ts"
import { scratchFolder } from "../../support/core.ts"
import { makeRepository, writeFiles } from "../../support/repositories.ts"
import { node, posix, textOf, world } from "./support.ts"

const printed = ({ stdout }) => stdout.head.trim()
const PASS = node("1")

/** `step(name, script)` is a setup step that also logs its name; `ran()` gives the names since it was last asked. */
const logged = async (files, host = {}) => {
  const made = await world(files)
  await made.fleet.agent({ project: made.project, acceptSync: true }, host)
  const log = join(made.folder, "setups")
  let read = 0
  return {
    ...made,
    step: (name, script = "") =>
      node(`fs.appendFileSync(process.argv[1], process.argv[2] + " "); ${script}`, log, name),
    ran: () =>
      textOf(log)
        .slice(read, (read = textOf(log).length))
        .trim(),
    run: (setup, { argv = PASS, change = {}, lock_files, clean, ...task } = {}) => {
      writeFiles(made.origin, change)
      return made.fleet.run(argv, { sync: { setup: setupOf({ setup, lock_files }), clean }, ...task })
    },
  }
}

it("runs setup the first time, after a failure and when a lock file changes, under the allow-list", async () => {
  const { step, ran, run } = await logged({ lock: "1" })
  const steps = [step("one", "if (fs.readFileSync('lock', 'utf8') === '!') throw 'bad lock'"), step("two")]
  const withLock = (change) => run(steps, { change, lock_files: ["lock"], argv: node("console.log('ran')") })

  expect(await withLock({})).toMatchObject({ verdict: "consistent", setup: { exit_code: 0 } })
  expect(await withLock({ "a.txt": "other" })).not.toHaveProperty("setup")
  expect(ran()).toBe("one two")
  for (let again = 0; again < 2; again++) {
    expect(await withLock({ lock: "!" })).toMatchObject({
      verdict: "failed",
      message: expect.stringContaining("Step 1 of setup"),
      stdout: { head: "" },
      stderr: { head: expect.stringContaining("bad lock") },
    })
  }
  expect((await withLock({ lock: "1" })).verdict).toBe("consistent")
  expect(ran()).toBe("one one one two")
  expect((await run(undefined)).notes).toEqual([expect.stringContaining("an earlier run's setup")])
  expect(await withLock({})).not.toHaveProperty("setup")
  await run(undefined, { change: { lock: "2" } })
  expect(await withLock({ lock: "1" })).toHaveProperty("setup")
  expect(await run(steps, { lock_files: ["lock"], clean: true })).toHaveProperty("setup")
  ran()

  expect((await run([step("one"), ["git", "status"]])).refusal_reason).toBe("COMMAND_NOT_ALLOWED")
  expect(ran()).toBe("")
  for (let again = 0; again < 2; again++) {
    expect(await run(node("fs.writeFileSync('a.txt', 'patched')"))).toMatchObject({
      verdict: "unverifiable",
      anchor_mismatches: [{ paths: ["a.txt"] }],
    })
  }
})

const INSTALL = `fs.mkdirSync("deps", { recursive: true })
  for (const name of JSON.parse(fs.readFileSync("package.json"))) fs.writeFileSync("deps/" + name, "")`
const INSTALLED = node("console.log(fs.readdirSync('deps').join())")

it("sets up from nothing when any manifest changes or its results are spoiled, ignored or not", async () => {
  const { step, ran, run } = await logged({ "package.json": '["a","b"]' })
  const install = (change, argv = INSTALLED) => run(step("install", INSTALL), { change, argv })
  expect(await install({})).toMatchObject({ verdict: "consistent", changed_paths: [] })
  expect([printed(await install({ "a.txt": null })), ran()]).toEqual(["a,b", "install"])
  expect([printed(await install({ "package.json": '["a"]' })), ran()]).toEqual(["a", "install"])
  for (const path of ["pkg/package.json", "requirements-dev.txt"]) {
    await install({ [path]: "{}" })
    expect(ran(), path).toBe("install")
  }
  for (const spoil of ["fs.rmSync('deps', { recursive: true })", "fs.writeFileSync('deps/a', 'broken')"]) {
    await install({}, node(spoil))
    expect([printed(await install({})), ran()], spoil).toEqual(["a", "install"])
  }
  await install({}, node("fs.writeFileSync('deps/cache', '')"))
  expect(await install({})).not.toHaveProperty("setup")
})

it("repeats a step that builds after any edit, and no step before it", async () => {
  const { step, ran, run } = await logged({ "package.json": '["a"]' })
  const steps = [step("install", INSTALL), step("build", "fs.cpSync('pkg', 'dist', { recursive: true })")]
  const built = async (change) =>
    printed(
      await run(steps, { change, argv: node("console.log(fs.readdirSync('dist') + ' ' + fs.readdirSync('deps'))") }),
    )
  expect([await built({}), await built({}), ran()]).toEqual(["b.txt a", "b.txt a", "install build"])
  expect([await built({ "pkg/b.txt": null, "pkg/c.txt": "" }), ran()]).toEqual(["c.txt a", "build"])
})

it("sets up in the job's folder, once for each, unless they install into one place", async () => {
  const { step, ran, run, origin } = await logged({ "web/package.json": '["w"]', "api/package.json": '["a"]' })
  const inFolder = async (cwd_rel) => printed(await run(step(cwd_rel, INSTALL), { cwd_rel, argv: INSTALLED }))
  for (let round = 0; round < 2; round++) expect([await inFolder("web"), await inFolder("api")]).toEqual(["w", "a"])
  expect(ran()).toBe("web api")
  expect(printed(await run(step("own", INSTALL), { from: join(origin, "web"), argv: INSTALLED }))).toBe("w")

  const hoisted = (cwd_rel) =>
    run(
      step(
        cwd_rel,
        `fs.rmSync("../shared", { recursive: true, force: true }); fs.cpSync(".", "../shared", { recursive: true })`,
      ),
      { cwd_rel, argv: node("console.log(fs.readFileSync('../shared/package.json', 'utf8'))") },
    )
  for (const folder of ["web", "api", "web"]) expect(printed(await hoisted(folder))).toBe(`["${folder[0]}"]`)
})

it.runIf(posix)("sets up again when the toolchain has changed", async () => {
  const tools = scratchFolder()
  const install = (version) => {
    writeFiles(tools, { python: `#!/bin/sh\necho Python ${version}\n` })
    chmodSync(join(tools, "python"), 0o755)
  }
  install("3.11.0")
  const { step, ran, run } = await logged({}, { env: { PATH: tools + delimiter + process.env.PATH } })
  await run(step("first"))
  await run(step("first"))
  expect(ran()).toBe("first")
  install("3.12.0")
  await run(step("first"))
  expect(ran()).toBe("first")
})

it("sets up each of two projects once while their queues take turns", async () => {
  const { fleet, origin, folder, step, ran } = await logged({ "package.json": '["a"]' })
  const other = makeRepository(join(folder, "other"), { "package.json": '["b"]' })
  const queue = (from, name) =>
    fleet.submit(node(`fs.statSync("deps/${name}")`, "{items}"), {
      from,
      mode: "split",
      items: ["1", "2", "3", "4", "5"],
      batch_size: 1,
      sync: { setup: setupOf({ setup: step(name, INSTALL) }), clean: true },
    })
  const runs = await Promise.all([queue(origin, "a"), queue(other, "b")].map(async (id) => fleet.finished(await id)))
  expect(runs.map(({ verdict }) => verdict)).toEqual(["consistent", "consistent"])
  expect(runs.flatMap(({ envelopes }) => envelopes.filter(({ setup }) => setup))).toHaveLength(2)
  expect(ran().split(" ").toSorted()).toEqual(["a", "b"])
})

describe("what puts a step out of date", () => {
  const stepsLeft = (steps, changed, lock_files = []) => {
    const setup = setupOf({ setup: steps.map((step) => step.split(" ")), lock_files })
    const planned = plannedSetup(setup, { key: "", folder: "web", project: ".", isFile: (path) => path.includes(".") })
    return stillDone({ ...planned, made: steps.map(() => []) }, [changed]).made.length
  }

  it.each([
    [["npm ci"], "web/src/a.ts", 1],
    [["npm ci", "npm run build:web"], "web/src/a.ts", 1],
    [["npm ci", "./node_modules/.bin/tsc"], "lib/a.ts", 1],
    [["make deps"], "a.c", 0],
    [["python -m venv .venv", "pip install .[test]"], "a.py", 1],
    [["python -m venv .venv", "pip install -e ."], "a.py", 2],
    [["python -m venv .venv", "pip install -r ../deps.txt"], "deps.txt", 0],
    [["sh scripts/[x].sh"], "web/scripts/[x].sh", 0],
    [["npm ci --no-package-lock"], "a.js", 1],
  ])("%j after a change of %s keeps %i", (steps, changed, kept) => expect(stepsLeft(steps, changed)).toBe(kept))

  it.each(["deps", "deps/", "*.list", "deps/**", "./deps/a/b.list", "deps\\a\\b.list"])("the lock file %s", (file) => {
    expect([stepsLeft(["x"], "deps/a/b.list", [file]), stepsLeft(["x"], "other/b.txt", [file])]).toEqual([0, 1])
  })

  it("knows manifests in any folder", () => {
    const manifests = `a/b/package.json pnpm-lock.yaml requirements/dev.txt test-requirements.txt .cargo/config.toml
      x/Cargo.toml go.mod App/App.csproj .mise.toml mise.toml patches/left-pad.patch uv.lock .nvmrc`.split(/\s+/)
    expect(manifests.filter((path) => !isManifest(path))).toEqual([])
    expect(["src/package.ts", "README.md", "lock.js", "test/setup.js"].filter(isManifest)).toEqual([])
  })
})
