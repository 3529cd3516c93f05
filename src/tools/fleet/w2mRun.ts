import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { wordsOf } from "../../domain/fleet/agent/allowList.ts"
import { type Anchors, FINGERPRINT_ALGO } from "../../domain/fleet/anchors.ts"
import { isAllowed } from "../../domain/fleet/commandRules.ts"
import type { FleetConfig } from "../../domain/fleet/config.ts"
import { isOpen, Lease } from "../../domain/fleet/wire/run.ts"
import type { TaskRequest } from "../../domain/fleet/wire/task.ts"
import { listed, shownArgv, withoutSecrets } from "../../domain/fleet/wording.ts"
import { AnchorVerifier } from "../../services/fleet/AnchorVerifier.ts"
import { ProjectSource } from "../../services/fleet/ProjectSource.ts"
import { RelayClient } from "../../services/fleet/RelayClient.ts"
import { Settings } from "../../services/Settings.ts"
import { changingTool } from "../Tool.ts"
import { auditOutcome, bareOutcome, renderOutcome, RunOutcome } from "./run/outcome.ts"
import { uploadPacks } from "./run/packs.ts"
import { participants, taskOf } from "./run/participants.ts"
import { changeOf } from "./run/question.ts"
import { projectFolder, requestFor, setupOf } from "./run/request.ts"
import { RunInput } from "./run/RunInput.ts"
import { WAIT_AGAIN, waitForVerdict } from "./run/waiting.ts"

const RunOutput = Schema.Struct({
  ...RunOutcome.fields,
  seq: Schema.Finite,
  leases: Schema.Array(Lease),
  anchors: Schema.optionalKey(
    Schema.Struct({
      base_commit: Schema.String,
      base_tree: Schema.String,
      dirty: Schema.Boolean,
      branch: Schema.NullOr(Schema.String),
      fingerprint_algo: Schema.String,
      error: Schema.Null,
    }),
  ),
  refusal_reason: Schema.optionalKey(Schema.String),
  message: Schema.optionalKey(Schema.String),
  allowed: Schema.optionalKey(Schema.Array(Schema.String)),
})
export type RunOutput = typeof RunOutput.Type

const notAllowed = (config: FleetConfig, argv: ReadonlyArray<string>): RunOutput => {
  const allowed = config.allowedCommands.map((prefix) => shownArgv(wordsOf(prefix)))
  const command = shownArgv(withoutSecrets(argv))
  const message = `Nothing ran: fleet.allowedCommands does not cover \`${command}\`. It allows ${listed(allowed, 30)}.`
  return {
    ...bareOutcome("", "refused", message),
    seq: 0,
    leases: [],
    refusal_reason: "COMMAND_NOT_ALLOWED",
    message,
    allowed,
  }
}

const start = Effect.fnUntraced(
  function* (request: TaskRequest & { task_id: string }, input: RunInput, { commit, tree, dirty, branch }: Anchors) {
    const { seq, leases } = yield* (yield* RelayClient).submit(request)
    const anchors = {
      base_commit: commit,
      base_tree: tree,
      dirty,
      branch,
      fingerprint_algo: FINGERPRINT_ALGO,
      error: null,
    }
    // When every machine refused at once, "started" would be untrue, and the verdict is already there.
    if (input.wait || !leases.some(isOpen)) {
      return {
        ...(yield* waitForVerdict(request.task_id, input.wait_ms, request.mode === "split")),
        seq,
        leases,
        anchors,
      }
    }
    const note = `Started on ${listed([...new Set(leases.filter(isOpen).map(({ machine_name }) => machine_name))])}; no verdict yet.`
    return { ...bareOutcome(request.task_id, "pending", note), ok: true, note, hint: WAIT_AGAIN, seq, leases, anchors }
  },
  // A caller that gives up on this call never learns the id, and so could not stop the run later.
  (running, { task_id }) =>
    Effect.onInterrupt(running, () =>
      RelayClient.use((relay) => relay.cancel(task_id)).pipe(
        Effect.interruptible,
        Effect.timeout("5 seconds"),
        Effect.ignore,
      ),
    ),
)

export const w2mRun = changingTool({
  name: "w2m_run",
  description:
    "Run one command on the paired machines, on the same commit and working tree as here, and compare the results; or split work " +
    "between them. Use wait:true for the verdict, and sync:true if there are changes that the machines lack.",
  input: RunInput,
  output: RunOutput,
  render: renderOutcome,
  audit: auditOutcome,
  plan: Effect.fnUntraced(function* (input) {
    const { fleet } = (yield* Settings).config
    const setup = setupOf(input)
    const request = yield* requestFor(input)
    const task = yield* taskOf(request, yield* Clock.currentTimeMillis)
    const barred = [input.command_argv, ...(setup ? [setup.argv] : [])].find((argv) => !isAllowed(fleet, argv))
    if (barred) return { change: undefined, run: Effect.succeed(notAllowed(fleet, barred)) }

    const folder = yield* projectFolder
    const checkout = input.sync
      ? Effect.map(
          ProjectSource.use((source) => source.snapshot(folder)),
          (snapshot) => ({ snapshot, anchors: snapshot.anchors }),
        )
      : Effect.map(
          AnchorVerifier.use((verifier) => verifier.take(folder)),
          (anchors) => ({ snapshot: undefined, anchors }),
        )
    const [{ anchors, snapshot }, devices] = yield* Effect.all([checkout, (yield* RelayClient).devices], {
      concurrency: 2,
    })
    const machines = yield* participants(task, devices)

    const run = Effect.gen(function* () {
      const sync = snapshot && {
        prefix: snapshot.prefix,
        packs: yield* uploadPacks(snapshot, machines),
        ...(setup && { setup }),
      }
      const anchored = {
        ...request,
        task_id: task.task_id,
        base_commit: anchors.commit,
        base_tree: anchors.tree,
        base_uncommitted: anchors.uncommitted,
        approved_machines: machines.map(({ machine_id }) => machine_id),
        ...(sync && { sync }),
      }
      const output: RunOutput = yield* start(anchored, input, anchors)
      return output
    })
    const synced = snapshot && (snapshot.prefix === "" ? folder : `the whole repository that holds ${folder}`)
    return { change: changeOf(fleet, { task, machines, synced, setup }), run }
  }),
})
