import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { UnverifiableAnchor } from "../../../domain/fleet/anchorErrors.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import type { Checkout } from "./checkout.ts"
import { fields, gitIn } from "./git.ts"

/** A tree holds only a submodule's commit, so with an edit inside one, equal fingerprints would prove nothing. */
export const refuseEditedSubmodules = Effect.fnUntraced(function* ({ directory, root, env, git }: Checkout) {
  if (!existsSync(join(root, ".gitmodules"))) return
  const paths = fields(yield* git(["config", "-z", "--file", ".gitmodules", "--list"]))
    .flatMap((entry) => /^submodule\.[^\n]*\.path\n(.+)$/s.exec(entry)?.[1] ?? [])
    .filter((path) => existsSync(join(root, path, ".git")))
  const edited = yield* Effect.filter(
    paths,
    (path) => {
      // Without optional locks, `status` leaves the submodule's index as it is.
      const inside = gitIn(join(root, path), env, { GIT_OPTIONAL_LOCKS: "0" })
      const status = inside(["status", "--porcelain", "--untracked-files=no", "--ignore-submodules=untracked"])
      return Effect.map(status, (changes) => changes.length > 0)
    },
    { concurrency: 4 },
  )
  if (edited.length === 0) return
  return yield* new UnverifiableAnchor({
    directory,
    reason: "SUBMODULE_DIRTY",
    detail: `uncommitted edits in ${listed(edited)}`,
  })
})
