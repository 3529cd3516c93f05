import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Glob from "effect/Glob"
import * as Layer from "effect/Layer"
import { SyncRefused, UnverifiableAnchor } from "../../domain/fleet/anchorErrors.ts"
import { type Anchors, differingPaths, uncommittedOf } from "../../domain/fleet/anchors.ts"
import { projectName, refuseCredentials } from "../../domain/fleet/snapshot.ts"
import { AnchorVerifier } from "../../services/fleet/AnchorVerifier.ts"
import { ProjectSource } from "../../services/fleet/ProjectSource.ts"

/** Contents by path, with `/`. */
export type Files = Readonly<Record<string, string>>

const idOf = (text: string) => createHash("sha1").update(text).digest("hex")

const changesBetween = (from: Files, to: Files) =>
  [...new Set([...Object.keys(from), ...Object.keys(to)])]
    .filter((path) => from[path] !== to[path])
    .toSorted()
    .map((path) => ({ path, entry: to[path] === undefined ? null : `100644 ${idOf(to[path])}` }))

/**
 * `AnchorVerifier` and `ProjectSource` over checkouts in memory, given as committed files by folder. Any other folder
 * is not a repository. Ids depend only on content, but are not git's, and a pack is JSON.
 */
export const fakeCheckouts = (committed: Readonly<Record<string, Files>>) => {
  const objects = new Map<string, Files>()
  const store = (kind: string, files: Files) => {
    const id = idOf(kind + JSON.stringify(changesBetween({}, files)))
    objects.set(id, files)
    return id
  }
  const checkouts = new Map(Object.entries(committed).map(([folder, files]) => [folder, { head: files, files }]))
  const checkoutAt = (directory: string) => {
    const checkout = checkouts.get(directory)
    if (checkout === undefined) throw new Error(`fakeCheckouts was given no folder ${directory}`)
    return checkout
  }

  const take = (directory: string) =>
    Effect.suspend((): Effect.Effect<Anchors, UnverifiableAnchor> => {
      if (!checkouts.has(directory)) {
        return new UnverifiableAnchor({ directory, reason: "NOT_A_REPO", detail: "no such fake checkout" })
      }
      const { head, files } = checkoutAt(directory)
      const changes = changesBetween(head, files)
      return Effect.succeed({
        commit: store("commit", head),
        tree: store("tree", files),
        branch: "main",
        dirty: changes.length > 0,
        uncommitted: uncommittedOf(changes),
        lineEndings: "lf",
      })
    })

  const verifier = Layer.succeed(AnchorVerifier, {
    take,
    verify: (directory, expected) =>
      Effect.map(take(directory), (actual) => {
        const mismatch = actual.commit !== expected.commit ? "commit" : actual.tree !== expected.tree ? "tree" : null
        const base = objects.get(expected.commit)
        const paths =
          base && expected.uncommitted
            ? differingPaths(expected.uncommitted, changesBetween(base, checkoutAt(directory).files))
            : []
        return { actual, mismatch, paths }
      }),
    changedPaths: (_, before, after) =>
      Effect.sync(() =>
        changesBetween(objects.get(before.tree) ?? {}, objects.get(after.tree) ?? {}).map(({ path }) => path),
      ),
  })

  const packOf = (files: Files) => (haves: ReadonlyArray<string>, maxBytes: number) => {
    const lacking = Object.entries(files).filter(
      ([path, text]) => !haves.some((id) => objects.get(id)?.[path] === text),
    )
    const pack = Buffer.from(JSON.stringify(lacking))
    return pack.length > maxBytes
      ? Effect.fail(new SyncRefused({ reason: "SYNC_TOO_LARGE", subjects: [`more than ${maxBytes} bytes`] }))
      : Effect.succeed(pack)
  }

  const source = Layer.succeed(ProjectSource, {
    identify: (directory) => Effect.succeed({ name: projectName(directory), roots: [] }),
    snapshot: (directory, options) =>
      Effect.gen(function* () {
        const anchors = yield* take(directory)
        const { head, files } = checkoutAt(directory)
        const newFiles = Object.keys(files)
          .filter((path) => !(path in head))
          .toSorted()
        yield* refuseCredentials(newFiles, options?.include)
        const workTree = { id: idOf(directory).slice(0, 12), name: projectName(directory) }
        return { anchors, prefix: "", workTree, newFiles, notes: [], pack: packOf(files) }
      }),
    readText: (directory, name) => Effect.sync(() => checkouts.get(directory)?.files[name]),
    listFiles: (directory, glob) =>
      Effect.map(take(directory), () =>
        Object.keys(checkoutAt(directory).files)
          .filter((path) => Glob.match(Glob.make(glob, { dot: true }), path))
          .toSorted(),
      ),
  })

  return {
    layer: Layer.merge(verifier, source),
    /** Edits a file without committing it; `null` deletes it. */
    write: (directory: string, path: string, text: string | null) => {
      const checkout = checkoutAt(directory)
      const { [path]: _, ...others } = checkout.files
      checkout.files = text === null ? others : { ...others, [path]: text }
    },
    commit: (directory: string) => {
      const checkout = checkoutAt(directory)
      checkout.head = checkout.files
    },
  }
}
