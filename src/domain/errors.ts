import * as Schema from "effect/Schema"

/** What every error of ours offers: a tag and a code to route on, and a message with the next step. */
export interface FarhandError extends Error {
  readonly _tag: string
  readonly code: string
}

/** A tool's arguments do not fit its schema. The message names the key; correct it and call again. */
export class InvalidInput extends Schema.TaggedError<InvalidInput>()("InvalidInput", { problem: Schema.String }) {
  readonly code = "INVALID_INPUT"
  override get message() {
    return `Invalid arguments: ${this.problem}`
  }
}

/** The config cannot be read or has a bad value. The message names the key; correct it and save. */
export class InvalidConfig extends Schema.TaggedError<InvalidConfig>()("InvalidConfig", { problem: Schema.String }) {
  readonly code = "INVALID_CONFIG"
  override get message() {
    return `Invalid Farhand config: ${this.problem}`
  }
}

/** The person said no, or the harness refused without asking. Nothing was done. */
export class ApprovalDenied extends Schema.TaggedError<ApprovalDenied>()("ApprovalDenied", { reason: Schema.String }) {
  readonly code = "APPROVAL_DENIED"
  override get message() {
    return `Not approved, so nothing was done: ${this.reason}`
  }
}

/** A change needs approval and nobody can be asked. Run where someone can answer, or add an allow rule. */
export class ApprovalUnavailable extends Schema.TaggedError<ApprovalUnavailable>()("ApprovalUnavailable", {
  reason: Schema.String,
}) {
  readonly code = "APPROVAL_UNAVAILABLE"
  override get message() {
    return `This needs approval and nobody could be asked, so nothing was done: ${this.reason}`
  }
}

/** A change was asked for in DSH's `read-only` mode. Switch the permission mode. */
export class ReadOnlyMode extends Schema.TaggedError<ReadOnlyMode>()("ReadOnlyMode", { tool: Schema.String }) {
  readonly code = "READ_ONLY_MODE"
  override get message() {
    return `${this.tool} would change a machine and this conversation is read-only. Ask the user to switch the permission mode.`
  }
}

/** A change was refused because its audit record cannot be written. Free some space or move the state folder. */
export class AuditUnwritable extends Schema.TaggedError<AuditUnwritable>()("AuditUnwritable", {
  path: Schema.String,
  reason: Schema.String,
}) {
  readonly code = "AUDIT_UNWRITABLE"
  override get message() {
    return `Nothing was done, because the audit log ${this.path} cannot be written (${this.reason}). Free some space or point FARHAND_HOME at a writable folder.`
  }
}

/** An image or file could not be stored, or its id is unknown. Free some space, or fetch it again. */
export class AttachmentFailed extends Schema.TaggedError<AttachmentFailed>()("AttachmentFailed", {
  problem: Schema.String,
}) {
  readonly code = "ATTACHMENT_FAILED"
  override get message() {
    return this.problem
  }
}

/** Another DSH plugin already offers a tool of that name. Remove the plugin that Farhand replaces. */
export class ToolNameTaken extends Schema.TaggedError<ToolNameTaken>()("ToolNameTaken", { tool: Schema.String }) {
  readonly code = "TOOL_NAME_TAKEN"
  override get message() {
    return `Another plugin already offers the tool "${this.tool}". Remove the plugin that Farhand replaces with \`dsh plugin remove\`, then restart DSH.`
  }
}
