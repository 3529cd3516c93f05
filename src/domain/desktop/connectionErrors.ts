import * as Schema from "effect/Schema"
import type { ApprovalDenied, ApprovalUnavailable } from "../errors.ts"

/** A call names no machine and there is no default. Set `ssh.host`, or pass `host`. */
export class NoTarget extends Schema.TaggedError<NoTarget>()("NoTarget", { known: Schema.Array(Schema.String) }) {
  readonly code = "NO_TARGET"
  override get message() {
    return this.known.length > 0
      ? `There is no default machine. Pass host: one of ${this.known.join(", ")}.`
      : "No Windows machine or Linux desktop is configured. Set ssh.host and ssh.user in the Farhand config, or SSH_HOST and SSH_USER."
  }
}

/** `host` is neither configured nor a paired machine that offers its desktop. Take a name from `machines`. */
export class UnknownHost extends Schema.TaggedError<UnknownHost>()("UnknownHost", {
  host: Schema.String,
  known: Schema.Array(Schema.String),
}) {
  readonly code = "UNKNOWN_HOST"
  override get message() {
    const known = this.known.length > 0 ? `Use one of ${this.known.join(", ")}, or add` : "Add"
    return `No machine is called ${JSON.stringify(this.host)}. ${known} it under hosts in the Farhand config.`
  }
}

/** The SSH settings of a machine are incomplete or name a file that cannot be used. Correct the setting named. */
export class InvalidTarget extends Schema.TaggedError<InvalidTarget>()("InvalidTarget", { problem: Schema.String }) {
  readonly code = "INVALID_TARGET"
  override get message() {
    return this.problem
  }
}

/** No SSH connection could be made. Check the address, the network, the firewall and that sshd runs. */
export class HostUnreachable extends Schema.TaggedError<HostUnreachable>()("HostUnreachable", {
  host: Schema.String,
  reason: Schema.String,
  /** A `ProxyCommand` makes the connection, so the machine's own address and firewall may have no part in it. */
  byCommand: Schema.optionalKey(Schema.Boolean),
}) {
  readonly code = "SSH_CONNECT_FAILED"
  override get message() {
    if (this.byCommand) {
      return `Cannot reach ${this.host}: ${this.reason}. Check its ProxyCommand in ~/.ssh/config, by running ssh to it in a terminal.`
    }
    return `Cannot reach ${this.host}: ${this.reason}. Check the address and port, that the machine is awake, that its sshd service runs, and that its firewall lets SSH in. Windows' does not on a network that is marked Public, as a new one is.`
  }
}

/** The machine refused every credential. Correct the user, password or key. */
export class LoginRefused extends Schema.TaggedError<LoginRefused>()("LoginRefused", {
  host: Schema.String,
  tried: Schema.Array(Schema.String),
  /** What to do, where the cause is known to be none of those that are usual on Windows. */
  advice: Schema.optionalKey(Schema.String),
}) {
  readonly code = "SSH_CONNECT_FAILED"
  override get message() {
    if (this.tried.length === 0)
      return `Cannot log in to ${this.host}: there is no password or usable key. Set password or privateKeyPath.`
    const refused = `${this.host} refused the login (tried: ${this.tried.join(", ")}).`
    if (this.advice) return `${refused} ${this.advice}`
    return `${refused} Check the user name. Windows takes the account's password, not its PIN, and reads an administrator's keys from %ProgramData%\\ssh\\administrators_authorized_keys. Its sshd does not support work or school (Entra) accounts: use "farhand agent --desktop" for those.`
  }
}

/** The machine showed a key other than the one on record, or a revoked one. Find out why before replacing the record. */
export class HostKeyChanged extends Schema.TaggedError<HostKeyChanged>()("HostKeyChanged", {
  host: Schema.String,
  fingerprint: Schema.String,
  /** The setting, or the file and line, that holds the record. */
  recordedIn: Schema.String,
  revoked: Schema.Boolean,
}) {
  readonly code = "HOST_KEY_CHANGED"
  override get message() {
    const shown = `${this.host} showed the host key ${this.fingerprint}`
    return this.revoked
      ? `${shown}, which is revoked in ${this.recordedIn}. No credential was sent. The machine needs a new host key.`
      : `${shown}, not the one in ${this.recordedIn}. No credential was sent: someone may be posing as that machine. If it was reinstalled, the user should confirm the fingerprint there and replace that record.`
  }
}

const codeByStage = {
  shell: "SSH_EXEC_FAILED",
  upload: "SFTP_FAILED",
  task: "SCHEDULE_FAILED",
  start: "SSH_BOOTSTRAP_FAILED",
  channel: "CHANNEL_FAILED",
} as const

/** The helper could not be put on the machine or did not come up. The message holds the fix; `farhand doctor` says more. */
export class HelperStartFailed extends Schema.TaggedError<HelperStartFailed>()("HelperStartFailed", {
  host: Schema.String,
  stage: Schema.Literals(["shell", "upload", "task", "start", "channel"]),
  problem: Schema.String,
}) {
  readonly code = codeByStage[this.stage]
  override get message() {
    return `Cannot use the desktop of ${this.host}: ${this.problem}`
  }
}

/** The SSH user has no desktop session. Log on as that user at the machine or by Remote Desktop. */
export class NobodyLoggedOn extends Schema.TaggedError<NobodyLoggedOn>()("NobodyLoggedOn", { host: Schema.String }) {
  readonly code = "NOBODY_LOGGED_ON"
  override get message() {
    return `The SSH user is not logged on to the desktop of ${this.host}. Log on there as that same user, at the machine or by Remote Desktop, and try again.`
  }
}

/** AppLocker or WDAC keeps PowerShell from compiling the helper. An administrator must exempt it. */
export class PowerShellConstrained extends Schema.TaggedError<PowerShellConstrained>()("PowerShellConstrained", {
  host: Schema.String,
}) {
  readonly code = "POWERSHELL_CONSTRAINED"
  override get message() {
    return `PowerShell on ${this.host} runs in Constrained Language Mode, where the helper cannot be compiled. Ask its administrator to exempt this user or the helper's folder from the AppLocker or WDAC script rules.`
  }
}

/** The link broke, and nothing was changed. The next call connects again. */
export class ConnectionLost extends Schema.TaggedError<ConnectionLost>()("ConnectionLost", {
  host: Schema.String,
  reason: Schema.String,
}) {
  readonly code = "CONNECTION_LOST"
  override get message() {
    return `The link to ${this.host} broke (${this.reason}). Nothing was changed. The next call connects again.`
  }
}

/** A held key or button was released, because the link broke or five minutes passed without input. Press it again and repeat the input. */
export class HeldInputLost extends Schema.TaggedError<HeldInputLost>()("HeldInputLost", { host: Schema.String }) {
  readonly code = "HELD_INPUT_LOST"
  override get message() {
    return `The link to ${this.host} broke, or five minutes passed without input, which released the keys and buttons that were held down. This input was not sent. Press them again if it needs them.`
  }
}

/** The helper's answer does not follow the protocol. Run `farhand uninstall` and try again. */
export class BadHelperResponse extends Schema.TaggedError<BadHelperResponse>()("BadHelperResponse", {
  host: Schema.String,
  op: Schema.String,
}) {
  readonly code = "BAD_HELPER_RESPONSE"
  override get message() {
    return `The answer of ${this.host} to "${this.op}" cannot be read, so its outcome is unknown. Run "farhand uninstall" for that machine to get a fresh helper, and report this if it stays.`
  }
}

/** The relay or the agent would not pass a desktop request on, so nothing was done. The message holds the fix. */
export class RelayDesktopRefused extends Schema.TaggedError<RelayDesktopRefused>()("RelayDesktopRefused", {
  host: Schema.String,
  problem: Schema.String,
}) {
  readonly code = "RELAY_DESKTOP_REFUSED"
  override get message() {
    return `Cannot use the desktop of ${this.host} through the relay: ${this.problem}`
  }
}

/** The user has pressed Stop in `farhand watch`. Every change to that machine is refused until they lift it there. */
export class MachineStopped extends Schema.TaggedError<MachineStopped>()("MachineStopped", { host: Schema.String }) {
  readonly code = "MACHINE_STOPPED"
  override get message() {
    return `The user has stopped all actions on ${this.host}, so nothing more was sent. Do not try another way. Tell the user, who can lift the stop in "farhand watch".`
  }
}

export type ApprovalError = ApprovalDenied | ApprovalUnavailable

/** Why a choice of machine can be refused. */
export type ResolveError = NoTarget | UnknownHost | InvalidTarget | RelayDesktopRefused | ApprovalError

/** Why an SSH login can fail. The approval is that of an unknown host key. */
export type SshError = InvalidTarget | HostUnreachable | LoginRefused | HostKeyChanged | ApprovalError

/** Why there can be no link to a helper. */
export type LinkError = SshError | HelperStartFailed | NobodyLoggedOn | PowerShellConstrained | RelayDesktopRefused

/** What any request can fail with, whatever its operation. */
export type ConnectionError =
  | LinkError
  | UnknownHost
  | ConnectionLost
  | HeldInputLost
  | BadHelperResponse
  | MachineStopped
