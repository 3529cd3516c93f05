import * as Context from "effect/Context"
import type { ResolvedOptions } from "../../../domain/fleet/relay/options.ts"

export class RelayConfig extends Context.Service<
  RelayConfig,
  ResolvedOptions & {
    /** PEM texts. `pin` is set when the certificate is the relay's own, which clients must be given. */
    readonly tls: { readonly cert: string; readonly key: string; readonly pin?: string } | undefined
    /** New for each process. */
    readonly relayId: string
    /** Rises across restarts, because W2M's agents keep a cursor. */
    readonly nextSeq: () => number
  }
>()("dsh-farhand/RelayConfig") {}
