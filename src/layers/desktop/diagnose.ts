import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { DesktopLocked } from "../../domain/desktop/errors.ts"
import { noPowerShell, powerShellCommand } from "../../domain/desktop/ssh/setupCommand.ts"
import { type SshTarget, addressOf } from "../../domain/desktop/ssh/SshTarget.ts"
import type { FarhandError } from "../../domain/errors.ts"
import { SshTransport } from "../../services/desktop/SshTransport.ts"
import { Settings } from "../../services/Settings.ts"
import type { Channel } from "./channels/Channel.ts"
import { openOverSsh } from "./channels/overSsh.ts"
import { helperClient } from "./helperClient.ts"
import { openLinuxOverSsh, runsLinux } from "./linux/open.ts"
import { openRoute } from "./openRoute.ts"
import type { Route } from "./routes.ts"
import { helperFolders, remoteHelper } from "./ssh/remoteHelper.ts"

const sshChecks = [
  "settings",
  "reachable",
  "host key",
  "login",
  "shell",
  "PowerShell mode",
  "SFTP",
  "logged-on user",
  "helper start",
  "channel",
  "desktop",
] as const
type CheckName = (typeof sshChecks)[number]
const windowsChecks: ReadonlyArray<CheckName> = ["PowerShell mode", "SFTP", "helper start"]
const otherChecks: ReadonlyArray<CheckName> = ["helper start", "channel", "desktop"]

export interface Check {
  readonly name: CheckName
  readonly status: "ok" | "failed" | "not checked"
  /** What was found or, after a failure, its cause and fix. */
  readonly detail: string
  readonly code?: string
}

/** A check that does not apply to the machine maps to `undefined`. */
type Found = Map<CheckName, string | undefined>

const checkByCode: Readonly<Record<string, CheckName>> = {
  INVALID_TARGET: "settings",
  HOST_KEY_CHANGED: "host key",
  APPROVAL_DENIED: "host key",
  APPROVAL_UNAVAILABLE: "host key",
  SSH_EXEC_FAILED: "shell",
  POWERSHELL_CONSTRAINED: "PowerShell mode",
  SFTP_FAILED: "SFTP",
  NOBODY_LOGGED_ON: "logged-on user",
  SCHEDULE_FAILED: "helper start",
  SSH_BOOTSTRAP_FAILED: "helper start",
  DESKTOP_LOCKED: "desktop",
}

const checkOf = (error: FarhandError): CheckName =>
  error._tag === "LoginRefused"
    ? "login"
    : error._tag === "HostUnreachable"
      ? "reachable"
      : (checkByCode[error.code] ?? "channel")

const channelNames: Record<Channel["kind"], string> = {
  forward: "SSH port forward",
  sftp: "files over SFTP (slower than a port forward)",
  stdio: "child process",
  relay: "through the relay",
  sockets: "the session's own sockets",
}

const STARTED_BY_TASK =
  "by a one-time task, which is then deleted; security software may report its conhost.exe --headless"

const PROBE = powerShellCommand(
  `'FARHAND ' + $PSVersionTable.PSVersion + ' ' + $ExecutionContext.SessionState.LanguageMode`,
)

const checkSsh = Effect.fnUntraced(function* (target: SshTarget, host: string, found: Found) {
  const settings = yield* Settings
  const transport = yield* SshTransport
  const folders = yield* helperFolders(target)
  const fingerprint = yield* transport.trust(target)
  found.set("reachable", "sshd answers").set("host key", fingerprint)
  const connection = yield* transport.connect(target)
  found.set("login", "accepted")

  if (yield* runsLinux(connection)) {
    for (const name of windowsChecks) found.set(name, undefined)
    found.set("shell", "sh on Linux")
    return yield* openLinuxOverSsh(connection, host)
  }

  const helper = remoteHelper(connection, host, folders, settings.config.connectTimeoutMs)
  const output = yield* helper.exec(PROBE, settings.config.helperTimeoutMs)
  const [, version, mode = ""] = /FARHAND (\S+) (\w+)/.exec(output.stdout) ?? []
  if (version === undefined) return yield* noPowerShell(host, output)
  found.set("shell", `starts PowerShell ${version}`)
  // A rule can exempt the helper's folder alone, so only the start itself shows whether the mode stops it.
  found.set("PowerShell mode", mode === "FullLanguage" ? mode : `${mode}, but not for the helper`)
  yield* helper.files
  found.set("SFTP", `the helper's folder is ${folders.folder}`)
  const { channel, started } = yield* openOverSsh(connection, target, host, settings)
  found.set("helper start", started ? STARTED_BY_TASK : "it was already running")
  return channel
})

const runChecks = Effect.fnUntraced(function* (route: Route, found: Found) {
  const { label } = route.host
  const settings = yield* Settings
  const channel = route.kind === "ssh" ? yield* checkSsh(route.target, label, found) : yield* openRoute(route)
  if (route.kind !== "ssh") found.set("helper start", "it runs")
  const request = helperClient(label, Effect.succeed(channel), yield* Effect.scope)
  const ask = request({ op: "status", params: {}, timeoutMs: settings.config.helperTimeoutMs, bytes: undefined })
  const { result: status } = yield* ask
  const [roundTrip] = yield* Effect.timed(ask)
  const isLinux = status.system === "linux"
  if (isLinux) found.set("helper start", undefined)
  found.set(
    "logged-on user",
    isLinux ? status.user : `${status.user}, session ${status.sessionId}${status.elevated ? ", elevated" : ""}`,
  )
  found.set("channel", `${channelNames[channel.kind]}, ${Duration.toMillis(roundTrip).toFixed(1)} ms a request`)
  if (status.desktop !== "active") return yield* new DesktopLocked({ reason: status.desktop })
  found.set("desktop", `unlocked, ${isLinux ? "" : "Windows "}${status.windows}`)
}, Effect.scoped)

/** Goes the way that a call goes, one step at a time. It starts the helper and changes nothing else. */
export const diagnose = Effect.fnUntraced(function* (route: Route) {
  const found: Found = new Map()
  const outcome = yield* Effect.result(runChecks(route, found))
  const error: FarhandError | undefined = Result.isFailure(outcome) ? outcome.failure : undefined
  const failed = error && checkOf(error)
  if (route.kind === "ssh") found.set("settings", addressOf(route.target))
  if (failed === "host key") found.set("reachable", "sshd answers")
  return sshChecks
    .filter((name) => route.kind === "ssh" || otherChecks.includes(name) || name === failed)
    .filter((name) => !found.has(name) || found.get(name) !== undefined)
    .map((name): Check => {
      if (error && name === failed) {
        const unknownKey = error._tag.startsWith("Approval")
        return {
          name,
          status: "failed",
          code: error.code,
          detail: unknownKey
            ? 'The host key is new and was not accepted. Run "farhand trust" for this machine.'
            : error.message,
        }
      }
      const detail = found.get(name)
      return { name, status: detail === undefined ? "not checked" : "ok", detail: detail ?? "" }
    })
})
