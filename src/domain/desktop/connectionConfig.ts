import * as Schema from "effect/Schema"
import { intBetween, optional, withDefault } from "../config/fields.ts"

const Secret = Schema.RedactedFromValue(Schema.String.annotate({ message: "Expected text. Put it in single quotes" }))
const Port = intBetween(1, 65_535)

const ChannelChoice = Schema.Literals(["auto", "forward", "sftp"])
type ChannelChoice = typeof ChannelChoice.Type

const HostKeyPin = Schema.String.check(
  Schema.isPattern(/^\s*SHA256:[A-Za-z0-9+/]{43}=?\s*$|(^|\s)(ssh|ecdsa)-\S+\s+AAAA[A-Za-z0-9+/]+=*(\s|$)/, {
    message: "Expected a fingerprint such as SHA256:uNiV... or a public key line such as ssh-ed25519 AAAA...",
  }),
)

/** No key has a default here: one would hide the variable or the `~/.ssh/config` line that stands behind it. */
export const SshConfig = Schema.Struct({
  host: optional(Schema.String, "Host name, address or `~/.ssh/config` alias. Variable: `SSH_HOST`."),
  port: optional(Port, "Default: `SSH_PORT`, then `~/.ssh/config`, then 22."),
  user: optional(
    Schema.String,
    "The account that is logged on at the desktop. Default: `SSH_USER`, then `~/.ssh/config`.",
  ),
  password: optional(Secret, "The account's password, not its PIN. Variable: `SSH_PASSWORD`."),
  privateKeyPath: optional(
    Schema.String,
    "A key file on this machine. Variable: `SSH_KEY_PATH`. With no key and no password, ssh-agent and the default keys are tried.",
  ),
  passphrase: optional(Secret, "The key's passphrase. Variable: `SSH_KEY_PASSPHRASE`."),
  hostKey: optional(HostKeyPin, "The only host key to accept: a `SHA256:` fingerprint or a public key line."),
  knownHostsPath: optional(Schema.String, "A known_hosts file to read in place of the user's own."),
  strictHostKeyChecking: optional(
    Schema.Boolean,
    "Default: true. With false, the key of a new host is remembered without a question. A changed key is refused either way.",
  ),
  channel: optional(ChannelChoice, "Default: `auto`, a port forward, or files over SFTP when sshd forbids forwarding."),
  elevated: optional(
    Schema.Boolean,
    "Default: false. With true, the helper and every app it starts run as administrator, so it can drive elevated windows.",
  ),
  allowCommands: optional(
    Schema.Boolean,
    "Default: false. With true, `w2m_run` may send the project there and run a command, once it is approved.",
  ),
  remoteWorkdir: optional(
    Schema.String,
    "The name of the helper's folder in the user's profile. Variable: `SSH_REMOTE_WORKDIR`.",
  ),
})
export type SshConfig = typeof SshConfig.Type

/** The top-level config keys that say how to reach a desktop. */
export const connectionConfigFields = {
  ssh: withDefault(SshConfig, {}, "The machine of a call that names none."),
  hosts: withDefault(
    Schema.Record(Schema.String, SshConfig),
    {},
    "More machines, by the name that a call gives as `host`. Each takes the keys of `ssh` and reads no `SSH_*` variable.",
  ),
  connectTimeoutMs: withDefault(intBetween(1, 120_000), 20_000, "How long to wait for a connection and its login."),
  keepLoginMs: withDefault(
    intBetween(0, 3_600_000),
    60_000,
    "How long `farhand call` [keeps an unused SSH login](cli-and-mcp.md#repeated-calls) for the next call. With 0, each call logs in and leaves no process.",
  ),
  helperTimeoutMs: withDefault(intBetween(1, 300_000), 30_000, "How long one operation on a desktop may take."),
}
