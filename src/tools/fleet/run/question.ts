import type { Change } from "../../../domain/Change.ts"
import { counted } from "../../../domain/counted.ts"
import { redactItems } from "../../../domain/fleet/agent/hiding.ts"
import { autoApproval } from "../../../domain/fleet/commandRules.ts"
import type { FleetConfig } from "../../../domain/fleet/config.ts"
import { stepsOf } from "../../../domain/fleet/setup.ts"
import { isShellLine } from "../../../domain/fleet/shellSyntax.ts"
import { mayHideCodeIn, redactVariables } from "../../../domain/fleet/variables.ts"
import type { Device } from "../../../domain/fleet/wire/device.ts"
import type { Task } from "../../../domain/fleet/wire/task.ts"
import { listed, shownArgv, shownVariables } from "../../../domain/fleet/wording.ts"
import { redactArgv, secretsInArgv } from "../../../domain/secrets/redact.ts"

type Argv = ReadonlyArray<string>

interface Run {
  readonly task: Task
  readonly machines: ReadonlyArray<Pick<Device, "machine_name" | "online">>
  /** What is sent. */
  readonly synced: string | undefined
  readonly newFiles: ReadonlyArray<string>
}

const NAMED_FILES = 50

export const newFilesLine = (files: ReadonlyArray<string>) =>
  `New files that travel: ${listed(
    files.map((file) => shownArgv([file])),
    NAMED_FILES,
  )}`

/** What looks like a secret inside a script may be code, and nobody is asked to approve code that they cannot see. */
export const mayHideCode = (argv: Argv) =>
  secretsInArgv(argv).some(
    (secret) =>
      /[;&|()<>`$\n]/.test(secret) &&
      (isShellLine(argv) ||
        argv.some((word) => word.includes(secret) && !/^(?:--?[\w-]+=)?$/.test(word.replace(secret, "")))),
  )

const shownItems = (argv: Argv, items: Argv) =>
  redactItems(argv, items).map((hidden, place) => {
    const item = items[place]!
    return hidden !== item && mayHideCode(argv.map((word) => word.replaceAll("{items}", () => item))) ? item : hidden
  })

const described = ({ task, synced }: Run) => {
  const shown = (argv: Argv) => `\`${shownArgv(redactArgv(argv))}\``
  const steps = stepsOf(task.sync?.setup)
  return [
    synced !== undefined &&
      `copy the working tree of ${synced} there${task.sync?.clean ? ", into an emptied work tree" : ""}`,
    task.env && `set ${shownVariables(redactVariables(task.env))}`,
    steps.length > 0 && `set it up with ${steps.map(shown).join(" then ")}`,
    `run ${shown(task.command_argv)}${task.cwd_rel === "." ? "" : ` in ${shownArgv([task.cwd_rel])}`}`,
    task.split && `split into ${counted(task.index_total, task.split === "queue" ? "item" : "slice")}`,
    task.retry && `retry a failure up to ${counted(task.retry, "time")}`,
    task.write && `changing ${shownArgv(task.write_scope ?? [])}`,
    task.artifacts?.length && `fetch ${shownArgv(task.artifacts)}`,
  ]
    .filter(Boolean)
    .join(", ")
}

/** Names every machine and every word that will be run. The audit log gets `act`, which never holds a secret. */
export const changeOf = (config: FleetConfig, run: Run): Change => {
  const { task, machines, synced, newFiles } = run
  const commands = [task.command_argv, ...stepsOf(task.sync?.setup)]
  const spelledOut = shownVariables(mayHideCodeIn(task.env))
  const detail = [
    spelledOut && `Exactly: ${spelledOut}`,
    ...commands.filter(mayHideCode).map((argv) => `Exactly: \`${shownArgv(argv)}\``),
    task.items && `Items: ${shownArgv(shownItems(task.command_argv, task.items))}`,
    task.assignments && `Slices: ${JSON.stringify(task.assignments)}`,
    newFiles.length > 0 && newFilesLine(newFiles),
    ...(task.notes ?? []),
  ]
    .filter(Boolean)
    .join("\n")
  return {
    machine: listed(
      machines.map(({ machine_name, online }) => (online ? machine_name : `${machine_name} (when it wakes)`)),
      Infinity,
    ),
    act: described(run),
    ...(detail && { detail }),
    allowedBy: autoApproval(config, {
      commands,
      items: task.items ?? [],
      junit: task.junit,
      sync: synced !== undefined,
      fetchesFiles: Boolean(task.artifacts?.length),
      setsVariables: task.env !== undefined,
    }),
  }
}
