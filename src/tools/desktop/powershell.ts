import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { intBetween, optional } from "../../domain/config/fields.ts"
import { hostFields } from "../../domain/desktop/Host.ts"
import { cleanText } from "../../domain/desktop/labels.ts"
import { lines } from "../../domain/desktop/rendering.ts"
import { PowerShellDisabled } from "../../domain/desktop/toolErrors.ts"
import { restoreSecrets } from "../../domain/secrets/restore.ts"
import { untrusted } from "../../domain/untrusted.ts"
import { Settings } from "../../services/Settings.ts"
import { changingTool } from "../Tool.ts"
import { request, resolveHost } from "./request.ts"
import { changeOn } from "./changeOn.ts"
import { REDACTION_MARGIN } from "./observe.ts"

const scriptTool = <const Name extends string>(
  name: Name,
  op: "powershell" | "shell",
  kind: string,
  description: string,
) =>
  changingTool({
    name,
    description,
    input: Schema.Struct({
      ...hostFields,
      script: Schema.NonEmptyString,
      timeoutMs: optional(intBetween(1, 600_000), "When the script and its children are ended."),
    }),
    output: Schema.Struct({
      /** Whether the script ran to its end, whatever its exit code. */
      ok: Schema.Boolean,
      exitCode: Schema.NullOr(Schema.Int),
      stdout: Schema.String,
      stderr: Schema.String,
      truncated: Schema.Boolean,
      timedOut: Schema.Boolean,
    }),
    enabled: (config) => config.enablePowerShellTool,
    render: ({ exitCode, stdout, stderr, truncated, timedOut }) =>
      lines(
        timedOut ? "Timed out: the script was ended part way." : `Exit code ${exitCode}.`,
        stdout && `stdout:\n${untrusted(stdout)}`,
        stderr && `stderr:\n${untrusted(stderr)}`,
        truncated && "The output is cut at maxPowerShellOutputLength.",
      ),
    audit: ({ exitCode, timedOut }) => ({ exitCode, timedOut }),
    plan: Effect.fnUntraced(function* ({ script, timeoutMs: wanted, ...choice }) {
      const {
        enablePowerShellTool,
        powerShellTimeoutMs,
        maxPowerShellOutputLength: maxLength,
      } = (yield* Settings).config
      // An app that embeds the tools can call this one without going through the catalog.
      if (!enablePowerShellTool) return yield* new PowerShellDisabled()
      // A script may write its text anywhere, so no secret can be put back for a marker in it.
      yield* Effect.fromResult(restoreSecrets(script, ""))
      const host = yield* resolveHost(choice)
      const timeoutMs = wanted ?? powerShellTimeoutMs
      const running = request(
        host,
        op,
        { script, timeoutMs, maxOutputLength: maxLength + REDACTION_MARGIN },
        { waitsMs: timeoutMs },
      )
      const run = Effect.map(running, ({ result }) => {
        const stdout = cleanText(result.stdout, maxLength)
        const stderr = cleanText(result.stderr, maxLength)
        return {
          ...result,
          ok: !result.timedOut,
          stdout: stdout.text,
          stderr: stderr.text,
          truncated: result.truncated || stdout.truncated || stderr.truncated,
        }
      })
      return { change: changeOn(host, `run a ${kind} script`, script), run }
    }),
  })

export const powershell = scriptTool(
  "powershell",
  "powershell",
  "PowerShell",
  "Run a Windows PowerShell script as the desktop's user.",
)

export const linuxShell = scriptTool(
  "linux_shell",
  "shell",
  "shell",
  "Run a bash script on a Linux desktop's machine, as its user.",
)
