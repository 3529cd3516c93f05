import * as Schema from "effect/Schema"
import { intBetween } from "../../config/fields.ts"
import { GitId } from "../anchors.ts"
import { Id, LIMITS, Name, NullableString, Strings, Time } from "./basics.ts"
import { HeldTrees } from "./sync.ts"

const maybeString = Schema.optionalKey(NullableString)

export const Platform = Schema.Struct({
  /** `windows`, `macos` or `linux`. */
  os: Name,
  os_version: maybeString,
  arch: maybeString,
  shell: maybeString,
  shell_version: maybeString,
  shell_path: maybeString,
})
export type Platform = typeof Platform.Type

/** Booleans (`case_sensitive_fs`, `symlinks`, `exec_bit`, `writable`) and tool versions, null for a tool that is missing. */
export const Caps = Schema.Record(Schema.String, Schema.NullOr(Schema.Union([Schema.Boolean, Schema.String])))
export type Caps = typeof Caps.Type

/** What an agent can do beyond W2M's. A W2M agent has none of them. */
export const Feature = {
  /** Placeholders, queue batches, JUnit files, artifacts, and a heartbeat while idle. */
  extended: "extended",
  sync: "sync",
  desktop: "desktop",
  /** A work tree for each project: several setup steps, setup in the job's folder, and `clean`. */
  workTrees: "work-trees",
  /** It knows a run's variables, and sets them or refuses. */
  env: "env",
  /** It gives a synced copy tags, history and its submodules' repositories. */
  repositories: "repositories",
} as const

export const Project = Schema.Struct({
  /** For people to read. */
  name: Name,
  /** Empty when they are not known, as in a shallow clone. */
  roots: Schema.Array(GitId).check(Schema.isMaxLength(LIMITS.roots)),
})
export type Project = typeof Project.Type

/** Two checkouts hold different projects when both know their history's first commits, and share none of them. */
export const areOtherProjects = (one: Project | undefined, other: Project | undefined) => {
  const [ours = [], theirs = []] = [one?.roots, other?.roots]
  return ours.length > 0 && theirs.length > 0 && !ours.some((root) => theirs.includes(root))
}

/** What a machine says of itself: when it pairs, and again before each stream that it opens. */
export const Profile = Schema.Struct({
  machine_name: Name,
  platform: Platform,
  caps: Caps,
  user_id: Schema.optionalKey(Schema.NullOr(Name)),
  labels: Schema.optionalKey(Schema.Array(Name)),
  features: Schema.optionalKey(Schema.Array(Name)),
  /** How many queue batches it runs at once; 1 when left out. */
  slots: Schema.optionalKey(intBetween(1, LIMITS.slots)),
  /** Git objects that it holds with everything they reach, so that a sync can leave those out. */
  sync_has: Schema.optionalKey(Schema.Array(GitId)),
  /** The same, for each of its work trees. */
  sync_trees: Schema.optionalKey(HeldTrees),
  /** The checkout in which it runs what is not synced. */
  project: Schema.optionalKey(Project),
  agent_version: Schema.optionalKey(Name),
})
export type Profile = typeof Profile.Type

export const Device = Schema.Struct({
  machine_id: Id,
  ...Profile.fields,
  online: Schema.Boolean,
  streams: Schema.Natural,
  paired_at: Time,
  last_seen_at: Schema.NullOr(Time),
})
export type Device = typeof Device.Type

/** A paired machine that has no lease in a run. */
export const Absentee = Schema.Struct({
  machine_id: Id,
  machine_name: Schema.String,
  /**
   * `offline`: it was asked for. `offline_not_asked`: the caller asked only for those online. `not_selected`: the caller
   * left it out. `other_project`: it cannot serve this project. `not_needed`: a split had no work for it.
   */
  reason: Schema.Literals(["offline", "offline_not_asked", "not_selected", "other_project", "not_needed"]),
})
export type Absentee = typeof Absentee.Type

/** A machine must meet every key given: any one of `machines`, any one of `os`, and all of `labels`. */
export const Selection = Schema.Struct({
  /** Names, in any case, or ids. */
  machines: Schema.optionalKey(Strings),
  os: Schema.optionalKey(Strings),
  labels: Schema.optionalKey(Strings),
})
export type Selection = typeof Selection.Type
