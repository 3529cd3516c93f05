/** Where a run's machines come from: the relay's paired ones, or hosts that join it through SSH. */
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { InvalidRun, type NoMachine, type RelayError } from "../../../domain/fleet/dispatchErrors.ts"
import type { Device } from "../../../domain/fleet/wire/device.ts"
import type { Task } from "../../../domain/fleet/wire/task.ts"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"
import { SshFleet } from "../../../services/fleet/SshFleet.ts"
import { participants, requireCapableRelay } from "./participants.ts"
import type { RunInput } from "./RunInput.ts"

/** An SSH host has no checkout, and one that is asleep cannot call back when it wakes. */
export const withSshRules = (input: RunInput): RunInput =>
  input.ssh ? { ...input, sync: true, wait_for_machines: false } : input

type Names = ReadonlyArray<string>

interface Chosen {
  /** For the question. */
  readonly named: ReadonlyArray<Pick<Device, "machine_name" | "online">>
  /** Once the run is approved. */
  readonly start: Effect.Effect<
    {
      readonly relay: RelayClient["Service"]
      readonly machines: ReadonlyArray<Device>
      readonly notes: ReadonlyArray<string>
    },
    NoMachine | RelayError
  >
}

interface Candidates {
  /** Those that are known before the run starts. */
  readonly devices: ReadonlyArray<Device>
  readonly choose: (task: Task) => Effect.Effect<Chosen, InvalidRun | NoMachine, RelayClient>
}

const paired = Effect.gen(function* () {
  const relay = yield* RelayClient
  const devices = yield* relay.devices
  const choose = Effect.fnUntraced(function* (task: Task) {
    yield* requireCapableRelay(task)
    const machines = yield* participants(task, devices)
    return { named: machines, start: Effect.succeed({ relay, machines, notes: [] }) }
  })
  return { devices, choose } satisfies Candidates
})

const overSsh = Effect.fnUntraced(function* (names: Names, only: Names | undefined) {
  const fleet = yield* Effect.serviceOption(SshFleet)
  if (Option.isNone(fleet))
    return yield* new InvalidRun({ code: "W2M_BAD_MODE", problem: "ssh needs the SshFleet service of FleetLive." })
  const logins = yield* fleet.value.logIn(names, only)
  const start = Effect.fnUntraced(function* (task: Task) {
    const { relay, notes } = yield* logins.start(task)
    return { relay, notes, machines: (yield* relay.devices).filter(({ online }) => online) }
  })
  const named = logins.labels.map((label) => ({ machine_name: `${label} over SSH`, online: true }))
  return { devices: [], choose: (task) => Effect.succeed({ named, start: start(task) }) } satisfies Candidates
})

export const candidates = Effect.fnUntraced(function* (ssh: Names | undefined, only: Names | undefined) {
  const found: Candidates = ssh ? yield* overSsh(ssh, only) : yield* paired
  return found
})
