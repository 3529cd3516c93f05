import { hostname } from "node:os"
import { resolve } from "node:path"
import { setFlagsFromString } from "node:v8"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { InvalidInput } from "../../domain/errors.ts"
import { defaultRelayState, OPERATOR_TOKEN_FILE } from "../../domain/fleet/relayState.ts"
import { PROTOCOL_VERSION } from "../../domain/fleet/wire/basics.ts"
import { stateFolder } from "../../layers/SettingsLive.ts"
import { setExitCode } from "../cli/exitCodes.ts"
import type { RelayFlags } from "./relayFlags.ts"
import { Relay, RelayLive } from "./RelayLive.ts"

const CANNOT_START = 3
const MiB = 2 ** 20

const usageProblem = ({ tlsCert, tlsKey, database, noPersist, pairingCode, basePath }: RelayFlags) => {
  if ((tlsCert === undefined) !== (tlsKey === undefined)) return "--tls-cert and --tls-key go together."
  if (database !== undefined && !/^postgres(?:ql)?:\/\//.test(database)) {
    return "--database takes a postgres:// URL. Leave it out for SQLite."
  }
  if (database !== undefined && noPersist) return "--no-persist and --database exclude each other."
  if (pairingCode !== undefined && pairingCode.trim().length < 8) return "--pairing-code needs at least 8 characters."
  if (!/^[\w./~-]*$/.test(basePath) || /^\/*v1(?:\/|$)/.test(basePath)) {
    return "--base-path must be a plain path other than /v1, such as /fleet."
  }
  return undefined
}

/** Runs until the process is told to stop. */
export const serveRelay = Effect.fnUntraced(function* (given: RelayFlags) {
  const { env } = process
  const flags = { ...given, database: given.database ?? (env.FARHAND_DATABASE_URL || undefined) }
  const problem = usageProblem(flags)
  if (problem) return yield* new InvalidInput({ problem })
  // Left alone, V8 lets the heap grow to five times what is alive after a burst of results.
  setFlagsFromString("--heap-growing-percent=50 --semi-space-growth-factor=1")
  const { json, host, tlsCert, tlsKey } = flags
  const state = resolve(flags.state ?? defaultRelayState(stateFolder(env)))
  const print = (data: object, text: string) => console.log(json ? JSON.stringify(data) : text)

  const announce = Effect.gen(function* () {
    const { url, port, pairingCode: newCode } = yield* Relay
    const pairingCode = flags.pairingCode ?? (yield* newCode)
    const loopback = /^(?:localhost|127\.[\d.]+|::1)$/.test(host)
    const address = loopback ? url : url.replace(/127\.0\.0\.1|\[::1\]/, hostname())
    print(
      { event: "listening", url, host, port, stateDir: state, pairingCode, protocolVersion: PROTOCOL_VERSION },
      [
        `Relay listening on ${url}`,
        `Operator token: in ${resolve(state, OPERATOR_TOKEN_FILE)}`,
        `Pairing code: ${pairingCode}`,
        "",
        `On ${loopback ? "this machine (others need --host or a proxy)" : "each machine"}, in a checkout of the project:`,
        `  farhand agent --rabbit ${address} --pair ${pairingCode} --allow "npm test"`,
      ].join("\n"),
    )
    if (tlsCert === undefined && !flags.trustProxy && !loopback) {
      yield* Console.error(
        "This is plain HTTP beyond loopback, so clients need --insecure. Prefer --tls-cert and --tls-key.",
      )
    }
  })

  yield* Effect.andThen(announce, Effect.never).pipe(
    Effect.provide(
      RelayLive({
        ...flags,
        state,
        persist: !flags.noPersist,
        operatorToken: flags.operatorToken ?? (env.W2M_OPERATOR_TOKEN || undefined),
        tls: tlsCert === undefined || tlsKey === undefined ? undefined : { cert: tlsCert, key: tlsKey },
        maxBlobBytes: flags.maxBlobMb * MiB,
        maxStorageBytes: flags.maxStorageMb * MiB,
        onPairingCode: (pairingCode) =>
          print({ event: "pairing_code", pairingCode }, `A machine paired. Next pairing code: ${pairingCode}`),
      }),
    ),
    Effect.catchTag("RelayCannotStart", ({ message }) =>
      Effect.andThen(Console.error(message), setExitCode(CANNOT_START)),
    ),
    // Being told to stop is how a server ends well, and service managers read any other code as a crash.
    Effect.onInterrupt(() => Effect.sync(() => process.once("exit", () => void (process.exitCode = 0)))),
  )
})
