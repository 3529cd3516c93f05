import { readFile } from "node:fs/promises"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import type { FleetConfig } from "../../../domain/fleet/config.ts"
import { NoOperatorToken, RelayNotConfigured } from "../../../domain/fleet/dispatchErrors.ts"
import { defaultRelayState, OPERATOR_TOKEN_FILE, RELAY_URL_FILE } from "../../../domain/fleet/relayState.ts"
import { relayBaseUrl, splitAddress } from "../../../domain/fleet/relayUrl.ts"
import type { Settings } from "../../../services/Settings.ts"

const readLine = (folder: string, name: string) =>
  Effect.promise(() =>
    readFile(join(folder, name), "utf8").then(
      (text) => text.trim(),
      () => "",
    ),
  )

const sameRelay = (a: string, b: string) => {
  const [first, second] = [a, b].map((url) =>
    URL.parse(splitAddress(url).url.replace("//localhost:", "//127.0.0.1:"))?.href.replace(/\/$/, ""),
  )
  return first !== undefined && first === second
}

export const configuredToken = (fleet: FleetConfig, env: Settings["Service"]["env"]): string | undefined =>
  (fleet.operatorToken && Redacted.value(fleet.operatorToken)) || env.W2M_OPERATOR_TOKEN || undefined

/** Where the relay is and how to prove ourselves to it. Files are read anew each time, since a restart may change them. */
export const connectionOf = ({ config: { fleet }, env, home }: Settings["Service"]) => {
  const localRelay = defaultRelayState(home)

  const url = Effect.gen(function* () {
    const text =
      fleet.rabbitUrl ||
      env.W2M_RABBIT_URL ||
      (fleet.stateDir && (yield* readLine(fleet.stateDir, RELAY_URL_FILE))) ||
      (yield* readLine(localRelay, RELAY_URL_FILE))
    if (!text) {
      const problem =
        "No relay is set. Start one on this machine with `farhand relay`, or set fleet.rabbitUrl or W2M_RABBIT_URL."
      return yield* new RelayNotConfigured({ problem })
    }
    return yield* Effect.fromResult(relayBaseUrl(text, fleet.insecure, "fleet.insecure (--insecure)")).pipe(
      Effect.mapError((problem) => new RelayNotConfigured({ problem })),
    )
  })

  const tokenFor = Effect.fnUntraced(function* (url: string) {
    const given =
      configuredToken(fleet, env) || (fleet.stateDir && (yield* readLine(fleet.stateDir, OPERATOR_TOKEN_FILE)))
    // The token of a relay on this machine must not go to any other.
    const token =
      given?.trim() ||
      (sameRelay(url, yield* readLine(localRelay, RELAY_URL_FILE))
        ? yield* readLine(localRelay, OPERATOR_TOKEN_FILE)
        : "")
    return /^[!-~]+$/.test(token) ? token : yield* new NoOperatorToken({ url: splitAddress(url).url })
  })

  return { url, tokenFor }
}
