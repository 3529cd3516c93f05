import { spawn } from "node:child_process"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { configuredRoutes } from "../../../layers/desktop/routes.ts"
import { SshTransportLive } from "../../../layers/desktop/SshTransportLive.ts"
import { SshTransport } from "../../../services/desktop/SshTransport.ts"
import { Settings } from "../../../services/Settings.ts"

/** A `ProxyCommand` may ask for a password at the terminal, which a background process lacks. */
const needsTerminal = Effect.fnUntraced(function* (settings: Settings["Service"]) {
  const { hopsTo } = yield* Effect.promise(() => import("../../../layers/desktop/ssh/hops.ts"))
  for (const route of configuredRoutes(settings).all) {
    if (route.kind !== "ssh") continue
    const { jumps, last } = yield* hopsTo(route.target, settings.env, {})
    if ([...jumps, last].some(({ proxyCommand }) => proxyCommand)) return true
  }
  return false
})

/** Not `startChild`, whose child ends with its scope. */
const start = (keepLoginMs: number) =>
  spawn(process.execPath, [...process.execArgv, process.argv[1]!, "serve-calls", String(keepLoginMs)], {
    detached: true,
    stdio: "ignore",
    windowsHide: true,
  })
    .on("error", () => {})
    .unref()

/** SSH for a call in a process of its own. If that logs in, it leaves a background process for the next. */
export const StartAfterLogin = Layer.effect(
  SshTransport,
  Effect.gen(function* () {
    const [live, settings] = [yield* SshTransport, yield* Settings]
    const { keepLoginMs } = settings.config
    let hasLoggedIn = false
    yield* Effect.addFinalizer(() =>
      hasLoggedIn && keepLoginMs > 0
        ? Effect.ignore(Effect.map(needsTerminal(settings), (needs) => needs || start(keepLoginMs)))
        : Effect.void,
    )
    return {
      ...live,
      connect: (target) =>
        Effect.tap(
          live.connect(target),
          Effect.sync(() => (hasLoggedIn = true)),
        ),
    }
  }),
).pipe(Layer.provide(SshTransportLive))
