import { createHash } from "node:crypto"
import { createReadStream, lstatSync, readlinkSync, type Stats, statSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { dirname, isAbsolute, join, posix, relative, sep } from "node:path"
import { pipeline } from "node:stream/promises"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Effect from "effect/Effect"
import * as FileSystem from "effect/FileSystem"
import * as Glob from "effect/Glob"
import * as PathFilter from "effect/PathFilter"
import { MAX_JUNIT_BYTES, readJUnit } from "../../../domain/fleet/junit.ts"
import type { TestResults } from "../../../domain/fleet/TestResults.ts"
import { looksLikeCredentialFile } from "../../../domain/secrets/credentialFiles.ts"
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
  /** For a link that leads to no file of the project: what it says, which is compared in place of bytes. */
  readonly link?: string
  /** A dot file that looks like credentials and that only a wildcard reached. It is compared, but not sent. */
  readonly withheld?: boolean
}

/**
 * Not Node's glob, which runs out of memory on `{1..99999999}` and takes exponential time on `*a*a*a*a`. This one
 * fails on a pattern that no file can match, such as one with an overlong name.
 */
const namesMatching = (project: string, pattern: string) => {
  const skipped = ["node_modules", ".git"].filter((name) => !pattern.split("/").includes(name))
  const rules = [pattern.replace(/^!/, "\\!"), ...skipped.map((name) => `!**/${name}`)]
  return FileSystem.FileSystem.use((files) =>
    files.glob(PathFilter.select(rules, { dot: true }), { root: project }),
  ).pipe(
    Effect.provide(NodeFileSystem.layer),
    Effect.catchCause(() => Effect.succeed([])),
  )
}

const markOf = (path: string, { ino, size, mtimeMs, ctimeMs }: Stats) => `${path} ${ino} ${size} ${mtimeMs} ${ctimeMs}`

const linkInside = (project: string, path: string): Array<Match> => {
  const [file, folder] = [join(project, path), realPath(dirname(join(project, path)))]
  const stats =
    folder !== undefined && isInside(project, folder) ? lstatSync(file, { throwIfNoEntry: false }) : undefined
  if (!stats?.isSymbolicLink()) return []
  const target = readlinkSync(file)
  // Each machine has the project in another place.
  const link = (isAbsolute(target) && isInside(project, target) ? relative(dirname(file), target) : target).replaceAll(
    sep,
    "/",
  )
  return [{ file, path, link, bytes: Buffer.byteLength(link), mark: markOf(path, stats) }]
}

const fileInside = (project: string, name: string, pattern: string): Array<Match> => {
  const [file, path] = [realPath(join(project, name)), name.replaceAll(sep, "/")]
  const stats = file !== undefined && isInside(project, file) ? statSync(file, { throwIfNoEntry: false }) : undefined
  if (file === undefined || !stats?.isFile()) return linkInside(project, path)
  const withheld = looksLikeCredentialFile(path) && !Glob.match(Glob.make(pattern), path)
  return [{ file, path, bytes: stats.size, mark: markOf(path, stats), withheld }]
}

const distinct = (matches: ReadonlyArray<Match>) =>
  [...new Map(matches.map((match) => [match.path, match])).values()].toSorted((a, b) => (a.path < b.path ? -1 : 1))

/**
 * Call it before the command. The effect that it returns then gives the files and links inside the project that match,
 * and which of them the command wrote. `node_modules` and `.git` are entered only when a glob names them.
 */
export const watchFiles = Effect.fnUntraced(function* (project: string, cwd: string, globs: ReadonlyArray<string>) {
  const folder = Glob.escape(relative(project, cwd).replaceAll(sep, "/"))
  const patterns = globs.map((glob) => posix.join(folder, glob.replaceAll("\\", "/")))
  const byGlob = Effect.forEach(patterns, (pattern) =>
    Effect.map(namesMatching(project, pattern), (names) => names.flatMap((name) => fileInside(project, name, pattern))),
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
  for (const { file, path, bytes, link } of new Map(reports.map((report) => [report.file, report])).values()) {
    const data =
      link !== undefined
        ? new Error("It is a link to no file of the project.")
        : (total += bytes) > MAX_JUNIT_BYTES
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
