import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { InvalidConfig } from "../../domain/errors.ts"
import type { SyncRefused, UnverifiableAnchor } from "../../domain/fleet/anchorErrors.ts"
import type { Anchors } from "../../domain/fleet/anchors.ts"
import type { Project } from "../../domain/fleet/wire/device.ts"
import type { Repositories, WorkTreeRef } from "../../domain/fleet/wire/sync.ts"

export interface Snapshot {
  readonly anchors: Anchors
  /** The project's folder inside its repository: empty, or ending in `/`. */
  readonly prefix: string
  readonly workTree: WorkTreeRef
  /** The files that travel and are in no commit, relative to the project. */
  readonly newFiles: ReadonlyArray<string>
  /** Sentences for the question and the report. */
  readonly notes: ReadonlyArray<string>
  /**
   * A git pack of what a machine lacks, given the ids that it announced. Equal `haves` give equal packs.
   * Fails with `SYNC_TOO_LARGE` past `maxBytes`.
   */
  readonly pack: (
    haves: ReadonlyArray<string>,
    maxBytes: number,
  ) => Effect.Effect<Uint8Array, SyncRefused | UnverifiableAnchor>
  /** Without it, a copy's `.git` has only the last commit. */
  readonly repositories?: Repositories
  /** The pack that `repositories.history` names. */
  readonly historyPack?: Effect.Effect<Uint8Array, SyncRefused | UnverifiableAnchor>
}

/** The dispatcher's project as something to send or share out. It only reads the checkout. */
export class ProjectSource extends Context.Service<
  ProjectSource,
  {
    /** A folder that is no checkout is a project whose roots are not known. */
    readonly identify: (directory: string) => Effect.Effect<Project>
    /**
     * The working tree as it is now, less ignored files. Refuses by name what cannot travel, and an untracked file that
     * looks like a credential file, unless `include` has its path relative to `directory`.
     */
    readonly snapshot: (
      directory: string,
      options?: { readonly include?: ReadonlyArray<string> | undefined },
    ) => Effect.Effect<Snapshot, SyncRefused | UnverifiableAnchor>
    /** One small file of the project, or undefined when there is none. */
    readonly readText: (directory: string, name: string) => Effect.Effect<string | undefined, InvalidConfig>
    /** The files under `directory` that match a glob and are not ignored: relative, with `/`, in code unit order. */
    readonly listFiles: (directory: string, glob: string) => Effect.Effect<ReadonlyArray<string>, UnverifiableAnchor>
  }
>()("dsh-farhand/ProjectSource") {}
