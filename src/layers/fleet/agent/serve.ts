import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import type { AgentConfig } from "../../../domain/fleet/agent/config.ts"
import { Id } from "../../../domain/fleet/wire/basics.ts"
import type { DeviceEvent } from "../../../domain/fleet/wire/events.ts"
import { makeJobs } from "./jobs.ts"
import { keepAwake } from "./keepAwake.ts"
import { type AgentHost, openAgent } from "./openAgent.ts"

const FIRST_PAUSE_MS = 250
const LONGEST_PAUSE_MS = 10_000
/** A link that drops sooner than this does not count as recovered, so a flapping relay is not hammered. */
const STEADY_MS = 5000

const isOffer = Schema.is(
  Schema.Struct({ type: Schema.Literal("task.offer"), task_id: Id, index: Schema.Unknown, attempt: Schema.Unknown }),
)

/** Starts an agent that lives as long as the scope, and returns once it is online. It keeps dialling until then. */
export const serve = Effect.fnUntraced(function* (config: AgentConfig, host: AgentHost) {
  const { worker, greet, withToken, identity } = yield* openAgent(config, host)
  const { link, log, profile } = worker
  if (worker.allow.length === 0 && !config.desktop)
    log('The allow-list is empty, so every command will be refused. Add one with --allow "npm test".')
  const jobs = yield* makeJobs(worker)
  const online = Deferred.makeUnsafe<void>()
  let relay: { readonly heartbeat_ms: number } | undefined
  let onlineAt: number | undefined

  const refuseUnreadable = ({ task_id, index, attempt }: { task_id: string; index: unknown; attempt: unknown }) => {
    const message = "The agent cannot read this offer. It may be from a later release: update the agent."
    log(`${task_id}: ${message}`)
    const envelope = {
      task_id,
      index,
      attempt,
      machine_id: identity().machine_id,
      status: "refused",
      refusal_reason: "OFFER_UNREADABLE",
      message,
    }
    Effect.runFork(Effect.ignore(link.post("/v1/result", envelope, Schema.Unknown)))
  }

  const onEvent = (event: DeviceEvent) => {
    if (event.type === "task.offer") jobs.offer(event)
    else if (event.type === "task.cancel") jobs.cancel(event.task_id)
    else if (event.type === "unknown" && isOffer(event.data)) refuseUnreadable(event.data)
    else if (event.type === "ready") {
      onlineAt = Date.now()
      log(`${profile.machine_name} is online at ${link.url}, for ${worker.project}`)
      jobs.resume()
      Deferred.doneUnsafe(online, Effect.void)
    }
  }

  const session = Effect.gen(function* () {
    relay = yield* greet
    return yield* withToken(Effect.suspend(() => link.stream(identity().machine_id, onEvent)))
  })

  const stayConnected = Effect.gen(function* () {
    let lastProblem = ""
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const error = yield* Effect.flip(session)
      if (error._tag === "AgentStopped") return yield* error
      if (onlineAt !== undefined || error.message !== lastProblem)
        log(`No link to ${link.url} (${error.message}). Trying again.`)
      if (onlineAt !== undefined && Date.now() - onlineAt > STEADY_MS) pause = FIRST_PAUSE_MS
      lastProblem = error.message
      onlineAt = undefined
      yield* Effect.sleep(pause * (0.5 + Math.random() / 2))
    }
  })

  // A beat that hangs on a dead connection must not hold up the next one.
  const heartbeats = Effect.forever(
    Effect.suspend(() => {
      const presence = relay === undefined ? Effect.void : Effect.ignore(link.post("/v1/heartbeat", {}, Schema.Unknown))
      const beats = Effect.all([presence, jobs.heartbeats(relay === undefined)], { concurrency: 2 })
      return Effect.andThen(
        Effect.forkChild(beats),
        Effect.sleep(Math.min(config.heartbeatMs, relay?.heartbeat_ms ?? config.heartbeatMs)),
      )
    }),
  )

  const connection = yield* Effect.forkScoped(stayConnected)
  yield* Effect.raceFirst(Deferred.await(online), Fiber.join(connection))
  yield* Effect.forkScoped(heartbeats)
  yield* Effect.forkScoped(keepAwake(jobs.wasBusy, worker.env))
  if (config.desktop) {
    const { desktopBridge } = yield* Effect.promise(() => import("../../desktop/relay/bridge.ts"))
    const token = () => identity().device_token ?? null
    yield* Effect.forkScoped(
      desktopBridge({ url: link.url, token, stateFolder: worker.state, allowSystem: config.desktopSystem, log }),
    )
  }

  const idledOut = Effect.flatMap(
    config.onceIdleMs === undefined ? Effect.never : Effect.timeoutOption(jobs.offeredOne, config.onceIdleMs),
    (offered) => (offered._tag === "Some" ? Effect.never : Effect.void),
  )
  return {
    machineId: identity().machine_id,
    name: profile.machine_name,
    state: worker.state,
    /** Succeeds when `once` is done, and fails when the agent cannot go on, as after it was revoked. */
    finished: Effect.raceFirst(
      Fiber.join(connection),
      config.once ? Effect.raceFirst(jobs.answeredOne, idledOut) : Effect.never,
    ),
  }
})
