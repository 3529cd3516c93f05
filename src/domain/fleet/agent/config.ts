import * as Schema from "effect/Schema"
import { intBetween, optional, withDefault } from "../../config/fields.ts"
import { LIMITS, Name, NonEmptyText } from "../wire/basics.ts"

const isEncoding = (label: string) => {
  try {
    return new TextDecoder(label).encoding !== ""
  } catch {
    return false
  }
}

const Encoding = Schema.String.check(
  Schema.makeFilter(isEncoding, { expected: "an encoding such as utf-8, gbk or windows-1252" }),
)
const Words = Schema.String.check(
  Schema.isPattern(/^(?=.*[^\s"])[^"]*(?:"[^"]*"[^"]*)*$/s, { expected: "a command, with its quotes closed" }),
)

export const AllowEntry = Schema.Union([Words, Schema.NonEmptyArray(NonEmptyText)])
export type AllowEntry = typeof AllowEntry.Type

/** The agent's config file. Each key but `env` has a flag. */
export const AgentConfig = Schema.Struct({
  rabbit: optional(
    Schema.String,
    "The relay's URL. Default: `W2M_RABBIT_URL`, else the relay that this machine paired with.",
  ),
  pair: optional(
    Schema.RedactedFromValue(Schema.String),
    "A pairing code, used only when there is no valid token. Default: `W2M_PAIRING_CODE`.",
  ),
  project: withDefault(NonEmptyText, ".", "The git checkout in which commands run."),
  name: optional(Name, "This machine's name in reports. Default: the name it paired with, else OS and host name."),
  state: optional(
    NonEmptyText,
    "The folder for identity, spool and synced files. Default: `agent` in Farhand's state folder.",
  ),
  allow: withDefault(
    Schema.Array(AllowEntry),
    [],
    "The commands that may run, each a prefix of argv. Empty refuses everything.",
  ),
  labels: withDefault(Schema.Array(Name), [], "Words by which a run can pick this machine."),
  slots: withDefault(intBetween(1, LIMITS.slots), 1, "How many slices or batches of one run go at once."),
  acceptSync: withDefault(
    Schema.Boolean,
    false,
    "Let a dispatcher send its working tree, and so any code, to run here.",
  ),
  acceptEnv: withDefault(
    Schema.Array(NonEmptyText),
    [],
    "The variables that a run may set. With `acceptSync`, it may set any.",
  ),
  encoding: withDefault(Encoding, "utf-8", "How commands' output is decoded."),
  passEnv: withDefault(
    Schema.Array(NonEmptyText),
    [],
    "Variables that commands get although their names look like secrets.",
  ),
  env: withDefault(
    Schema.Record(Schema.String, Schema.String),
    {},
    "Variables laid over those that the agent was started with. `agent install` saves the terminal's here.",
  ),
  insecure: withDefault(Schema.Boolean, false, "Allow plain HTTP to a relay beyond loopback."),
  once: withDefault(Schema.Boolean, false, "Answer one offer, then exit."),
  onceIdleMs: optional(intBetween(1, LIMITS.timeoutMs), "With `once`, exit after this long without an offer."),
  heartbeatMs: withDefault(
    intBetween(10, 3_600_000),
    10_000,
    "The longest time between heartbeats; the relay may ask for less.",
  ),
  logFile: optional(NonEmptyText, "Append messages to this file too. Past 5 MB it is renamed to end in `.old`."),
  desktop: withDefault(
    Schema.Boolean,
    false,
    "Offer this Windows or Linux desktop to the desktop and Vimina tools, through the relay.",
  ),
  desktopSystem: withDefault(
    Schema.Boolean,
    false,
    "With `desktop`, also offer the `powershell` or `linux_shell`, file and process tools.",
  ),
})
export type AgentConfig = typeof AgentConfig.Type
export type AgentConfigInput = typeof AgentConfig.Encoded
