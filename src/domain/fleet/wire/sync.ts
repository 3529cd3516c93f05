import * as Schema from "effect/Schema"
import { intBetween } from "../../config/fields.ts"
import { GitId } from "../anchors.ts"
import { Argv, Name, NonEmptyText, Sha256, Text } from "./basics.ts"

const { optionalKey } = Schema

export const MAX_SETUP_STEPS = 32
export const MAX_PACK_BYTES = 2 ** 30

/** Commands that prepare a synced work tree. Their results are kept until something that they depend on changes. */
export const Setup = Schema.Struct({
  /** The first step. */
  argv: Argv,
  next_steps: optionalKey(Schema.Array(Argv).check(Schema.isMaxLength(MAX_SETUP_STEPS - 1))),
  /** Paths or globs, relative to the project, whose change repeats it. An agent with work trees adds every manifest. */
  lock_files: Schema.Array(NonEmptyText),
})
export type Setup = typeof Setup.Type

/** It names a folder, so nothing else may pass for one. */
export const WorkTreeId = Schema.String.check(Schema.isPattern(/^[0-9a-f]{12}$/))

/** Which of a machine's work trees a run uses. `name` is the repository's folder on the dispatcher. */
export const WorkTreeRef = Schema.Struct({ id: WorkTreeId, name: Name })
export type WorkTreeRef = typeof WorkTreeRef.Type

/** By work tree id, the git objects that it holds with everything they reach, and the ids of its histories. */
export const HeldTrees = Schema.Record(Schema.String, Schema.Array(GitId))
export type HeldTrees = typeof HeldTrees.Type

/** What a machine need not be sent for a run in that work tree, likeliest first. */
export const announcedBy = (
  machine: { readonly sync_has?: ReadonlyArray<string>; readonly sync_trees?: HeldTrees },
  { id }: WorkTreeRef,
): Array<string> => [...(machine.sync_trees?.[id] ?? []), ...(machine.sync_has ?? [])]

/** Some become file names, so nothing else may pass for one. */
export const RefName = Schema.String.check(
  Schema.isPattern(/^(?!.*\.\.)refs\/(?:heads|tags|remotes)\/[^\0- ~^:?*[\\\x7f]{1,400}$/),
)

/** What `git describe` and a diff against the base branch need, besides objects. */
export const History = Schema.Struct({
  refs: Schema.Record(RefName, GitId),
  /** Refs that name another, such as `origin/HEAD`. */
  links: Schema.Record(RefName, RefName),
  /** The commits whose parents stay behind. */
  shallow: Schema.Array(GitId),
  /** How many digits the dispatcher's git shortens an id to. */
  abbrev: intBetween(4, 64),
})

/** The project's repository or a submodule's, as git has it. */
export const Repository = Schema.Struct({
  /** Empty, or ending in `/`. */
  folder: Text,
  commit: GitId,
  head_tree: GitId,
  /** With uncommitted work. Here a submodule is a commit and an LFS file a pointer; in `base_tree` they are files. */
  tree: GitId,
  branch: Schema.NullOr(RefName),
  ...History.fields,
})
export type Repository = typeof Repository.Type

/** What the `.git` folders of a synced copy are made from. */
export const Repositories = Schema.Struct({
  /** The project's own comes first. */
  list: Schema.Array(Repository),
  /** Names the pack of their older commits. A machine that has not announced it gets that as its second pack. */
  history: Schema.NullOr(GitId),
  /** Lines of git attributes that convert the submodules' files as their own repositories would. */
  attributes: Text,
})
export type Repositories = typeof Repositories.Type

/** The trees that a copy needs besides `base_tree` and that of `base_commit`. */
export const moreTreesOf = (repositories: Repositories | undefined, laidOut: string): Array<string> => {
  const trees = (repositories?.list ?? []).flatMap(({ folder, tree, head_tree }) => (folder ? [tree, head_tree] : tree))
  return [...new Set(trees)].filter((tree) => tree !== laidOut)
}

const syncFields = {
  /** The project's folder inside its repository: empty, or ending in `/`. */
  prefix: Text,
  /** Only a dispatcher or relay of release 0.1 leaves it out. */
  work_tree: optionalKey(WorkTreeRef),
  setup: optionalKey(Setup),
  repositories: optionalKey(Repositories),
  /** Start from an empty work tree. */
  clean: optionalKey(Schema.Boolean),
}

/** For each machine id, the blobs (git packs, in order) that it lacks. */
export const TaskSync = Schema.Struct({ ...syncFields, packs: Schema.Record(Schema.String, Schema.Array(Sha256)) })
export type TaskSync = typeof TaskSync.Type
export const OfferSync = Schema.Struct({ ...syncFields, packs: Schema.Array(Sha256) })
export type OfferSync = typeof OfferSync.Type

/** What sync adds to an envelope. */
export const syncFindings = {
  /** Present when setup ran. If it failed, the command did not run and the envelope holds the failed step's output. */
  setup: Schema.Struct({ exit_code: Schema.NullOr(Schema.Int), duration_ms: Schema.Finite }),
  /** These two replace the device's. */
  sync_has: Schema.Array(GitId),
  sync_trees: HeldTrees,
}

/** An agent without work trees would drop a step, keep old files, or set up in the wrong folder. */
export const needsWorkTrees = (sync: Pick<TaskSync, "setup" | "clean"> | undefined, cwd_rel: string): boolean =>
  sync?.clean === true || (sync?.setup !== undefined && (cwd_rel !== "." || Boolean(sync.setup.next_steps?.length)))
