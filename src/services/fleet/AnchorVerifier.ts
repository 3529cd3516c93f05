import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { UnverifiableAnchor } from "../../domain/fleet/anchorErrors.ts"
import type { AnchorCheck, Anchors, ExpectedAnchors } from "../../domain/fleet/anchors.ts"

/**
 * Takes and checks the anchors of a git checkout, for dispatcher and agent alike. It never writes to the checkout's
 * index, objects or HEAD. Ignored files and edits inside a submodule are invisible to it.
 */
export class AnchorVerifier extends Context.Service<
  AnchorVerifier,
  {
    readonly take: (directory: string) => Effect.Effect<Anchors, UnverifiableAnchor>
    /** A mismatch is a value. One of the tree is confirmed without any cache before it is reported. */
    readonly verify: (directory: string, expected: ExpectedAnchors) => Effect.Effect<AnchorCheck, UnverifiableAnchor>
    /** The paths, relative to `directory`, that differ between two of its states that `take` returned. */
    readonly changedPaths: (
      directory: string,
      before: Anchors,
      after: Anchors,
    ) => Effect.Effect<ReadonlyArray<string>, UnverifiableAnchor>
  }
>()("dsh-farhand/AnchorVerifier") {}
