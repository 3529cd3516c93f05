import { resolve } from "node:path"
import { setFlagsFromString } from "node:v8"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { InvalidInput } from "../../domain/errors.ts"
import { defaultRelayState, OPERATOR_TOKEN_FILE } from "../../domain/fleet/relayState.ts"
import { agentCommand } from "../../domain/fleet/agentCommand.ts"
import { joinLine } from "../../domain/fleet/relayUrl.ts"
import { PROTOCOL_VERSION } from "../../domain/fleet/wire/basics.ts"
import { stateFolder } from "../../layers/stateFolder.ts"
import { setExitCode } from "../cli/exitCodes.ts"
import type { RelayFlags } from "./relayFlags.ts"
import { Relay, RelayLive } from "./RelayLive.ts"

const CANNOT_START = 3
const MiB = 2 ** 20

const usageProblem = ({ tls, tlsCert, tlsKey, database, noPersist, pairingCode, basePath }: RelayFlags) => {
  if ((tlsCert === undefined) !== (tlsKey === undefined)) return "--tls-cert and --tls-key go together."
  if (tls && tlsCert !== undefined) return "--tls auto and --tls-cert exclude each other."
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

  let address = ""
  const joining = (code: string) => (flags.tls ? joinLine(address, code) : undefined)

  const announce = Effect.gen(function* () {
    const relay = yield* Relay
    const { url, port } = relay
    address = relay.address
    const pairingCode = flags.pairingCode ?? (yield* relay.pairingCode)
    const loopback = /^(?:localhost|127\.[\d.]+|::1)$/.test(host)
    const join = joining(pairingCode)
    print(
      {
        event: "listening",
        url,
        host,
        port,
        stateDir: state,
        pairingCode,
        protocolVersion: PROTOCOL_VERSION,
        ...(join && { address, join }),
      },
      [
        `Relay listening on ${url}, where a browser finds its page`,
        `Operator token: in ${resolve(state, OPERATOR_TOKEN_FILE)}`,
        `Pairing code: ${pairingCode}`,
        "",
        `On ${loopback ? "this machine (others need --host 0.0.0.0 or a proxy)" : "each machine"}, in a checkout of the project:`,
        `  ${agentCommand({ address, pairingCode, join })}`,
      ].join("\n"),
    )
    if (!flags.tls && tlsCert === undefined && !flags.trustProxy && !loopback) {
      yield* Console.error("This is plain HTTP beyond loopback, so clients need --insecure. Prefer --tls auto.")
    }
  })

  const announceCode = (pairingCode: string) => {
    const join = joining(pairingCode)
    const next = join
      ? `For the next:\n  ${agentCommand({ address, pairingCode, join })}`
      : `Next pairing code: ${pairingCode}`
    print({ event: "pairing_code", pairingCode, ...(join && { join }) }, `A machine paired. ${next}`)
  }

  yield* Effect.andThen(announce, Effect.never).pipe(
    Effect.provide(
      RelayLive({
        ...flags,
        state,
        persist: !flags.noPersist,
        operatorToken: flags.operatorToken ?? (env.W2M_OPERATOR_TOKEN || undefined),
        tls: tlsCert === undefined || tlsKey === undefined ? flags.tls : { cert: tlsCert, key: tlsKey },
        maxBlobBytes: flags.maxBlobMb * MiB,
        maxStorageBytes: flags.maxStorageMb * MiB,
        onPairingCode: announceCode,
      }),
    ),
    Effect.catchTag("RelayCannotStart", ({ message }) =>
      Effect.andThen(Console.error(message), setExitCode(CANNOT_START)),
    ),
    // Being told to stop is how a server ends well, and service managers read any other code as a crash.
    Effect.onInterrupt(() => Effect.sync(() => process.once("exit", () => void (process.exitCode = 0)))),
  )
})
