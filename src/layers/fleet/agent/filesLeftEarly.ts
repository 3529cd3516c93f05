// node:test prints a file whose test calls `process.exit(0)` as it does a script without tests. The source tells which.
import { readFileSync, statSync } from "node:fs"
import { resolve } from "node:path"
import * as Result from "effect/Result"
import { declaredTests } from "../../../domain/fleet/agent/declaredTests.ts"
import type { Findings } from "../../../domain/fleet/agent/envelope.ts"
import { filesWithoutTests, nodeTest, TEST_FILE } from "../../../domain/fleet/runners/nodeTest.ts"
import { readTranscript } from "../../../domain/fleet/runners/transcript.ts"
import { commandsIn } from "../../../domain/fleet/runners/wrappers.ts"
import { unpackCases } from "../../../domain/fleet/TestResults.ts"
import { hasMarker } from "../../../domain/secrets/redact.ts"
import { type Env, variableName } from "../../findProgram.ts"
import { isFile } from "../../isFile.ts"

const MAX_SOURCE_BYTES = 2 ** 20
/** A filter, or a file or a variable that may hold one. A file in which it chooses no test is printed the same way. */
const MAY_FILTER = /test-(?:name-pattern|skip-pattern|only|tag|isolation[= ]none)|-(?:config|env)-file|\$[\w{(]|%\w+%/

const sourceAt = (file: string | undefined) =>
  Result.getOrElse(
    Result.try(() => (file && statSync(file).size <= MAX_SOURCE_BYTES ? readFileSync(file, "utf8") : "")),
    () => "",
  )

interface Setting {
  readonly project: string
  readonly cwd: string
  readonly env: Env
}

/** The files that node:test passed without reporting the tests that they declare. */
export const filesLeftEarly = (
  argv: ReadonlyArray<string>,
  { exit_code, stdout, stderr, facts, transcript: sent }: Findings,
  { project, cwd, env }: Setting,
): Partial<Findings> => {
  if (exit_code !== 0 || !(sent || stdout?.head.includes(" duration_ms "))) return {}
  const transcript =
    sent ?? readTranscript({ stdout: stdout?.head ?? "", stderr: stderr?.head ?? "" }, facts?.project_root ?? [], false)
  if (transcript === undefined) return {}
  // Behind make or a program of the project, the runner's flags are not known.
  if (!commandsIn(argv, transcript.scripts).some((command) => nodeTest.command.test(command))) return {}
  const flags = [...argv, ...transcript.scripts, env[variableName(env, "NODE_OPTIONS")]].join(" ")
  if (MAY_FILTER.test(flags)) return {}

  const reported = transcript.runs.flatMap((run) => unpackCases(run) ?? []).map(({ name }) => name)
  // Node 20 prints an absolute path, which the transcript has from the project's root.
  const declaredIn = (file: string) =>
    declaredTests(sourceAt([cwd, project].map((from) => resolve(from, file)).find(isFile)))
  const atTop = new Set(reported.map((name) => name.split(" > ")[0]))
  const reportedNone = (file: string) => {
    const titles = declaredIn(file)
    // If its tests are there after all, the name was that of a test, or of a file in another package.
    return titles.length > 0 && !titles.every((title) => atTop.has(title))
  }
  // The results up to a test that waited get out. Hiding a secret may have changed a name.
  const namesAreWhole = transcript.unaccounted.length === 0 && !reported.some(hasMarker) && !/test-shard/.test(flags)
  const reportedSome = (file: string) => {
    const [first, ...rest] = declaredIn(file).filter((title) => title !== undefined)
    return atTop.has(first) && rest.some((title) => !atTop.has(title) && !reported.some((name) => name.includes(title)))
  }
  const named = namesAreWhole ? argv.filter((word) => TEST_FILE.test(word)) : []
  const left = [...new Set([...filesWithoutTests(transcript).filter(reportedNone), ...named.filter(reportedSome)])]
  return left.length > 0 ? { files_left_early: left } : {}
}
