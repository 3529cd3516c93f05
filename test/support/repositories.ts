import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"

/** The environment less the developer's own git config. */
export const gitEnv = {
  ...process.env,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: join(tmpdir(), "farhand-no-gitconfig"),
  // Upkeep in the background would change a repository while a test looks at it.
  GIT_CONFIG_PARAMETERS: "'gc.auto=0' 'maintenance.auto=false'",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.invalid",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.invalid",
}

const run = (folder, args, env) =>
  execFileSync("git", args, { cwd: folder, env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 }).trim()

export const git = (folder, ...args) => run(folder, args, gitEnv)

/** Writes contents by path; `null` deletes. */
export const writeFiles = (folder, files) => {
  for (const [path, content] of Object.entries(files)) {
    if (content === null) rmSync(join(folder, path), { recursive: true })
    else {
      mkdirSync(dirname(join(folder, path)), { recursive: true })
      writeFileSync(join(folder, path), content)
    }
  }
}

export const commitAll = (folder) => {
  git(folder, "add", "-A")
  git(folder, "commit", "-q", "--allow-empty", "-m", "commit")
}

export const makeRepository = (folder, files, ...initFlags) => {
  mkdirSync(folder, { recursive: true })
  git(folder, "init", "-q", "-b", "main", "--template=", ...initFlags)
  writeFiles(folder, files)
  commitAll(folder)
  return folder
}

export const cloneRepository = (origin, folder, ...flags) => {
  git(origin, "clone", "-q", "--template=", ...flags, origin, folder)
  return folder
}

/** W2M's `git-temp-index-tree/v1`, step for step: the reference for ids and for speed. */
export const v1Fingerprint = (folder, start = "HEAD") => {
  const scratch = mkdtempSync(join(tmpdir(), "farhand-v1-"))
  const env = {
    ...gitEnv,
    GIT_INDEX_FILE: join(scratch, "index"),
    GIT_OBJECT_DIRECTORY: scratch,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: join(folder, ".git", "objects"),
    GIT_OPTIONAL_LOCKS: "0",
  }
  try {
    run(folder, ["read-tree", start], env)
    run(folder, ["add", "-A"], env)
    return run(folder, ["write-tree"], env)
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}
