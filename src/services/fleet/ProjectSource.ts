import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { SyncRefused, UnverifiableAnchor } from "../../domain/fleet/anchorErrors.ts"
import type { Anchors } from "../../domain/fleet/anchors.ts"

export interface Snapshot {
  readonly anchors: Anchors
  /** The project's folder inside its repository: empty, or ending in `/`. */
  readonly prefix: string
  /**
   * A git pack of what a machine lacks, given the ids that it announced. Equal `haves` give equal packs.
   * Fails with `SYNC_TOO_LARGE` past `maxBytes`.
   */
  readonly pack: (
    haves: ReadonlyArray<string>,
    maxBytes: number,
  ) => Effect.Effect<Uint8Array, SyncRefused | UnverifiableAnchor>
}

/** The dispatcher's project as something to send or share out. It only reads the checkout. */
export class ProjectSource extends Context.Service<
  ProjectSource,
  {
    /** The working tree as it is now, less ignored files. Refuses submodules and filtered files by name. */
    readonly snapshot: (directory: string) => Effect.Effect<Snapshot, SyncRefused | UnverifiableAnchor>
    /** The files under `directory` that match a glob and are not ignored: relative, with `/`, in code unit order. */
    readonly listFiles: (directory: string, glob: string) => Effect.Effect<ReadonlyArray<string>, UnverifiableAnchor>
  }
>()("dsh-farhand/ProjectSource") {}
