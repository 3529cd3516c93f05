import { copyFile } from "node:fs/promises"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { InvalidInput } from "../../../domain/errors.ts"
import { agentCommand } from "../../../domain/fleet/agentCommand.ts"
import { areOtherProjects } from "../../../domain/fleet/wire/device.ts"
import { ProjectSource } from "../../../services/fleet/ProjectSource.ts"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"
import { fetchedLine } from "../../../tools/fleet/run/artifacts.ts"
import { projectFolder } from "../../../tools/fleet/run/request.ts"
import { MAX_WAIT_MS } from "../../../tools/fleet/run/RunInput.ts"
import { waitForVerdict } from "../../../tools/fleet/run/waiting.ts"
import { w2mCancel } from "../../../tools/fleet/w2mCancel.ts"
import { deviceLine, w2mDevices } from "../../../tools/fleet/w2mDevices.ts"
import { runLines, w2mHistory } from "../../../tools/fleet/w2mHistory.ts"
import { type ReportFormat, w2mReport } from "../../../tools/fleet/w2mReport.ts"
import { setExitCode } from "../exitCodes.ts"
import type { FleetFlags } from "./flags.ts"
import { EXIT_CODES, print, withFleet } from "./withFleet.ts"

/** `last` is this project's newest run among the latest 200, since a relay serves many. Outside a checkout, any run is. */
export const idOf = Effect.fnUntraced(function* (run: string) {
  if (run !== "last") return run
  const runs = yield* (yield* RelayClient).history({ limit: 200 })
  const ours = yield* (yield* ProjectSource).identify(yield* projectFolder)
  const latest = runs.find(({ project }) => !areOtherProjects(ours, project))
  if (latest) return latest.task_id
  return yield* new InvalidInput({
    problem:
      runs.length === 0
        ? "the relay has no runs yet. Start one with `farhand run`."
        : `the latest runs are all of other projects than ${ours.name}. Name a run from \`farhand history\`.`,
  })
})

export const listDevices = Effect.fnUntraced(function* (flags: FleetFlags) {
  const output = yield* w2mDevices.run({ include_stale: true })
  yield* print(flags, output, output.devices.map(deviceLine).join("\n") || output.note)
}, withFleet)

export const listRuns = Effect.fnUntraced(function* (flags: FleetFlags & { limit: number }) {
  const output = yield* w2mHistory.run({ limit: flags.limit })
  yield* print(flags, output, runLines(output.tasks) || "No runs.")
}, withFleet)

export const printReport = Effect.fnUntraced(function* (
  flags: FleetFlags & { run: string; format: ReportFormat; out: string | undefined; wait: boolean },
) {
  const task_id = yield* idOf(flags.run)
  if (flags.wait) yield* waitForVerdict(task_id, { waitMs: MAX_WAIT_MS })
  const { report, path, state, files } = yield* w2mReport.run({ task_id, format: flags.json ? "json" : flags.format })
  const { out } = flags
  yield* out === undefined
    ? Console.log(typeof report === "string" ? report.trimEnd() : JSON.stringify(report))
    : Effect.tryPromise({
        try: () => copyFile(path, out),
        catch: (cause) =>
          new InvalidInput({
            problem: `cannot write ${out} (${(cause as NodeJS.ErrnoException).code}). The report is at ${path}`,
          }),
      })
  for (const file of files) yield* Console.error(fetchedLine(file))
  yield* setExitCode(EXIT_CODES[state])
}, withFleet)

export const cancelRun = Effect.fnUntraced(function* (flags: FleetFlags & { run: string }) {
  const output = yield* w2mCancel.run({ task_id: yield* idOf(flags.run) })
  yield* print(flags, output, output.note)
}, withFleet)

// Pairing and revoking decide who is trusted, so they are commands for a person and no tool offers them to a model.

export const makePairingCode = Effect.fnUntraced(function* (flags: FleetFlags) {
  const relay = yield* RelayClient
  const [code, { url }] = [yield* relay.pairingCode, yield* relay.probe]
  yield* print(flags, { ...code, url }, code.pairing_code)
  if (flags.json) return
  yield* Console.error(
    `Good for one machine until ${code.expires_at}. In the project's folder there, with the address by which it reaches the relay:\n` +
      `  ${agentCommand({ address: url ?? "URL", pairingCode: code.pairing_code, join: code.join })}`,
  )
}, withFleet)

export const revokeMachine = Effect.fnUntraced(function* (flags: FleetFlags & { machine: string }) {
  const revoked = yield* (yield* RelayClient).revoke(flags.machine)
  yield* print(flags, { ok: true, ...revoked }, `${revoked.machine_name} is no longer paired.`)
}, withFleet)
