import { execFileSync } from "node:child_process"
import { existsSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { cacheRoot } from "../../scripts/lib/paths.mjs"
import { cloneRepository, git, gitEnv, makeRepository, v1Fingerprint } from "../../test/support/repositories.ts"

const FILES_IN_FOLDER = 100
const content = (file: number) =>
  Array.from({ length: 100 }, (_, line) => `export const value${file}_${line} = ${file * 7919 + line}`.padEnd(40)).join(
    "\n",
  )

/** Two checkouts of one commit with so many 4 kB files, and a bare repository between them. They are built once. */
export const checkouts = async (files: number) => {
  const folder = join(cacheRoot, "bench", `checkouts-${files}`)
  if (!existsSync(folder)) {
    const draft = `${folder}-${process.pid}`
    const paths = Array.from(
      { length: files },
      (_, file) => [`src/d${Math.floor(file / FILES_IN_FOLDER)}/f${file % FILES_IN_FOLDER}.ts`, content(file)],
    )
    const here = makeRepository(join(draft, "here"), Object.fromEntries(paths))
    git(here, "tag", "start")
    git(here, "gc", "-q")
    cloneRepository(here, join(draft, "bare"), "--bare")
    cloneRepository(here, join(draft, "there"))
    renameSync(draft, folder)
  }
  const [here, there, bare] = ["here", "there", "bare"].map((name) => join(folder, name))
  for (const checkout of [here, there]) git(checkout, "reset", "-q", "--hard", "start")
  git(bare, "update-ref", "refs/heads/main", "start")
  // Git reads a file again and again until it is a second old.
  await new Promise((done) => setTimeout(done, 1100))

  const scratch = mkdtempSync(join(tmpdir(), "farhand-bench-"))
  let edits = 0
  return {
    here,
    there,
    bare,
    scratch,
    /** Makes the same new one-file edit in each of `folders`. */
    edit: (...folders: Array<string>) => {
      const text = `${content(0)}\n// edit ${++edits} ${scratch}\n`
      for (const checkout of folders) writeFileSync(join(checkout, "src/d0/f0.ts"), text)
    },
    [Symbol.dispose]: () => rmSync(scratch, { recursive: true, force: true }),
  }
}

/** The fingerprints of one W2M task: its plugin's, from an empty index, and its agent's before and after. */
export const w2mFingerprints = (here: string, there: string, scratch: string) => {
  const env = { ...gitEnv, GIT_INDEX_FILE: join(scratch, "w2m-index") }
  rmSync(env.GIT_INDEX_FILE, { force: true })
  for (const args of [["add", "-A", "--", "."], ["write-tree"]]) execFileSync("git", args, { cwd: here, env })
  v1Fingerprint(there)
  v1Fingerprint(there)
}
