import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Glob from "effect/Glob"
import * as Layer from "effect/Layer"
import { InvalidConfig } from "../../../domain/errors.ts"
import { ProjectSource } from "../../../services/fleet/ProjectSource.ts"
import { Settings } from "../../../services/Settings.ts"
import { isFile } from "../../isFile.ts"
import { readTextFile } from "../../readTextFile.ts"
import { checkoutOpener } from "./checkout.ts"
import { fingerprint } from "./fingerprint.ts"
import { gitIn, listTree } from "./git.ts"
import { identifyProject, workTreeFor } from "./lineage.ts"
import { snapshotOf } from "./snapshot.ts"

export const ProjectSourceGit = Layer.effect(
  ProjectSource,
  Effect.gen(function* () {
    const { home, env } = yield* Settings
    const open = checkoutOpener(home, env)
    return ProjectSource.of({
      identify: Effect.fn("ProjectSource.identify")((directory) => identifyProject(open, directory)),

      snapshot: Effect.fn("ProjectSource.snapshot")(function* (directory, options) {
        const checkout = yield* open(directory)
        const [snapshot, workTree] = yield* Effect.all(
          [snapshotOf(open, checkout, options?.include), workTreeFor(checkout)],
          { concurrency: 2 },
        )
        return { ...snapshot, prefix: checkout.prefix, workTree }
      }),

      readText: Effect.fn("ProjectSource.readText")(function* (directory, name) {
        const file = join(directory, name)
        if (!isFile(file)) return undefined
        return yield* Effect.mapError(readTextFile(file, 1e6), (problem) => new InvalidConfig({ problem }))
      }),

      listFiles: Effect.fn("ProjectSource.listFiles")(function* (directory, pattern) {
        const checkout = yield* open(directory)
        const { tree } = (yield* fingerprint(checkout)).anchors
        const glob = Glob.make(pattern, { dot: true })
        // Run in `directory`, git lists just that part of the tree, with paths relative to it.
        const entries = yield* listTree(gitIn(directory, env, { GIT_OBJECT_DIRECTORY: checkout.scratch }), tree)
        return entries
          .map(({ path }) => path)
          .filter((path) => Glob.match(glob, path) && isFile(join(directory, path)))
          .toSorted()
      }),
    })
  }),
)
