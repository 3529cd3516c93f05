/** What a driver and the engine can report. An error crosses the wire as its `_tag` and fields, so each class is its own decoder. */
import * as Schema from "effect/Schema"

const detail = Schema.String

const staleCodes = {
  unknown: "UNKNOWN_OBSERVATION",
  expired: "EXPIRED",
  window: "STALE_IDENTITY",
  element: "STALE_TREE",
  pixels: "STALE_PIXELS",
  file: "STALE_FILE",
} as const

/** The window, element, pixels or file that an action rests on are no longer what was seen. Read them again. */
export class StaleObservation extends Schema.TaggedError<StaleObservation>()("StaleObservation", {
  reason: Schema.Literals(["unknown", "expired", "window", "element", "pixels", "file"]),
  detail,
  /** The window is gone, so it cannot be read again. */
  closed: Schema.optionalKey(Schema.Boolean),
}) {
  readonly code = staleCodes[this.reason]
  override get message() {
    if (this.reason === "file") return `Nothing was written: ${this.detail}. Pull it again, and make the edit there.`
    const next = this.closed ? "app_list shows what is open now." : "Read the window again and use the new observation."
    return `Refused, because the observation is stale: ${this.detail}. ${next}`
  }
}

/** Another process now owns the window that was observed. List the windows and read the right one. */
export class ProcessChanged extends Schema.TaggedError<ProcessChanged>()("ProcessChanged", { detail }) {
  readonly code = "PROCESS_CHANGED"
  override get message() {
    return `The window's process is not the one that was observed: ${this.detail}. List the windows and read the right one.`
  }
}

const lockAdvice = {
  locked: "The desktop is locked. Ask the user to unlock it.",
  disconnected:
    "The session is disconnected, or its Remote Desktop window is minimised. Ask the user to reconnect or restore it.",
  secure: "A UAC prompt or the Ctrl+Alt+Del screen is showing, which no program can reach. Ask the user to answer it.",
} as const

/** The desktop is locked, disconnected or showing a UAC prompt. The person at the machine must clear that. */
export class DesktopLocked extends Schema.TaggedError<DesktopLocked>()("DesktopLocked", {
  reason: Schema.Literals(["locked", "disconnected", "secure"]),
}) {
  readonly code = "DESKTOP_LOCKED"
  override get message() {
    return lockAdvice[this.reason]
  }
}

/** The app runs with more rights than the helper, so Windows would discard the input. Restart it normally or set `ssh.elevated`. */
export class ElevatedTarget extends Schema.TaggedError<ElevatedTarget>()("ElevatedTarget", { detail }) {
  readonly code = "ELEVATED_TARGET"
  override get message() {
    return `${this.detail} runs elevated and the helper does not, so Windows blocks access to it. Start the app without "Run as administrator", or set ssh.elevated: true.`
  }
}

/** The app does not answer window messages. Wait for it, or end its process. */
export class AppHung extends Schema.TaggedError<AppHung>()("AppHung", { detail }) {
  readonly code = "APP_HUNG"
  override get message() {
    return `${this.detail} is not responding. Wait and try again, or end its process.`
  }
}

const lookAdvice = {
  window: "List the windows to see what is open.",
  element: "Read the window to see what it holds.",
  display: "List the displays to see their indexes.",
  app: "Give its name in the system's app menu, a program on the search path, or a full path.",
  process: "List the processes to see what is running.",
  file: "List its folder to check the name.",
} as const

/** No window, element, display, app, process or file matches. List or read again to find its name. */
export class NotFound extends Schema.TaggedError<NotFound>()("NotFound", {
  reason: Schema.Literals(["window", "element", "display", "app", "process", "file"]),
  detail,
}) {
  readonly code = "NOT_FOUND"
  override get message() {
    return `No ${this.reason} matches ${this.detail}. ${lookAdvice[this.reason]}`
  }
}

/** Several windows, elements or apps match. Pick one of those listed. */
export class Ambiguous extends Schema.TaggedError<Ambiguous>()("Ambiguous", {
  detail,
  /** The first 20. `key` is an element's key, a window's id or an app's id. */
  matches: Schema.Array(Schema.Struct({ key: Schema.String, description: Schema.String })),
}) {
  readonly code = "AMBIGUOUS"
  override get message() {
    const list = this.matches.map((match) => match.description).join("; ")
    return `More than one match for ${this.detail}: ${list}. Name one by its id, or narrow the search.`
  }
}

/** The target cannot do what was asked: it lacks the pattern, or is disabled, read-only or out of reach. The message says what can. */
export class Unsupported extends Schema.TaggedError<Unsupported>()("Unsupported", { detail }) {
  readonly code = "UNSUPPORTED"
  override get message() {
    return this.detail
  }
}

/** The action is known not to work in the background. Allow real input when asked, or with `focusFallback` or `allowHardwareInput`. */
export class NeedsRealInput extends Schema.TaggedError<NeedsRealInput>()("NeedsRealInput", { detail }) {
  readonly code = "NEEDS_REAL_INPUT"
  override get message() {
    return `Nothing was sent: ${this.detail}. This needs the real keyboard or mouse, which was not allowed. The user can allow it when asked, or by app_grant or an allow rule with realInput, or focusFallback: allow. invoke needs none, but passes by the app's mouse and key handlers.`
  }
}

/** Input was held back: it would have reached another window, or mixed with a script or a held key. Clear the way, or wait, and try again. */
export class InputBlocked extends Schema.TaggedError<InputBlocked>()("InputBlocked", {
  detail,
  /** Another conversation has the turn, this one holds a key down, or the keys that it held have been released. */
  reason: Schema.optionalKey(Schema.Literals(["busy", "held", "released"])),
}) {
  readonly code = "INPUT_BLOCKED"
  override get message() {
    if (this.reason === "busy")
      return `Nothing was sent: ${this.detail} on that desktop. Try again when it has finished.`
    if (this.reason === "held")
      return `Nothing was sent: ${this.detail}. Call vimina_keyUp, vimina_mouseUp or vimina_vmaStop first.`
    return `Real input was held back: ${this.detail}. Take a screenshot of the screen to see what is in the way.`
  }
}

/** The action was sent, but reading back shows another result. Read the window before trying again. */
export class NotApplied extends Schema.TaggedError<NotApplied>()("NotApplied", { detail }) {
  readonly code = "NOT_APPLIED"
  override get message() {
    return `The action did not have the intended result: ${this.detail}. Read the window before trying again.`
  }
}

/** UI Automation failed or hung on this window while `accessibility` is `uia`. Use `auto` or `win32`. */
export class UiaFailed extends Schema.TaggedError<UiaFailed>()("UiaFailed", { detail }) {
  readonly code = "UIA_FAILED"
  override get message() {
    return `UI Automation failed: ${this.detail}. Set accessibility to auto or win32, or work from a screenshot.`
  }
}

/** A file is over the transfer limit. Raise `maxFilesystemTransferBytes`. */
export class FileTooLarge extends Schema.TaggedError<FileTooLarge>()("FileTooLarge", {
  path: Schema.String,
  sizeBytes: Schema.Finite,
  maxBytes: Schema.Finite,
}) {
  readonly code = "FILE_TOO_LARGE"
  override get message() {
    return `${this.path} is ${this.sizeBytes} bytes, over the limit of ${this.maxBytes}. Raise maxFilesystemTransferBytes, or split the file.`
  }
}

/** The operation passed its deadline on Windows. Look at the window before repeating an action; raise `helperTimeoutMs` if it is just slow. */
export class HelperTimeout extends Schema.TaggedError<HelperTimeout>()("HelperTimeout", { detail }) {
  readonly code = "HELPER_TIMEOUT"
  override get message() {
    return `Timed out: ${this.detail}. Try again, or raise helperTimeoutMs.`
  }
}

/** An action may or may not have happened, and was not repeated. Look before trying it again. */
export class UnknownOutcome extends Schema.TaggedError<UnknownOutcome>()("UnknownOutcome", { detail }) {
  readonly code = "UNKNOWN_OUTCOME"
  override get message() {
    return `The action may or may not have happened: ${this.detail}. It was not repeated. Check its effect before trying again.`
  }
}

/** Windows refused an operation for a reason of its own, such as a denied file or a busy clipboard. The message quotes it. */
export class HelperFailed extends Schema.TaggedError<HelperFailed>()("HelperFailed", { detail }) {
  readonly code = "HELPER_ERROR"
  override get message() {
    return this.detail
  }
}
