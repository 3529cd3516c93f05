import { passes, type Report } from "../../../domain/fleet/Report.ts"
import { isSshRun } from "../../../domain/fleet/ssh/runIds.ts"

/** What to do after a run that did not pass, as a model and as a person at a terminal would do it. */
export const HINTS = {
  wait: {
    tool: "Call w2m_wait with this task_id for the verdict, or w2m_cancel to stop it.",
    cli: "The run may still go on. Once the relay is back, `farhand report RUN --wait` gives its verdict.",
  },
  sync: {
    tool: "Next: call w2m_run again with sync:true, or bring the machines to this commit.",
    cli: "Next: run it again with --sync, or bring the machines to this commit.",
  },
  setup: {
    tool: 'Ignored files, such as node_modules, do not travel. Install the dependencies with setup, e.g. ["npm","ci"].',
    cli: 'Ignored files, such as node_modules, do not travel. Install the dependencies with --setup "npm ci" or the like. A paired machine must --allow that command.',
  },
  offline: {
    tool: "Next: online:true asks only for the machines that are online, and wait_for_machines:true waits for the others.",
    cli: "Next: --online asks only for the machines that are online, and --wait-for-machines waits for the others.",
  },
} as const

export const hintFor = ({
  task_id,
  status,
  reason,
  mode,
  synced,
  anchor_problems,
  absent,
}: Report): string | undefined => {
  if (passes(status)) return undefined
  if (!synced && anchor_problems.some(({ anchor }) => anchor === "commit" || anchor === "tree")) return HINTS.sync.tool
  const missesMachine =
    reason === "incomplete" && mode === "replicate" && absent.some((one) => one.reason === "offline")
  return missesMachine && !isSshRun(task_id) ? HINTS.offline.tool : undefined
}

export const forTerminal = (hint: string | undefined, taskId: string): string | undefined =>
  Object.values(HINTS)
    .find(({ tool }) => tool === hint)
    ?.cli.replace("RUN", taskId)

const NOT_INSTALLED =
  /: (?:command )?not found|is not recognized as|Cannot find (?:module|package) '[^./]|No module named/

export const lacksDependencies = ({ machines, outputs }: Pick<Report, "machines" | "outputs">): boolean =>
  machines.some(({ outcome, output }) => {
    const { stdout = "", stderr = "" } = outputs[output ?? -1] ?? {}
    return outcome === "failed" && NOT_INSTALLED.test(stdout + stderr)
  })
