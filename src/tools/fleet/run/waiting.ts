import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberHandle from "effect/FiberHandle"
import * as Latch from "effect/Latch"
import { clamp } from "effect/Number"
import * as Stream from "effect/Stream"
import type { Report } from "../../../domain/fleet/Report.ts"
import { progressText } from "../../../domain/fleet/reports/runPhrases.ts"
import type { Lease } from "../../../domain/fleet/wire/run.ts"
import { Caller } from "../../../services/Caller.ts"
import { LiveOutput } from "../../../services/fleet/LiveOutput.ts"
import { RelayClient, type RunUpdate } from "../../../services/fleet/RelayClient.ts"
import { fetchArtifacts } from "./artifacts.ts"
import { HINTS } from "./hints.ts"
import { bareOutcome, outcomeOf, type RunOutcome } from "./outcome.ts"

/** How long the relay may stay away: as long as the command may take, but time for a restart and no more than this. */
const AWAY_MS = { minimum: 15_000, maximum: 300_000 }

interface Waiting {
  readonly waitMs: number
  /** The run's own limit, where the caller knows it. */
  readonly timeoutMs?: number
  readonly split?: boolean
}

const stateWord = ({ state, outcome }: Lease) => {
  if (state !== "done") return state === "expired" ? "lost" : state
  return outcome === undefined || outcome === "ok" ? "finished" : outcome === "unverifiable" ? outcome : "failed"
}

const progressLine = (lease: Lease, split: boolean) =>
  `${lease.machine_name}${split ? ` #${lease.index}` : ""}${lease.retry ? `, try ${lease.retry + 1}` : ""}: ${stateWord(lease)}`

/** The longer a run lasts, the less often it says how far it is. */
const PROGRESS_PAUSE_MS = { minimum: 3000, maximum: 30_000 }

/** Follows a run to its verdict, for `waitMs` at most, or until the relay has been away too long. */
export const waitForVerdict = Effect.fnUntraced(function* (
  taskId: string,
  { timeoutMs = Infinity, split = false, ...asked }: Waiting,
) {
  const relay = yield* RelayClient
  const { progress, answerBy = Infinity } = yield* Caller
  const waitMs = Math.max(0, Math.min(asked.waitMs, answerBy - (yield* Clock.currentTimeMillis)))
  const showOutput = yield* LiveOutput
  const seen = { polls: 1, split, progressDueAt: 0, states: new Map<string, string>() }
  const last: { problem?: string | undefined; report?: Report } = {}
  const awayMs = clamp(timeoutMs, AWAY_MS)
  const awayTimer = yield* FiberHandle.make()
  const gaveUp = Latch.makeUnsafe()
  const trackAbsence = ({ type }: RunUpdate) =>
    type === "disconnected"
      ? FiberHandle.run(awayTimer, Effect.delay(gaveUp.open, awayMs), { onlyIfMissing: true })
      : FiberHandle.clear(awayTimer)

  const take = (update: RunUpdate): Effect.Effect<void> => {
    const wasAway = last.problem !== undefined
    last.problem = update.type === "disconnected" ? update.problem : undefined
    if (update.type === "output") return showOutput?.(update) ?? Effect.void
    if (update.type === "verdict") return Effect.sync(() => void (last.report = update.report))
    if (update.type === "disconnected") {
      seen.polls++
      return wasAway ? Effect.void : progress("The relay is away; the run goes on and so does the wait.")
    }
    if (update.type === "progress") {
      if (update.elapsed_ms < seen.progressDueAt) return Effect.void
      seen.progressDueAt = update.elapsed_ms + clamp(update.elapsed_ms / 10, PROGRESS_PAUSE_MS)
      return progress(`Progress: ${progressText(update)}.`)
    }
    const { lease } = update
    const key = `${lease.machine_id} ${lease.index} ${lease.attempt}`
    const changed = seen.states.get(key) !== lease.state
    seen.states.set(key, lease.state)
    seen.split ||= lease.index > 0 || lease.items !== undefined
    return changed && lease.state !== "offered" ? progress(progressLine(lease, seen.split)) : Effect.void
  }
  const updates = Stream.tap(relay.watch(taskId, { output: showOutput !== undefined }), trackAbsence)
  yield* Effect.timeoutOption(Effect.raceFirst(Stream.runForEach(updates, take), gaveUp.await), waitMs)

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
          note: gaveUp.isOpen()
            ? `The relay was away for ${awayMs} ms, so the wait ended; the run may not have.`
            : `The wait of ${waitMs} ms ran out; the run did not.`,
          hint: HINTS.wait.tool,
          ...(last.problem !== undefined && { last_error: last.problem }),
        }
  return result
}, Effect.scoped)
