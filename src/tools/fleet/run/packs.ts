import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { type Device, Feature } from "../../../domain/fleet/wire/device.ts"
import { announcedBy, MAX_PACK_BYTES, type Setup, type TaskSync } from "../../../domain/fleet/wire/sync.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import { Caller } from "../../../services/Caller.ts"
import type { Snapshot } from "../../../services/fleet/ProjectSource.ts"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"

/** Uploads what each machine lacks, once for all that lack the same. Gives the blobs by machine id. */
const uploadPacks = Effect.fnUntraced(function* (snapshot: Snapshot, machines: ReadonlyArray<Device>) {
  const relay = yield* RelayClient
  const { progress } = yield* Caller
  const accepting = machines.filter(({ features }) => features?.includes(Feature.sync))
  const havesOf = (machine: Device) => announcedBy(machine, snapshot.workTree)
  const history = snapshot.repositories?.history
  const lacksHistory = (machine: Device) =>
    Boolean(history && machine.features?.includes(Feature.repositories) && !havesOf(machine).includes(history))
  const alike = Map.groupBy(accepting, (machine) => `${havesOf(machine)} ${lacksHistory(machine)}`)
  const entries = yield* Effect.forEach(
    alike.values(),
    Effect.fnUntraced(function* (group) {
      const pack = yield* snapshot.pack(havesOf(group[0]!), MAX_PACK_BYTES)
      // A run can do without it, and the machine then says so.
      const older = lacksHistory(group[0]!) && snapshot.historyPack && (yield* Effect.option(snapshot.historyPack))
      const packs = [pack, ...(older ? Option.toArray(older) : [])].filter(({ length }) => length > 0)
      const bytes = packs.reduce((sum, { length }) => sum + length, 0)
      if (bytes > 0)
        yield* progress(`Sending ${bytes} bytes for ${listed(group.map(({ machine_name }) => machine_name))}`)
      const blobs = yield* Effect.forEach(packs, (data) => relay.upload(data))
      return group.map(({ machine_id }) => [machine_id, blobs] as const)
    }),
    { concurrency: 2 },
  )
  return Object.fromEntries(entries.flat())
})

/** Uploads the snapshot, and gives what the task says of it. */
export const syncFor = (
  snapshot: Snapshot,
  machines: ReadonlyArray<Device>,
  { setup, clean }: { readonly setup?: Setup | undefined; readonly clean?: boolean | undefined },
) =>
  Effect.map(uploadPacks(snapshot, machines), (packs): TaskSync => ({
    prefix: snapshot.prefix,
    work_tree: snapshot.workTree,
    packs,
    ...(snapshot.repositories && { repositories: snapshot.repositories }),
    ...(setup && { setup }),
    ...(clean && { clean }),
  }))
