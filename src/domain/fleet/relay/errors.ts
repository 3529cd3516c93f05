import * as Schema from "effect/Schema"

/** The relay could not open its port, state folder, certificate or database. The message says which, and the fix. */
export class RelayCannotStart extends Schema.TaggedError<RelayCannotStart>()("RelayCannotStart", {
  problem: Schema.String,
}) {
  readonly code = "RELAY_CANNOT_START"
  override get message() {
    return `The relay cannot start: ${this.problem}`
  }
}
