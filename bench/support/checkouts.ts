import { execFileSync } from "node:child_process"
import { appendFileSync, existsSync, mkdtempSync, renameSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { cacheRoot } from "../../scripts/lib/paths.mjs"
import {
  cloneRepository,
  git,
  gitEnv,
  makeRepository,
  v1Fingerprint,
  writeFiles,
} from "../../test/support/repositories.ts"

const FILES_IN_FOLDER = 100
const content = (file: number) =>
  Array.from({ length: 100 }, (_, line) => `export const value${file}_${line} = ${file * 7919 + line}`.padEnd(40)).join(
    "\n",
  )

/** Git reads a file again and again until it is a second old. */
const settle = () => new Promise((done) => setTimeout(done, 1100))

const pathOf = (file: number) => `src/d${Math.floor(file / FILES_IN_FOLDER)}/f${file % FILES_IN_FOLDER}.ts`

/** Two checkouts of one commit with so many 4 kB files, and a bare repository between them. They are built once. */
export const checkouts = async (files: number) => {
  const folder = join(cacheRoot, "bench", `checkouts-${files}`)
  if (!existsSync(folder)) {
    const draft = `${folder}-${process.pid}`
    const paths = Array.from({ length: files }, (_, file) => [pathOf(file), content(file)])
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
  await settle()
  for (const checkout of [here, there]) git(checkout, "status", "--short")

  const scratch = mkdtempSync(join(tmpdir(), "farhand-bench-"))
  let edits = 0
  return {
    here,
    there,
    bare,
    scratch,
    /** Edits one more file, the same in each of `folders`. They are spread over the project. */
    edit: (...folders: Array<string>) => {
      const file = (++edits * 7919) % files
      const [path, text] = [pathOf(file), ` // ${edits} ${scratch}`]
      for (const checkout of folders) appendFileSync(join(checkout, path), text)
      return { path, text }
    },
    /** A third checkout, as Git for Windows makes it. */
    withCrlf: async () => {
      const checkout = cloneRepository(here, join(scratch, "crlf"), "-c", "core.autocrlf=true")
      await settle()
      return checkout
    },
    /** A third checkout, as a build leaves it: an ignored file beside each source, and two untracked for every five. */
    cluttered: async () => {
      const checkout = cloneRepository(here, join(scratch, "cluttered"))
      writeFiles(checkout, { ".gitignore": "*.js\n", ".gitattributes": "* text=auto\n" })
      for (let file = 0; file < files; file++) {
        writeFiles(checkout, {
          [`${pathOf(file)}.js`]: "",
          ...(file % 5 < 2 && { [`new/${pathOf(file)}`]: content(-file) }),
        })
      }
      await settle()
      return checkout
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

/** What a W2M task asks git besides: in its plugin, and in its agent before and after the command. */
export const w2mQuestions = (here: string, there: string) => {
  const ask = (cwd: string, ...questions: Array<string>) => {
    for (const question of questions)
      execFileSync("git", question.split(" "), { cwd, env: { ...gitEnv, GIT_OPTIONAL_LOCKS: "0" } })
  }
  const [head, dirty, untracked] = [
    "rev-parse HEAD",
    "status --porcelain -z",
    "ls-files --others --exclude-standard -z",
  ]
  ask(here, head, dirty)
  ask(there, head, dirty, untracked, "rev-parse HEAD^{tree}", "rev-parse --git-path objects")
  ask(there, head, untracked, "diff --numstat -z --no-renames HEAD", "rev-parse --git-path objects")
}
