import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { InvalidInput } from "../../../domain/errors.ts"
import { DesktopLive } from "../../../layers/desktop/DesktopLive.ts"
import { serveWatch } from "../../../layers/desktop/watch/serveWatch.ts"
import { resolveHost } from "../../../tools/desktop/request.ts"
import { CommandServices } from "../services.ts"

interface Options {
  readonly host: string | undefined
  readonly port: number | undefined
  readonly config: string | undefined
  readonly json: boolean
}

export const watchHost = ({ host: name, port = 0, config, json }: Options) =>
  Effect.gen(function* () {
    if (port < 0 || port > 65_535) return yield* new InvalidInput({ problem: "--port must be 0 to 65535." })
    const host = yield* resolveHost({ host: name })
    const { url, isStopped } = yield* serveWatch(host, port)
    yield* Console.error(`Watching ${host.label} until Ctrl+C. Open this address; whoever has it sees that screen.`)
    yield* Console.log(json ? JSON.stringify({ url, machine: host.label, stopped: isStopped() }) : url)
    const reminder = `${host.label} stays stopped. To lift that, run farhand watch again.`
    return yield* Effect.onInterrupt(Effect.never, () => (isStopped() ? Console.error(reminder) : Effect.void))
  }).pipe(Effect.scoped, Effect.provide(Layer.provideMerge(DesktopLive, CommandServices(config))))
