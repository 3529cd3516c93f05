import { readFile } from "node:fs/promises"
import type { ConnectionOptions } from "node:tls"
import * as PgClient from "@effect/sql-pg/PgClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Queue from "effect/Queue"
import * as Redacted from "effect/Redacted"
import * as Schedule from "effect/Schedule"
import type { SqlClient } from "effect/sql/SqlClient"
import type { SqlError } from "effect/sql/SqlError"
import * as Stream from "effect/Stream"
import { RelayCannotStart } from "../../../../domain/fleet/relay/errors.ts"
import { Durability } from "../../../../services/fleet/relay/Durability.ts"
import { type PeerMessage, Peers } from "../../../../services/fleet/relay/Peers.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { atStart } from "../RelayConfigLive.ts"
import { migrate } from "./migrations.ts"
import { describeSqlError } from "./sql.ts"

const CHANNEL = "farhand_relay"
/** A notification holds 8,000 bytes, and JSON can spend six on a character. */
const TEXT_PIECE = /[^]{1,1000}/gu

const inPieces = (message: PeerMessage): ReadonlyArray<PeerMessage> =>
  message.kind === "output"
    ? (message.event.text.match(TEXT_PIECE) ?? []).map((text) => ({ ...message, event: { ...message.event, text } }))
    : [message]

const PeersPostgres = Layer.effect(
  Peers,
  Effect.gen(function* () {
    const pg = yield* PgClient.PgClient
    const prefix = `${(yield* RelayConfig).relayId} `
    const fromOthers = (notifications: Queue.Dequeue<{ readonly payload: string }, SqlError>) =>
      Stream.fromQueue(notifications).pipe(
        Stream.filter(({ payload }) => !payload.startsWith(prefix)),
        Stream.map(({ payload }): PeerMessage => JSON.parse(payload.slice(prefix.length))),
      )
    const gap: PeerMessage = { kind: "gap" }
    const again = Stream.unwrap(Effect.map(pg.listen(CHANNEL), (queue) => Stream.prepend(fromOthers(queue), [gap])))

    // The relay takes no request until it has heard itself: a pooler can accept LISTEN and pass nothing on.
    const notifications = yield* pg.listen(CHANNEL)
    yield* pg.notify(CHANNEL, prefix + JSON.stringify(gap))
    const problem = "PostgreSQL's notifications do not arrive. Behind PgBouncer, set pool_mode = session."
    yield* Queue.take(notifications).pipe(
      Effect.timeoutOrElse({ duration: "5 seconds", orElse: () => new RelayCannotStart({ problem }) }),
    )
    const first = fromOthers(notifications)
    return Peers.of({
      tell: (message) =>
        Effect.ignore(Effect.forEach(inPieces(message), (piece) => pg.notify(CHANNEL, prefix + JSON.stringify(piece)))),
      messages: Stream.catch(first, () => Stream.orDie(Stream.retry(again, Schedule.spaced("1 second")))),
    })
  }),
)

/** `sslmode`, `sslrootcert`, `sslcert` and `sslkey` as libpq reads them. The driver would verify in every mode. */
const tlsOptions = async (url: string): Promise<ConnectionOptions | undefined> => {
  const parameters = new URLSearchParams(url.split("?")[1])
  const root = parameters.get("sslrootcert")
  const mode = root === "system" ? "verify-full" : parameters.get("sslmode")
  if (mode !== "require" && mode !== "verify-ca" && mode !== "verify-full") return undefined
  const [ca, cert, key] = await Promise.all(
    [root === "system" ? null : root, parameters.get("sslcert"), parameters.get("sslkey")].map(
      (path) => path && readFile(path),
    ),
  )
  return {
    ...(ca && { ca }),
    ...(cert && key && { cert, key }),
    rejectUnauthorized: mode !== "require" || Boolean(ca),
    // Any name will do only under an authority that the user chose.
    ...(mode !== "verify-full" && ca && { checkServerIdentity: () => undefined }),
  }
}

export const postgresDatabase = (url: string) =>
  Layer.provideMerge(Layer.effectDiscard(migrate), PeersPostgres).pipe(
    Layer.provideMerge(
      Layer.unwrap(
        Effect.map(
          atStart("read a certificate that --database names", () => tlsOptions(url)),
          (ssl) =>
            PgClient.layer({
              url: Redacted.make(url),
              ssl,
              applicationName: "farhand-relay",
              maxConnections: 10,
              connectTimeout: "10 seconds",
              // The connection that listens sends nothing, so only this shows that a firewall has dropped it.
              keepAlive: "30 seconds",
              maxMessageSize: 2 ** 29,
            }),
        ),
      ),
    ),
    Layer.catchTag("SqlError", (error) =>
      Layer.effectContext<SqlClient | Peers, RelayCannotStart, never>(
        Effect.fail(
          new RelayCannotStart({ problem: `PostgreSQL failed (${describeSqlError(error)}). Check --database.` }),
        ),
      ),
    ),
    // PostgreSQL answers a commit only once it is on the disk. Its own log and vacuum decide how long a deleted row lasts.
    Layer.merge(Layer.succeed(Durability, { flush: Effect.void, scrub: Effect.void })),
  )
