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

/** A call to the relay failed. Status 0: there was no answer. */
export class LinkFailure extends Data.TaggedError("LinkFailure")<{
  readonly status: number
  readonly code: string
  readonly message: string
}> {
  /** The relay is down or busy. */
  get isPassing() {
    return [0, 408, 429].includes(this.status) || (this.status >= 500 && this.status !== 507)
  }

  /** The relay itself said no. A proxy whose relay is down may answer 404, which must end no job and drop no result. */
  get isFinal() {
    return this.status === 413 || (!this.isPassing && this.code !== "HTTP")
  }
}
