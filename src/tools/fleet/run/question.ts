import type { Change } from "../../../domain/Change.ts"
import { counted } from "../../../domain/counted.ts"
import { autoApproval } from "../../../domain/fleet/commandRules.ts"
import type { FleetConfig } from "../../../domain/fleet/config.ts"
import type { Device } from "../../../domain/fleet/wire/device.ts"
import type { Setup } from "../../../domain/fleet/wire/sync.ts"
import type { Task } from "../../../domain/fleet/wire/task.ts"
import { listed, shownArgv, withoutSecrets } from "../../../domain/fleet/wording.ts"

interface Run {
  readonly task: Task
  readonly machines: ReadonlyArray<Device>
  /** What is sent. */
  readonly synced: string | undefined
  readonly setup: Setup | undefined
}

const described = ({ task, synced, setup }: Run, shown: typeof shownArgv) =>
  [
    synced !== undefined && `copy the working tree of ${synced} there`,
    setup && `set it up with \`${shown(setup.argv)}\``,
    `run \`${shown(task.command_argv)}\`${task.cwd_rel === "." ? "" : ` in ${shownArgv([task.cwd_rel])}`}`,
    task.split && `split into ${counted(task.index_total, task.split === "queue" ? "item" : "slice")}`,
    task.write && `changing ${shownArgv(task.write_scope ?? [])}`,
    task.artifacts?.length && `fetch ${shownArgv(task.artifacts)}`,
  ]
    .filter(Boolean)
    .join(", ")

/** Names every machine and every word that will be run. The audit log gets `act`, so a secret goes only into `detail`. */
export const changeOf = (config: FleetConfig, run: Run): Change => {
  const { task, machines, synced, setup } = run
  const [exact, act] = [described(run, shownArgv), described(run, (argv) => shownArgv(withoutSecrets(argv)))]
  const detail = [
    exact !== act && `Exactly: ${exact}`,
    task.items && `Items: ${shownArgv(task.items)}`,
    task.assignments && `Slices: ${JSON.stringify(task.assignments)}`,
  ]
    .filter(Boolean)
    .join("\n")
  return {
    machine: listed(
      machines.map(({ machine_name }) => machine_name),
      Infinity,
    ),
    act,
    ...(detail && { detail }),
    allowedBy: autoApproval(config, {
      commands: setup ? [task.command_argv, setup.argv] : [task.command_argv],
      items: task.items ?? [],
      sync: synced !== undefined,
      fetchesFiles: Boolean(task.artifacts?.length),
    }),
  }
}
