import { join, posix } from "node:path"
import * as Effect from "effect/Effect"
import * as Glob from "effect/Glob"
import * as Layer from "effect/Layer"
import { SyncRefused } from "../../../domain/fleet/anchorErrors.ts"
import type { Anchors } from "../../../domain/fleet/anchors.ts"
import { refuseCredentials } from "../../../domain/fleet/snapshot.ts"
import { ProjectSource } from "../../../services/fleet/ProjectSource.ts"
import { Settings } from "../../../services/Settings.ts"
import { isFile } from "../../isFile.ts"
import { type Checkout, checkoutOpener } from "./checkout.ts"
import { fingerprint } from "./fingerprint.ts"
import { fields, gitIn, isSubmodule, lines, listTree, presentObjects, TOO_MUCH_OUTPUT } from "./git.ts"
import { identifyProject, workTreeFor } from "./lineage.ts"

/** A filtered file's blob is a pointer or cipher text: it would arrive with the right id and the wrong content. */
const refuseWhatCannotTravel = Effect.fnUntraced(function* ({ git }: Checkout, tree: string) {
  const entries = yield* listTree(git, tree)
  const submodules = entries.filter(({ mode }) => isSubmodule(mode)).map(({ path }) => path)
  if (submodules.length > 0) return yield* new SyncRefused({ reason: "SYNC_SUBMODULE", subjects: submodules })
  const input = entries.map(({ path }) => `${path}\0`).join("")
  // Otherwise git passes over the attributes files of folders that a sparse checkout leaves out.
  const answers = fields(
    yield* git(["-c", "core.sparseCheckout=false", "check-attr", "-z", "--stdin", "filter"], { input }),
  )
  const filtered = entries
    .filter((_, at) => !/^(unspecified|unset)$/.test(answers[3 * at + 2]!))
    .map(({ path }) => path)
  if (filtered.length > 0) return yield* new SyncRefused({ reason: "SYNC_FILTER", subjects: filtered })
})

/** The commit and the two trees travel; history does not. */
const packFor = Effect.fnUntraced(function* (
  { git }: Checkout,
  anchors: Anchors,
  haves: ReadonlyArray<string>,
  maxBytes: number,
) {
  const shared = yield* presentObjects(git, haves)
  const wanted = [anchors.tree, `${anchors.commit}^{tree}`, ...shared.map((id) => `^${id}^{tree}`)]
  const lacking = lines(yield* git(["rev-list", "--objects", "--stdin"], { input: `${wanted.join("\n")}\n` }))
  // A line that starts with a dash offers a tree as a base for deltas, so a changed folder costs a few bytes.
  const input = [...shared.slice(0, 3).map((id) => `-${id}`), anchors.commit, ...lacking, ""].join("\n")
  return yield* git(["pack-objects", "--stdout", "-q", "--threads=1", "--delta-base-offset"], { input, maxBytes }).pipe(
    Effect.catchIf(
      (error) => error.detail === TOO_MUCH_OUTPUT,
      () => new SyncRefused({ reason: "SYNC_TOO_LARGE", subjects: [`more than ${maxBytes} bytes`] }),
    ),
  )
})

export const ProjectSourceGit = Layer.effect(
  ProjectSource,
  Effect.gen(function* () {
    const { home, env } = yield* Settings
    const open = checkoutOpener(home, env)
    return ProjectSource.of({
      identify: Effect.fn("ProjectSource.identify")((directory) => identifyProject(open, directory)),

      snapshot: Effect.fn("ProjectSource.snapshot")(function* (directory, options) {
        const checkout = yield* open(directory)
        const [{ anchors, plain, untracked }, workTree] = yield* Effect.all(
          [fingerprint(checkout, {}), workTreeFor(checkout)],
          { concurrency: 2 },
        )
        const newFiles = untracked.map((path) => posix.relative(`/${checkout.prefix}`, `/${path}`))
        yield* refuseCredentials(newFiles, options?.include)
        if (!plain) yield* refuseWhatCannotTravel(checkout, anchors.tree)
        return {
          anchors,
          prefix: checkout.prefix,
          workTree,
          newFiles,
          notes: [],
          pack: (haves, maxBytes) => packFor(checkout, anchors, haves, maxBytes),
        }
      }),

      listFiles: Effect.fn("ProjectSource.listFiles")(function* (directory, pattern) {
        const checkout = yield* open(directory)
        const { tree } = (yield* fingerprint(checkout, {})).anchors
        const glob = Glob.make(pattern)
        // Run in `directory`, git lists just that part of the tree, with paths relative to it.
        const entries = yield* listTree(gitIn(directory, env, {}, { GIT_OBJECT_DIRECTORY: checkout.scratch }), tree)
        return entries
          .map(({ path }) => path)
          .filter((path) => Glob.match(glob, path) && isFile(join(directory, path)))
          .toSorted()
      }),
    })
  }),
)
