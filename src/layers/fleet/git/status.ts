import * as Effect from "effect/Effect"
import { fields, type Git } from "./git.ts"

export interface Suspect {
  readonly path: string
  /** What the index has, as `MODE ID`, if it is tracked. */
  readonly entry?: string
  /** The mode that git would give a tracked file; all zeros when it is gone. */
  readonly modeNow?: string
}

export interface Status {
  readonly commit: string
  readonly branch: string | null
  /** Every path where the files may differ from the index. It can hold paths that turn out equal. */
  readonly suspects: ReadonlyArray<Suspect>
  readonly ignored: ReadonlyArray<string>
  /** The index differs from HEAD. */
  readonly staged: boolean
  /** The files that the index adds to HEAD, and that are still there. */
  readonly stagedNew: ReadonlyArray<string>
}

const STATUS = [
  "status",
  "--porcelain=v2",
  "-z",
  "--branch",
  "--no-ahead-behind",
  "--no-renames",
  "--untracked-files=all",
  "--ignored=matching",
  // Anything less would run git inside each submodule, which rewrites that one's index.
  "--ignore-submodules=dirty",
]

/** One git process reads HEAD, scans the files and refreshes the times in the index. */
export const readStatus = Effect.fnUntraced(function* (git: Git, index: string) {
  const output = fields(yield* git(STATUS, { env: { GIT_INDEX_FILE: index, GIT_OPTIONAL_LOCKS: "1" } }))
  const after = (start: string) =>
    output.filter((field) => field.startsWith(start)).map((field) => field.slice(start.length))
  const tracked = after("1 ")
  const edited = tracked
    .filter((entry) => entry[1] !== ".")
    .map((entry): Suspect => {
      const [, , , mode, modeNow = "", , id, ...path] = entry.split(" ")
      return { path: path.join(" "), entry: `${mode} ${id}`, modeNow }
    })
  const [branch] = after("# branch.head ")
  return {
    commit: after("# branch.oid ")[0] ?? "",
    branch: branch === undefined || branch === "(detached)" ? null : branch,
    suspects: [...edited, ...after("? ").map((path): Suspect => ({ path }))],
    ignored: after("! "),
    staged: tracked.some((entry) => entry[0] !== "."),
    stagedNew: tracked.filter((entry) => /^A[^D]/.test(entry)).map((entry) => entry.split(" ").slice(7).join(" ")),
  } satisfies Status
})
