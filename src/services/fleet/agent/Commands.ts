import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Findings } from "../../../domain/fleet/agent/envelope.ts"
import type { AgentStopped, OfferRefused } from "../../../domain/fleet/agent/errors.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import type { Job } from "./Job.ts"

/** The one way by which a run's argv comes to run. It is no sandbox: an admitted command has all the user's rights. */
export class Commands extends Context.Service<
  Commands,
  {
    /** Refuses, before any files are fetched, what `run` is sure to refuse. Give `offer` with its own command. */
    readonly check: (argv: ReadonlyArray<string>, offer?: Offer) => Effect.Effect<void, OfferRefused>
    /**
     * Runs a setup step, or the offer's own `command_argv` with its placeholders filled in, if the allow-list admits
     * it and the relay still wants it. Its output comes with secrets hidden.
     */
    readonly run: (
      job: Job,
      argv: ReadonlyArray<string>,
      where: { readonly project: string; readonly cwd: string },
    ) => Effect.Effect<Findings, OfferRefused | AgentStopped>
  }
>()("dsh-farhand/Commands") {}
