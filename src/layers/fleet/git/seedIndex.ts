import { rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { UnverifiableAnchor } from "../../../domain/fleet/anchorErrors.ts"
import { GitId } from "../../../domain/fleet/anchors.ts"
import { type Checkout, inCache } from "./checkout.ts"
import { isAttributesFile } from "./conversionRules.ts"
import { isSubmodule, lines } from "./git.ts"
import { contentOf } from "./gitConfig.ts"
import { readIndex } from "./indexFile.ts"

/** What a private index was set to. */
export const Seeded = Schema.Struct({
  commit: Schema.String,
  headTree: Schema.String,
  /** The tree that the index equals. */
  seed: Schema.String,
  /** The attributes files in `seed`: `MODE ID` by path. */
  attributes: Schema.Record(Schema.String, Schema.String),
  hasSubmodules: Schema.Boolean,
})
export type Seeded = typeof Seeded.Type

const SUBMODULE_MODE = 0o160000
const DOT = 0x2e

const isGitId = Schema.is(GitId)

/** Only a hint, which saves a process: a scan reads HEAD itself. There is none for a packed branch. */
export const likelyHead = ({ head, commonDir }: Checkout) => {
  const text = contentOf(head)
  const id = (text?.startsWith("ref: ") ? contentOf(join(commonDir, text.slice(5).trim())) : text)?.trim()
  return isGitId(id) ? id : undefined
}

const resolved = ({ git, directory }: Checkout, revision: string) =>
  git(["rev-parse", revision, "--"]).pipe(
    Effect.map((output) => lines(output)[0] ?? ""),
    Effect.catchIf(
      (error) => /bad revision/.test(error.detail),
      () => new UnverifiableAnchor({ directory, reason: "NO_HEAD", detail: "the repository has no commit" }),
    ),
  )

interface Seeding {
  /** HEAD's commit, if it is known. */
  readonly head: string | undefined
  readonly baseline: string | undefined
  readonly before: Seeded | undefined
  /** Otherwise entries that stay the same keep their times. */
  readonly afresh: boolean
}

/** Sets the index to the baseline, or else to HEAD. */
export const seedIndex = Effect.fnUntraced(function* (
  checkout: Checkout,
  index: string,
  { head, baseline, before, afresh }: Seeding,
) {
  const { git, directory } = checkout
  const commit = head ?? (yield* resolved(checkout, "HEAD"))
  if (afresh) yield* inCache(directory, () => rmSync(index, { force: true }))
  yield* git(["read-tree", "--reset", baseline ?? commit], { env: { GIT_INDEX_FILE: index } })
  const { entries, tree } = yield* inCache(directory, () =>
    readIndex(index, commit.length / 2, (mode, initial) => mode === SUBMODULE_MODE || initial === DOT),
  )
  const knownTree = baseline === undefined ? tree : before?.commit === commit ? before.headTree : undefined
  const headTree = knownTree ?? (yield* resolved(checkout, `${commit}^{tree}`))
  return {
    commit,
    headTree,
    seed: baseline ?? headTree,
    attributes: Object.fromEntries([...entries].filter(([path]) => isAttributesFile(path))),
    hasSubmodules: [...entries.values()].some(isSubmodule),
  } satisfies Seeded
})
