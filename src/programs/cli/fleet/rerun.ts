import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { InvalidInput } from "../../../domain/errors.ts"
import { passes } from "../../../domain/fleet/Report.ts"
import { ownLockFiles, stepsOf } from "../../../domain/fleet/setup.ts"
import { isSshRun } from "../../../domain/fleet/ssh/runIds.ts"
import { entriesOf } from "../../../domain/fleet/variables.ts"
import type { Task } from "../../../domain/fleet/wire/task.ts"
import { hasMarker } from "../../../domain/secrets/redact.ts"
import { ProjectSource } from "../../../services/fleet/ProjectSource.ts"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"
import { stated } from "../../../tools/fleet/run/job.ts"
import { projectFolder } from "../../../tools/fleet/run/request.ts"
import { idOf } from "./operate.ts"
import type { RerunFlags } from "./runFlags.ts"
import { announce, runAndReport, variablesOf } from "./runOnFleet.ts"
import { print, withFleet } from "./withFleet.ts"

/** What was asked for in a stored run. */
const inputOfTask = ({ sync, select, ...task }: Task) =>
  stated({
    ...Struct.pick(task, [
      "command_argv",
      "env",
      "mode",
      "items",
      "assignments",
      "batch_size",
      "retry",
      "requirements",
      "compare",
      "junit",
      "artifacts",
      "cwd_rel",
      "timeout_ms",
      "write",
      "write_scope",
      "require_exclusive_write",
      "halt",
      "online",
      "wait_for_machines",
    ]),
    ...select,
    index_total: task.items ? undefined : task.index_total,
    sync: sync !== undefined,
    clean: sync?.clean,
    setup: stepsOf(sync?.setup),
    lock_files: sync?.setup && ownLockFiles(sync.setup),
  })

const refuse = (problem: string) => new InvalidInput({ problem })

/** Runs what did not pass in a run again, on the project's files as they are now. */
export const rerun = Effect.fnUntraced(function* (flags: RerunFlags) {
  const rerun_of = yield* idOf(flags.run)
  const {
    run: { task, leases, absent },
    aggregate,
  } = yield* (yield* RelayClient).view(rerun_of)
  const folder = yield* projectFolder
  const [ours, theirs = []] = [(yield* (yield* ProjectSource).identify(folder)).roots, task.project?.roots]
  if (ours.length > 0 && theirs.length > 0 && !ours.some((root) => theirs.includes(root)))
    return yield* refuse(
      `run ${rerun_of} is of another project, ${task.project?.name}. Go there, or name a run from \`farhand history\`.`,
    )
  if (aggregate && passes(aggregate.status)) {
    const note = `Run ${rerun_of} passed, so nothing was run again.`
    return yield* print(flags, { ok: true, task_id: rerun_of, note }, note)
  }

  const env = { ...task.env, ...(yield* variablesOf(flags.env)) }
  const hidden = entriesOf(env).filter(([, value]) => hasMarker(value))
  if (hidden.length > 0)
    return yield* refuse(`the relay keeps no secret. Give again: ${hidden.map(([name]) => `--env ${name}`).join(" ")}`)
  if ([task.command_argv, ...stepsOf(task.sync?.setup)].flat().some(hasMarker))
    return yield* refuse(
      `the command of run ${rerun_of} held a secret, which the relay does not keep. Use \`farhand run\`.`,
    )

  const hosts = isSshRun(rerun_of) ? [...leases, ...absent].map(({ machine_name }) => machine_name) : []
  const input = {
    ...inputOfTask(task),
    ...stated({
      env,
      rerun_of,
      ssh: [...new Set(hosts)],
      machines: flags.on,
      include: flags.include,
      retry: flags.retry,
    }),
  }
  yield* announce(`Again, for what did not pass in ${rerun_of}`, input)
  yield* runAndReport(input, flags)
}, withFleet)
