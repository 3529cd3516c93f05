import * as Data from "effect/Data"
import * as Schema from "effect/Schema"
import type { Findings } from "./envelope.ts"

/** The agent cannot start or go on: it is not paired, was revoked, or its state folder is unusable. The message has the fix. */
export class AgentStopped extends Schema.TaggedError<AgentStopped>()("AgentStopped", { problem: Schema.String }) {
  readonly code = "AGENT_STOPPED"
  override get message() {
    return this.problem
  }
}

/** A machine would not run a command, most often because its allow-list lacks it. The run's report has the reason and the fix. */
export class OfferRefused extends Schema.TaggedError<OfferRefused>()("OfferRefused", {
  reason: Schema.String,
  problem: Schema.String,
}) {
  readonly code = "OFFER_REFUSED"
  override get message() {
    return this.problem
  }
}

/** A job ends here, before its command. */
export class NotRun extends Data.TaggedError("NotRun")<{ readonly findings: Findings }> {}
