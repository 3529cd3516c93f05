import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Schema from "effect/Schema"
import { Id } from "../../../domain/fleet/wire/basics.ts"
import type { DeviceEvent } from "../../../domain/fleet/wire/events.ts"
import { AgentMachine } from "../../../services/fleet/agent/AgentMachine.ts"
import { RelayLink } from "../../../services/fleet/agent/RelayLink.ts"
import { WorkTrees } from "../../../services/fleet/agent/WorkTrees.ts"
import { redial } from "../client/retry.ts"
import { makeJobs } from "./jobs.ts"
import { keepAwake } from "./keepAwake.ts"

const isOffer = Schema.is(
  Schema.Struct({ type: Schema.Literal("task.offer"), task_id: Id, index: Schema.Natural, attempt: Schema.Natural }),
)

/** Runs an agent for as long as the scope lasts, and returns once it is online. It keeps dialling until then. */
export const serve = Effect.gen(function* () {
  const { config, profile, currentCaps, project, state, env, log } = yield* AgentMachine
  const link = yield* RelayLink
  const workTrees = yield* WorkTrees
  if (config.allow.length === 0 && !config.desktop) {
    log('The allow-list is empty, so every command will be refused. Add one with --allow "npm test".')
  }
  const jobs = yield* makeJobs
  const online = Deferred.makeUnsafe<void>()
  /** Undefined for a W2M relay. */
  let relayHeartbeatMs: number | undefined
  let lastProblem = ""

  const onEvent = (event: DeviceEvent) => {
    if (event.type === "task.offer") jobs.offer(event)
    else if (event.type === "task.cancel") jobs.cancel(event.task_id)
    else if (event.type === "notice") log(event.message)
    else if (event.type === "unknown" && isOffer(event.data)) jobs.refuseUnreadable(event.data)
    else if (event.type === "ready") {
      lastProblem = ""
      log(`${profile.machine_name} is online at ${link.url}, for ${project}`)
      jobs.resume()
      Deferred.doneUnsafe(online, Effect.void)
    }
  }

  const stayConnected = Effect.gen(function* () {
    relayHeartbeatMs = yield* link.hello({ ...profile, caps: yield* currentCaps, ...(yield* workTrees.announce) })
    return yield* link.listen(onEvent)
  }).pipe(
    Effect.tapErrorTag("LinkFailure", ({ message }) =>
      Effect.sync(() => {
        if (message !== lastProblem) log(`No link to ${link.url} (${message}). Trying again.`)
        lastProblem = message
      }),
    ),
    Effect.retry({ while: (error) => error._tag === "LinkFailure", schedule: redial }),
    Effect.catchTag("LinkFailure", Effect.die),
  )

  const heartbeats = Effect.gen(function* () {
    const isW2m = relayHeartbeatMs === undefined
    // A beat that hangs on a dead connection must not hold up the next one.
    if (!isW2m) yield* Effect.forkScoped(Effect.ignore(link.heartbeat({})))
    yield* Effect.forkScoped(jobs.heartbeats(isW2m))
    yield* Effect.sleep(Math.min(config.heartbeatMs, relayHeartbeatMs ?? config.heartbeatMs))
  })

  const connection = yield* Effect.forkScoped(stayConnected)
  yield* Effect.raceFirst(Deferred.await(online), Fiber.join(connection))
  yield* Effect.forkScoped(Effect.forever(heartbeats))
  yield* Effect.forkScoped(keepAwake(jobs.wasBusy, env, state))
  if (config.desktop) {
    const { desktopBridge } = yield* Effect.promise(() => import("../../desktop/relay/bridge.ts"))
    yield* Effect.forkScoped(desktopBridge({ link, stateFolder: state, allowSystem: config.desktopSystem, log }))
  }

  const idledOut = Effect.flatMap(
    config.onceIdleMs === undefined ? Effect.never : Effect.timeoutOption(jobs.offeredOne, config.onceIdleMs),
    (offered) => (offered._tag === "Some" ? Effect.never : Effect.void),
  )
  return {
    machineId: link.machineId(),
    name: profile.machine_name,
    state,
    /** Succeeds when `once` is done, and fails when the agent cannot go on, as after it was revoked. */
    finished: Effect.raceFirst(
      Fiber.join(connection),
      config.once ? Effect.raceFirst(jobs.answeredOne, idledOut) : Effect.never,
    ),
  }
})
