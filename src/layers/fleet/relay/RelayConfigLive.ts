import { randomUUID } from "node:crypto"
import { mkdir, readFile } from "node:fs/promises"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { RelayCannotStart } from "../../../domain/fleet/relay/errors.ts"
import { type RelayOptions, resolveOptions } from "../../../domain/fleet/relay/options.ts"
import { RelayConfig } from "../../../services/fleet/relay/RelayConfig.ts"
import { OWN_CERTIFICATE_FILE, ownCertificate } from "./ownCertificate.ts"

/** File work at start-up. `what` completes "cannot ...". */
export const atStart = <A>(what: string, work: () => Promise<A>) =>
  Effect.tryPromise({
    try: work,
    catch: (error) =>
      new RelayCannotStart({ problem: `cannot ${what} (${error instanceof Error ? error.message : error}).` }),
  })

const loadTls = ({ tls, state }: RelayOptions) => {
  if (tls === undefined) return Effect.undefined
  if (tls === "auto") return atStart(`use its own certificate, ${OWN_CERTIFICATE_FILE}`, () => ownCertificate(state))
  return atStart("use --tls-cert and --tls-key", async () => ({
    cert: await readFile(tls.cert, "utf8"),
    key: await readFile(tls.key, "utf8"),
  }))
}

export const RelayConfigLive = (options: RelayOptions) =>
  Layer.effect(
    RelayConfig,
    Effect.gen(function* () {
      const { state } = options
      if (state !== undefined)
        yield* atStart("make its --state folder", () => mkdir(state, { recursive: true, mode: 0o700 }))
      let seq = 0
      return {
        ...resolveOptions(options),
        tls: yield* loadTls(options),
        relayId: randomUUID(),
        nextSeq: () => (seq = Math.max(seq + 1, Date.now() * 1000)),
      }
    }),
  )
