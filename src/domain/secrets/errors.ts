import * as Schema from "effect/Schema"

/** The text holds `[redacted]` where no secret can be put back. Leave that line as it was read, or remove it. */
export class SecretWouldBeLost extends Schema.TaggedError<SecretWouldBeLost>()("SecretWouldBeLost", {
  line: Schema.Natural,
  reason: Schema.Literals(["elsewhere", "changed", "ambiguous", "exposed"]),
}) {
  readonly code = "SECRET_WOULD_BE_LOST"
  override get message() {
    const why = {
      elsewhere:
        "A secret goes back only into the field or file that it came from, and this one holds none. Leave that line out, or ask the user to fill it in.",
      changed:
        "A secret goes back only into a line that is otherwise exactly as it now reads. Read the text again and leave that line as it is.",
      ambiguous:
        "Several lines read the same and hide different secrets. Keep all of them, and move no line in the same edit.",
      exposed: "This edit would uncover the secret. Leave the line before it as it is.",
    }[this.reason]
    return `Nothing was written: line ${this.line} holds [redacted], which stands for a hidden secret. ${why}`
  }
}

/** A named secret is unknown, has no value, or is not for this machine or program. Check `secrets` in the config. */
export class SecretUnavailable extends Schema.TaggedError<SecretUnavailable>()("SecretUnavailable", {
  secret: Schema.String,
  problem: Schema.String,
}) {
  readonly code = "SECRET_UNAVAILABLE"
  override get message() {
    return `Nothing was typed: the secret "${this.secret}" ${this.problem}`
  }
}
