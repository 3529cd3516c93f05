import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Report } from "../../../domain/fleet/Report.ts"
import type { Lease } from "../../../domain/fleet/wire/run.ts"
import { Caller } from "../../../services/Caller.ts"
import { LiveOutput } from "../../../services/fleet/LiveOutput.ts"
import { RelayClient, type RunUpdate } from "../../../services/fleet/RelayClient.ts"
import { fetchArtifacts } from "./artifacts.ts"
import { bareOutcome, outcomeOf, type RunOutcome } from "./outcome.ts"

export const WAIT_AGAIN = "Call w2m_wait with this task_id for the verdict, or w2m_cancel to stop it."

const progressLine = ({ machine_name, index, state }: Lease, split: boolean) =>
  `${machine_name}${split ? ` #${index}` : ""}: ${state === "done" ? "finished" : state === "expired" ? "lost" : state}`

/** Follows a run to its verdict, or for `waitMs`. */
export const waitForVerdict = Effect.fnUntraced(function* (taskId: string, waitMs: number, split = false) {
  const relay = yield* RelayClient
  const { progress } = yield* Caller
  const showOutput = yield* LiveOutput
  const seen = { polls: 1, split, states: new Map<string, string>() }
  const last: { problem?: string | undefined; report?: Report } = {}

  const take = (update: RunUpdate): Effect.Effect<void> => {
    const wasAway = last.problem !== undefined
    last.problem = update.type === "disconnected" ? update.problem : undefined
    if (update.type === "output") return showOutput?.(update) ?? Effect.void
    if (update.type === "verdict") return Effect.sync(() => void (last.report = update.report))
    if (update.type === "disconnected") {
      seen.polls++
      return wasAway ? Effect.void : progress("The relay is away; the run goes on and so does the wait.")
    }
    const { lease } = update
    const key = `${lease.machine_id} ${lease.index} ${lease.attempt}`
    const changed = seen.states.get(key) !== lease.state
    seen.states.set(key, lease.state)
    seen.split ||= lease.index > 0 || lease.items !== undefined
    return changed && lease.state !== "offered" ? progress(progressLine(lease, seen.split)) : Effect.void
  }
  yield* Effect.timeoutOption(
    Stream.runForEach(relay.watch(taskId, { output: showOutput !== undefined }), take),
    waitMs,
  )

  const report = last.report ?? (last.problem === undefined ? yield* relay.report(taskId) : undefined)
  const outcome = report ? outcomeOf(report) : bareOutcome(taskId, "timeout", "No verdict yet.")
  const result: RunOutcome =
    report && outcome.complete
      ? { ...outcome, polls: seen.polls, files: yield* fetchArtifacts(report) }
      : {
          ...outcome,
          polls: seen.polls,
          state: "timeout",
          last_state: "pending",
          note: `The wait of ${waitMs} ms ran out; the run did not.`,
          hint: WAIT_AGAIN,
          ...(last.problem !== undefined && { last_error: last.problem }),
        }
  return result
})
