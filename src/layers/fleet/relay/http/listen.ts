import * as http from "node:http"
import * as https from "node:https"
import type { AddressInfo } from "node:net"
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import { RelayCannotStart } from "../../../../domain/fleet/relay/errors.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { atStart } from "../RelayConfigLive.ts"
import { frontDoor } from "./frontDoor.ts"
import { ResponseCounts } from "./metrics.ts"
import { Routes } from "./routes.ts"

const SERVER_OPTIONS = {
  // A large blob on a slow link takes longer than Node's five minutes.
  requestTimeout: 3_600_000,
  // Above the idle time of the usual proxies, which otherwise reuse a connection just as it closes.
  keepAliveTimeout: 75_000,
  keepAlive: true,
  keepAliveInitialDelay: 15_000,
}
/** Room for a whole fleet that reconnects at once. */
const BACKLOG = 4096

const createServer = ({ tls }: RelayConfig["Service"]) =>
  tls === undefined
    ? Effect.sync(() => http.createServer(SERVER_OPTIONS))
    : atStart("use --tls-cert and --tls-key", async () =>
        https.createServer({ ...SERVER_OPTIONS, cert: tls.cert, key: tls.key }),
      )

/** Serves for the life of the scope, and returns the port. */
export const listen = Effect.gen(function* () {
  const config = yield* RelayConfig
  const { host, port } = config
  const handler = yield* frontDoor(yield* HttpRouter.toHttpEffect(Routes))
  const server = yield* createServer(config)
  const listening = yield* Effect.mapError(
    NodeHttpServer.make(() => server, { host, port, backlog: BACKLOG, disablePreemptiveShutdown: true }),
    ({ cause }) =>
      new RelayCannotStart({
        problem: `cannot listen on ${host}:${port} (${cause}). Choose another --port or --host.`,
      }),
  )
  // Streams never end by themselves, and every client knows how to come back.
  yield* Effect.addFinalizer(() => Effect.sync(() => server.close().closeAllConnections()))
  yield* listening.serve(handler)
  return (server.address() as AddressInfo).port
}).pipe(Effect.provide([NodeHttpServer.layerHttpServices, ResponseCounts.layer]))
