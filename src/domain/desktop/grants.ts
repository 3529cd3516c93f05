/** A grant is an allow rule that a person gave by answering a question: for one app, on one machine, for a time. */
import type { Host } from "./Host.ts"
import type { ProcessIdentity } from "./protocol/shapes.ts"
import { fileNameOf, isLinuxPath } from "./windowRules.ts"

export const MAX_GRANT_MINUTES = 60

/** One file that runs many apps: interpreters, and the hosts that Windows runs its snap-ins and applets in. */
const RUNS_MANY_APPS =
  /^(?:pyw?|pythonw?|pypyw?|javaw?|javaws|jp2launcher|powershell(?:_ise)?|pwsh|cmd|conhost|[cw]script|mshta|rundll32|dllhost|mmc|msiexec|wwahost|msedgewebview2|dotnet|mono|node|deno|bun|electron|gjs(?:-console)?|qml(?:scene)?|wish|tclsh|tclkit|w?perl|rubyw?|php|autohotkey[au]?|autoit|wine(?:64)?(?:-preloader)?)[\d.]{0,8}t?(?:\.exe)?$/i

/** One process of it frames every Store app. It stands for a window only while the app inside cannot be told. */
const FRAMES_ALL_APPS = /^applicationframehost\.exe$/i

export interface App {
  /** Equal for all windows of one app on one machine. */
  readonly key: string
  readonly program: string
  /** Set where the program's file does not tell one app from another, so that only this process is meant. */
  readonly processId?: number
}

/** `undefined` when the program is not known, as for an elevated window. */
export const appOf = (host: Host, { executablePath, processId, startedAt }: ProcessIdentity): App | undefined => {
  if (executablePath === null || FRAMES_ALL_APPS.test(fileNameOf(executablePath))) return undefined
  const file = [host.id, isLinuxPath(executablePath) ? executablePath : executablePath.toLowerCase()]
  return RUNS_MANY_APPS.test(fileNameOf(executablePath))
    ? { key: JSON.stringify([...file, processId, startedAt]), program: executablePath, processId }
    : { key: JSON.stringify(file), program: executablePath }
}

export interface Terms {
  readonly minutes: number
  readonly realInput: boolean
}

export interface Grant {
  /** Links the grant's own audit record to those of the acts that it covered. */
  readonly id: string
  readonly realInput: boolean
  /** In epoch milliseconds. */
  readonly since: number
  readonly until: number
}

export interface Need {
  readonly realInput: boolean
  /** How long the act may go on, as a batch with waits does. All of it must fall within the grant. */
  readonly lastsMs?: number
}

/** A clock that was set back must not make a grant longer. */
export const isInForce = ({ since, until }: Grant, now: number): boolean => since <= now && now < until

export const covers = (grant: Grant, { realInput, lastsMs = 0 }: Need, now: number): boolean =>
  (grant.realInput || !realInput) && isInForce(grant, now) && isInForce(grant, now + lastsMs)
