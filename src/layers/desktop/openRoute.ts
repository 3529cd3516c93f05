import * as Effect from "effect/Effect"
import { SshTransport } from "../../services/desktop/SshTransport.ts"
import { RelayClient } from "../../services/fleet/RelayClient.ts"
import { Settings } from "../../services/Settings.ts"
import { openOverSsh } from "./channels/overSsh.ts"
import { openThroughRelay } from "./channels/throughRelay.ts"
import type { Route } from "./routes.ts"

/** Opens the channel that suits a route. */
export const openRoute = Effect.fn("openRoute")(function* (route: Route) {
  const settings = yield* Settings
  const { label } = route.host
  switch (route.kind) {
    case "local": {
      // It brings the helper's source along.
      const { openLocal } = yield* Effect.promise(() => import("./channels/local.ts"))
      return yield* openLocal(label, settings.home, settings.env)
    }
    case "paired":
      return yield* openThroughRelay(label, route.machineId, yield* RelayClient)
    case "ssh": {
      const connection = yield* (yield* SshTransport).connect(route.target)
      return (yield* openOverSsh(connection, route.target, label, settings)).channel
    }
  }
})
