import * as Schema from "effect/Schema"
import type { MachineStopped } from "../desktop/connectionErrors.ts"

/** No relay is set, or its address cannot be used. Set `fleet.rabbitUrl`, or start `farhand relay` on this machine. */
export class RelayNotConfigured extends Schema.TaggedError<RelayNotConfigured>()("RelayNotConfigured", {
  problem: Schema.String,
}) {
  readonly code = "W2M_CONFIG"
  override get message() {
    return this.problem
  }
}

/** There is no operator token for the relay. Set `fleet.operatorToken` or `W2M_OPERATOR_TOKEN`. */
export class NoOperatorToken extends Schema.TaggedError<NoOperatorToken>()("NoOperatorToken", { url: Schema.String }) {
  readonly code = "W2M_NO_TOKEN"
  override get message() {
    return `No usable operator token for ${this.url}. Put the line in the relay's operator-token.txt into fleet.operatorToken or W2M_OPERATOR_TOKEN.`
  }
}

/** The relay did not answer, or what answered was no relay. Check that it runs and that `fleet.rabbitUrl` is right. */
export class RelayUnreachable extends Schema.TaggedError<RelayUnreachable>()("RelayUnreachable", {
  url: Schema.String,
  reason: Schema.String,
  /** It failed at a proxy, and `reason` says what to do. */
  atProxy: Schema.optionalKey(Schema.Boolean),
  /** A run that the relay may have accepted before it fell silent. */
  taskId: Schema.optionalKey(Schema.String),
}) {
  readonly code = "W2M_UNREACHABLE"
  override get message() {
    const doubt = this.taskId
      ? ` The run may have started as ${this.taskId}: look for it in the history before running it again.`
      : ""
    if (this.atProxy) return `The relay at ${this.url} was not reached: ${this.reason}.${doubt}`
    return `No answer from the relay at ${this.url} (${this.reason}). Check that it runs and that the address is right.${doubt}`
  }
}

/** The relay answered with an error, such as a wrong token or an unknown run. The message has its reason. */
export class RelayRefused extends Schema.TaggedError<RelayRefused>()("RelayRefused", {
  status: Schema.Int,
  reason: Schema.String,
  detail: Schema.String,
}) {
  readonly code = "W2M_RABBIT_REFUSED"
  override get message() {
    const hint = this.status === 401 ? " Check fleet.operatorToken or W2M_OPERATOR_TOKEN." : ""
    return `The relay refused (${this.reason}): ${this.detail}${hint}`
  }
}

export type RelayError = RelayNotConfigured | NoOperatorToken | RelayUnreachable | RelayRefused | MachineStopped

/** The arguments of a run do not fit together, so nothing ran. The message says which. */
export class InvalidRun extends Schema.TaggedError<InvalidRun>()("InvalidRun", {
  code: Schema.Literals(["W2M_INVALID_ARGV", "W2M_BAD_MODE", "W2M_BAD_INDEX", "W2M_WRITE_SCOPE"]),
  problem: Schema.String,
}) {
  override get message() {
    return `Nothing ran: ${this.problem}`
  }
}

/** No machine that the run wants is paired and online, so nothing ran. `w2m_devices` lists them. */
export class NoMachine extends Schema.TaggedError<NoMachine>()("NoMachine", { problem: Schema.String }) {
  readonly code = "NO_ONLINE_DEVICE"
  override get message() {
    return this.problem
  }
}
