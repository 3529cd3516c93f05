import * as Effect from "effect/Effect"
import { SyncRefused } from "../../../domain/fleet/anchorErrors.ts"
import type { Anchors } from "../../../domain/fleet/anchors.ts"
import { type Git, lines, presentObjects, TOO_MUCH_OUTPUT } from "./git.ts"

/** Takes lines as `rev-list --objects` prints them. */
export const packOf = (git: Git, objects: ReadonlyArray<string>, maxBytes: number) =>
  git(["pack-objects", "--stdout", "-q", "--threads=1", "--delta-base-offset"], {
    input: `${objects.join("\n")}\n`,
    maxBytes,
  }).pipe(
    Effect.catchIf(
      (error) => error.detail === TOO_MUCH_OUTPUT,
      () => new SyncRefused({ reason: "SYNC_TOO_LARGE", subjects: [`more than ${maxBytes} bytes`] }),
    ),
  )

/** The commit, its tree, the tree that is to be laid out and `moreTrees`, less what a machine has. */
export const filesPack = Effect.fn("Snapshot.pack")(function* (
  git: Git,
  { commit, tree }: Anchors,
  moreTrees: ReadonlyArray<string>,
  haves: ReadonlyArray<string>,
  maxBytes: number,
) {
  const shared = yield* presentObjects(git, haves)
  const wanted = [tree, `${commit}^{tree}`, ...moreTrees, ...shared.map((id) => `^${id}^{tree}`)]
  const lacking = lines(yield* git(["rev-list", "--objects", "--stdin"], { input: `${wanted.join("\n")}\n` }))
  // A line that starts with a dash offers a tree as a base for deltas, so a changed folder costs a few bytes.
  return yield* packOf(git, [...shared.slice(0, 3).map((id) => `-${id}`), commit, ...lacking], maxBytes)
})
