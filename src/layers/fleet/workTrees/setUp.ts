import { join, relative, sep } from "node:path"
import * as Effect from "effect/Effect"
import { programName } from "../../../domain/fleet/agent/allowList.ts"
import { NotRun } from "../../../domain/fleet/agent/errors.ts"
import { type DoneSetup, plannedSetup, stepsOf } from "../../../domain/fleet/setup.ts"
import { entriesOf } from "../../../domain/fleet/variables.ts"
import type { Setup } from "../../../domain/fleet/wire/sync.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { AgentMachine } from "../../../services/fleet/agent/AgentMachine.ts"
import { Commands } from "../../../services/fleet/agent/Commands.ts"
import type { Job } from "../../../services/fleet/agent/Job.ts"
import { isFile } from "../../isFile.ts"
import { folderInside } from "../agent/admit.ts"
import { onDisk } from "./disk.ts"
import { readRecord, updateRecord } from "./record.ts"
import type { Store } from "./store.ts"
import {
  countUntouched,
  ignoreWhatSetupMade,
  isCache,
  isWithin,
  listUntracked,
  madeBy,
  removeUntracked,
} from "./untracked.ts"

/** What is installed often holds code that was built for one version of these. */
const RUNTIMES = ["node", "python", "ruby", "php", "java", "dotnet", "go", "rustc"]

const fromRoot = ({ root }: Store, folder: string) => relative(root, folder).replaceAll(sep, "/") || "."

/** What the steps made, up to the first whose files a command has since deleted or written over. */
const intactSteps = ({ root }: Store, { made, endedAt, fileCounts }: DoneSetup) =>
  onDisk(() => {
    const spoiled = made.findIndex((paths, step) => countUntouched(root, paths, endedAt) < fileCounts[step]!)
    return made.slice(0, spoiled === -1 ? made.length : spoiled)
  }).pipe(Effect.orElseSucceed(() => []))

/** Runs the steps whose results the job's folder lacks. Gives what the envelope says of them, if any ran. */
export const setUp = Effect.fn("WorkTrees.setUp")(function* (store: Store, job: Job, project: string, setup: Setup) {
  const { versions } = yield* AgentMachine
  const commands = yield* Commands
  const cwd = yield* folderInside(project, job.offer.cwd_rel)
  const steps = stepsOf(setup)
  const toolchain = yield* versions([...RUNTIMES, ...steps.map(([program = ""]) => programName(program))])
  const planned = plannedSetup(setup, {
    key: sha256(
      JSON.stringify([steps, setup.lock_files, toolchain, process.version, process.arch, ...entriesOf(job.offer.env)]),
    ),
    folder: fromRoot(store, cwd),
    project: fromRoot(store, project),
    isFile: (path) => isFile(join(store.root, path)),
  })

  const { setups } = readRecord(store.folder)
  let others = setups.filter(({ folder }) => folder !== planned.folder)
  const last = setups.find(({ folder, key }) => folder === planned.folder && key === planned.key)
  const made = last ? yield* intactSteps(store, last) : []
  if (made.length === steps.length) return undefined

  const done = (): Array<DoneSetup> => [...others, { ...planned, made }]
  const record = Effect.suspend(() =>
    Effect.andThen(
      updateRecord(store.folder, () => {
        const endedAt = Date.now() + 1
        const fileCounts = made.map((paths) => countUntouched(store.root, paths, endedAt))
        return { setups: [...others, { ...planned, made, endedAt, fileCounts }] }
      }),
      ignoreWhatSetupMade(store, done()),
    ),
  )
  // A dependency that the project has dropped must not still be there, so a step never sees its own old results.
  yield* record
  yield* removeUntracked(store, done(), (path, file) => isWithin(path, planned.folder) && !isCache(file))

  let duration_ms = 0
  let before = yield* listUntracked(store)
  for (let step = made.length; step < steps.length; step++) {
    const ran = yield* commands.run(job, steps[step]!, { project, cwd })
    duration_ms += ran.duration_ms ?? 0
    const after = yield* listUntracked(store)
    const written = new Set(
      [...after.keys()].filter((path) => !before.has(path) || before.get(path) !== after.get(path)),
    )
    // The members of a workspace install into one shared folder.
    others = others.filter((other) => !madeBy([other]).some((path) => written.has(path)))
    // A later step may have cleared away what an earlier one made.
    made.forEach((paths, earlier) => (made[earlier] = paths.filter((path) => after.has(path))))
    if (ran.status === "ok") made.push([...written])
    yield* record
    if (ran.status !== "ok") {
      const which = steps.length > 1 ? `Step ${step + 1} of setup` : "The setup command"
      const message = `${which} did not succeed, so the command was not run. ${ran.message ?? ""}`.trim()
      return yield* new NotRun({
        findings: { ...ran, setup: { exit_code: ran.exit_code ?? null, duration_ms }, message },
      })
    }
    before = after
  }
  return { exit_code: 0, duration_ms }
})
