// What git itself says in a synced copy, held against what it says in the checkout.
import { execFileSync } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { commitAll, git, gitEnv, makeRepository, writeFiles } from "../../support/repositories.ts"
import { posix, syncingFleet } from "./support.ts"

const submodule = (repo, ...args) => git(repo, "-c", "protocol.file.allow=always", "submodule", "-q", ...args)
const commit = (repo, files) => (writeFiles(repo, files), commitAll(repo))

const sameAsHere = async ({ project, sh }, script) =>
  expect((await sh(script)).printed).toBe(execFileSync("sh", ["-ec", script], { cwd: project, env: gitEnv }).toString())

it.runIf(posix)("carries submodules with their edits, line endings and repositories", async () => {
  const fleet = await syncingFleet({ ".gitattributes": "* text eol=crlf\n", ".gitignore": "*.o\n" })
  const { project, folder, sh } = fleet
  const deep = makeRepository(join(folder, "deep"), { "d.txt": "deep\n" })
  git(deep, "tag", "deep-1")
  const library = makeRepository(join(folder, "library"), {
    ".gitattributes": "*.bat eol=crlf\n",
    "in/run.bat": "echo\n",
    "s.txt": "41\n",
    "gone.txt": "gone\n",
  })
  git(library, "tag", "-a", "-m", "one", "lib-1")
  submodule(library, "add", deep, "deep")
  commitAll(library)
  submodule(project, "add", library, "my [lib]")
  submodule(project, "update", "--init", "--recursive")
  commitAll(project)
  const lib = join(project, "my [lib]")
  const look = `git describe --always --dirty; git submodule status --recursive | cut -c2-; cd my*; git describe --dirty
    git diff HEAD --name-status; ls; cat s.txt in/run.bat deep/d.txt`
  await sameAsHere(fleet, look)
  expect((await sh("git status --short")).machines[0].warnings).toEqual([])

  writeFiles(lib, { "s.txt": "42\n", "gone.txt": null, "deep/d.txt": "deeper\n" })
  await sameAsHere(fleet, look)
  writeFiles(lib, { "new.txt": "new\n", ".env": "A=1" })
  await expect(sh("true")).rejects.toThrow(/my \[lib\]\/\.env.*credentials/)
  writeFiles(lib, { ".env": null })
  const littered = await sh("cd my*; cat new.txt; echo 43 > s.txt; touch litter")
  expect(littered.printed).toBe("new\n")
  expect(littered.machines[0].changed_paths).toEqual(["my [lib]/litter", "my [lib]/s.txt"])
  expect(littered.sent).toBeLessThan(1500)
  commitAll(lib)
  await sameAsHere(fleet, look)

  submodule(project, "deinit", "--force", "--all")
  const empty = await sh("ls -A my*")
  expect([empty.printed, empty.notes]).toEqual(["", [expect.stringContaining("The submodule my [lib] is empty")]])
})

it.runIf(posix)("follows no address and runs no program that .gitmodules or a stray repository names", async () => {
  const { project, folder, sh } = await syncingFleet()
  const sign = join(folder, "ran")
  submodule(project, "add", makeRepository(join(folder, "library"), { "s.txt": "s" }), "lib")
  const lines = `[submodule "lib"]\npath = lib\nurl = ext::touch% ${sign}\nupdate = !touch ${sign}\n`
  commit(project, { ".gitmodules": `${lines}[submodule "stray"]\npath = stray\n` })
  expect((await sh("cat lib/s.txt")).printed).toBe("s")
  const stray = makeRepository(join(project, "stray"), { ".gitattributes": "* filter=its\n", a: "a" })
  git(stray, "config", "filter.its.clean", `touch ${sign}`)
  writeFiles(stray, { a: "b" })
  await expect(sh("true")).rejects.toThrow(/\(stray\).*git submodule add/)
  expect(existsSync(sign)).toBe(false)
})

it.runIf(posix)("carries what git describe and a diff against the base need, and no file in between", async () => {
  const fleet = await syncingFleet({ "a.txt": "0\n" })
  const { project, sh } = fleet
  commit(project, { "a.txt": "1\n" })
  git(project, "branch", "side")
  commit(project, { "a.txt": "2\n" })
  git(project, "tag", "-a", "-m", "release", "v1.0")
  git(project, "switch", "-q", "side")
  commit(project, { "side.txt": "side\n" })
  git(project, "switch", "-q", "main")
  git(project, "merge", "-q", "--no-edit", "side")
  git(project, "tag", "nightly")
  git(project, "switch", "-qc", "feature/x")
  commit(project, { "password.txt": "committed by mistake\n" })
  const mistake = git(project, "rev-parse", "HEAD:password.txt")
  commit(project, { "password.txt": null, "a.txt": "3\n" })
  git(project, "switch", "-q", "main")
  commit(project, { "later.txt": "later\n" })
  git(project, "update-ref", "refs/remotes/origin/main", "main")
  git(project, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
  git(project, "switch", "-q", "feature/x")
  const look = `git describe --dirty; git describe --tags --long; git branch --show-current; git diff main...HEAD
    git diff origin/main; git log --format=%H origin/HEAD..; git log -1 --format=%H -- a.txt; git rev-parse --abbrev-ref origin/HEAD`
  await sameAsHere(fleet, look)
  expect((await sh(`git cat-file -e ${mistake} || echo absent`)).printed).toBe("absent\n")

  writeFiles(project, { "a.txt": "4\n" })
  expect((await sh("true")).sent).toBeLessThan(700)
  await sameAsHere(fleet, look)
  git(project, "tag", "-a", "-m", "release", "v2.0")
  await sameAsHere(fleet, look)
})

it.runIf(posix)("runs from a shallow clone, and from a checkout with a tag that names nothing", async () => {
  const fleet = await syncingFleet()
  const { project, sh } = fleet
  for (const version of ["1", "2", "3"]) commit(project, { "a.txt": version })
  git(project, "tag", "v1", "HEAD~")
  writeFiles(project, { ".git/shallow": `${git(project, "rev-parse", "HEAD~2")}\n` })
  await sameAsHere(fleet, "git describe --tags")
  writeFiles(project, { ".git/refs/tags/lost": `${"1".repeat(40)}\n` })
  expect((await sh("cat a.txt")).printed).toBe("3")
})

it.runIf(posix)("undoes what a command did to files that the next edit does not touch", async () => {
  const { project, sh } = await syncingFleet({ "a.txt": "a", "b.txt": "b" })
  for (const [edit, harm] of ["mkdir empty", "echo x > b.txt", "rm b.txt", "echo x > a.txt"].entries()) {
    await sh(harm)
    writeFiles(project, { "a.txt": `${edit}` })
    expect((await sh("ls; cat a.txt b.txt")).printed).toBe(`a.txt\nb.txt\n${edit}b`)
  }
})

it.runIf(posix)("leaves out a history that is too long, and says so", async () => {
  const { project, sh } = await syncingFleet()
  git(project, "tag", "-a", "-m", "release", "v1.0")
  const empty = "commit refs/heads/main\ncommitter Test <test@example.invalid> 1 +0000\ndata 0\n"
  execFileSync("git", ["fast-import", "--quiet"], {
    cwd: project,
    input: `${empty}from refs/heads/main^0\n${empty.repeat(5000)}`,
  })
  const { printed, notes } = await sh("git rev-list --count HEAD")
  expect([printed, notes]).toEqual(["1\n", [expect.stringContaining("back to a tag is too long")]])
})
