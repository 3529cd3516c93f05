import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { StaleObservation } from "../../domain/desktop/errors.ts"
import type { Host } from "../../domain/desktop/Host.ts"
import type { BasedOn, Basis, Observation, View } from "../../domain/desktop/Observation.ts"
import type { Snapshot } from "../../domain/desktop/protocol/shapes.ts"

/** What the current conversation has seen. It cannot tell whether a window has changed since: the driver checks that. */
export class Observations extends Context.Service<
  Observations,
  {
    /** Gives the elements their ids, which last as long as the elements do, and drops every secret. */
    readonly record: (host: Host, snapshot: Snapshot, view: View) => Effect.Effect<Observation>
    readonly recall: (basedOn: BasedOn) => Effect.Effect<Basis, StaleObservation>
    /** Notes that the text of a file was shown. */
    readonly recordFile: (host: Host, path: string, checksum: number) => Effect.Effect<void>
    /** The checksums of those files, by path. */
    readonly files: (host: Host) => Effect.Effect<ReadonlyMap<string, number>>
  }
>()("dsh-farhand/Observations") {}
