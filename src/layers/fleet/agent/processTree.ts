import { readdirSync, readFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import { type CommandLine, runChild } from "../../child.ts"
import { onWindows, powershellCommand, systemProgram } from "../../findProgram.ts"

/** Every process of a job inherits this variable, so it is found even after its parent and its process group are gone. */
export const MARKER_VARIABLE = "FARHAND_JOB"

const GRACE_MS = 2000
const CLOCK_TICK_MS = 16

export interface Leader {
  readonly pid: number
  readonly startedAt: number
  readonly exitedAt: number | undefined
}

interface Process {
  readonly pid: number
  readonly parent: number
  readonly group: number
  readonly environment: string
}

const outputOf = (command: CommandLine) =>
  runChild(command, { timeoutMs: 20_000 }).pipe(
    Effect.map(({ stdout }) => stdout.toString()),
    Effect.orElseSucceed(() => ""),
  )

const procFile = (pid: string, name: string) => {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1")
  } catch {
    return ""
  }
}

const livingProcesses = Effect.gen(function* () {
  const rows =
    process.platform === "linux"
      ? readdirSync("/proc")
          .filter((name) => /^\d+$/.test(name))
          .map((pid) => {
            const stat = procFile(pid, "stat")
            const [state, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ")
            return [pid, state, parent, group, procFile(pid, "environ")]
          })
      : (yield* outputOf(["/bin/ps", "-AEww", "-o", "pid=,state=,ppid=,pgid=,command="]))
          .split("\n")
          .map((line) => /^\s*(\d+)\s+(\S)\S*\s+(\d+)\s+(\d+)(.*)/.exec(line)?.slice(1) ?? [])
  return rows
    .filter(([, state]) => state && state !== "Z")
    .map(([pid, , parent, group, environment = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      environment,
    }))
})

const signal = (pid: number, name: NodeJS.Signals) => {
  try {
    process.kill(pid, name)
  } catch {
    // It has just left by itself, or belongs to another user.
  }
}

const killOnUnix = Effect.fnUntraced(function* (marker: string, group: number | undefined) {
  let known = new Set<number>()
  const members = Effect.map(livingProcesses, (living) => {
    const all = living.filter(({ pid }) => pid !== process.pid)
    const children = Map.groupBy(all, ({ parent }) => parent)
    const isMember = (one: Process) =>
      known.has(one.pid) || one.group === group || one.environment.includes(`${MARKER_VARIABLE}=${marker}`)
    known = new Set(all.filter(isMember).map(({ pid }) => pid))
    for (const pid of known) for (const child of children.get(pid) ?? []) known.add(child.pid)
    return [...known]
  })
  for (const pid of yield* members) signal(pid, "SIGTERM")
  const forceAt = Date.now() + GRACE_MS
  while (known.size > 0 && Date.now() < forceAt + GRACE_MS) {
    yield* Effect.sleep(50)
    const left = yield* members
    if (Date.now() >= forceAt) {
      for (const pid of left) signal(pid, "SIGKILL")
    }
  }
})

/** Windows keeps a dead parent's id in its children. Only those born while it lived are its own, as ids are reused. */
const orphansOnWindows = ({ pid, startedAt, exitedAt }: Leader) => {
  // The last of the six words of PROCESS_BASIC_INFORMATION is the parent's id. WMI knows it too, but not every logon may ask.
  const script = `$api = Add-Type -PassThru -Name Nt -Namespace Farhand -MemberDefinition '[DllImport("ntdll.dll")]
      public static extern int NtQueryInformationProcess(IntPtr process, int kind, [Out] IntPtr[] info, int size, IntPtr written);'
    $info = New-Object IntPtr[] 6
    foreach ($process in [Diagnostics.Process]::GetProcesses()) { try {
      $born = ([DateTimeOffset]$process.StartTime).ToUnixTimeMilliseconds()
      if ($born -lt ${startedAt - CLOCK_TICK_MS} -or $born -gt ${exitedAt}) { continue }
      $status = $api::NtQueryInformationProcess($process.Handle, 0, $info, 6 * [IntPtr]::Size, [IntPtr]::Zero)
      if ($status -eq 0 -and $info[5].ToInt64() -eq ${pid}) { $process.Id }
    } catch {} }`
  return Effect.map(outputOf(powershellCommand(script)), (text): Array<string> => text.match(/^\d+(?=\r?$)/gm) ?? [])
}

/** Ends a job's processes and returns when they are gone. On Windows, it finds none without their leader. */
export const killTree = Effect.fnUntraced(function* (marker: string, leader?: Leader) {
  if (!onWindows) return yield* killOnUnix(marker, leader?.pid)
  if (leader === undefined) return
  const roots = leader.exitedAt === undefined ? [String(leader.pid)] : yield* orphansOnWindows(leader)
  if (roots.length > 0) {
    yield* outputOf([systemProgram("taskkill.exe"), "/T", "/F", ...roots.flatMap((pid) => ["/PID", pid])])
  }
})
