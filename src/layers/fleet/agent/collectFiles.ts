import { createHash } from "node:crypto"
import { createReadStream, statSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { join, posix, relative, sep } from "node:path"
import { pipeline } from "node:stream/promises"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Glob from "effect/Glob"
import { MAX_JUNIT_BYTES, readJUnit } from "../../../domain/fleet/junit.ts"
import type { TestResults } from "../../../domain/fleet/TestResults.ts"
import { isInside, realPath } from "./admit.ts"

export const MAX_COLLECTED_FILES = 10_000

export interface Match {
  readonly file: string
  /** Relative to the project, with `/`. */
  readonly path: string
  readonly bytes: number
  /** Changes whenever the file is written. */
  readonly mark: string
}

/**
 * Not Node's glob, which runs out of memory on `{1..99999999}` and takes exponential time on `*a*a*a*a`. This one
 * fails on a pattern that no file can match, such as one with an overlong name.
 */
const namesMatching = (project: string, pattern: string) => {
  const skipped = ["node_modules", ".git"].filter((name) => !pattern.split("/").includes(name))
  const rules = [pattern.replace(/^!/, "\\!"), ...skipped.map((name) => `!**/${name}`)]
  return FileSystem.FileSystem.use((files) => files.glob(rules, { root: project })).pipe(
    Effect.provide(NodeFileSystem.layer),
    Effect.catchCause(() => Effect.succeed([])),
  )
}

/** Regular files inside the project, links followed. `node_modules` and `.git` are entered only when a glob names them. */
const matching = Effect.fnUntraced(function* (project: string, cwd: string, globs: ReadonlyArray<string>) {
  const folder = Glob.escape(relative(project, cwd).replaceAll(sep, "/"))
  const names = yield* Effect.forEach(globs, (glob) =>
    namesMatching(project, posix.join(folder, glob.replaceAll("\\", "/"))),
  )
  const found = new Map<string, Match>()
  for (const name of names.flat()) {
    const file = realPath(join(project, name))
    const stats = file !== undefined && isInside(project, file) ? statSync(file, { throwIfNoEntry: false }) : undefined
    if (file === undefined || !stats?.isFile()) continue
    const path = relative(project, file).replaceAll(sep, "/")
    found.set(path, {
      file,
      path,
      bytes: stats.size,
      mark: `${path} ${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`,
    })
  }
  return [...found.keys()].toSorted().map((path) => found.get(path)!)
})

/** Call it before the command. The effect that it returns then parts what the command wrote from what was there already. */
export const watchFiles = Effect.fnUntraced(function* (project: string, cwd: string, globs: ReadonlyArray<string>) {
  const before = new Set((yield* matching(project, cwd, globs)).map(({ mark }) => mark))
  return Effect.map(matching(project, cwd, globs), (after) => ({
    written: after.filter(({ mark }) => !before.has(mark)),
    stale: after.filter(({ mark }) => before.has(mark)),
  }))
})

export const readReports = (project: string, reports: ReadonlyArray<Match>) =>
  Effect.promise(async (): Promise<TestResults> => {
    const files = []
    const unreadable = []
    let bytes = 0
    for (const { file, path, bytes: size } of reports) {
      try {
        if ((bytes += size) > MAX_JUNIT_BYTES)
          throw new Error(`The reports are over ${MAX_JUNIT_BYTES} bytes together.`)
        files.push({ path, data: await readFile(file) })
      } catch (error) {
        unreadable.push({ path, problem: (error as Error).message })
      }
    }
    const results = readJUnit(files, project)
    return { ...results, unreadable: [...results.unreadable, ...unreadable] }
  })

export const hashFile = (file: string) =>
  Effect.tryPromise(async (signal) => {
    const hash = createHash("sha256")
    await pipeline(createReadStream(file), hash, { signal })
    return hash.digest("hex")
  })
