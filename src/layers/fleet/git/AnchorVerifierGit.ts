import { posix } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type AnchorCheck, differingPaths, type ExpectedAnchors } from "../../../domain/fleet/anchors.ts"
import { AnchorVerifier } from "../../../services/fleet/AnchorVerifier.ts"
import { Settings } from "../../../services/Settings.ts"
import { type Checkout, checkoutOpener } from "./checkout.ts"
import { fingerprint } from "./fingerprint.ts"
import { diffTrees, presentObjects } from "./git.ts"
import { refuseEditedSubmodules } from "./submodules.ts"

const pathsThatDiffer = Effect.fnUntraced(function* ({ git }: Checkout, expected: ExpectedAnchors, tree: string) {
  const present = yield* presentObjects(git, [expected.tree, expected.commit])
  if (present.includes(expected.tree)) return (yield* diffTrees(git, expected.tree, tree)).map(({ path }) => path)
  if (expected.uncommitted === undefined || !present.includes(expected.commit)) return []
  return differingPaths(expected.uncommitted, yield* diffTrees(git, expected.commit, tree))
})

/** Keeps its cache under `anchors` in the state folder. */
export const AnchorVerifierGit = Layer.effect(
  AnchorVerifier,
  Effect.gen(function* () {
    const { home, env } = yield* Settings
    const openAny = checkoutOpener(home, env)
    const open = (directory: string) => Effect.tap(openAny(directory), refuseEditedSubmodules)
    return AnchorVerifier.of({
      take: Effect.fn("AnchorVerifier.take")(function* (directory) {
        return (yield* fingerprint(yield* open(directory))).anchors
      }),

      verify: Effect.fn("AnchorVerifier.verify")(function* (directory, expected) {
        const checkout = yield* open(directory)
        const { anchors: warm } = yield* fingerprint(checkout)
        const onlyTreeDiffers = warm.commit === expected.commit && warm.tree !== expected.tree
        const actual = onlyTreeDiffers ? (yield* fingerprint(checkout, { cold: true })).anchors : warm
        const mismatch = actual.commit !== expected.commit ? "commit" : actual.tree !== expected.tree ? "tree" : null
        const paths =
          mismatch === null
            ? []
            : yield* Effect.orElseSucceed(pathsThatDiffer(checkout, expected, actual.tree), () => [])
        return { actual, mismatch, paths } satisfies AnchorCheck
      }),

      changedPaths: Effect.fn("AnchorVerifier.changedPaths")(function* (directory, before, after) {
        if (before.tree === after.tree) return []
        const { git, prefix } = yield* open(directory)
        return (yield* diffTrees(git, before.tree, after.tree)).map(({ path }) =>
          posix.relative(`/${prefix}`, `/${path}`),
        )
      }),
    })
  }),
)
