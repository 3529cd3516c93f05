import * as Schema from "effect/Schema"

export const FINGERPRINT_ALGO = "git-temp-index-tree/v1"

/** A SHA-1 or SHA-256 object id. Ids from the wire become git arguments, so nothing else may pass for one. */
export const GitId = Schema.String.check(Schema.isPattern(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/))
export const isGitId = Schema.is(GitId)

/** A path, from the repository's root, that differs from the commit. `entry` is `MODE ID`, or null when it is deleted. */
export const PathChange = Schema.Struct({ path: Schema.String, entry: Schema.NullOr(Schema.String) })
export type PathChange = typeof PathChange.Type

const MAX_LISTED_CHANGES = 200

/** Uncommitted work, in path order. It lets a machine name the paths where it differs without having the files. */
export const Uncommitted = Schema.Struct({ changes: Schema.Array(PathChange), total: Schema.Int })
export type Uncommitted = typeof Uncommitted.Type

export const uncommittedOf = (changes: ReadonlyArray<PathChange>): Uncommitted => ({
  changes: changes.slice(0, MAX_LISTED_CHANGES),
  total: changes.length,
})

/** The state of a checkout. The third anchor, the command hash, does not depend on one. */
export interface Anchors {
  readonly commit: string
  /** The id of the git tree that holds every file which is staged or not ignored, uncommitted and untracked ones included. */
  readonly tree: string
  /** Null when HEAD is detached. */
  readonly branch: string | null
  readonly dirty: boolean
  readonly uncommitted: Uncommitted
  /** How git checks text files out here. The tree id is the same either way. */
  readonly lineEndings: "lf" | "crlf"
}

/** What a checkout is held against. */
export interface ExpectedAnchors {
  readonly commit: string
  readonly tree: string
  readonly uncommitted?: Uncommitted | undefined
}

export interface AnchorCheck {
  readonly actual: Anchors
  /** The first anchor that differs, or null when both match. */
  readonly mismatch: "commit" | "tree" | null
  /** Paths known to differ. Empty when this machine lacks the expected commit. */
  readonly paths: ReadonlyArray<string>
}

/** The paths where two working trees differ, given how each differs from the same commit. */
export const differingPaths = (expected: Uncommitted, actual: ReadonlyArray<PathChange>): Array<string> => {
  const theirs = new Map(expected.changes.map(({ path, entry }) => [path, entry]))
  const ours = new Map(actual.map(({ path, entry }) => [path, entry]))
  // A list that was cut says nothing about the paths that it leaves out.
  const known = expected.total > expected.changes.length ? theirs.keys() : new Set([...theirs.keys(), ...ours.keys()])
  return [...known].filter((path) => theirs.get(path) !== ours.get(path)).toSorted()
}
