import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Latch from "effect/Latch"
import { canShareWorkTree } from "../../../domain/fleet/agent/command.ts"
import {
  CANCELLED_EARLY,
  envelopeFor,
  type Findings,
  merged,
  SHRINKING_STEPS,
} from "../../../domain/fleet/agent/envelope.ts"
import { leaseKey, type SpoolEntry } from "../../../domain/fleet/agent/stored.ts"
import type { LinkFailure } from "../../../domain/fleet/LinkFailure.ts"
import type { CompleteEnvelope } from "../../../domain/fleet/wire/envelope.ts"
import type { Phase } from "../../../domain/fleet/wire/run.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import { redactArgv } from "../../../domain/secrets/redact.ts"
import { AgentMachine } from "../../../services/fleet/agent/AgentMachine.ts"
import { RelayLink } from "../../../services/fleet/agent/RelayLink.ts"
import { Spool } from "../../../services/fleet/agent/Spool.ts"
import { WorkTrees } from "../../../services/fleet/agent/WorkTrees.ts"
import { backoff, insist, isFinal } from "../client/retry.ts"
import { makeExecute } from "./execute.ts"
import { liveOutput } from "./liveOutput.ts"
import { killTree } from "./processTree.ts"

interface Lease {
  readonly offer: Offer
  readonly turn: Latch.Latch
  readonly cancelled: Latch.Latch
  stage: "waiting" | "running" | "reporting"
}

const PHASES = { waiting: "preparing", running: "running", reporting: "finalizing" } as const

/** The spool keeps the argv with its secrets hidden, so its hash cannot be worked out again. */
const lost = ({ command_hash }: Offer): Findings => ({
  status: "lost",
  ...(command_hash && { command_hash }),
  message:
    "The agent was stopped after the command had started. It may have run, in part or whole, and was not run again.",
})

/** An agent's leases, from offer to delivered result. Runs take turns in order of arrival, as they share a work tree. */
export const makeJobs = Effect.gen(function* () {
  const { config, profile, log } = yield* AgentMachine
  const link = yield* RelayLink
  const spool = yield* Spool
  const workTrees = yield* WorkTrees
  const execute = yield* makeExecute
  const leases = new Map<string, Lease>()
  const answeredOne = Latch.makeUnsafe()
  const offeredOne = Latch.makeUnsafe()
  let startedLately = false

  const inStage = (stage: Lease["stage"]) => [...leases.values()].filter((lease) => lease.stage === stage)

  const giveTurns = () => {
    const running = inStage("running")
    for (const next of inStage("waiting")) {
      const joins =
        running[0]?.offer.task_id === next.offer.task_id &&
        running.length < config.slots &&
        canShareWorkTree(next.offer)
      if (running.length > 0 && !joins) return
      next.stage = "running"
      startedLately = true
      running.push(next)
      next.turn.openUnsafe()
    }
  }

  const beat = ({ offer: { task_id, machine_id, index, attempt }, cancelled }: Lease, phase: typeof Phase.Type) =>
    link.heartbeat({ task_id, machine_id, index, attempt, phase, progress: 0 }).pipe(
      Effect.catch((error) => (isFinal(error) ? Effect.succeed(false) : Effect.fail(error))),
      Effect.flatMap((wanted) => (wanted ? Effect.void : cancelled.open)),
    )

  const postFitting = (envelope: CompleteEnvelope, step = 0): Effect.Effect<void, LinkFailure> =>
    Effect.catchIf(
      link.sendResult(envelope),
      ({ status }) => status === 413 && step < SHRINKING_STEPS.length,
      () => postFitting(SHRINKING_STEPS[step]!(envelope), step + 1),
    )

  const deliver = (offer: Offer, envelope: CompleteEnvelope) =>
    postFitting(envelope).pipe(
      Effect.retry({ while: (error) => !isFinal(error) || error.status === 401, schedule: backoff }),
      Effect.catch((error) =>
        Effect.sync(() => log(`The relay did not take the result of ${offer.task_id}: ${error.message}`)),
      ),
      Effect.andThen(Effect.ignore(spool.sent(offer))),
    )

  const conclude = Effect.fnUntraced(function* (offer: Offer, findings: Findings) {
    const envelope = envelopeFor(offer, profile, merged(findings, yield* workTrees.afterRun(offer)))
    yield* Effect.catch(spool.finished(offer, envelope), (error) => Effect.sync(() => log(error.message)))
    log(`${offer.task_id} #${offer.index}: ${envelope.status}${envelope.message ? `. ${envelope.message}` : ""}`)
    return envelope
  })

  const work = Effect.fnUntraced(function* (lease: Lease) {
    const { offer, turn, cancelled } = lease
    lease.stage = "waiting"
    giveTurns()
    yield* Effect.raceFirst(turn.await, cancelled.await)
    if (cancelled.isOpen()) return CANCELLED_EARLY
    log(`${offer.task_id} #${offer.index}: ${JSON.stringify(redactArgv(offer.command_argv)).slice(0, 300)}`)
    // An offer may have waited through a night's sleep, so nothing starts until the relay says that it still stands.
    const confirmed = Latch.makeUnsafe()
    yield* Effect.forkChild(
      Effect.andThen(
        insist(beat(lease, "preparing")),
        Effect.suspend(() => (cancelled.isOpen() ? Effect.void : confirmed.open)),
      ),
    )
    const live = yield* liveOutput(link, offer)
    const job = {
      offer,
      marker: randomUUID(),
      cancelled: cancelled.await,
      confirmed: confirmed.await,
      onOutput: live.write,
    }
    return yield* Effect.tap(execute(job), live.end)
  })

  const envelopeAfter = (lease: Lease, entry: SpoolEntry | "unreadable" | undefined) => {
    if (entry === "unreadable") return conclude(lease.offer, lost(lease.offer))
    if (entry?.step === "finished") return Effect.succeed(entry.envelope)
    const findings = entry?.step === "started" ? Effect.succeed(lost(lease.offer)) : work(lease)
    return Effect.flatMap(findings, (found) => conclude(lease.offer, found))
  }

  const handle = Effect.fnUntraced(function* (lease: Lease) {
    const entry = yield* Effect.orElseSucceed(spool.find(lease.offer), () => "unreadable" as const)
    const envelope = yield* envelopeAfter(lease, entry)
    lease.stage = "reporting"
    giveTurns()
    yield* deliver(lease.offer, envelope)
    leases.delete(leaseKey(lease.offer))
  })

  // Added before the jobs' fibers, so it runs after they have ended: the run need not wait for their leases to expire.
  yield* Effect.addFinalizer(() =>
    Effect.gen(function* () {
      for (const { entry } of yield* spool.unsent) {
        if (entry === undefined || entry.step === "accepted") continue
        yield* postFitting(entry.step === "finished" ? entry.envelope : yield* conclude(entry.offer, lost(entry.offer)))
        yield* spool.sent(entry.offer)
      }
    }).pipe(Effect.interruptible, Effect.timeout("2 seconds"), Effect.ignore),
  )
  const fork = yield* FiberSet.makeRuntime()

  const accept = (offer: Offer, then: Effect.Effect<unknown> = Effect.void) => {
    if (leases.has(leaseKey(offer))) return
    const lease: Lease = { offer, turn: Latch.makeUnsafe(), cancelled: Latch.makeUnsafe(), stage: "reporting" }
    leases.set(leaseKey(offer), lease)
    fork(Effect.andThen(handle(lease), then))
  }

  const unsent = yield* spool.unsent
  for (const { file, entry } of unsent) {
    if (entry === undefined) log(`${file} is damaged or from a later release, and was left as it is.`)
    else if (entry.step === "started") yield* killTree(entry.marker)
  }

  return {
    /** Takes up what the last agent in this state folder left unfinished. */
    resume: () => unsent.splice(0).forEach(({ entry }) => entry && accept(entry.offer)),
    offer: (offer: Offer) => {
      if (leases.has(leaseKey(offer)) || (config.once && offeredOne.isOpen())) return
      offeredOne.openUnsafe()
      accept(offer, answeredOne.open)
    },
    refuseUnreadable: ({ task_id, index, attempt }: Pick<Offer, "task_id" | "index" | "attempt">) => {
      const message = "The agent cannot read this offer. It may be from a later release: update the agent."
      log(`${task_id}: ${message}`)
      const lease = { task_id, index, attempt, machine_id: link.machineId() }
      fork(Effect.ignore(link.sendResult({ ...lease, status: "refused", refusal_reason: "OFFER_UNREADABLE", message })))
    },
    cancel: (taskId: string) => {
      for (const { offer, cancelled } of leases.values()) if (offer.task_id === taskId) cancelled.openUnsafe()
    },
    /** A large result may be long on its way. A W2M relay also lets an offer expire that waits without heartbeats. */
    heartbeats: (alsoWaiting: boolean) =>
      Effect.forEach(
        [...leases.values()].filter(({ stage }) => alsoWaiting || stage !== "waiting"),
        (lease) => Effect.ignore(beat(lease, PHASES[lease.stage])),
        { concurrency: 8, discard: true },
      ),
    wasBusy: () => {
      const busy = startedLately || inStage("running").length > 0
      startedLately = false
      return busy
    },
    offeredOne: offeredOne.await,
    answeredOne: answeredOne.await,
  }
})
