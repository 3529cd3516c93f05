import * as Schema from "effect/Schema"

const nextStep = {
  GIT_MISSING: "Install git, or point W2M_GIT at it.",
  GIT_TOO_OLD: "Install a newer git, or point W2M_GIT at one.",
  NOT_A_REPO: "Point fleet.projectDir (or --project) at a git checkout.",
  NO_HEAD: "Make a first commit.",
  GIT_TIMEOUT: "Ignore large generated folders in .gitignore and try again.",
  TEMP_INDEX_FAILED: "Make the state folder writable.",
  SUBMODULE_DIRTY: "The fingerprint cannot cover them. Run with sync, or commit or stash them in the submodule.",
  ANCHOR_COLLECTION_FAILED: "Check that `git status` and `git add -A --dry-run` work there.",
}

/** The commit or the working-tree fingerprint of a checkout could not be taken, so nothing ran. The message has the fix. */
export class UnverifiableAnchor extends Schema.TaggedError<UnverifiableAnchor>()("UnverifiableAnchor", {
  directory: Schema.String,
  reason: Schema.Literals([
    "GIT_MISSING",
    "GIT_TOO_OLD",
    "NOT_A_REPO",
    "NO_HEAD",
    "GIT_TIMEOUT",
    "TEMP_INDEX_FAILED",
    "SUBMODULE_DIRTY",
    "ANCHOR_COLLECTION_FAILED",
  ]),
  detail: Schema.String,
}) {
  readonly code = "UNVERIFIABLE_ANCHOR"
  override get message() {
    return `Cannot take the anchors of ${this.directory} (${this.reason}: ${this.detail}). ${nextStep[this.reason]}`
  }
}

const syncProblem = {
  SYNC_CREDENTIALS:
    "a new file looks like it holds credentials, so nothing was sent. Put it in .gitignore, or send it with " +
    "--include PATH (`include` in a tool call) or by staging it",
  SYNC_SUBMODULE:
    "a repository inside the project is no submodule of it. Ignore it, or add it with `git submodule add`",
  SYNC_FILTER: "files under a git filter other than plain Git LFS cannot be synced. Run without sync",
  SYNC_CASE_CLASH: "names that differ only by case cannot both exist on this machine. Rename one",
  SYNC_TOO_LARGE: "the files that a machine lacks are over the size limit. Ignore large files, or push and fetch them",
  SYNC_DISK: "the work tree cannot be written. Free some space, or end the program that holds that file",
  SYNC_FAILED: "git could not lay out the files. Run it again; the machine then says anew what it lacks",
}

/** The working tree holds something that sync cannot reproduce. The message names the paths; run without sync or remove them. */
export class SyncRefused extends Schema.TaggedError<SyncRefused>()("SyncRefused", {
  reason: Schema.Literals([
    "SYNC_CREDENTIALS",
    "SYNC_SUBMODULE",
    "SYNC_FILTER",
    "SYNC_CASE_CLASH",
    "SYNC_TOO_LARGE",
    "SYNC_DISK",
    "SYNC_FAILED",
  ]),
  subjects: Schema.Array(Schema.String),
}) {
  readonly code = "SYNC_REFUSED"
  override get message() {
    const more = this.subjects.length > 10 ? ` and ${this.subjects.length - 10} more` : ""
    return `Cannot sync (${this.subjects.slice(0, 10).join(", ")}${more}): ${syncProblem[this.reason]}.`
  }
}
