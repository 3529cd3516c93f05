import { existsSync } from "node:fs"
import type { Readable } from "node:stream"
import * as Effect from "effect/Effect"
import { UnverifiableAnchor } from "../../../domain/fleet/anchorErrors.ts"
import type { PathChange } from "../../../domain/fleet/anchors.ts"
import { runChild } from "../../child.ts"
import { type Env, findOwnProgram } from "../../findProgram.ts"

const TIMEOUT_MS = 300_000
const MAX_OUTPUT_BYTES = 500 * 2 ** 20
const USAGE_EXIT_CODE = 129
/** The first with `status --no-renames`. */
const OLDEST_GIT = "2.18"

/** Git sets these for its hooks. Inherited, they would aim our commands at the user's own index. */
export const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|\w+_PATHSPECS)$/i

/** Turns off what would let git miss an edit, run a hook, leave a file in `.git`, or take a project's files for one. */
const SAFE_SETTINGS = [
  "core.trustctime=true",
  "core.checkStat=default",
  "core.ignoreStat=false",
  // Before 2.36 this names a program, so `false` would be run.
  "core.fsmonitor=",
  "core.untrackedCache=false",
  "core.splitIndex=false",
  "core.safecrlf=false",
  "core.hooksPath=/dev/null",
  "index.sparse=false",
  "safe.bareRepository=explicit",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting])

export interface GitOptions {
  readonly env?: Env
  readonly input?: string | Readable
  /** Past this much output git is stopped, and the failure's detail is `TOO_MUCH_OUTPUT`. */
  readonly maxBytes?: number
}

export const TOO_MUCH_OUTPUT = "git printed more than the limit"

export type Git = (args: ReadonlyArray<string>, options?: GitOptions) => Effect.Effect<Buffer, UnverifiableAnchor>

export const gitProgram = (env: Env) => findOwnProgram(env.W2M_GIT || "git", env)

/** Runs git in `directory`, with `variables` laid over `env`. */
export const gitIn = (directory: string, env: Env, variables: Env = {}): Git => {
  const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)))
  const program = gitProgram(env)
  const failure = (reason: UnverifiableAnchor["reason"], detail: string) =>
    new UnverifiableAnchor({ directory, reason, detail })

  const git: Git = Effect.fnUntraced(function* (args, { input, maxBytes = MAX_OUTPUT_BYTES, ...options } = {}) {
    if (program === undefined) return yield* failure("GIT_MISSING", `${env.W2M_GIT || "git"} was not found`)
    if (!existsSync(directory)) return yield* failure("NOT_A_REPO", "there is no such folder")
    const { exitCode, exceeded, stdout, stderr } = yield* runChild(
      [program, "-C", directory, ...SAFE_SETTINGS, ...args],
      {
        env: { ...inherited, LC_ALL: "C", GIT_TERMINAL_PROMPT: "0", ...variables, ...options.env },
        input,
        maxBytes,
        timeoutMs: TIMEOUT_MS,
      },
    ).pipe(Effect.mapError(({ message }) => failure("GIT_MISSING", message)))
    const said = String(stderr).trim()
    // Before 2.24, `read-tree` leaves out a path that it refuses, and still succeeds.
    if (exitCode === 0 && !/^error: invalid path/im.test(said)) return stdout
    if (exceeded === "maxBytes") return yield* failure("ANCHOR_COLLECTION_FAILED", TOO_MUCH_OUTPUT)
    if (exceeded) return yield* failure("GIT_TIMEOUT", `git took over ${TIMEOUT_MS / 1000} s`)
    if (exitCode === USAGE_EXIT_CODE && args[0] !== "version") {
      const version = /\d[\d.]*/.exec(String(yield* git(["version"])))?.[0] ?? OLDEST_GIT
      if (version.localeCompare(OLDEST_GIT, "en", { numeric: true }) < 0) {
        return yield* failure("GIT_TOO_OLD", `this is git ${version}, and ${OLDEST_GIT} or later is needed`)
      }
    }
    const isNoCheckout = /not a git repository|must be run in a work tree|cannot use bare repository/i.test(said)
    return yield* failure(
      isNoCheckout ? "NOT_A_REPO" : "ANCHOR_COLLECTION_FAILED",
      said.slice(-600) || `git ${args[0]} failed`,
    )
  })
  return git
}

export const lines = (output: Buffer): Array<string> => output.toString().split("\n").slice(0, -1)

/** The fields of `-z` output. */
export const fields = (output: Buffer): Array<string> => output.toString().split("\0").slice(0, -1)

/** What `diff-tree` or `diff-index` finds. A path with a conflict is left out. */
export const diff = Effect.fnUntraced(function* (git: Git, command: string, ...args: Array<string>) {
  const output = fields(yield* git([command, "-r", "-z", "--no-renames", "--ignore-submodules=none", ...args, "--"]))
  const changes: Array<PathChange & { readonly isNew: boolean }> = []
  for (let at = 0; at < output.length; at += 2) {
    const [, mode, , id, status] = output[at]!.split(" ")
    if (status === "U") continue
    changes.push({ path: output[at + 1]!, entry: status === "D" ? null : `${mode} ${id}`, isNew: status === "A" })
  }
  return changes
})

export const diffTrees = (git: Git, from: string, to: string): Effect.Effect<Array<PathChange>, UnverifiableAnchor> =>
  from === to
    ? Effect.succeed([])
    : Effect.map(diff(git, "diff-tree", from, to), (changes) => changes.map(({ path, entry }) => ({ path, entry })))

const writeTree = (git: Git, env: Env) => Effect.map(git(["write-tree"], { env }), (output) => String(output).trim())

/** The tree of all files, and how it differs from `seed`. `env` names an index that equals `seed`, which is used up. */
export const addAll = Effect.fnUntraced(function* (git: Git, env: Env, seed: string) {
  yield* git(["add", "-A"], { env })
  const tree = yield* writeTree(git, env)
  return { tree, changes: yield* diffTrees((args) => git(args, { env }), seed, tree) }
})

/** Makes the changes in the index that `env` names, and gives its tree. `sibling` is any id of this repository. */
export const applyChanges = (git: Git, env: Env, changes: ReadonlyArray<PathChange>, sibling: string) => {
  const removal = `0 ${"0".repeat(sibling.length)}`
  // Removals go first, since a file may give way to a folder, or to its own name in another case.
  const input = changes
    .toSorted((a, b) => Number(a.entry !== null) - Number(b.entry !== null))
    .map(({ path, entry }) => `${entry ?? removal}\t${path}\0`)
    .join("")
  return Effect.andThen(git(["update-index", "-z", "--index-info"], { env, input }), writeTree(git, env))
}

/** Which of `ids` name an object that is here. A partial clone is not sent to fetch the others. */
export const presentObjects = Effect.fnUntraced(function* (git: Git, ids: ReadonlyArray<string>) {
  if (ids.length === 0) return []
  const input = ids.map((id) => `${id}\n`).join("")
  const found = lines(yield* git(["cat-file", "--batch-check"], { input, env: { GIT_NO_LAZY_FETCH: "1" } }))
  return ids.filter((_, at) => !found[at]?.endsWith(" missing"))
})

/** Each name's object, or undefined. No name may hold a line break. */
export const readObjects = Effect.fnUntraced(function* (git: Git, names: ReadonlyArray<string>) {
  const input = names.map((name) => `${name}\n`).join("")
  const output = names.length === 0 ? Buffer.of() : yield* git(["cat-file", "--batch"], { input })
  let at = 0
  return names.map(() => {
    const start = output.indexOf("\n", at) + 1
    const [, type, size] = /^[0-9a-f]+ (\w+) (\d+)\n/.exec(output.toString("latin1", at, start)) ?? []
    at = size === undefined ? start : start + Number(size) + 1
    return type === undefined ? undefined : { type, body: output.subarray(start, at - 1) }
  })
})

/** Takes a mode, or `MODE ID`. */
export const isSubmodule = (entry: string | null) => entry?.startsWith("160000") === true

export const listTree = Effect.fnUntraced(function* (git: Git, tree: string) {
  return fields(yield* git(["ls-tree", "-r", "-z", tree])).map((line) => {
    const tab = line.indexOf("\t")
    const [mode = "", , id] = line.slice(0, tab).split(" ")
    return { path: line.slice(tab + 1), mode, entry: `${mode} ${id}` }
  })
})
