/** What sync takes from the checkout in `--project`: objects to borrow, and how its files differ. It only reads there. */
import { closeSync, openSync, readdirSync, readSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { listed } from "../../../domain/fleet/wording.ts"
import { isRegularFile } from "../../isFile.ts"
import type { Checkout, OpenCheckout } from "../git/checkout.ts"
import { lines } from "../git/git.ts"
import { readIndex } from "../git/indexFile.ts"
import { headMark } from "../git/seedIndex.ts"
import { onDisk } from "./disk.ts"
import type { Store } from "./store.ts"

/** Near commits densely and far ones thinly, so that a dispatcher which is behind still knows one. */
const isSampled = (_: string, distance: number) => distance < 8 || (distance & (distance - 1)) === 0

const HISTORY = ["rev-list", "--first-parent", "--max-count=1025", "HEAD", "--"]
const TIPS = [
  "for-each-ref",
  "--sort=-committerdate",
  "--count=32",
  "--format=%(objectname)",
  "refs/heads",
  "refs/remotes",
]

const commitsOf = Effect.fnUntraced(function* ({ git, objects }: Checkout) {
  // A partial clone has commits without their files.
  const packs = yield* Effect.orElseSucceed(
    onDisk(() => readdirSync(join(objects, "pack"))),
    () => [],
  )
  if (packs.some((name) => name.endsWith(".promisor"))) return []
  return [...new Set([...lines(yield* git(HISTORY)).filter(isSampled), ...lines(yield* git(TIPS))])]
})

const FIRST_LINE_BYTES = 1024

const firstLine = (file: string) => {
  if (!isRegularFile(file)) return ""
  const [handle, bytes] = [openSync(file, "r"), Buffer.alloc(FIRST_LINE_BYTES)]
  try {
    return /^[^\0\n]*\n/.exec(bytes.toString("latin1", 0, readSync(handle, bytes)))?.[0] ?? ""
  } finally {
    closeSync(handle)
  }
}

/** The files tell this, where the config would not: it may have changed since they were checked out. */
const otherLineEndings = (checkout: Checkout, { root, index }: Store, idBytes: number) => {
  let place = 0
  // All of the first 64 files, and ever fewer after them, so that a large project costs little more than a small one.
  const { entries } = readIndex(
    index,
    idBytes,
    () => ++place % 2 ** Math.max(0, Math.floor(Math.log2(place)) - 5) === 0,
  )
  return [...entries.keys()].filter((path) => {
    const theirs = firstLine(join(checkout.root, path))
    return theirs.endsWith("\r\n") && firstLine(join(root, path)) === theirs.replace(/\r\n$/, "\n")
  })
}

export const userCheckout = (open: OpenCheckout, project: string) => {
  const checkout = Effect.orElseSucceed(open(project), () => undefined)
  let surveyed: { readonly head: string; readonly commits: ReadonlyArray<string> } | undefined
  let trusted = true

  return {
    /** The commits whose files need not be sent. */
    commits: Effect.gen(function* () {
      const found = trusted ? yield* checkout : undefined
      if (!found) return []
      const head = headMark(found)
      if (surveyed?.head !== head) {
        surveyed = { head, commits: yield* Effect.orElseSucceed(commitsOf(found), () => []) }
      }
      return surveyed.commits
    }),

    /** After a sync that failed, the next is sent everything. */
    setTrusted: (worked: boolean) =>
      Effect.sync(() => {
        trusted = worked
        if (!worked) surveyed = undefined
      }),

    /** Its objects folder, if a repository whose ids look like `commit` can borrow from it. */
    objectsFor: (commit: string) =>
      Effect.map(checkout, (found) => (surveyed?.commits[0]?.length === commit.length ? found?.objects : undefined)),

    notesOn: Effect.fnUntraced(function* (store: Store, commit: string) {
      const found = yield* checkout
      const paths = yield* Effect.orElseSucceed(
        onDisk(() => (found ? otherLineEndings(found, store, commit.length / 2) : [])),
        () => [],
      )
      if (paths.length === 0) return []
      return [
        `Sync used LF line endings, but this machine's own checkout has CRLF, as in ${listed(paths, 3)}. ` +
          "A run there may end otherwise; run without sync to try it, or fix the endings in .gitattributes.",
      ]
    }),
  }
}

export type UserCheckout = ReturnType<typeof userCheckout>
