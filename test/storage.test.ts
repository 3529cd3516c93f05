import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  rmSync,
  readdirSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Layer } from "effect"
import { AuditFile } from "../src/layers/AuditFile.ts"
import { OWNER_MARK } from "../src/layers/ownedFolder.ts"
import { Attachments } from "../src/services/Attachments.ts"
import { Audit } from "../src/services/Audit.ts"
import { coreServices, scratchFolder } from "./support/core.ts"

describe("audit log", () => {
  const record = (home, fields, config) =>
    Audit.use((audit) => audit.record({ call: "1", conversation: "c", tool: "click", outcome: "ok", ...fields })).pipe(
      Effect.provide(Layer.provide(AuditFile, coreServices({ home, config }).layer)),
    )
  const lines = (home) => readFileSync(join(home, "audit.jsonl"), "utf8").trimEnd().split("\n")

  it.effect("writes format 1, private and without secrets", () =>
    Effect.gen(function* () {
      const home = join(scratchFolder(), "new")
      yield* record(home, { act: "run deploy --token=abc123" })
      expect(lines(home)).toEqual([
        '{"format":1,"time":"1970-01-01T00:00:00.000Z","call":"1","conversation":"c","tool":"click","outcome":"ok","act":"run deploy --token=[redacted]"}',
      ])
      if (process.platform !== "win32") expect(statSync(join(home, "audit.jsonl")).mode & 0o077).toBe(0)
    }),
  )

  it.effect("starts a new line after half a record", () =>
    Effect.gen(function* () {
      const home = scratchFolder()
      appendFileSync(join(home, "audit.jsonl"), '{"format":1,"ti')
      yield* record(home)
      expect(JSON.parse(lines(home)[1]).tool).toBe("click")
    }),
  )

  it.effect("names the file when it cannot be written", () =>
    Effect.gen(function* () {
      const home = scratchFolder()
      mkdirSync(join(home, "audit.jsonl"))
      expect((yield* Effect.flip(record(home))).message).toContain(join(home, "audit.jsonl"))
    }),
  )

  it.effect("writes nothing when switched off", () =>
    Effect.gen(function* () {
      const home = scratchFolder()
      yield* record(home, {}, { auditSessionEvents: false })
      expect(readdirSync(home)).toEqual([])
    }),
  )
})

describe("attachments folder", () => {
  const inHome = (home, use) => Effect.provide(Attachments.use(use), coreServices({ home }).layer)
  const bytes = Buffer.from([0, 255, 13, 10])

  it.live("gives back the same bytes, and keeps them inside its folder", () =>
    Effect.gen(function* () {
      const home = scratchFolder()
      const file = yield* inHome(home, (store) => store.saveFile("../../a.bin", bytes))
      expect(dirname(dirname(file.path))).toBe(join(home, "attachments"))
      expect(yield* inHome(home, (store) => store.read(file))).toEqual(bytes)
    }),
  )

  it.live("reads nothing outside its folder, whatever the id or path says", () =>
    Effect.gen(function* () {
      const home = scratchFolder()
      const path = join(home, "secret")
      writeFileSync(path, "secret")
      const { attachmentId } = yield* inHome(home, (store) => store.saveFile("a", bytes))
      for (const id of ["../secret", path, `${dirname(attachmentId)}/../../secret`]) {
        const error = yield* Effect.flip(
          inHome(home, (store) => store.read({ attachmentId: id, name: "a", bytes: 6, path })),
        )
        expect(error._tag).toBe("AttachmentFailed")
      }
    }),
  )

  it.live("leaves no part of a file that it could not save", () =>
    Effect.gen(function* () {
      const home = scratchFolder()
      const folder = dirname((yield* inHome(home, (store) => store.saveFile("a", bytes))).path)
      mkdirSync(join(folder, "b"))
      expect((yield* Effect.flip(inHome(home, (store) => store.saveFile("b", bytes))))._tag).toBe("AttachmentFailed")
      expect(readdirSync(folder).toSorted()).toEqual(["a", "b"])
    }),
  )

  it.live("removes what is over a week old", () =>
    Effect.gen(function* () {
      const home = scratchFolder()
      const old = yield* inHome(home, (store) => store.saveFile("old", bytes))
      utimesSync(dirname(old.path), 0, 0)
      const fresh = yield* inHome(home, (store) => store.saveFile("fresh", Buffer.from("x")))
      expect(readdirSync(join(home, "attachments")).toSorted()).toEqual([OWNER_MARK, dirname(fresh.attachmentId)])
    }),
  )

  it.live("adopts the unmarked folder of the first release", () =>
    Effect.gen(function* () {
      const home = scratchFolder()
      const old = yield* inHome(home, (store) => store.saveFile("old", bytes))
      rmSync(join(home, "attachments", OWNER_MARK))
      expect(yield* inHome(home, (store) => store.read(old))).toEqual(bytes)
    }),
  )

  it.live.each(["holiday", "0".repeat(32)])("leaves alone a folder of the user's that holds %s", (name) =>
    Effect.gen(function* () {
      const home = scratchFolder()
      const theirs = join(home, "attachments", name)
      mkdirSync(theirs, { recursive: true })
      writeFileSync(join(theirs, "photo.png"), bytes)
      utimesSync(theirs, 0, 0)
      const file = yield* inHome(home, (store) => store.saveFile("a", bytes))
      expect(yield* inHome(home, (store) => store.read(file))).toEqual(bytes)
      expect(readdirSync(join(home, "attachments"), { recursive: true })).toEqual([name, join(name, "photo.png")])
    }),
  )

  it.live("refuses a copy that has changed since it was saved", () =>
    Effect.gen(function* () {
      const home = scratchFolder()
      const file = yield* inHome(home, (store) => store.saveFile("a", bytes))
      writeFileSync(file.path, "")
      expect((yield* Effect.flip(inHome(home, (store) => store.read(file)))).message).toContain("has changed since")
    }),
  )
})
