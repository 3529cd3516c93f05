import * as Context from "effect/Context"
import type { ResolvedOptions } from "../../../domain/fleet/relay/options.ts"

export class RelayConfig extends Context.Service<
  RelayConfig,
  ResolvedOptions & {
    /** New for each process. */
    readonly relayId: string
    /** Rises across restarts, because W2M's agents keep a cursor. */
    readonly nextSeq: () => number
  }
>()("dsh-farhand/RelayConfig") {}
