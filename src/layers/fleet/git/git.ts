import { execFile, type ExecFileException } from "node:child_process"
import { existsSync } from "node:fs"
import { Readable } from "node:stream"
import * as Effect from "effect/Effect"
import { UnverifiableAnchor } from "../../../domain/fleet/anchorErrors.ts"
import type { PathChange } from "../../../domain/fleet/anchors.ts"
import { type Env, findProgram } from "../findProgram.ts"

const STEP_TIMEOUT_MS = 300_000

/** Git sets these for its hooks. Inherited, they would aim our commands at the user's own index. */
export const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|\w+_PATHSPECS)$/i

export interface GitOptions {
  readonly env?: Env
  readonly input?: string | Readable
  /** Past this much output git is stopped, and the failure's detail is `TOO_MUCH_OUTPUT`. */
  readonly maxBytes?: number
}

export const TOO_MUCH_OUTPUT = "git printed more than the limit"

export type Git = (args: ReadonlyArray<string>, options?: GitOptions) => Effect.Effect<Buffer, UnverifiableAnchor>

export const gitProgram = (env: Env) => findProgram(env.W2M_GIT || "git", process.cwd(), env)

/** Runs git in `directory`, with `settings` laid over the user's config. */
export const gitIn = (
  directory: string,
  env: Env,
  settings: Readonly<Record<string, string>> = {},
  variables: Env = {},
): Git => {
  const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)))
  const overrides = Object.entries(settings).flatMap(([key, value]) => ["-c", `${key}=${value}`])
  const program = gitProgram(env)
  const failure = (reason: UnverifiableAnchor["reason"], detail: string) =>
    Effect.fail(new UnverifiableAnchor({ directory, reason, detail }))

  const explain = (error: ExecFileException, stderr: string) => {
    if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") return failure("ANCHOR_COLLECTION_FAILED", TOO_MUCH_OUTPUT)
    if (error.killed) return failure("GIT_TIMEOUT", `git took over ${STEP_TIMEOUT_MS / 1000} s`)
    const detail = stderr.trim().slice(-600) || error.message
    return failure(
      /not a git repository|must be run in a work tree/.test(stderr) ? "NOT_A_REPO" : "ANCHOR_COLLECTION_FAILED",
      detail,
    )
  }

  return (args, options = {}) =>
    Effect.callback((resume, signal) => {
      if (program === undefined) return resume(failure("GIT_MISSING", `${env.W2M_GIT || "git"} was not found`))
      if (!existsSync(directory)) return resume(failure("NOT_A_REPO", "there is no such folder"))
      const child = execFile(
        program,
        ["-C", directory, ...overrides, ...args],
        {
          env: { ...inherited, LC_ALL: "C", GIT_TERMINAL_PROMPT: "0", ...variables, ...options.env },
          encoding: "buffer",
          maxBuffer: options.maxBytes ?? 500 * 2 ** 20,
          timeout: STEP_TIMEOUT_MS,
          windowsHide: true,
          signal,
        },
        (error, stdout, stderr) => resume(error ? explain(error, stderr.toString()) : Effect.succeed(stdout)),
      )
      // Git may leave before it has read everything; its exit code tells why.
      const stdin = child.stdin!.on("error", () => {})
      if (options.input instanceof Readable) options.input.on("error", () => stdin.end()).pipe(stdin)
      else stdin.end(options.input)
    })
}

export const lines = (output: Buffer): Array<string> => output.toString().split("\n").slice(0, -1)

/** The fields of `-z` output. */
export const fields = (output: Buffer): Array<string> => output.toString().split("\0").slice(0, -1)

export const diffTrees = Effect.fnUntraced(function* (git: Git, from: string, to: string) {
  const changes: Array<PathChange> = []
  if (from === to) return changes
  const output = fields(yield* git(["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", from, to]))
  for (let at = 0; at < output.length; at += 2) {
    const [, mode, , id, status] = output[at]!.split(" ")
    changes.push({ path: output[at + 1]!, entry: status === "D" ? null : `${mode} ${id}` })
  }
  return changes
})

/** Which of `ids` name an object that is here. A partial clone is not sent to fetch the others. */
export const presentObjects = Effect.fnUntraced(function* (git: Git, ids: ReadonlyArray<string>) {
  if (ids.length === 0) return []
  const input = ids.map((id) => `${id}\n`).join("")
  const found = lines(yield* git(["cat-file", "--batch-check"], { input, env: { GIT_NO_LAZY_FETCH: "1" } }))
  return ids.filter((_, at) => !found[at]?.endsWith(" missing"))
})

/** Takes a mode, or `MODE ID`. */
export const isSubmodule = (entry: string | null) => entry?.startsWith("160000") === true

export const listTree = Effect.fnUntraced(function* (git: Git, tree: string) {
  const entries = fields(yield* git(["ls-tree", "-r", "-z", tree]))
  return entries.map((entry) => ({ mode: entry.slice(0, 6), path: entry.slice(entry.indexOf("\t") + 1) }))
})
