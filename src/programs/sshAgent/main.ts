// The agent that `farhand run --ssh` starts. It serves one run, and ends its commands when the SSH session ends.
// oxlint-disable-next-line import/no-unassigned-import -- it only adds to Node
import "./node20.ts"
import { createWriteStream, mkdirSync } from "node:fs"
import { join } from "node:path"
import { setFlagsFromString } from "node:v8"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { AgentConfig } from "../../domain/fleet/agent/config.ts"
import { AgentStopped } from "../../domain/fleet/agent/errors.ts"
import { onWindows } from "../../layers/findProgram.ts"
import { AgentMachineLive } from "../../layers/fleet/agent/AgentMachineLive.ts"
import { CommandsLive } from "../../layers/fleet/agent/CommandsLive.ts"
import { machineLock } from "../../layers/fleet/agent/machineLock.ts"
import { serve } from "../../layers/fleet/agent/serve.ts"
import { openSpool } from "../../layers/fleet/agent/SpoolLive.ts"
import { sessionLink } from "../../layers/fleet/ssh/sessionLink.ts"
import { AgentAnchorsLive, WorkTreesLive } from "../../layers/fleet/workTrees/WorkTreesLive.ts"
import { stateFolder } from "../../layers/stateFolder.ts"
import { AgentMachine } from "../../services/fleet/agent/AgentMachine.ts"
import { RelayLink } from "../../services/fleet/agent/RelayLink.ts"
import { Spool } from "../../services/fleet/agent/Spool.ts"
import { version } from "../version.ts"

const MAX_RUNS_AT_ONCE = 16

/** Runs that overlap each get a state folder, and so work trees, of their own. The last run's agent may be just leaving. */
const freeStateFolder = Effect.fnUntraced(function* (machineId: string) {
  const folder = join(stateFolder(process.env), "ssh")
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  for (let place = 1; place <= MAX_RUNS_AT_ONCE; place++) {
    const state = join(folder, `${machineId}-${place}`)
    const patience = { schedule: Schedule.spaced("50 millis"), times: place === 1 ? 10 : 0 }
    if (yield* Effect.isSuccess(Effect.retry(machineLock(`${state}.lock`, `${state}.lock`), patience))) return state
  }
  return yield* new AgentStopped({ problem: `${MAX_RUNS_AT_ONCE} runs are going on there. Wait for one to end` })
})

/** No later agent can deliver a result or may take up an offer. It only ends what a killed one left running. */
const StartsOnly = Layer.effect(
  Spool,
  AgentMachine.use(({ state }) =>
    Effect.map(openSpool(state), (spool) => ({ ...spool, accepted: () => Effect.void, finished: () => Effect.void })),
  ),
)

const main = Effect.gen(function* () {
  // On Windows a write to `process.stdout` holds the event loop for as long as the link stalls.
  const output = onWindows ? createWriteStream("", { fd: 1 }) : process.stdout
  const { start, link, tell, end, ended } = yield* sessionLink(process.stdin, output)
  for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"]) process.on(signal, end)

  const serving = Effect.gen(function* () {
    const state = yield* freeStateFolder(start.machine_id)
    const allow = start.admitted.programs.map((program) => [program])
    const config = yield* Schema.decodeUnknownEffect(AgentConfig)({ name: start.name, state, allow, acceptSync: true })
    const layer = WorkTreesLive.pipe(
      Layer.provideMerge(Layer.mergeAll(CommandsLive, AgentAnchorsLive, Layer.succeed(RelayLink, link))),
      Layer.provideMerge(StartsOnly),
      Layer.provideMerge(AgentMachineLive(config, { env: process.env, log: () => {}, version, forOneRun: true })),
    )
    // As for a paired agent, and only now: V8 rejects its compiled code under other flags.
    setTimeout(setFlagsFromString, 10_000, "--heap-growing-percent=50 --semi-space-growth-factor=1")
    yield* Effect.provide(Effect.scoped(Effect.andThen(serve, Effect.never)), layer)
  })
  yield* Effect.raceFirst(Effect.scoped(serving), ended).pipe(
    Effect.catchCause((cause) => tell({ type: "failed", problem: Object(Cause.squash(cause)).message ?? `${cause}` })),
  )
})

Effect.runFork(Effect.scoped(main)).addObserver(() => process.exit())
