import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { LinkError } from "../../domain/desktop/connectionErrors.ts"
import type { SshTransport } from "../../services/desktop/SshTransport.ts"
import type { Settings } from "../../services/Settings.ts"
import type { Channel } from "./channels/Channel.ts"
import { openOverSsh } from "./channels/overSsh.ts"
import { openStdio } from "./channels/stdio.ts"
import type { Place } from "./places.ts"

/** Opens the channel that suits a place. */
export const openPlace = (
  place: Place,
  settings: Settings["Service"],
  ssh: SshTransport["Service"],
): Effect.Effect<Channel, LinkError, Scope.Scope> => {
  const { label } = place.host
  switch (place.kind) {
    case "local":
      return openStdio(label, settings.home)
    case "paired":
      // Loading Node's HTTP modules would slow every `farhand call` over SSH.
      return Effect.gen(function* () {
        const { accessFor } = yield* Effect.promise(() => import("./relay/pairedMachines.ts"))
        const { openThroughRelay } = yield* Effect.promise(() => import("./channels/throughRelay.ts"))
        return yield* openThroughRelay(label, place.machineId, yield* accessFor(label, settings))
      })
    case "ssh":
      return ssh.connect(place.target).pipe(
        Effect.flatMap((connection) => openOverSsh(connection, place.target, label, settings)),
        Effect.map(({ channel }) => channel),
      )
  }
}
