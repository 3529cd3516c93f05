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
import { redact, type RedactOptions } from "../../../domain/secrets/redact.ts"
import { isInside, realPath } from "./admit.ts"

export interface Match {
  /** With links followed. */
  readonly file: string
  /** As it matched: relative to the project, with `/`. */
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

const fileInside = (project: string, name: string): Array<Match> => {
  const file = realPath(join(project, name))
  const stats = file !== undefined && isInside(project, file) ? statSync(file, { throwIfNoEntry: false }) : undefined
  if (file === undefined || !stats?.isFile()) return []
  const path = name.replaceAll(sep, "/")
  return [
    { file, path, bytes: stats.size, mark: `${path} ${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` },
  ]
}

const distinct = (matches: ReadonlyArray<Match>) =>
  [...new Map(matches.map((match) => [match.path, match])).values()].toSorted((a, b) => (a.path < b.path ? -1 : 1))

/**
 * Call it before the command. The effect that it returns then gives the regular files inside the project that match,
 * and which of them the command wrote. `node_modules` and `.git` are entered only when a glob names them.
 */
export const watchFiles = Effect.fnUntraced(function* (project: string, cwd: string, globs: ReadonlyArray<string>) {
  const folder = Glob.escape(relative(project, cwd).replaceAll(sep, "/"))
  const byGlob = Effect.forEach(globs, (glob) =>
    Effect.map(namesMatching(project, posix.join(folder, glob.replaceAll("\\", "/"))), (names) =>
      names.flatMap((name) => fileInside(project, name)),
    ),
  )
  const before = marksOf((yield* byGlob).flat())
  const isWritten = ({ mark }: Match) => !before.has(mark)
  return Effect.map(byGlob, (after) => {
    const all = distinct(after.flat())
    return {
      all,
      written: all.filter(isWritten),
      untouched: all.filter((match) => !isWritten(match)),
      globsWithout: (wanted: ReadonlySet<string>) =>
        globs.filter((_, at) => !after[at]!.some(({ mark }) => wanted.has(mark))),
    }
  })
})

export type Watched = Effect.Success<Effect.Success<ReturnType<typeof watchFiles>>>

export const marksOf = (files: ReadonlyArray<Match>) => new Set(files.map(({ mark }) => mark))

export const readReports = Effect.fnUntraced(function* (
  project: string,
  reports: ReadonlyArray<Match>,
  hiding: RedactOptions,
) {
  const files = []
  const unreadable = []
  let total = 0
  // A report that is also reached through a link counts once.
  for (const { file, path, bytes } of new Map(reports.map((report) => [report.file, report])).values()) {
    const data =
      (total += bytes) > MAX_JUNIT_BYTES
        ? new Error(`The reports are over ${MAX_JUNIT_BYTES} bytes together.`)
        : yield* Effect.promise(() => readFile(file).catch((error: Error) => error))
    if (data instanceof Error) unreadable.push({ path, problem: data.message })
    else files.push({ path, data })
  }
  const results = readJUnit(files, project, (text) => redact(text, hiding))
  return { ...results, unreadable: [...results.unreadable, ...unreadable] } satisfies TestResults
})

export const hashFile = (file: string) =>
  Effect.tryPromise(async (signal) => {
    const hash = createHash("sha256")
    await pipeline(createReadStream(file), hash, { signal })
    return hash.digest("hex")
  })
