import * as Schema from "effect/Schema"
import { optional, withDefault } from "../config/fields.ts"

/** The start of an argv: its words, or one string that is split at white space. */
const ArgvPrefix = Schema.Union([
  Schema.String.check(Schema.isPattern(/\S/)),
  Schema.NonEmptyArray(Schema.NonEmptyString),
])

export const FleetConfig = Schema.Struct({
  rabbitUrl: optional(
    Schema.String,
    "The relay's address, with `+CERTIFICATE` if it has `--tls auto`. Default: `W2M_RABBIT_URL`, else a relay that was started on this machine with its defaults.",
  ),
  operatorToken: optional(
    Schema.RedactedFromValue(Schema.String),
    "The relay's operator token. Default: `W2M_OPERATOR_TOKEN`, else `operator-token.txt` of a relay on this machine.",
  ),
  insecure: withDefault(
    Schema.Boolean,
    false,
    "Send the token over plain HTTP to a relay that is not on this machine.",
  ),
  projectDir: optional(Schema.String, "The git checkout that the machines must match. Default: the current folder."),
  stateDir: optional(
    Schema.String,
    "A folder that holds `operator-token.txt`, or the `device.json` that `w2m_status` shows.",
  ),
  machineName: optional(Schema.String, "The name that runs are recorded under. Default: the host name."),
  allowedCommands: withDefault(
    Schema.Array(ArgvPrefix),
    [],
    "When not empty, `w2m_run` refuses any command or `setup` that starts with none of these. Each agent has its own list too.",
  ),
  autoApproveCommands: withDefault(
    Schema.Array(ArgvPrefix),
    [],
    "Commands that start with one of these, such as `npm test`, run without a question. `setup` must match too; a run with `artifacts` or `env` always asks.",
  ),
  autoApproveSync: withDefault(
    Schema.Boolean,
    false,
    "Let `autoApproveCommands` cover runs with `sync`, which can send the machines any code for that command to execute.",
  ),
  pairingCode: optional(
    Schema.RedactedFromValue(Schema.String),
    "With `autoStartAgent`, the code that pairs this machine the first time. Default: `W2M_PAIRING_CODE`.",
  ),
  autoStartAgent: withDefault(
    Schema.Boolean,
    false,
    "Make this machine part of the fleet while DSH runs, for `projectDir`, admitting only `allowedCommands`. If no relay is named, DSH hosts one on loopback.",
  ),
})
export type FleetConfig = typeof FleetConfig.Type
