import * as Effect from "effect/Effect"
import { type Device, Feature } from "../../../domain/fleet/wire/device.ts"
import { announcedBy, type Setup, type TaskSync } from "../../../domain/fleet/wire/sync.ts"
import { listed } from "../../../domain/fleet/wording.ts"
import { Caller } from "../../../services/Caller.ts"
import type { Snapshot } from "../../../services/fleet/ProjectSource.ts"
import { RelayClient } from "../../../services/fleet/RelayClient.ts"

const MAX_PACK_BYTES = 2 ** 30

/** Uploads what each machine lacks, once for all that lack the same. Gives the blobs by machine id. */
const uploadPacks = Effect.fnUntraced(function* (snapshot: Snapshot, machines: ReadonlyArray<Device>) {
  const relay = yield* RelayClient
  const { progress } = yield* Caller
  const accepting = machines.filter(({ features }) => features?.includes(Feature.sync))
  const havesOf = (machine: Device) => announcedBy(machine, snapshot.workTree)
  const alike = Map.groupBy(accepting, (machine) => havesOf(machine).join())
  const entries = yield* Effect.forEach(
    alike.values(),
    Effect.fnUntraced(function* (group) {
      const pack = yield* snapshot.pack(havesOf(group[0]!), MAX_PACK_BYTES)
      if (pack.length > 0)
        yield* progress(`Sending ${pack.length} bytes for ${listed(group.map(({ machine_name }) => machine_name))}`)
      const blobs = pack.length > 0 ? [yield* relay.upload(pack)] : []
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
    ...(setup && { setup }),
    ...(clean && { clean }),
  }))
