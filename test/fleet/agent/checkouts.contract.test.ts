import { randomBytes } from "node:crypto"
import { join } from "node:path"
import { Effect, Layer } from "effect"
import { describe, expect, it } from "vitest"
import { fakeCheckouts } from "../../../src/layers/fake/FakeCheckouts.ts"
import { CheckoutLive } from "../../../src/layers/fleet/git/CheckoutLive.ts"
import { SettingsLive } from "../../../src/layers/SettingsLive.ts"
import { AnchorVerifier } from "../../../src/services/fleet/AnchorVerifier.ts"
import { ProjectSource } from "../../../src/services/fleet/ProjectSource.ts"
import { scratchFolder } from "../../support/core.ts"
import { cloneRepository, commitAll, gitEnv, makeRepository, writeFiles } from "../../support/repositories.ts"

const files = {
  "a.txt": "a\n",
  "big.txt": randomBytes(8000).toString("hex"),
  "t/B.test": "",
  "t/a.test": "",
  "t/_c.test": "",
}

const worlds = {
  git: () => {
    const folder = scratchFolder()
    const here = makeRepository(join(folder, "here"), files)
    return {
      here,
      there: cloneRepository(here, join(folder, "there")),
      nowhere: join(folder, "nowhere"),
      layer: Layer.provide(CheckoutLive, SettingsLive({}, { ...gitEnv, FARHAND_HOME: join(folder, "home") })),
      write: (directory, path, text) => writeFiles(directory, { [path]: text }),
      commit: commitAll,
    }
  },
  fake: () => ({
    here: "/here",
    there: "/there",
    nowhere: "/nowhere",
    ...fakeCheckouts({ "/here": files, "/there": files }),
  }),
}

describe.each(Object.keys(worlds))("checkouts on %s", (kind) => {
  const test = (title, body) =>
    it(title, () => {
      const world = worlds[kind]()
      return Effect.runPromise(
        Effect.gen(function* () {
          yield* body({ ...world, ...(yield* AnchorVerifier), ...(yield* ProjectSource) })
        }).pipe(Effect.provide(world.layer)),
      )
    })

  test("equal checkouts match, also with the same uncommitted edit", function* ({ here, there, take, verify, write }) {
    expect(yield* verify(there, yield* take(here))).toMatchObject({
      mismatch: null,
      paths: [],
      actual: { dirty: false, branch: "main" },
    })
    for (const folder of [here, there]) write(folder, "a.txt", "b\n")
    expect(yield* verify(there, yield* take(here))).toMatchObject({ mismatch: null, actual: { dirty: true } })
  })

  test("a mismatch names the paths that differ, and no other", function* ({ here, there, take, verify, write }) {
    for (const folder of [here, there]) write(folder, "same.txt", "same")
    write(here, "a.txt", "b\n")
    write(here, "t/a.test", null)
    write(there, "extra.txt", "x")
    expect(yield* verify(there, yield* take(here))).toMatchObject({
      mismatch: "tree",
      paths: ["a.txt", "extra.txt", "t/a.test"],
    })
  })

  test("another commit is a mismatch even when the files are equal", function* ({
    here,
    there,
    take,
    verify,
    write,
    commit,
  }) {
    for (const folder of [here, there]) write(folder, "a.txt", "b\n")
    commit(there)
    expect(yield* verify(there, yield* take(here))).toMatchObject({ mismatch: "commit", paths: [] })
  })

  test("tells what changed between two states", function* ({ here, take, changedPaths, write }) {
    write(here, "before.txt", "x")
    const before = yield* take(here)
    write(here, "t/new.txt", "x")
    write(here, "a.txt", null)
    expect(yield* changedPaths(here, before, yield* take(here))).toEqual(["a.txt", "t/new.txt"])
  })

  test("a folder that is no checkout is an error with the fix", function* ({ nowhere, take }) {
    const error = yield* Effect.flip(take(nowhere))
    expect(error).toMatchObject({ _tag: "UnverifiableAnchor", reason: "NOT_A_REPO" })
    expect(error.message).toContain("projectDir")
  })

  test("lists files in one order on every machine, new ones and dot files too", function* ({ here, listFiles, write }) {
    write(here, "t/new.test", "")
    write(here, "t/a.test", null)
    write(here, ".h/.d.test", "")
    expect(yield* listFiles(here, "**/*.test")).toEqual([".h/.d.test", "t/B.test", "t/_c.test", "t/new.test"])
  })

  test("packs only what a machine lacks, up to a limit", function* ({ here, snapshot, write }) {
    write(here, "a.txt", "b\n")
    const { anchors, pack } = yield* snapshot(here)
    expect((yield* pack([], 1e6)).length).toBeGreaterThan(8000)
    expect((yield* pack(["f".repeat(40), anchors.commit], 1e6)).length).toBeLessThan(1000)
    expect(yield* Effect.flip(pack([], 1000))).toMatchObject({ reason: "SYNC_TOO_LARGE" })
  })
})
