import * as Effect from "effect/Effect"
import { passes } from "../../../domain/fleet/Report.ts"
import { askedAgain, earlierRun } from "../../../tools/fleet/run/earlierRun.ts"
import { stated } from "../../../tools/fleet/run/job.ts"
import { idOf } from "./operate.ts"
import type { RerunFlags } from "./runFlags.ts"
import { announce, runAndReport, variablesOf } from "./runOnFleet.ts"
import { print, withFleet } from "./withFleet.ts"

/** Runs what did not pass in a run again, on the project's files as they are now. */
export const rerun = Effect.fnUntraced(function* (flags: RerunFlags) {
  const rerun_of = yield* idOf(flags.run)
  const { run, aggregate } = yield* earlierRun(rerun_of)
  if (aggregate && passes(aggregate.status)) {
    const note = `Run ${rerun_of} passed, so nothing was run again.`
    return yield* print(flags, { ok: true, task_id: rerun_of, note }, note)
  }
  const env = yield* variablesOf(flags.env)
  const given = stated({ env, rerun_of, machines: flags.on, include: flags.include, retry: flags.retry })
  const input = yield* askedAgain(run, given)
  yield* announce(`Again, for what did not pass in ${rerun_of}`, input)
  yield* runAndReport(input, flags)
}, withFleet)
