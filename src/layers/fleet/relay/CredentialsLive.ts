import { timingSafeEqual } from "node:crypto"
import { existsSync } from "node:fs"
import { readFile, writeFile } from "node:fs/promises"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { RelayCannotStart } from "../../../domain/fleet/relay/errors.ts"
import { OPERATOR_TOKEN_FILE } from "../../../domain/fleet/relayState.ts"
import { refusal } from "../../../domain/fleet/wire/errors.ts"
import { holdSecrets } from "../../../domain/secrets/held.ts"
import { sha256 } from "../../../domain/sha256.ts"
import { Credentials } from "../../../services/fleet/relay/Credentials.ts"
import { DeviceStore } from "../../../services/fleet/relay/DeviceStore.ts"
import { RelayConfig } from "../../../services/fleet/relay/RelayConfig.ts"
import { atStart } from "./RelayConfigLive.ts"
import { randomToken } from "./store/DeviceStoreSql.ts"
import { withSpans } from "./withSpans.ts"

const USABLE_TOKEN = /^[!-~]{8,512}$/

/** The one given, else the one in the state folder, else a new one. */
const settleOperatorToken = Effect.gen(function* () {
  const { operatorToken, state, database } = yield* RelayConfig
  const file = state === undefined ? undefined : join(state, OPERATOR_TOKEN_FILE)
  const kept = file && existsSync(file) ? (yield* atStart(`read ${file}`, () => readFile(file, "utf8"))).trim() : ""
  const token = operatorToken?.trim() ?? (kept || randomToken())
  if (!USABLE_TOKEN.test(token)) {
    const source = operatorToken === undefined ? `the operator token in ${file}` : "the operator token"
    return yield* new RelayCannotStart({ problem: `${source} must be 8 to 512 ASCII characters without spaces.` })
  }
  // Relays behind one address with different tokens would refuse every other request.
  const claim = DeviceStore.use((store) => store.claimOperatorToken(token, operatorToken !== undefined))
  if (database !== undefined && !(yield* claim)) {
    return yield* new RelayCannotStart({
      problem: "the relays on this database use another operator token. Give each the same W2M_OPERATOR_TOKEN.",
    })
  }
  if (file && kept !== token) yield* atStart(`write ${file}`, () => writeFile(file, `${token}\n`, { mode: 0o600 }))
  return token
})

export const CredentialsLive = Layer.effect(
  Credentials,
  Effect.gen(function* () {
    const devices = yield* DeviceStore
    const operatorToken = yield* settleOperatorToken
    holdSecrets([operatorToken])
    const operatorHash = Buffer.from(sha256(operatorToken))
    const isOperator = (token: string) => timingSafeEqual(Buffer.from(sha256(token)), operatorHash)

    const device = (token: string) =>
      Effect.filterOrFail(
        devices.machineOfToken(token),
        (machineId) => machineId !== undefined,
        () =>
          refusal(
            "UNAUTHORIZED",
            "This device token is unknown or was revoked. Pair again with a code from `farhand pair`.",
          ),
      )

    return Credentials.of({
      operatorToken,
      device,
      either: (token) => (isOperator(token) ? Effect.succeed(null) : device(token)),
      operator: (token) =>
        isOperator(token)
          ? Effect.void
          : Effect.fail(
              refusal(
                "OPERATOR_REQUIRED",
                `This needs the operator token, which is in ${OPERATOR_TOKEN_FILE} in the relay's state folder.`,
              ),
            ),
    })
  }).pipe(Effect.flatMap(withSpans("Credentials"))),
)
