import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { InvalidInput } from "../../../domain/errors.ts"
import { ownLockFiles, stepsOf } from "../../../domain/fleet/setup.ts"
import { isSshRun } from "../../../domain/fleet/ssh/runIds.ts"
import { entriesOf } from "../../../domain/fleet/variables.ts"
import { areOtherProjects } from "../../../domain/fleet/wire/device.ts"
import type { RunRecord } from "../../../domain/fleet/wire/run.ts"
import type { Task } from "../../../domain/fleet/wire/task.ts"
import { hasMarker } from "../../../domain/secrets/redact.ts"
import { ProjectSource } from "../../../services/fleet/ProjectSource.ts"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"
import { overlaid, stated } from "./job.ts"
import { projectFolder } from "./request.ts"
import type { RunInput } from "./RunInput.ts"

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

/** A stored run, which must be one of this project. */
export const earlierRun = Effect.fnUntraced(function* (taskId: string) {
  const view = yield* (yield* RelayClient).view(taskId)
  const { project } = view.run.task
  if (areOtherProjects(yield* (yield* ProjectSource).identify(yield* projectFolder), project))
    return yield* refuse(
      `run ${taskId} is of another project, ${project?.name}. Go there, or name a run from \`farhand history\`.`,
    )
  return view
})

/** Those of a run over SSH, and any that the caller now chooses. */
const hostsOf = ({ task, leases, absent }: RunRecord, { machines = [] }: Partial<RunInput>) => {
  if (!isSshRun(task.task_id)) return {}
  const names = new Map([...leases, ...absent].map(({ machine_id, machine_name }) => [machine_id, machine_name]))
  return { ssh: [...new Set([...names.values(), ...machines.filter((one) => !names.has(one))])] }
}

/** The input with what that run asked for filled in, as if it were a job. */
export const askedAgain = Effect.fnUntraced(function* <Input extends Partial<RunInput>>(run: RunRecord, given: Input) {
  const { task } = run
  const input = overlaid({ ...inputOfTask(task), ...hostsOf(run, given) }, given)
  const hidden = entriesOf(input.env).filter(([, value]) => hasMarker(value))
  if (hidden.length > 0)
    return yield* refuse(`the relay keeps no secret. Give again: ${hidden.map(([name]) => `--env ${name}`).join(" ")}`)
  if ([task.command_argv, ...stepsOf(task.sync?.setup)].flat().some(hasMarker))
    return yield* refuse(
      `the command of run ${task.task_id} held a secret, which the relay does not keep. Give the command again.`,
    )
  return input
})

/** A rerun without a command takes the earlier run's. One with a command takes only its SSH hosts, where the failures are. */
export const withEarlierRun = Effect.fnUntraced(function* (given: RunInput) {
  if (given.rerun_of === undefined) return given
  const { run } = yield* earlierRun(given.rerun_of)
  return given.command_argv.length === 0 ? yield* askedAgain(run, given) : { ...hostsOf(run, given), ...given }
})
