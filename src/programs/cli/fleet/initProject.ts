import { existsSync, globSync, readFileSync, writeFileSync } from "node:fs"
import { basename, join, resolve } from "node:path"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { decodeText } from "../../../domain/decodeText.ts"
import { InvalidInput } from "../../../domain/errors.ts"
import { admittingLine } from "../../../domain/fleet/jobs/admittingLine.ts"
import { JOB_FILES } from "../../../domain/fleet/jobs/Job.ts"
import { readJobs } from "../../../domain/fleet/jobs/readJobs.ts"
import { type ProjectFiles, starterJobs } from "../../../domain/fleet/jobs/starterJobs.ts"
import { shownArgv } from "../../../domain/fleet/wording.ts"
import { redactArgv } from "../../../domain/secrets/redact.ts"
import { findProgram } from "../../../layers/findProgram.ts"
import { isFile } from "../../../layers/isFile.ts"
import { readTextFile } from "../../../layers/readTextFile.ts"

const invalid = (problem: string) => new InvalidInput({ problem })

const filesOf = (folder: string): ProjectFiles => ({
  has: (path) => existsSync(join(folder, path)),
  read: (path) => (isFile(join(folder, path)) ? decodeText(readFileSync(join(folder, path))) : undefined),
  pythonTests: globSync(["test*.py", "{test,tests}/**/{test*,*_test}.py"], { cwd: folder }).map((path) =>
    path.replaceAll("\\", "/"),
  ),
  // Windows has only `python`, and macOS and Debian only `python3`.
  python: process.platform !== "win32" && !findProgram("python", folder, process.env) ? "python3" : "python",
})

const writeStarter = Effect.fnUntraced(function* (folder: string) {
  const [file, text] = [join(folder, JOB_FILES[0]), starterJobs(filesOf(folder))]
  if (text === undefined) {
    return yield* invalid(
      `${folder} has no package.json with a test script, Python project, Cargo.toml or go.mod. Go to the project's folder, ` +
        `or write ${JOB_FILES[0]} yourself:\njobs:\n  test:\n    sync: true\n    run: make test`,
    )
  }
  yield* Effect.try({
    try: () => writeFileSync(file, text, { flag: "wx" }),
    catch: (cause) => invalid(`cannot write ${file} (${(cause as NodeJS.ErrnoException).code}).`),
  })
  return file
})

export const initProject = Effect.fnUntraced(function* (flags: { project: string | undefined; json: boolean }) {
  const folder = resolve(flags.project ?? ".")
  const existing = JOB_FILES.map((name) => join(folder, name)).find((path) => isFile(path))
  const file = existing ?? (yield* writeStarter(folder))
  const text = yield* Effect.mapError(readTextFile(file, 1e6), invalid)
  const jobs = yield* Effect.mapError(Effect.fromResult(readJobs(text)), (problem) => invalid(`${file}: ${problem}`))
  const { line, others } = admittingLine([...jobs.values()])
  if (flags.json) {
    return yield* Console.log(
      JSON.stringify({ ok: true, file, written: !existing, jobs: [...jobs.keys()], agent: line }),
    )
  }
  yield* Console.log(
    [
      existing ? `${basename(file)} is already there, and was left as it is.` : `Wrote ${basename(file)}:\n\n${text}`,
      "On each machine, start an agent that admits it. The first time, add the --join or --pair that the relay prints:",
      `  ${line}`,
      ...others.map((argv) => `Add to \`allow\` in the agent's config file, as a list: ${shownArgv(redactArgv(argv))}`),
      "Then, here:",
      ...[...jobs.keys()].map((name) => `  farhand run --job ${name}`),
    ].join("\n"),
  )
})
