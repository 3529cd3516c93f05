import * as Effect from "effect/Effect"
import { sliceVariables } from "../../../domain/fleet/agent/command.ts"
import type { Findings } from "../../../domain/fleet/agent/envelope.ts"
import { admit } from "./admit.ts"
import { runCommand } from "./runCommand.ts"
import type { Job, Worker } from "./Worker.ts"

export const CANCELLED_EARLY: Findings = { status: "cancelled", message: "It was cancelled before it started." }

/** The one way by which an offer's argv comes to run: admitted, still wanted, and spooled first. */
export const launch = Effect.fnUntraced(function* (
  worker: Worker,
  job: Job,
  argv: ReadonlyArray<string>,
  project: string,
  cwd: string,
) {
  const { offer, marker, cancelled, onOutput } = job
  const admitted = yield* admit(worker.allow, argv, { project, cwd, env: worker.env })
  const wanted = yield* Effect.raceFirst(Effect.as(cancelled, false), Effect.as(job.confirmed, true))
  if (!wanted) return CANCELLED_EARLY
  yield* worker.spool.started(offer, marker)
  return yield* runCommand({
    ...admitted,
    cwd,
    env: { ...worker.env, ...sliceVariables(offer, worker.profile.machine_name) },
    timeoutMs: offer.timeout_ms,
    encoding: worker.config.encoding,
    policy: offer.compare_policy,
    marker,
    cancelled,
    onOutput,
  })
})
