/** The private index starts from what the user has staged, so that it tracks the files and modes that git does. */
import { rmSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { UnverifiableAnchor } from "../../../domain/fleet/anchorErrors.ts"
import { isGitId } from "../../../domain/fleet/anchors.ts"
import { inCache } from "./cache.ts"
import type { Checkout } from "./checkout.ts"
import { isAttributesFile } from "./conversionRules.ts"
import { applyChanges, diff, isSubmodule, lines } from "./git.ts"
import { contentOf } from "./gitConfig.ts"
import { readIndex } from "./indexFile.ts"

/** What a private index was set to. */
export const Seeded = Schema.Struct({
  commit: Schema.String,
  headTree: Schema.String,
  /** The tree that the index equals: HEAD's, with what is staged. */
  seed: Schema.String,
  /** The user's index at that time. */
  staging: Schema.String,
  /** The attributes files in `seed`: `MODE ID` by path. */
  attributes: Schema.Record(Schema.String, Schema.String),
  hasSubmodules: Schema.Boolean,
})
export type Seeded = typeof Seeded.Type

const SUBMODULE_MODE = 0o160000
const DOT = 0x2e

/** Only a hint, which saves a process: a scan reads HEAD itself. There is none for a packed branch. */
export const likelyHead = ({ head, commonDir }: Pick<Checkout, "head" | "commonDir">) => {
  const text = contentOf(head, "utf8")
  const id = (text?.startsWith("ref: ") ? contentOf(join(commonDir, text.slice(5).trim())) : text)?.trim()
  return isGitId(id) ? id : undefined
}

/** Changes whenever git writes the file, since it replaces it. */
const markOf = (file: string) => {
  const found = statSync(file, { throwIfNoEntry: false })
  return found && `${found.ino} ${found.size} ${found.mtimeMs} ${found.ctimeMs}`
}

export const stagingMark = ({ index }: Checkout) => markOf(index) ?? ""

/** Changes whenever HEAD comes to name another commit, however the repository keeps its branches. */
export const headMark = (checkout: Checkout) => {
  const lists = ["packed-refs", "reftable/tables.list"].map((name) => join(checkout.commonDir, name))
  return likelyHead(checkout) ?? [checkout.head, ...lists].map(markOf).join()
}

const resolved = ({ git, directory }: Checkout, revision: string) =>
  git(["rev-parse", revision, "--"]).pipe(
    Effect.map((output) => lines(output)[0] ?? ""),
    Effect.catchIf(
      (error) => /bad revision/.test(error.detail),
      () => new UnverifiableAnchor({ directory, reason: "NO_HEAD", detail: "the repository has no commit" }),
    ),
  )

/** `head` is HEAD's commit, if it is known. Unless `afresh`, entries that stay the same keep their times. */
export const seedIndex = Effect.fnUntraced(function* (
  checkout: Checkout,
  index: string,
  {
    head,
    before,
    afresh,
  }: { readonly head: string | undefined; readonly before: Seeded | undefined; readonly afresh: boolean },
) {
  const { git, directory } = checkout
  const env = { GIT_INDEX_FILE: index }
  const staging = stagingMark(checkout)
  const commit = head ?? (yield* resolved(checkout, "HEAD"))
  if (afresh) yield* inCache(directory, () => rmSync(index, { force: true }))
  const equalsHead = !afresh && before?.commit === commit && before.seed === before.headTree
  const [staged] = yield* Effect.all(
    [
      diff(git, "diff-index", "--cached", commit),
      equalsHead ? Effect.void : git(["read-tree", "--reset", commit], { env }),
    ],
    { concurrency: 2 },
  )
  if (equalsHead && staged.length === 0) return { ...before, staging }

  const withStaged = staged.length > 0 ? yield* applyChanges(git, env, staged, commit) : undefined
  const { entries, tree } = yield* inCache(directory, () =>
    readIndex(index, commit.length / 2, (mode, initial) => mode === SUBMODULE_MODE || initial === DOT),
  )
  const knownTree = before?.commit === commit ? before.headTree : withStaged ? undefined : tree
  const headTree = knownTree ?? (yield* resolved(checkout, `${commit}^{tree}`))
  return {
    commit,
    headTree,
    seed: withStaged ?? headTree,
    staging,
    attributes: Object.fromEntries([...entries].filter(([path]) => isAttributesFile(path))),
    hasSubmodules: [...entries.values()].some(isSubmodule),
  } satisfies Seeded
})
