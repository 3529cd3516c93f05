import * as Layer from "effect/Layer"
import { RelayClientLive } from "./client/RelayClientLive.ts"
import { CheckoutLive } from "./git/CheckoutLive.ts"

/** What the `w2m_*` tools need: `RelayClient`, `AnchorVerifier` and `ProjectSource`. */
export const FleetLive = Layer.merge(RelayClientLive, CheckoutLive)
