import * as Layer from "effect/Layer"
import { RelayClientLive } from "./client/RelayClientLive.ts"
import { CheckoutLive } from "./git/CheckoutLive.ts"
import { SshFleetLive } from "./ssh/SshFleetLive.ts"

/** What the `w2m_*` tools need: `RelayClient`, `SshFleet`, `AnchorVerifier` and `ProjectSource`. */
export const FleetLive = Layer.merge(Layer.provide(SshFleetLive, RelayClientLive), CheckoutLive)
