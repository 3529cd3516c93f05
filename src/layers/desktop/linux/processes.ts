/** Processes, as /proc shows them. */
import * as Effect from "effect/Effect"
import { programOf } from "../../../domain/desktop/linux/programs.ts"
import type { ProcessIdentity } from "../../../domain/desktop/protocol/shapes.ts"
import { until } from "./Pending.ts"
import { perSession, type Session } from "./Session.ts"

export interface Process extends ProcessIdentity {
  readonly name: string
  readonly parentId: number
  /** The kernel's session, which an app keeps when its launcher has ended. */
  readonly sessionId: number
}

const fieldsOf = (text: string) => {
  const fields = new Map<string, string>()
  for (const line of text.split("\0")) {
    const [, key, value] = /^(\d+\/\w+):(.*)$/s.exec(line) ?? []
    if (key) fields.set(key, fields.has(key) ? `${fields.get(key)}\0${value}` : value!)
  }
  return fields
}

/** Those that still run, of `pids` or of all. */
export const readProcesses = (session: Session, pids?: ReadonlyArray<number>) => {
  const script = `cd /proc; set -- ${pids?.join(" ") ?? "[0-9]*"}
for p; do set -- "$@" "$p/stat" "$p/cmdline"; links="$links $p/exe $p/cwd"; shift; done
grep -zaH '' "$@"; stat -c '%n:%N' $links | sed "s/:.* -> ['\\"‘]\\{0,1\\}/:/; s/['\\"’]$//" | tr '\\n' '\\0'`
  return Effect.map(session.shell(`export QUOTING_STYLE=literal; ${script}`), (output) => {
    const fields = fieldsOf(output)
    return [...fields].flatMap(([key, stat]): Array<Process> => {
      const [, pid, name, rest] = (key.endsWith("/stat") && /^(\d+) \((.*)\) (.*)$/s.exec(stat)) || []
      const numbers = rest?.split(" ")
      if (!numbers || numbers[0] === "Z") return []
      const [exe, cmdline, cwd] = ["exe", "cmdline", "cwd"].map((part) => fields.get(`${pid}/${part}`) ?? "")
      const executablePath = programOf(exe!, cmdline!.split("\0"), cwd!)
      const ids = { processId: Number(pid), parentId: Number(numbers[1]), sessionId: Number(numbers[3]) }
      return [{ ...ids, name: name!, startedAt: numbers[19]!, executablePath }]
    })
  })
}

/** Waits, for `ms` at most, until no thread of a process runs, waits for the disk or is stopped. */
export const waitUntilIdle = (session: Session, pid: number, ms: number) =>
  until(
    ms,
    () => session.shell(`grep -h '^State:' /proc/${pid}/task/*/status`),
    (states) => !/^State:\s+[RDT]/m.test(states),
  )

const ownersOf = perSession(() => new Map<number, Process>())

/** The processes that own the open windows. A pid is looked up again once it has been without a window. */
export const windowOwners = Effect.fnUntraced(function* (session: Session, pids: ReadonlySet<number>) {
  const known = ownersOf(session)
  for (const pid of known.keys()) if (!pids.has(pid)) known.delete(pid)
  const owners = new Map(known)
  const missing = [...pids].filter((pid) => pid > 0 && !known.has(pid))
  for (const process of missing.length > 0 ? yield* readProcesses(session, missing) : []) {
    for (const map of [known, owners]) map.set(process.processId, process)
  }
  return (processId: number): ProcessIdentity => {
    const { startedAt = "", executablePath = null } = owners.get(processId) ?? {}
    return { processId, startedAt, executablePath }
  }
})
