import * as Schema from "effect/Schema"

/** A call passed `hardware: true` while `allowHardwareInput` is off. Turn it on, or leave `hardware` out. */
export class HardwareInputDisabled extends Schema.TaggedError<HardwareInputDisabled>()("HardwareInputDisabled", {}) {
  readonly code = "HARDWARE_INPUT_DISABLED"
  override get message() {
    return "Nothing was sent: hardware: true takes over the real mouse and keyboard, which the config does not allow. Leave it out, or ask the user to set allowHardwareInput: true."
  }
}

/** `powershell` was called while `enablePowerShellTool` is off. Turn it on. */
export class PowerShellDisabled extends Schema.TaggedError<PowerShellDisabled>()("PowerShellDisabled", {}) {
  readonly code = "POWERSHELL_DISABLED"
  override get message() {
    return "Nothing was run: the powershell tool is off. The user can set enablePowerShellTool: true."
  }
}

/** `farhand watch` could not open its port or write to the state folder. The message says which. */
export class WatchFailed extends Schema.TaggedError<WatchFailed>()("WatchFailed", { problem: Schema.String }) {
  readonly code = "WATCH_FAILED"
  override get message() {
    return `Cannot watch: ${this.problem}.`
  }
}
