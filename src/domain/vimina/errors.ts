import * as Schema from "effect/Schema"
import { shortened } from "../shortened.ts"
import { untrusted } from "../untrusted.ts"

const LOG_TAIL = 20
const VARIABLES_SHOWN = 1000

const withLog = (text: string, log: ReadonlyArray<string>) =>
  log.length === 0 ? text : `${text}\nThe end of its log:\n${untrusted(log.slice(-LOG_TAIL).join("\n"))}`

/** A VMA script does not parse, so none of it ran. Correct the line and column named. */
export class ScriptSyntaxError extends Schema.TaggedError<ScriptSyntaxError>()("ScriptSyntaxError", {
  line: Schema.Int,
  column: Schema.Int,
  problem: Schema.String,
}) {
  readonly code = "VMA_SYNTAX"
  override get message() {
    return `Line ${this.line}, column ${this.column}: ${this.problem} Nothing was run.`
  }
}

/** A VMA script met an error or a limit, and what it did before that stays done. Look at the window before running it again. */
export class ScriptFailed extends Schema.TaggedError<ScriptFailed>()("ScriptFailed", {
  /** Vimina.exe gives no position of its own. */
  line: Schema.optionalKey(Schema.Int),
  column: Schema.optionalKey(Schema.Int),
  problem: Schema.String,
  log: Schema.Array(Schema.String),
  variables: Schema.optionalKey(Schema.Record(Schema.String, Schema.Json)),
}) {
  readonly code = "VMA_FAILED"
  override get message() {
    const place = this.line === undefined ? "" : `Line ${this.line}, column ${this.column}: `
    const text = withLog(`${place}${this.problem} The script ended there; what it did before stays done.`, this.log)
    if (Object.keys(this.variables ?? {}).length === 0) return text
    return `${text}\nIts variables:\n${untrusted(shortened(JSON.stringify(this.variables), VARIABLES_SHOWN))}`
  }
}

/** A VMA script was stopped before its end. Look at the window to see how far it came. */
export class ScriptStopped extends Schema.TaggedError<ScriptStopped>()("ScriptStopped", {
  log: Schema.Array(Schema.String),
}) {
  readonly code = "VMA_STOPPED"
  override get message() {
    return withLog("The script was stopped before its end; what it did until then stays done.", this.log)
  }
}

/** A script is already running on that machine, which has one mouse and keyboard. Wait for it, or stop it. */
export class ScriptRunning extends Schema.TaggedError<ScriptRunning>()("ScriptRunning", { machine: Schema.String }) {
  readonly code = "VMA_BUSY"
  override get message() {
    return `A script is running on ${this.machine}, so nothing was done. Wait for it, or call vimina_vmaStop in the conversation that started it.`
  }
}

/** The conversation's latest scan has no control with that label or name. Scan again and take a label from the result. */
export class UnknownLabel extends Schema.TaggedError<UnknownLabel>()("UnknownLabel", {
  label: Schema.String,
  detail: Schema.String,
}) {
  readonly code = "UNKNOWN_LABEL"
  override get message() {
    return `Cannot use ${JSON.stringify(this.label)}: ${this.detail}. Scan the window and take a label from that result.`
  }
}

/** The window ignores background clicks, as Chromium pages do. Click it with the real mouse. */
export class BackendClickRefused extends Schema.TaggedError<BackendClickRefused>()("BackendClickRefused", {
  detail: Schema.String,
}) {
  readonly code = "BACKEND_CLICK_REFUSED"
  override get message() {
    return `No click was sent: ${this.detail}. Leave out backend to use the real mouse.`
  }
}

/** Vimina.exe is not where the config or the usual folders say. Set `vimina.exePath`, or use the `builtin` engine. */
export class ViminaNotFound extends Schema.TaggedError<ViminaNotFound>()("ViminaNotFound", { detail: Schema.String }) {
  readonly code = "VIMINA_NOT_FOUND"
  override get message() {
    return `${this.detail}. Set vimina.exePath or VIMINA_EXE to its absolute path, or set vimina.engine: builtin, which needs no Vimina.exe.`
  }
}

/** The system refused to start Vimina.exe, often because of a sandbox. Allow it there, or use the `builtin` engine. */
export class ViminaStartRefused extends Schema.TaggedError<ViminaStartRefused>()("ViminaStartRefused", {
  path: Schema.String,
  /** The system's error code. */
  reason: Schema.String,
}) {
  readonly code = "VIMINA_START_REFUSED"
  override get message() {
    const next =
      this.reason === "EPERM"
        ? "A sandbox or security product forbids starting it with pipes. Run the harness outside that sandbox or allow the program there"
        : "Check that it is a program which this user may run on this system"
    return `Cannot start ${this.path} (${this.reason}). ${next}, or set vimina.engine: builtin.`
  }
}

/** Vimina.exe started but did not answer, as every public build does, since none has `serve`. Use the `builtin` engine. */
export class ViminaCannotServe extends Schema.TaggedError<ViminaCannotServe>()("ViminaCannotServe", {
  path: Schema.String,
  reason: Schema.Literals(["silent", "exited"]),
}) {
  readonly code = "VIMINA_CANNOT_SERVE"
  override get message() {
    const seen =
      this.reason === "silent"
        ? "gave no answer within vimina.startTimeoutMs, so it was ended: a build without serve opens an unauthenticated port on every interface"
        : "quit without answering, as it does when Vimina is already running"
    return `"${this.path} serve" ${seen}. No public Vimina build has serve. Set vimina.engine: builtin, which offers the same tools.`
  }
}

/** Vimina.exe crashed, or was ended for passing `vimina.timeoutMs`. The next call starts it again; check the effect of an action first. */
export class ViminaLost extends Schema.TaggedError<ViminaLost>()("ViminaLost", {
  reason: Schema.Literals(["timeout", "exited"]),
  detail: Schema.String,
}) {
  readonly code = this.reason === "timeout" ? "VIMINA_TIMEOUT" : "VIMINA_EXITED"
  override get message() {
    return `Vimina ${this.detail}. An action may or may not have happened, so look before repeating it. The next call starts Vimina again.`
  }
}

/** Vimina.exe reported a failure, or sent a reply that cannot be read. The message quotes it. */
export class ViminaFailed extends Schema.TaggedError<ViminaFailed>()("ViminaFailed", {
  method: Schema.String,
  detail: Schema.String,
}) {
  readonly code = "VIMINA_FAILED"
  override get message() {
    return `Vimina's ${this.method} failed. Scan the window to see its state. The reason given:\n${untrusted(this.detail)}`
  }
}

/** What any request to Vimina.exe can fail with. */
export type ViminaProcessError =
  | ViminaNotFound
  | ViminaStartRefused
  | ViminaCannotServe
  | ViminaLost
  | ViminaFailed
  | ScriptRunning
