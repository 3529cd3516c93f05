import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Latch from "effect/Latch"
import * as Schema from "effect/Schema"
import { canShareWorkTree } from "../../../domain/fleet/agent/command.ts"
import { envelopeFor, type Findings, shrunk } from "../../../domain/fleet/agent/envelope.ts"
import type { CompleteEnvelope } from "../../../domain/fleet/wire/envelope.ts"
import { HeartbeatReply } from "../../../domain/fleet/wire/messages.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import { withoutSecrets } from "../../../domain/fleet/wording.ts"
import { execute } from "./execute.ts"
import { CANCELLED_EARLY } from "./launch.ts"
import { liveOutput } from "./liveOutput.ts"
import { killTree } from "./processTree.ts"
import { backoff, insist, isFinal } from "./relayLink.ts"
import { type Entry, leaseKey } from "./spool.ts"
import type { Worker } from "./Worker.ts"
import { workspaces } from "./workspace.ts"

interface Lease {
  readonly offer: Offer
  readonly turn: Latch.Latch
  readonly cancelled: Latch.Latch
  stage: "waiting" | "running" | "reporting"
}

const PHASES = { waiting: "preparing", running: "running", reporting: "finalizing" }

const LOST: Findings = {
  status: "lost",
  message:
    "The agent was stopped after the command had started. It may have run, in part or whole, and was not run again.",
}

/** An agent's leases, from offer to delivered result. Runs take turns in order of arrival, as they share a work tree. */
export const makeJobs = Effect.fnUntraced(function* (worker: Worker) {
  const { link, spool, config, log } = worker
  const leases = new Map<string, Lease>()
  const enter = workspaces(worker)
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

  const beat = ({ offer: { task_id, machine_id, index, attempt }, cancelled }: Lease, phase: string) =>
    link.post("/v1/heartbeat", { task_id, machine_id, index, attempt, phase, progress: 0 }, HeartbeatReply).pipe(
      Effect.map((reply) => reply.cancel),
      Effect.catchIf(isFinal, () => Effect.succeed(true)),
      Effect.flatMap((cancel) => (cancel ? cancelled.open : Effect.void)),
    )

  const post = (envelope: CompleteEnvelope) => link.post("/v1/result", envelope, Schema.Unknown)
  const postFitting = (envelope: CompleteEnvelope) =>
    Effect.catchIf(
      post(envelope),
      ({ status }) => status === 413,
      () => post(shrunk(envelope)),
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
    const haves = offer.sync && config.acceptSync && { sync_has: yield* worker.sync.haves }
    const envelope = envelopeFor(offer, worker.profile, { ...findings, ...haves })
    yield* Effect.catch(spool.finished(offer, envelope), (error) => Effect.sync(() => log(error.message)))
    log(`${offer.task_id} #${offer.index}: ${findings.status}${findings.message ? `. ${findings.message}` : ""}`)
    return envelope
  })

  const work = Effect.fnUntraced(function* (lease: Lease) {
    const { offer, turn, cancelled } = lease
    lease.stage = "waiting"
    giveTurns()
    yield* Effect.raceFirst(turn.await, cancelled.await)
    if (cancelled.isOpen()) return CANCELLED_EARLY
    log(`${offer.task_id} #${offer.index}: ${JSON.stringify(withoutSecrets(offer.command_argv)).slice(0, 300)}`)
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
    return yield* Effect.tap(execute(worker, enter, job), live.end)
  })

  const envelopeAfter = (lease: Lease, entry: Entry | "unreadable" | undefined) => {
    if (entry === "unreadable") return conclude(lease.offer, LOST)
    if (entry?.step === "finished") return Effect.succeed(entry.envelope)
    const findings = entry?.step === "started" ? Effect.succeed(LOST) : work(lease)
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
        yield* postFitting(entry.step === "finished" ? entry.envelope : yield* conclude(entry.offer, LOST))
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
    else if (entry.step === "started") yield* Effect.promise(() => killTree(entry.marker))
  }

  return {
    /** Takes up what the last agent in this state folder left unfinished. */
    resume: () => unsent.splice(0).forEach(({ entry }) => entry && accept(entry.offer)),
    offer: (offer: Offer) => {
      if (leases.has(leaseKey(offer)) || (config.once && offeredOne.isOpen())) return
      offeredOne.openUnsafe()
      accept(offer, answeredOne.open)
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

export type Jobs = Effect.Success<ReturnType<typeof makeJobs>>
