import * as Schema from "effect/Schema"

/** What every error of ours offers: a tag and a code to route on, and a message with the next step. */
export interface FarhandError extends Error {
  readonly _tag: string
  readonly code: string
}

export class InvalidInput extends Schema.TaggedError<InvalidInput>()("InvalidInput", { problem: Schema.String }) {
  readonly code = "INVALID_INPUT"
  override get message() {
    return `Invalid arguments: ${this.problem}`
  }
}

export class InvalidConfig extends Schema.TaggedError<InvalidConfig>()("InvalidConfig", { problem: Schema.String }) {
  readonly code = "INVALID_CONFIG"
  override get message() {
    return `Invalid Farhand config: ${this.problem}`
  }
}

export class ApprovalDenied extends Schema.TaggedError<ApprovalDenied>()("ApprovalDenied", { reason: Schema.String }) {
  readonly code = "APPROVAL_DENIED"
  override get message() {
    return `Not approved, so nothing was done: ${this.reason}`
  }
}

export class ApprovalUnavailable extends Schema.TaggedError<ApprovalUnavailable>()("ApprovalUnavailable", {
  reason: Schema.String,
}) {
  readonly code = "APPROVAL_UNAVAILABLE"
  override get message() {
    return `This needs approval and nobody could be asked, so nothing was done: ${this.reason}`
  }
}

export class ReadOnlyMode extends Schema.TaggedError<ReadOnlyMode>()("ReadOnlyMode", { tool: Schema.String }) {
  readonly code = "READ_ONLY_MODE"
  override get message() {
    return `${this.tool} would change a machine and this conversation is read-only. Ask the user to switch the permission mode.`
  }
}

export class AuditUnwritable extends Schema.TaggedError<AuditUnwritable>()("AuditUnwritable", {
  path: Schema.String,
  reason: Schema.String,
}) {
  readonly code = "AUDIT_UNWRITABLE"
  override get message() {
    return `Nothing was done, because the audit log ${this.path} cannot be written (${this.reason}). Free some space or point FARHAND_HOME at a writable folder.`
  }
}

export class AttachmentFailed extends Schema.TaggedError<AttachmentFailed>()("AttachmentFailed", {
  problem: Schema.String,
}) {
  readonly code = "ATTACHMENT_FAILED"
  override get message() {
    return this.problem
  }
}
