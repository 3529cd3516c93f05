import { createHmac, hash, timingSafeEqual } from "node:crypto"
import * as Effect from "effect/Effect"
import * as HttpRouter from "effect/http/HttpRouter"
import type { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { summarize } from "../../../../domain/fleet/relay/views.ts"
import { reportBody, reportStyle } from "../../../../domain/fleet/reports/html.ts"
import { Id } from "../../../../domain/fleet/wire/basics.ts"
import { refusal } from "../../../../domain/fleet/wire/errors.ts"
import { Credentials } from "../../../../services/fleet/relay/Credentials.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { Runs } from "../../../../services/fleet/relay/Runs.ts"
import { pageHead } from "../../../page/head.ts"
import { pageHeaders as headers, pageResponse, scriptResponse } from "../../../page/responses.ts"
import { runEventStream } from "../http/sse.ts"
import type { PageRun } from "./pageData.ts"
import { style as pageStyle } from "./style.ts"

const style = `${pageStyle}\n.report { ${reportStyle} }`

const page = `${pageHead("Farhand relay", style)}
<header><h1>Farhand relay</h1><span id="status" role="status"></span><button id="signOut" hidden>Sign out</button></header>
<form id="signIn" class="card" hidden>
  <label for="token"><strong>Operator token</strong></label>
  <p class="soft">It is in operator-token.txt in the relay's state folder. This tab keeps it until you close it.</p>
  <input id="token" type="password" autocomplete="off" pattern="\\s*[!-~]+\\s*" required autofocus>
  <p id="problem" class="bad" role="alert"></p>
  <button>Show the fleet</button>
</form>
<main id="fleet" hidden>
  <nav id="lists">
    <section>
      <div class="title"><h2>Machines</h2><button id="invite">Add a machine</button></div>
      <div id="invitation" role="status"></div>
      <div id="machines" class="card list"></div>
    </section>
    <section>
      <div class="title"><h2>Runs</h2><input id="search" type="search" maxlength="200" placeholder="Search" aria-label="Search runs"></div>
      <div id="runs" class="card list"></div>
      <button id="older" hidden>Show older runs</button>
    </section>
  </nav>
  <div id="run"></div>
</main>
<script type="module" src="page/src/layers/fleet/relay/page/browser/main.ts"></script>
</html>
`

const serveScript = Effect.filterOrFail(
  scriptResponse(() => import("./pageFiles.ts")),
  (response) => response !== undefined,
  () => refusal("NOT_FOUND", "The page has no such script."),
)

/** The page itself holds no data. It asks with the operator's token, or with one that reads a single run. */
export const PageRoute = HttpRouter.use(
  Effect.fnUntraced(function* (router) {
    const [credentials, runs, config] = yield* Effect.all([Credentials, Runs, RelayConfig])
    // Stored nowhere, so every relay on a database agrees on it, and a new operator token ends every link.
    const readToken = (taskId: string) =>
      createHmac("sha256", credentials.operatorToken).update(`read ${taskId}`).digest("hex").slice(0, 32)

    const readableRun = Effect.fnUntraced(function* (request: HttpServerRequest) {
      const { id = "" } = yield* HttpRouter.params
      const token = request.headers.authorization?.replace(/^Bearer /i, "") ?? ""
      if (!timingSafeEqual(hash("sha256", token, "buffer"), hash("sha256", readToken(id), "buffer"))) {
        yield* Effect.mapError(credentials.operator(token), () =>
          refusal(
            "UNAUTHORIZED",
            "This link is incomplete, or the relay's operator token has changed. Ask for a new one.",
          ),
        )
      }
      return Schema.is(Id)(id) ? id : yield* refusal("NOT_FOUND", "No run has that id.")
    })

    const serveRun = Effect.fnUntraced(function* (request: HttpServerRequest) {
      const taskId = yield* readableRun(request)
      const { run, aggregate } = yield* runs.current(taskId)
      const view: PageRun = {
        run: summarize(run, aggregate),
        absent: run.absent.map(({ machine_name, reason }) => `${machine_name} (${reason.replaceAll("_", " ")})`),
        report: aggregate.status === "pending" ? null : reportBody(aggregate),
        read_token: readToken(taskId),
      }
      return HttpServerResponse.jsonUnsafe(view, { headers })
    })

    const serveEvents = Effect.fnUntraced(function* (request: HttpServerRequest) {
      const events = yield* runs.watch(yield* readableRun(request), true)
      const ready = { type: "ready", relay_id: config.relayId }
      // The page fetches the report by itself.
      const brief = Stream.map(events, (event) => (event.type === "finished" ? { type: event.type } : event))
      return runEventStream(Stream.prepend(brief, [ready]), config)
    })

    yield* router.add("GET", "/", pageResponse(page, style))
    yield* router.add("GET", "/page/src/*", serveScript)
    yield* router.add("GET", "/page/runs/:id", serveRun)
    yield* router.add("GET", "/page/runs/:id/events", serveEvents)
  }),
)
