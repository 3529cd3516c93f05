import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Findings } from "../../../domain/fleet/agent/envelope.ts"
import type { AgentStopped, OfferRefused } from "../../../domain/fleet/agent/errors.ts"
import type { Job } from "./Job.ts"

/** The one way by which a run's argv comes to run. It is no sandbox: an admitted command has all the user's rights. */
export class Commands extends Context.Service<
  Commands,
  {
    /** Refuses, before any files are fetched, what `run` is sure to refuse. */
    readonly check: (argv: ReadonlyArray<string>, job?: Job) => Effect.Effect<void, OfferRefused>
    /** Runs it if the allow-list admits it and the relay still wants it. Its output comes with secrets hidden. */
    readonly run: (
      job: Job,
      argv: ReadonlyArray<string>,
      where: { readonly project: string; readonly cwd: string },
    ) => Effect.Effect<Findings, OfferRefused | AgentStopped>
  }
>()("dsh-farhand/Commands") {}
