import { existsSync, readFileSync } from "node:fs"
import { inInstance } from "./paths.ts"

export interface Ports {
  readonly standard: number
  /** `AllowTcpForwarding no`. */
  readonly withoutForwarding: number
  /** PowerShell, not cmd.exe, is the login shell. */
  readonly powerShell: number
}

export interface State {
  /** The first process of the instance's namespaces, as this machine numbers it. */
  readonly pid: number
  readonly startTime: string
  readonly tree: string
  readonly ports: Ports
  readonly password: string
}

export const stateFile = inInstance("state.json")

/** With the pid it names a process for good. Undefined once the process has ended. */
export const startTimeOf = (pid: number) => {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ")
    return fields?.[0] === "Z" ? undefined : fields?.[19]
  } catch {
    return undefined
  }
}

export const runningState = () => {
  if (!existsSync(stateFile)) return undefined
  const state: State = JSON.parse(readFileSync(stateFile, "utf8"))
  return startTimeOf(state.pid) === state.startTime ? state : undefined
}

export const requireState = () => {
  const state = runningState()
  if (!state) throw new Error("The Windows rig is not running. Start it with `npm run -s rig -- up`.")
  return state
}
