import * as http from "node:http"
import * as https from "node:https"
import { setTimeout as sleep } from "node:timers/promises"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { MISDIRECTED, RELAY_SILENCE_MS } from "../../../domain/desktop/relayRules.ts"
import { replyText } from "../../replyText.ts"

/** Status 0: there was no answer, or it broke off. */
export class RelayHttpFailure extends Data.TaggedError("RelayHttpFailure")<{
  readonly status: number
  readonly message: string
}> {}

/** Quick tries find the right one of several relays; the slow ones wait for an agent that is dialling again. */
const PAUSES_MS = [0, 0, 0, 0, 0, 0, 10, 20, 50, 100, 200, 400, 800, 1_200]

const failureOf = async (response: http.IncomingMessage) => {
  const status = response.statusCode ?? 0
  const said = /"message":"((?:[^"\\]|\\.){1,400})"/.exec(await replyText(response))?.[1]
  return new RelayHttpFailure({ status, message: said ?? `HTTP ${status}` })
}

/** Requests to the relay with binary bodies. It follows no redirect, so the token goes to `url` alone. */
export const relayHttp = Effect.fnUntraced(function* (url: string, token: () => string | null) {
  const client = url.startsWith("https:") ? https : http
  const agent = yield* Effect.acquireRelease(
    Effect.sync(() => new client.Agent({ keepAlive: true, noDelay: true })),
    (pool) => Effect.sync(() => pool.destroy()),
  )

  const once = (path: string, body: Buffer | undefined, signal: AbortSignal) =>
    new Promise<http.IncomingMessage>((resolve, reject) => {
      const headers = {
        authorization: `Bearer ${token()}`,
        ...(body && { "content-type": "application/octet-stream" }),
      }
      const request = client.request(
        url + path,
        { method: body ? "POST" : "GET", headers, agent, signal, timeout: RELAY_SILENCE_MS },
        resolve,
      )
      request
        .on("error", reject)
        .on("timeout", () => request.destroy(new Error("the relay went silent")))
        .end(body)
    })

  return <A>(path: string, body: Buffer | undefined, read: (response: http.IncomingMessage) => Promise<A>) =>
    Effect.tryPromise({
      try: async (signal) => {
        let response = await once(path, body, signal)
        for (const pause of PAUSES_MS) {
          if (response.statusCode !== MISDIRECTED) break
          // A balancer picks a relay per connection, so the next try needs a new one.
          response.destroy()
          await sleep(pause, undefined, { signal })
          response = await once(path, body, signal)
        }
        if ((response.statusCode ?? 0) >= 300) throw await failureOf(response)
        return read(response)
      },
      catch: (error) => {
        const { message, code } = error as NodeJS.ErrnoException
        return error instanceof RelayHttpFailure
          ? error
          : new RelayHttpFailure({ status: 0, message: message || `${code}` })
      },
    })
})
