import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Record from "effect/Record"
import * as Result from "effect/Result"
import { InvalidInput } from "../../../domain/errors.ts"
import { assignmentsOf, requirementsOf } from "../../../domain/fleet/jobs/flagValues.ts"
import { type Job, JOB_FILES } from "../../../domain/fleet/jobs/Job.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import { ProjectSource } from "../../../services/fleet/ProjectSource.ts"
import { projectFolder } from "./request.ts"
import { DEFAULT_TIMEOUT_MS, type RunInput } from "./RunInput.ts"

export type Loose<A> = { readonly [Key in keyof A]?: A[Key] | undefined }

/** Without the keys that say nothing: those with no value, with an empty list or with a switch that is off. */
export const stated = (input: Loose<RunInput>) =>
  Record.filter(
    input as Record<string, unknown>,
    (value) => value !== undefined && value !== false && !(Array.isArray(value) && value.length === 0),
  ) as Partial<RunInput>

/** The flags of `farhand run` that describe the work, by their names there, as the tool's input. */
export const inputOfFlags = (flags: Loose<Job>) =>
  Result.map(
    Result.all([requirementsOf(flags.require ?? []), assignmentsOf(flags.assign ?? [])]),
    ([requirements, assignments]) =>
      stated({
        command_argv: flags.run,
        sync: flags.sync,
        setup: flags.setup,
        env: flags.env,
        clean: flags.clean,
        lock_files: flags["lock-file"],
        machines: flags.on,
        os: flags.os,
        labels: flags.label,
        online: flags.online,
        wait_for_machines: flags["wait-for-machines"],
        requirements,
        mode: flags.split === undefined ? undefined : "split",
        index_total: flags.split,
        assignments,
        items: flags.item,
        items_glob: flags.items,
        batch_size: flags["batch-size"],
        retry: flags.retry,
        compare: flags.compare,
        junit: flags.junit,
        artifacts: flags.artifacts,
        cwd_rel: flags.cwd,
        timeout_ms: flags["timeout-ms"],
        write: Boolean(flags.write?.length),
        write_scope: flags.write,
      }),
  )

const invalid = (problem: string) => new InvalidInput({ problem })

/** Undefined when the folder has no file of jobs. */
const jobsIn = Effect.fnUntraced(function* (folder: string) {
  for (const name of JOB_FILES) {
    const [file, text] = [join(folder, name), yield* (yield* ProjectSource).readText(folder, name)]
    if (text === undefined) continue
    const { readJobs } = yield* Effect.promise(() => import("../../../domain/fleet/jobs/readJobs.ts"))
    const jobs = yield* Effect.mapError(Effect.fromResult(readJobs(text)), (problem) => invalid(`${file}: ${problem}`))
    return { file, jobs }
  }
  return undefined
})

/** What the tool fills in for a key that the caller left out. */
const DEFAULTS: Readonly<Record<string, unknown>> = { cwd_rel: ".", timeout_ms: DEFAULT_TIMEOUT_MS, halt: "never" }

/** Of each pair, the caller's choice replaces the job's other one too. */
const RIVALS = [
  ["items", "items_glob"],
  ["online", "wait_for_machines"],
] as const

/** The caller's own keys win, its variables join the saved ones, and its `command_argv` is added to the saved command. */
export const overlaid = <Input extends Partial<RunInput>>(
  saved: Partial<RunInput>,
  given: Input,
  defaults = DEFAULTS,
) => {
  const own = Record.filter(stated(given) as Record<string, unknown>, (value, key) => value !== defaults[key])
  const replaced = new Set<string>(RIVALS.filter((keys) => keys.some((key) => key in own)).flat())
  return {
    ...given,
    ...Record.filter(saved as Record<string, unknown>, (_, key) => !replaced.has(key)),
    ...own,
    ...(saved.env && { env: { ...saved.env, ...given.env } }),
    command_argv: [...(saved.command_argv ?? []), ...(given.command_argv ?? [])],
  } as Input
}

/** The input with its job filled in. From here on nothing tells a job from a command that was spelled out. */
export const withJob = Effect.fnUntraced(function* <Input extends Partial<RunInput>>(
  given: Input,
  defaults = DEFAULTS,
) {
  const { job: name, ...input } = given
  if (name === undefined) return given
  const folder = yield* projectFolder
  const found = yield* jobsIn(folder)
  if (!found)
    return yield* invalid(
      `${folder} has no ${JOB_FILES[0]}. Go to the project's folder, or write one with \`farhand init\`.`,
    )
  const job = found.jobs.get(name)
  if (!job)
    return yield* invalid(
      `${found.file} has no job ${JSON.stringify(name)}. It has: ${listed([...found.jobs.keys()], 30) || "none"}.`,
    )
  const saved = yield* Effect.mapError(Effect.fromResult(inputOfFlags(job)), (problem) =>
    invalid(`${found.file}: jobs.${name}: ${problem}`),
  )
  return overlaid(saved, input as Partial<RunInput>, defaults) as Input
})
