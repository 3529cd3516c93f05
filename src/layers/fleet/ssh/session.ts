/** The agents of one run over SSH and their relay, from their start to their end. */
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schedule from "effect/Schedule"
import * as Scope from "effect/Scope"
import { NoMachine, type RelayError } from "../../../domain/fleet/dispatchErrors.ts"
import { admittedBy } from "../../../domain/fleet/ssh/admitted.ts"
import { HEARTBEAT_MS } from "../../../domain/fleet/ssh/messages.ts"
import type { Task } from "../../../domain/fleet/wire/task.ts"
import { sha256 } from "../../../domain/sha256.ts"
import type { SshConnection } from "../../../services/desktop/SshTransport.ts"
import { DeviceStreams } from "../../../services/fleet/relay/DeviceStreams.ts"
import { Runs } from "../../../services/fleet/relay/Runs.ts"
import type { RelayClient } from "../../../services/fleet/RelayClient.ts"
import { asClient, embeddedClient } from "./embeddedClient.ts"
import { type Database, embeddedRelay } from "./embeddedRelay.ts"
import { enrol, serveMachine } from "./serveMachine.ts"
import type { SshHost } from "./sshHosts.ts"
import { startAgent } from "./startAgent.ts"

/** Time for a command that ignores the first signal to be killed, and for its output to come. */
const STOPPING = "6 seconds"
const SWEEP_MS = 1000
const LINK_ENDED = "Its SSH session ended before it reported. The command may have run, and is ended with the session."

/** A failure is a sentence that says why the host takes no part. */
export type Login = readonly [SshHost, Result.Result<SshConnection, string>]

/** Everything lasts for the scope. `paired` answers what only a relay with paired machines can. */
export const openSession = Effect.fnUntraced(function* (
  logins: ReadonlyArray<Login>,
  task: Task,
  database: Effect.Effect<Database, RelayError, Scope.Scope>,
  paired: RelayClient["Service"],
) {
  const scope = yield* Effect.scope
  const agentOn = ([{ name, label, machineId }, login]: Login) =>
    Effect.flatMap(Effect.fromResult(login), (connection) =>
      startAgent(connection, { type: "start", machine_id: machineId, name, admitted: admittedBy(task) }).pipe(
        Effect.mapError((reason) => `Cannot run on ${label}: ${reason}.`),
      ),
    ).pipe(Effect.result)
  const relayReady = Effect.flatMap(database, embeddedRelay).pipe(
    Effect.tap(({ closeAbandoned, prune }) => Effect.ignore(Effect.andThen(closeAbandoned, prune))),
  )
  const [agents, relay] = yield* Effect.all(
    [Effect.forEach(logins, agentOn, { concurrency: "unbounded" }), relayReady],
    { concurrency: 2 },
  )
  const notes = agents.filter(Result.isFailure).map(({ failure }) => failure)
  if (notes.length === agents.length) return yield* new NoMachine({ problem: `Nothing ran. ${notes.join("\n")}` })

  const runs = Context.get(relay.services, Runs)
  const { client } = embeddedClient(relay)
  const packs = new Map<string, Uint8Array>()
  const taskIds = new Set<string>()
  const gone = new Set<string>()
  const eachRun = <E>(step: (taskId: string) => Effect.Effect<unknown, E>) =>
    Effect.suspend(() => Effect.forEach(taskIds, (taskId) => Effect.ignore(step(taskId)), { discard: true }))
  const loseGone = eachRun((taskId) => relay.lose(taskId, (machineId) => gone.has(machineId), LINK_ENDED))
  const every = (ms: number, job: Effect.Effect<unknown, unknown>) =>
    Effect.forkScoped(Effect.schedule(Effect.ignore(job), Schedule.spaced(ms)))

  yield* Effect.gen(function* () {
    for (const [at, [{ name, machineId }]] of logins.entries()) {
      const agent = agents[at]!
      if (Result.isFailure(agent)) {
        // Its system is not known, so no choice of systems may excuse it.
        const os = task.select?.os?.[0] ?? "unknown"
        yield* enrol(machineId, { machine_name: name, platform: { os }, caps: {} })
        continue
      }
      const serving = yield* serveMachine(machineId, agent.success, packs)
      yield* Effect.forkScoped(Effect.andThen(serving, () => (gone.add(machineId), loseGone)))
    }
    yield* every(HEARTBEAT_MS, (yield* DeviceStreams).keepAlive)
    // A queue may give work to a machine that is gone, and another process may cancel the run.
    yield* every(
      SWEEP_MS,
      Effect.andThen(
        Effect.suspend(() => (gone.size > 0 ? loseGone : Effect.void)),
        runs.sweep,
      ),
    )
  }).pipe(Effect.provideContext(relay.services), asClient)

  const verdicts = eachRun(runs.awaitVerdict)
  const locks = yield* Scope.fork(scope)
  yield* Effect.addFinalizer(() =>
    eachRun(runs.cancel).pipe(
      Effect.andThen(Effect.timeoutOption(Effect.interruptible(verdicts), STOPPING)),
      Effect.andThen(eachRun((taskId) => relay.lose(taskId, () => true, LINK_ENDED))),
    ),
  )

  const own: RelayClient["Service"] = {
    ...paired,
    ...client,
    upload: (data) => Effect.sync(() => (packs.set(sha256(data), data), sha256(data))),
    submit: Effect.fnUntraced(function* (request) {
      yield* Scope.provide(relay.holdRun(request.task_id), locks)
      taskIds.add(request.task_id)
      return yield* client.submit(request)
    }),
  }
  return { relay: own, notes, verdicts }
})
