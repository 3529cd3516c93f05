import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { wordsOf } from "../../domain/fleet/agent/allowList.ts"
import { type Anchors, FINGERPRINT_ALGO } from "../../domain/fleet/anchors.ts"
import { isAllowed } from "../../domain/fleet/commandRules.ts"
import type { FleetConfig } from "../../domain/fleet/config.ts"
import { setupOf, stepsOf } from "../../domain/fleet/setup.ts"
import { sshRunId } from "../../domain/fleet/ssh/runIds.ts"
import { isOpen, Lease } from "../../domain/fleet/wire/run.ts"
import type { TaskRequest } from "../../domain/fleet/wire/task.ts"
import { listed, shownArgv } from "../../domain/fleet/wording.ts"
import { redactArgv } from "../../domain/secrets/redact.ts"
import { Caller } from "../../services/Caller.ts"
import { AnchorVerifier } from "../../services/fleet/AnchorVerifier.ts"
import { ProjectSource } from "../../services/fleet/ProjectSource.ts"
import { RelayClient } from "../../services/fleet/RelayClient.ts"
import { Settings } from "../../services/Settings.ts"
import { changingTool } from "../Tool.ts"
import { withEarlierRun } from "./run/earlierRun.ts"
import { HINTS, lacksDependencies } from "./run/hints.ts"
import { withJob } from "./run/job.ts"
import { candidates, withSshRules } from "./run/machines.ts"
import { auditOutcome, bareOutcome, renderOutcome, RunOutcome } from "./run/outcome.ts"
import { syncFor } from "./run/packs.ts"
import { taskOf } from "./run/participants.ts"
import { changeOf, newFilesLine } from "./run/question.ts"
import { projectFolder, requestFor } from "./run/request.ts"
import { RunInput } from "./run/RunInput.ts"
import { waitForVerdict } from "./run/waiting.ts"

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
  const command = shownArgv(redactArgv(argv))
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

const readCheckout = Effect.fnUntraced(function* (folder: string, { sync, include }: RunInput) {
  const snapshot = sync ? yield* (yield* ProjectSource).snapshot(folder, { include }) : undefined
  return { snapshot, anchors: snapshot?.anchors ?? (yield* (yield* AnchorVerifier).take(folder)) }
})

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
      const waiting = { waitMs: input.wait_ms, timeoutMs: input.timeout_ms, split: request.mode === "split" }
      const outcome = yield* waitForVerdict(request.task_id, waiting)
      const hint =
        outcome.hint ?? (input.sync && !input.setup && lacksDependencies(outcome) ? HINTS.setup.tool : undefined)
      return { ...outcome, ...(hint && { hint }), seq, leases, anchors }
    }
    const note = `Started on ${listed([...new Set(leases.filter(isOpen).map(({ machine_name }) => machine_name))])}; no verdict yet.`
    return {
      ...bareOutcome(request.task_id, "pending", note),
      ok: true,
      note,
      hint: HINTS.wait.tool,
      seq,
      leases,
      anchors,
    }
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
  plan: Effect.fnUntraced(function* (given) {
    const input = withSshRules(yield* withEarlierRun(yield* withJob(given)))
    const { fleet } = (yield* Settings).config
    const setup = setupOf(input)
    const asked = yield* requestFor(input)
    const { task_id: id } = yield* taskOf(asked)
    const task_id = input.ssh ? sshRunId(id) : id
    const barred = [input.command_argv, ...stepsOf(setup)].find((argv) => !isAllowed(fleet, argv))
    if (barred) return { change: undefined, run: Effect.succeed(notAllowed(fleet, barred)) }

    const folder = yield* projectFolder
    const [{ anchors, snapshot }, project, { devices, choose }] = yield* Effect.all(
      [
        readCheckout(folder, input),
        (yield* ProjectSource).identify(folder),
        candidates(input.ssh, asked.select?.machines),
      ],
      { concurrency: 3 },
    )
    const notes = [...(asked.notes ?? []), ...(snapshot?.notes ?? [])]
    const request = {
      ...asked,
      task_id,
      project,
      base_commit: anchors.commit,
      base_tree: anchors.tree,
      base_uncommitted: anchors.uncommitted,
      ...(notes.length > 0 && { notes }),
    }
    // Nothing is uploaded before the answer, so the machines are chosen with empty packs.
    const packs = Object.fromEntries(devices.map(({ machine_id }) => [machine_id, []]))
    const planned = snapshot && {
      ...Struct.pick(snapshot, ["prefix", "repositories"]),
      packs,
      clean: input.clean,
      ...(setup && { setup }),
    }
    const task = yield* taskOf({ ...request, ...(planned && { sync: planned }) })
    const chosen = yield* choose(task)
    const newFiles = snapshot?.newFiles ?? []

    const run = Effect.gen(function* () {
      if (newFiles.length > 0) yield* (yield* Caller).progress(newFilesLine(newFiles))
      const { relay, machines, notes: absences } = yield* chosen.start
      const onRelay = Effect.provideService(RelayClient, relay)
      const sync = snapshot && (yield* onRelay(syncFor(snapshot, machines, { setup, clean: input.clean })))
      const approved = {
        ...request,
        approved_machines: machines.map(({ machine_id }) => machine_id),
        ...(sync && { sync }),
        ...(absences.length > 0 && { notes: [...absences, ...notes] }),
      }
      const output: RunOutput = yield* onRelay(start(approved, input, anchors))
      return output
    })
    const synced = snapshot && (snapshot.prefix === "" ? folder : `the whole repository that holds ${folder}`)
    return { change: changeOf(fleet, { task, machines: chosen.named, synced, newFiles }), run }
  }),
})
