/** The commands that are run over SSH, and what their output means. */
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { HelperStartFailed, NobodyLoggedOn, PowerShellConstrained } from "../connectionErrors.ts"
import { ReadyFile, StartFailure } from "../protocol/messages.ts"

/** A cold start compiles the helper, which is slow on a busy machine. Known failures are reported long before this. */
export const START_TIMEOUT_MS = 90_000

/** A PowerShell string that means exactly `text`. PowerShell takes typographic single quotes for quotes too. */
export const powerShellString = (text: string): string => `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`

/** A command line that means the same to cmd, PowerShell and bash, any of which can be the login shell. */
export const powerShellCommand = (script: string): string =>
  `powershell.exe -NoProfile -NonInteractive -InputFormat None -ExecutionPolicy Bypass -EncodedCommand ${Buffer.from(script, "utf16le").toString("base64")}`

export type SetupAction =
  | { readonly action: "uninstall" }
  | { readonly action: "start"; readonly staleInstance: string; readonly elevated: boolean }

/** Runs `setup.ps1` of `folder`, which is relative to the profile. */
export const setupCommand = (folder: string, setup: SetupAction): string => {
  const options =
    setup.action === "start"
      ? `-StaleInstance ${powerShellString(setup.staleInstance)} -Elevated:$${setup.elevated}`
      : ""
  return powerShellCommand(`$ProgressPreference = 'SilentlyContinue'
$script = Join-Path $env:USERPROFILE ${powerShellString(`${folder}/setup.ps1`)}
if (-not (Test-Path -LiteralPath $script)) { 'FARHAND {"outcome":"not-found","detail":""}'; exit }
try { & $script -Action ${setup.action} -TimeoutSeconds ${START_TIMEOUT_MS / 1000} ${options} }
catch { 'FARHAND ' + (ConvertTo-Json -Compress @{ outcome = 'script-failed'; detail = "$($_.FullyQualifiedErrorId): $_" }) }`)
}

/**
 * Runs `restart.cmd`, which does nothing unless the helper has run from `folder` and has left in good order.
 * Only a path that needs no quotes means the same to cmd and PowerShell.
 */
export const restartCommand = (folder: string): string | undefined =>
  /^[\w./-]+$/.test(folder) ? `./${folder}/restart.cmd`.replaceAll("/", "\\") : undefined

/** Whether the names in the helper's folder show that `restart.cmd` has something to do. */
export const mayRestart = (names: ReadonlySet<string>): boolean =>
  !names.has("ready.json") && [...names].some((name) => name.endsWith(".task"))

export const hasRunTask = ({ stderr }: CommandOutput): boolean => stderr.includes("FARHAND asked")

export type StartError = HelperStartFailed | NobodyLoggedOn | PowerShellConstrained

const fromJson = <S extends Schema.Codec<unknown, unknown>>(schema: S) => {
  const decode = Schema.decodeUnknownOption(Schema.fromJsonString(schema))
  return (text: string | undefined): S["Type"] | undefined => Option.getOrUndefined(decode(text?.trim()))
}

export const parseReadyFile = fromJson(ReadyFile)
const parseStartFailure = fromJson(StartFailure)
const parseOutcome = fromJson(Schema.Struct({ outcome: Schema.String, detail: Schema.String }))

const brief = (text: string) =>
  text
    .replace(/[\s\p{C}]+/gu, " ")
    .trim()
    .slice(0, 400)

const blockedByAntivirus =
  "the antivirus blocked the helper's script. Allow the helper's folder in it; the files there are plain source."
const blockedByPolicy =
  "Group Policy forbids unsigned PowerShell scripts there. Ask its administrator to set the execution policy to RemoteSigned."

/** The compiler's codes for a file that it cannot find, read or write. */
const TEMP_FILE_ERROR = /\bCS(?:0016|1504|1567|1583|1619|2001|2011)\b/

/** What the helper's own report of a failed start means. `said` is its JSON, or whatever was printed in its place. */
export const startErrorOf = (host: string, said: string): StartError => {
  const { reason, detail } = parseStartFailure(said) ?? { reason: "start", detail: said }
  const failed = (problem: string) => new HelperStartFailed({ host, stage: "start", problem })
  if (reason === "constrained-language") return new PowerShellConstrained({ host })
  if (reason === "antivirus" || detail.includes("ScriptContainedMaliciousContent")) return failed(blockedByAntivirus)
  if (/\bUnauthorizedAccess\b/.test(detail)) return failed(blockedByPolicy)
  if (reason === "compile" && TEMP_FILE_ERROR.test(detail)) {
    return failed(
      `the C# compiler could not use its temporary files (${brief(detail)}). Set that user's TEMP and TMP to a writable folder whose path is plain ASCII.`,
    )
  }
  const what = reason === "compile" ? "did not compile" : "failed"
  return failed(
    `the helper ${what} (${brief(detail) || "it printed nothing"}). It needs Windows PowerShell 5.1 and .NET Framework 4.8.`,
  )
}

export interface CommandOutput {
  readonly stdout: string
  readonly stderr: string
}

export const noPowerShell = (host: string, { stdout, stderr }: CommandOutput) =>
  new HelperStartFailed({
    host,
    stage: "shell",
    problem: `powershell.exe did not run over SSH (${brief(stderr || stdout) || "it printed nothing"}). Check that this is a Windows machine, and that sshd has no ForceCommand and a DefaultShell that can start powershell.exe.`,
  })

/** Gives the helper's announcement after a start, and `undefined` after an uninstall. */
export const readSetupOutput = (
  host: string,
  output: CommandOutput,
): Result.Result<ReadyFile | undefined, StartError> => {
  const report = parseOutcome(/FARHAND (\{.*)/.exec(output.stdout)?.[1])
  const fail = (stage: HelperStartFailed["stage"], problem: string) =>
    Result.fail(new HelperStartFailed({ host, stage, problem }))
  switch (report?.outcome) {
    case undefined:
      return Result.fail(noPowerShell(host, output))
    case "ready":
    case "removed":
      return Result.succeed(parseReadyFile(report.detail))
    case "constrained":
      return Result.fail(new PowerShellConstrained({ host }))
    case "nobody-logged-on":
      return Result.fail(new NobodyLoggedOn({ host }))
    case "not-found":
      return fail(
        "upload",
        "SFTP does not start in the user's profile. Remove ChrootDirectory and sftp-server's -d option for this user from sshd_config.",
      )
    case "task-refused":
      return fail(
        "task",
        `Task Scheduler refused the task that starts the helper (${brief(report.detail)}). Windows may refuse that over SSH to a user who is no administrator, always does for elevated: true, and security software may refuse it too. "farhand agent --desktop" needs neither a task nor an administrator.`,
      )
    case "timeout":
      return fail(
        "start",
        `the helper did not come up within ${START_TIMEOUT_MS / 1000} s. Check whether the machine is overloaded or its antivirus holds powershell.exe, and try again.`,
      )
    case "exited":
      return fail(
        "start",
        "the helper's PowerShell ended without a word. Check whether security software or an AppLocker rule stops powershell.exe, or the conhost.exe --headless that hides its window, when Task Scheduler starts them. If so, ask its administrator to allow the helper.",
      )
    default:
      return Result.fail(startErrorOf(host, report?.detail ?? ""))
  }
}
