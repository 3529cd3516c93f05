import { spawnSync } from "node:child_process"
import { chmodSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Effect, Layer } from "effect"
import { describe, expect, it } from "vitest"
import { CheckoutLive } from "../../../src/layers/fleet/git/CheckoutLive.ts"
import { SettingsLive } from "../../../src/layers/SettingsLive.ts"
import { AnchorVerifier } from "../../../src/services/fleet/AnchorVerifier.ts"
import { scratchFolder } from "../../support/core.ts"
import { dice } from "../../support/dice.ts"
import {
  cloneRepository,
  commitAll,
  git,
  gitEnv,
  makeRepository,
  v1Fingerprint,
  writeFiles,
} from "../../support/repositories.ts"

const posix = process.platform !== "win32"
const FILES = {
  "a.txt": "one\n",
  "crlf.txt": "x\r\ny\r\n",
  "src/b.txt": "two\n",
  "docs/c.txt": "three\n",
  ".gitignore": "*.log\nbuild/\n",
}
const LONG_AGO = 1_600_000_000

const setUp = ({ env = {}, initFlags = [] } = {}) => {
  const folder = scratchFolder()
  const home = join(folder, "home")
  const layer = Layer.provide(CheckoutLive, SettingsLive({}, { ...gitEnv, FARHAND_HOME: home, ...env }))
  const verifier = Effect.runSync(Effect.provide(AnchorVerifier, layer))
  const repo = makeRepository(join(folder, "repo"), FILES, ...initFlags)
  return { folder, home, repo, verifier, take: (directory = repo) => Effect.runPromise(verifier.take(directory)) }
}

const write = (files) => (repo) => writeFiles(repo, files)
const run =
  (...args) =>
  (repo) =>
    git(repo, ...args)
const backdate = (path, text) => (repo) => {
  writeFiles(repo, { [path]: text })
  utimesSync(join(repo, path), LONG_AGO, LONG_AGO)
}
/** Lets git trust the times that it records, so that the cache is what gets tested. */
const settle = (path) => async (repo) => {
  utimesSync(join(repo, path), LONG_AGO, LONG_AGO)
  await new Promise((done) => setTimeout(done, 2050 - (Date.now() % 1000)))
}
/** Lets what was just written become old enough to be remembered. */
const age = () => new Promise((done) => setTimeout(done, 60))
const addSubmodule = (repo) => {
  makeRepository(join(repo, "sub"), { "s.txt": "s" })
  commitAll(repo)
}

/** After every step, the warm id must be the recipe's. */
const traps = {
  "assume-unchanged": [run("update-index", "--assume-unchanged", "a.txt"), write({ "a.txt": "edited\n" })],
  "skip-worktree": [run("update-index", "--skip-worktree", "a.txt"), write({ "a.txt": "edited\n" })],
  "a sparse checkout": [
    run("sparse-checkout", "set", "src"),
    write({ "src/b.txt": "2\n" }),
    run("sparse-checkout", "disable"),
  ],
  "same-size edits within a second": ["two", "six", "one", "ten"].map((text) => write({ "a.txt": `${text}\n` })),
  "a force-added ignored file": [write({ "x.log": "x" }), run("add", "-f", "x.log")],
  "a tracked ignored file": [
    write({ "build/x.log": "x" }),
    run("add", "-f", "build/x.log"),
    commitAll,
    run("rm", "--cached", "build/x.log"),
    write({ "build/x.log": null }),
    write({ "build/x.log": "back" }),
  ],
  "an untracked file that becomes ignored": [write({ "new.txt": "x" }), write({ ".git/info/exclude": "new.txt\n" })],
  "a staged mode with no exec bits": [
    run("config", "core.fileMode", "false"),
    run("update-index", "--chmod=+x", "a.txt"),
  ],
  "a staged pointer of a submodule that is not there": [
    addSubmodule,
    (repo) => commitAll(join(repo, "sub")),
    write({ "sub/.git": null, "sub/s.txt": null }),
    run("update-index", "--cacheinfo", `160000,${"1".repeat(40)},sub`),
  ],
  "a merge conflict": [
    (repo) => {
      git(repo, "checkout", "-qb", "other")
      write({ "a.txt": "theirs\n" })(repo)
      commitAll(repo)
      git(repo, "checkout", "-q", "main")
      write({ "a.txt": "ours\n" })(repo)
      commitAll(repo)
    },
    (repo) => expect(() => git(repo, "merge", "other")).toThrow(),
  ],
  "a file that becomes a folder, and back": [
    write({ "a.txt": null, "a.txt/in": "x" }),
    write({ src: null }),
    write({ src: "file" }),
  ],
  "odd names": [write({ "sp ace.txt": "x", "你好.txt": "x", "[a].txt": "x", "-n": "x" })],
  "names that sort round a folder": [
    write({ "src.txt": "x", "src-a/b": "x", src0: "x", "src/é/深/x": "x" }),
    write({ "docs/c.txt": null }),
  ],
  "a nested repository": [
    (repo) => makeRepository(join(repo, "src/nested"), { "n.txt": "n" }),
    (repo) => commitAll(join(repo, "src/nested")),
  ],
  "a new file in a folder whose case has changed": [
    run("config", "core.ignoreCase", "true"),
    write({ "SRC/new.txt": "x" }),
  ],
  "CRLF that is already committed, under text=auto": [
    write({ ".gitattributes": "* text=auto\n" }),
    write({ "crlf.txt": "z\r\n", "a.txt": "z\r\n" }),
  ],
  "CRLF that is new, under autocrlf": [
    run("config", "core.autocrlf", "true"),
    write({ "a.txt": "z\r\n", "new.txt": "z\r\n", binary: "\0\r\n" }),
    write({ "crlf.txt": "z\r\n" }),
  ],
  "a deleted .gitattributes": [
    write({ ".gitattributes": "* text\n" }),
    commitAll,
    write({ ".gitattributes": null, "src/b.txt": "z\r\n" }),
  ],
  "a filter, $Id$ or an encoding on an edited file": [
    run("config", "filter.hash.clean", "git hash-object --stdin"),
    write({ ".gitattributes": "a.txt filter=hash\n" }),
    write({ "a.txt": "edited\n" }),
    write({ ".gitattributes": '"a.txt"ident\n', "a.txt": "$Id: 1 $\n" }),
    write({ ".gitattributes": "a.txt working-tree-encoding=ISO-8859-1\n", "a.txt": Buffer.of(0xe9) }),
  ],
  "an attributes file in an ignored folder that has tracked files": [
    write({ "build/x": "x" }),
    run("add", "-f", "build/x"),
    commitAll,
    write({ "build/.gitattributes": "x ident\n", "build/x": "$Id: 1 $\n" }),
  ],
  "edits that pile up, and go again": [
    write({ "a.txt": "two\n", "new/n": "n" }),
    age,
    write({ "src/b.txt": "2\r\n" }),
    age,
    write({ "a.txt": "six\n", "docs/c.txt": null }),
    age,
    write({ ".gitattributes": "* text\n" }),
    age,
    write({ "new/n": null, "a.txt": "one\n", "docs/c.txt": "3" }),
  ],
  "new folders that differ only in case": [
    run("config", "core.ignoreCase", "true"),
    write({ "New/a": "x" }),
    age,
    write({ "new/b": "x", "SRC/c": "x" }),
    age,
    write({ "SRC/d": "x" }),
    write({ SRC: null }),
  ],
  "a config that asks for another index format": [
    run("config", "index.version", "4"),
    run("config", "feature.manyFiles", "true"),
    write({ "a.txt": "edited\r\n", "src/.gitattributes": "* text\n" }),
    commitAll,
    write({ "src/b.txt": "z\r\n" }),
  ],
  "edits that are staged, unstaged and staged in part": [
    write({ "a.txt": "two\n", "new.txt": "n", "later.txt": "l" }),
    run("add", "a.txt", "new.txt"),
    run("add", "-N", "later.txt"),
    write({ "a.txt": "one\n", "new.txt": null }),
    run("mv", "src", "lib"),
    run("reset", "-q"),
  ],
  "a packed branch": [write({ "a.txt": "new\n" }), (repo) => (commitAll(repo), git(repo, "pack-refs", "--all"))],
  "names that sort differently as UTF-8 and UTF-16, with CRLF": [
    write({ "\u{1F600}": "1\n", "\uFF5E": "1\n", a: "1\n", "a.b/c": "1\n" }),
    commitAll,
    write({ "\u{1F600}": "2\r\n", "\uFF5E": "2\r\n", a: "2\r\n", "a.b/c": "2\r\n" }),
  ],
  "no files left": [write(Object.fromEntries(Object.keys(FILES).map((path) => [path, null])))],
  "more changes than pathspecs": [
    write(Object.fromEntries(Array.from({ length: 501 }, (_, n) => [`many/${n}`, `${n}`]))),
  ],
  "moving HEAD": [
    write({ "a.txt": "new\n" }),
    commitAll,
    run("checkout", "-q", "HEAD~"),
    run("reset", "-q", "--soft", "main"),
  ],
  ...(posix && {
    "a restored mtime": [
      backdate("a.txt", "one\n"),
      backdate("a.txt", "two\n"),
      backdate("a.txt", "six\n"),
      backdate("a.txt", "one\n"),
    ],
    "a new executable file": [
      write({ tool: "x" }),
      age,
      (repo) => chmodSync(join(repo, "tool"), 0o755),
      age,
      run("config", "core.fileMode", "false"),
    ],
    "modes and links": [
      (repo) => chmodSync(join(repo, "a.txt"), 0o755),
      write({ src: null }),
      (repo) => symlinkSync("docs", join(repo, "src")),
    ],
  }),
}

/** In these, the index says what the files cannot, so the recipe starts from it and not from HEAD. */
const STAGING_COUNTS = new Set([
  "a force-added ignored file",
  "a tracked ignored file",
  "a staged mode with no exec bits",
  "a staged pointer of a submodule that is not there",
  "an attributes file in an ignored folder that has tracked files",
])

/** Each makes git store `crlf.txt` in another way, though nobody touches that file. */
const ruleChanges = {
  "a new .gitattributes": write({ ".gitattributes": "*.txt text\n" }),
  "a committed .gitattributes": (repo) => {
    writeFiles(repo, { ".gitattributes": "*.txt text\n" })
    commitAll(repo)
  },
  "an ignored .gitattributes": write({ ".git/info/exclude": ".gitattributes\n", ".gitattributes": "*.txt text\n" }),
  "info/attributes": write({ ".git/info/attributes": "*.txt text\n" }),
  "core.attributesFile": (repo) => writeFileSync(join(repo, "..", "attributes"), "*.txt text\n"),
  "a filter": run("config", "filter.hash.clean", "git hash-object --stdin"),
}

describe("the warm fingerprint equals W2M's recipe", () => {
  it.each(Object.keys(traps))("with %s", async (name) => {
    const { repo, take } = setUp()
    await take()
    for (const step of traps[name]) {
      await step(repo)
      const { tree, commit } = await take()
      const start = STAGING_COUNTS.has(name) ? git(repo, "write-tree") : "HEAD"
      expect([tree, commit]).toEqual([v1Fingerprint(repo, start), git(repo, "rev-parse", "HEAD")])
    }
  })

  it("after the rules for storing an untouched file change", async () => {
    const cases = Object.entries(ruleChanges).map(([name, change]) => ({ name, change, ...setUp() }))
    for (const { repo } of cases) {
      writeFileSync(join(repo, "..", "attributes"), "crlf.txt filter=hash\n")
      git(repo, "config", "core.attributesFile", join(repo, "..", "attributes"))
    }
    const windows = setUp()
    const clone = cloneRepository(windows.repo, join(windows.folder, "clone"), "-c", "core.autocrlf=true")
    cases.push({ ...windows, name: "autocrlf", repo: clone, change: run("config", "core.autocrlf", "false") })
    await Promise.all(cases.map(({ repo }) => settle(repo === clone ? "a.txt" : "crlf.txt")(repo)))
    for (const { name, change, repo, take } of cases) {
      const before = await take(repo)
      change(repo)
      const { tree } = await take(repo)
      expect(tree, name).toBe(v1Fingerprint(repo))
      expect(tree, name).not.toBe(before.tree)
    }
  })

  it("when a config file appears, changes or is included", async () => {
    const personal = join(scratchFolder(), "config")
    const { folder, repo, take } = setUp({ env: { GIT_CONFIG_GLOBAL: personal } })
    const autocrlf = (file, value) => () => writeFileSync(file, `[core]\nautocrlf = ${value}\n`)
    writeFiles(repo, { "a.txt": "edited\r\n" })
    const raw = v1Fingerprint(repo)
    const steps = [
      [() => {}, true],
      [autocrlf(personal, "input"), false],
      [autocrlf(personal, "false"), true],
      [() => git(repo, "config", "include.path", join(folder, "later")), true],
      [autocrlf(join(folder, "later"), "input"), false],
    ]
    for (const [step, storedRaw] of steps) {
      step()
      for (let call = 0; call < 3; call++) expect((await take()).tree === raw).toBe(storedRaw)
    }
  })

  it("through a seeded run of random edits", async () => {
    const { repo, take } = setUp()
    let seed = 7
    const pick = (choices) => choices[(seed = (seed * 48271) % 2147483647) % choices.length]
    for (let round = 0; round < 25; round++) {
      const path = pick(["a.txt", "src/b.txt", "n.txt", "x.log", "build/o.txt", "src/deep/er/f"])
      pick([
        write({ [path]: pick(["one\n", "two\n", "two\r\n"]) }),
        write({ [path]: pick(["one\n", "six\n"]) }),
        () => rmSync(join(repo, path), { force: true }),
        write({ ".gitignore": pick(["", "*.txt\n", "*.log\n"]) }),
        commitAll,
      ])(repo)
      expect((await take()).tree, `round ${round}`).toBe(v1Fingerprint(repo))
    }
  })

  it("in a SHA-256 repository, a linked work tree and a subfolder", async () => {
    const { folder, repo, take } = setUp({ initFlags: ["--object-format=sha256"] })
    git(repo, "worktree", "add", "-q", join(folder, "linked"))
    await take(join(folder, "linked"))
    for (const root of [repo, join(folder, "linked")]) backdate("a.txt", "edited")(root)
    expect((await take(join(folder, "linked", "src"))).tree).toBe(v1Fingerprint(repo))
    writeFiles(repo, { "src/b.txt": "edited\r\n" })
    expect((await take()).tree).toHaveLength(64)
    expect((await take()).tree).toBe(v1Fingerprint(repo))
  })

  it("when calls overlap, and when the cache is damaged", async () => {
    const { home, repo, take } = setUp()
    writeFiles(repo, { "a.txt": "edited" })
    const trees = (await Promise.all([take(), take(), take(), take()])).map(({ tree }) => tree)
    const cache = join(home, "anchors", readdirSync(join(home, "anchors")).at(-1))
    for (const name of readdirSync(cache).filter((name) => name.startsWith("index-"))) {
      writeFileSync(join(cache, name), "damaged")
    }
    expect(new Set([...trees, (await take()).tree])).toEqual(new Set([v1Fingerprint(repo)]))
  })
})

it.each([
  ["an edit in a folder that it has seen", (text) => write({ "src/b.txt": text }), ["status"]],
  ["an edit with CRLF", (text) => write({ "src/b.txt": `${text}\r\n` }), ["status", "update-index"]],
  [
    "an edit under autocrlf",
    (text) => (repo) => (
      git(repo, "config", "core.autocrlf", "true"),
      writeFiles(repo, { "src/b.txt": `${text}\r\n` })
    ),
    ["status"],
  ],
  [
    "a commit",
    (text) => (repo) => (writeFiles(repo, { "src/b.txt": text }), commitAll(repo)),
    ["diff-index", "read-tree", "status"],
  ],
])("starts few git processes after %s", async (_, change, expected) => {
  const trace = join(scratchFolder(), "trace")
  const { repo, take } = setUp({ env: { GIT_TRACE: trace } })
  writeFiles(repo, Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`many/${n}`, `${n}`])))
  for (const text of ["1", "2", "3", "4"]) {
    change(text)(repo)
    writeFileSync(trace, "")
    expect((await take()).tree).toBe(v1Fingerprint(repo))
  }
  expect(
    readFileSync(trace, "utf8")
      .match(/(?<=built-in: git )\S+/g)
      .toSorted(),
  ).toEqual(expected)
})

it.each(["true", "input"])(
  "stores any mix of line endings and control bytes as git does under autocrlf=%s",
  async (value) => {
    const { repo, take } = setUp()
    const roll = dice(7)
    const text = () =>
      Array.from({ length: 4 }, () => roll.pick(["a\r\n", "é\r\n", "b\r\n", "\t\n", "c\n", "\r", "\0", "\x01"])).join(
        "",
      )
    writeFiles(repo, { "lf.txt": "a\n", "mixed.txt": "a\r\nb\n" })
    commitAll(repo)
    git(repo, "config", "core.autocrlf", value)
    await take()
    for (let round = 0; round < 30; round++) {
      git(repo, "checkout", "-q", ".")
      writeFiles(repo, { "new.txt": "", [roll.pick(["lf.txt", "lf.txt", "mixed.txt", "new.txt"])]: text() })
      expect((await take()).tree).toBe(v1Fingerprint(repo))
    }
  },
)

it("leaves every file of .git as it was, with a split index, a hook and a hook's variables", async () => {
  const decoy = join(scratchFolder(), "index")
  const { repo, take } = setUp({ env: { GIT_INDEX_FILE: decoy, GIT_DIR: decoy } })
  git(repo, "config", "core.splitIndex", "true")
  git(repo, "config", "core.untrackedCache", "true")
  addSubmodule(repo)
  writeFiles(repo, {
    "a.txt": "edited",
    "new.txt": "new",
    "sub/s.txt": "s",
    ".git/hooks/post-index-change": "#!/bin/sh\ntouch .git/ran\n",
  })
  chmodSync(join(repo, ".git/hooks/post-index-change"), 0o755)
  const contents = () =>
    readdirSync(repo, { recursive: true })
      .filter((path) => statSync(join(repo, path)).isFile())
      .map((path) => [path, readFileSync(join(repo, path), "hex")])
  const before = contents()
  await take()
  expect((await take()).uncommitted.total).toBe(2)
  expect(contents()).toEqual(before)
})

it("matches a checkout with CRLF, no exec bits and no links, and still sees a one-character edit there", async () => {
  const { folder, repo, take, verifier } = setUp()
  writeFiles(repo, { link: "a.txt" })
  git(repo, "update-index", "--add", "--cacheinfo", `120000,${git(repo, "hash-object", "-w", "link")},link`)
  git(repo, "update-index", "--chmod=+x", "a.txt")
  git(repo, "commit", "-qm", "modes")
  const unix = cloneRepository(repo, join(folder, "unix"), "-c", "core.eol=lf")
  const windows = cloneRepository(
    repo,
    join(folder, "windows"),
    "-c",
    "core.autocrlf=true",
    "-c",
    "core.symlinks=false",
  )
  git(windows, "config", "core.fileMode", "false")
  chmodSync(join(windows, "a.txt"), 0o644)
  expect(readFileSync(join(windows, "a.txt"), "utf8")).toBe("one\r\n")

  const expected = await take(unix)
  expect(expected.lineEndings).toBe("lf")
  expect(await Effect.runPromise(verifier.verify(windows, expected))).toMatchObject({
    mismatch: null,
    actual: { lineEndings: "crlf" },
  })
  writeFiles(windows, { "a.txt": "onE\r\n" })
  expect(await Effect.runPromise(verifier.verify(windows, expected))).toMatchObject({
    mismatch: "tree",
    paths: ["a.txt"],
  })
})

it("keeps few old versions of a changing file, and nothing that a killed call was writing", async () => {
  const { home, repo, take } = setUp()
  await take()
  const cache = join(home, "anchors", readdirSync(join(home, "anchors")).at(-1))
  const deadProcess = spawnSync(process.execPath, ["--version"]).pid
  writeFiles(cache, { [`call-${deadProcess}-1`]: "", "objects/ab/tmp_obj_1": "half" })
  writeFiles(repo, { "steady.txt": "steady" })
  let tree
  for (let version = 0; version < 100; version++) {
    writeFiles(repo, { "changing.txt": `${version}` })
    tree = (await take()).tree
  }
  const files = readdirSync(cache, { recursive: true }).filter((path) => statSync(join(cache, path)).isFile())
  expect(files.filter((path) => /call-|tmp_/.test(path))).toEqual([])
  expect(files.length).toBeLessThan(60)
  const env = { ...gitEnv, GIT_OBJECT_DIRECTORY: join(cache, "objects") }
  const shown = spawnSync("git", ["show", `${tree}:steady.txt`, `${tree}:changing.txt`], { cwd: repo, env })
  expect(String(shown.stdout)).toBe("steady99")
})

it("does not take a project's own files for a repository", async () => {
  const { repo, verifier } = setUp()
  const config = "[core]\nrepositoryformatversion = 0\nworktree = .\n"
  writeFiles(repo, { "sub/HEAD": `${git(repo, "rev-parse", "HEAD")}\n`, "sub/config": config, "sub/refs/x": "" })
  writeFiles(repo, { "sub/objects/info/alternates": join(repo, ".git", "objects") })
  expect(await Effect.runPromise(Effect.flip(verifier.take(join(repo, "sub"))))).toMatchObject({ reason: "NOT_A_REPO" })
})

it("says why there is no anchor", async () => {
  const { folder, verifier, repo } = setUp()
  git(folder, "init", "-q", "empty")
  expect(await Effect.runPromise(Effect.flip(verifier.take(join(folder, "empty"))))).toMatchObject({
    reason: "NO_HEAD",
  })
  const withoutGit = setUp({ env: { W2M_GIT: join(folder, "no-git") } })
  expect(await Effect.runPromise(Effect.flip(withoutGit.verifier.take(repo)))).toMatchObject({ reason: "GIT_MISSING" })
})
