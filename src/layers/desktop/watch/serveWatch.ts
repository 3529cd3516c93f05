/** The server of `farhand watch`, on loopback. Its page holds no data, and every other route needs the token. */
import { hash, randomBytes, timingSafeEqual } from "node:crypto"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import type { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as Stream from "effect/Stream"
import { WatchFailed } from "../../../domain/desktop/toolErrors.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import { Desktop } from "../../../services/desktop/Desktop.ts"
import { Settings } from "../../../services/Settings.ts"
import { pageHeaders as headers, pageResponse, scriptResponse } from "../../page/responses.ts"
import { actionFeed } from "./actionFeed.ts"
import { liveScreen } from "./liveScreen.ts"
import type { PageEvent, ScreenReply } from "./page/pageData.ts"
import { page, style } from "./page/page.ts"
import { watchFolder } from "./watchFolder.ts"

/** Another watcher of the same machine may set or lift the stop. */
const STATE_POLL_MS = 500

const underWayland: ScreenReply = {
  problem:
    "This is a Wayland session, where each picture is up to the compositor, so there is no live one. The actions and Stop work.",
}

const json = (body: object, status = 200) => HttpServerResponse.jsonUnsafe(body, { status, headers })
const refusal = (status: number, message: string) => json({ error: { message } }, status)

type Handler = (request: HttpServerRequest) => Effect.Effect<HttpServerResponse.HttpServerResponse>

/** Serves for the life of the scope, and gives the page's address. */
export const serveWatch = Effect.fn("serveWatch")(function* (host: Host, port: number) {
  const { home } = yield* Settings
  const folder = watchFolder(home)
  const { result: status } = yield* (yield* Desktop).request(host, "status", {})
  const machine = { hostId: host.id, ...(status.machine && { machine: status.machine }) }
  const screen = yield* liveScreen(host)
  const actions = yield* Effect.mapError(
    actionFeed(folder, machine, screen.noteAction),
    ({ cause }) =>
      new WatchFailed({
        problem: `it cannot register in ${home} (${cause}). Set FARHAND_HOME to the agent's state folder`,
      }),
  )
  const token = randomBytes(24).toString("base64url")

  const withToken =
    (handler: Handler): Handler =>
    (request) =>
      timingSafeEqual(
        hash("sha256", request.headers.authorization ?? "", "buffer"),
        hash("sha256", `Bearer ${token}`, "buffer"),
      )
        ? handler(request)
        : Effect.succeed(
            refusal(401, "This link is incomplete, or from an earlier run. Open the one that farhand watch printed."),
          )

  const state = (): PageEvent => ({ type: "state", machine: host.label, stopped: folder.isStopped(machine) })

  const serveEvents: Handler = () => {
    const states = Stream.changesWith(
      Stream.map(Stream.tick(STATE_POLL_MS), state),
      (a, b) => JSON.stringify(a) === JSON.stringify(b),
    )
    const events = Stream.merge(
      states,
      Stream.map(actions, (action): PageEvent => ({ type: "action", action })),
    )
    const frames = Stream.map(events, (event) =>
      Buffer.from(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`),
    )
    return Effect.succeed(HttpServerResponse.stream(frames, { contentType: "text/event-stream", headers }))
  }

  const serveScreen: Handler = ({ url }) => {
    const query = new URLSearchParams(url.split("?")[1])
    const showsProblem = query.has("problem")
    if (!status.windows.endsWith("Wayland"))
      return Effect.map(screen.next(Number(query.get("since")), showsProblem), json)
    return Effect.delay(Effect.succeed(json(underWayland)), showsProblem ? "15 seconds" : 0)
  }

  const change =
    (set: typeof folder.stop): Handler =>
    () =>
      Effect.match(
        Effect.try(() => set(machine)),
        {
          onSuccess: () => json(state()),
          onFailure: ({ cause }) => refusal(500, `That did NOT work: ${home} cannot be written (${cause}).`),
        },
      )

  const routes = HttpRouter.use((router) =>
    Effect.all([
      router.add("GET", "/", pageResponse(page, style)),
      router.add(
        "GET",
        "/page/src/*",
        Effect.map(
          scriptResponse(() => import("./page/pageFiles.ts")),
          (found) => found ?? refusal(404, "The page has no such script."),
        ),
      ),
      router.add("GET", "/events", withToken(serveEvents)),
      router.add("GET", "/screen", withToken(serveScreen)),
      router.add("POST", "/stop", withToken(change(folder.stop))),
      router.add("POST", "/lift", withToken(change(folder.lift))),
    ]),
  )

  const server = createServer()
  const listening = yield* Effect.mapError(
    NodeHttpServer.make(() => server, { host: "127.0.0.1", port, disablePreemptiveShutdown: true }),
    ({ cause }) => new WatchFailed({ problem: `it cannot listen on port ${port} (${cause}). Choose another --port` }),
  )
  // The stream of events never ends by itself.
  yield* Effect.addFinalizer(() => Effect.sync(() => server.close().closeAllConnections()))
  yield* listening.serve(yield* HttpRouter.toHttpEffect(routes))
  // A browser sends the fragment to nobody.
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/#${token}`
  return { url, isStopped: () => folder.isStopped(machine) }
}, Effect.provide(NodeHttpServer.layerHttpServices))
