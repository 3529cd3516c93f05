/** Which project a checkout holds. A folder's name cannot tell, so it goes by where the history starts. */
import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { projectName } from "../../../domain/fleet/snapshot.ts"
import type { Project } from "../../../domain/fleet/wire/device.ts"
import type { WorkTreeRef } from "../../../domain/fleet/wire/sync.ts"
import { sha256 } from "../../../domain/sha256.ts"
import type { Checkout, OpenCheckout } from "./checkout.ts"
import { lines } from "./git.ts"
import { readConfig } from "./gitConfig.ts"
import { headMark } from "./seedIndex.ts"

const remembered = new WeakMap<Checkout, { readonly head: string; readonly roots: Array<string> }>()

const isShallow = ({ commonDir }: Checkout) => existsSync(join(commonDir, "shallow"))

/** The first commit on HEAD's main line; in a shallow clone, the oldest that is here. */
const rootsOf = Effect.fnUntraced(function* (checkout: Checkout) {
  const head = headMark(checkout)
  const known = remembered.get(checkout)
  if (known?.head === head) return known.roots
  const listed = checkout.git(["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"])
  const roots = yield* Effect.orElseSucceed(Effect.map(listed, lines), () => [])
  if (!isShallow(checkout)) remembered.set(checkout, { head, roots })
  return roots
})

export const identifyProject = (open: OpenCheckout, directory: string): Effect.Effect<Project> =>
  open(directory).pipe(
    Effect.flatMap((checkout) => (isShallow(checkout) ? Effect.succeed([]) : rootsOf(checkout))),
    Effect.orElseSucceed(() => []),
    Effect.map((roots) => ({ name: projectName(directory), roots })),
  )

/**
 * Forks, linked work trees and projects that began as one template share a history, and yet have dependencies of their
 * own, so the folder counts too. A shallow clone's oldest commit moves with each fetch; its remote stands in.
 */
export const workTreeFor = Effect.fnUntraced(function* (checkout: Checkout) {
  const remote = isShallow(checkout) ? (yield* readConfig(checkout)).get("remote.origin.url") : undefined
  const origin = remote?.replace(/\/\/[^/]*@/, "//") ?? (yield* rootsOf(checkout)).join()
  const id = sha256(`${checkout.directory}\0${origin}`).slice(0, 12)
  return { id, name: projectName(checkout.root) } satisfies WorkTreeRef
})
