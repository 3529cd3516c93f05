import { connect as connectTcp } from "node:net"
import type { Duplex } from "node:stream"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import { HostKeyChanged, HostUnreachable, LoginRefused } from "../../../domain/desktop/connectionErrors.ts"
import { type HostKeyRecord, describeKey, judgeHostKey } from "../../../domain/desktop/ssh/knownHosts.ts"
import { type SshTarget, addressOf } from "../../../domain/desktop/ssh/SshTarget.ts"
import { ApprovalGate } from "../../../services/ApprovalGate.ts"
import { ApprovalWaits } from "../../../services/ApprovalWaits.ts"
import { Settings } from "../../../services/Settings.ts"
import { SILENT_KEEPALIVES, connectionOf } from "./connection.ts"
import { type Credential, credentialsOf } from "./credentials.ts"
import { type Handshake, handshake, hostKeyAlgorithms } from "./handshake.ts"
import { hostKeyRecords, rememberHostKey } from "./hostKeyStore.ts"
import { type Hop, hopsTo } from "./hops.ts"

type Connection = Effect.Success<ReturnType<typeof connectionOf>>

const MAX_SILENCE_MS = 10_000
const reasonByCode: Record<string, string> = {
  ECONNREFUSED: "nothing listens on that port",
  ENOTFOUND: "there is no such host name",
  EAI_AGAIN: "its name could not be looked up",
  EHOSTUNREACH: "there is no route to it",
  ENETUNREACH: "there is no route to it",
}

const openTcp = ({ host, port }: Hop) =>
  Effect.acquireRelease(
    Effect.callback<Duplex, string>((resume) => {
      const socket = connectTcp({ host, port, noDelay: true }, () => resume(Effect.succeed(socket)))
      socket.on("error", (error: NodeJS.ErrnoException) =>
        resume(Effect.fail(reasonByCode[error.code ?? ""] ?? error.message)),
      )
      return Effect.sync(() => socket.destroy())
    }),
    (socket) => Effect.sync(() => socket.destroy()),
    { interruptible: true },
  )

/** One connection attempt, within the timeout. Only one that logs in stays open. */
const attempt = Effect.fnUntraced(function* (
  hop: Hop,
  via: Connection | undefined,
  options: {
    keyTypes: ReadonlyArray<string>
    accepts: (blob: Buffer) => boolean
    credentials: ReadonlyArray<Credential>
  },
) {
  const { connectTimeoutMs } = (yield* Settings).config
  const keepaliveMs = Math.ceil(Math.min(connectTimeoutMs, MAX_SILENCE_MS) / SILENT_KEEPALIVES)
  const scope = yield* Scope.fork(yield* Effect.scope)
  const broken = (reason: string) =>
    Effect.succeed<Exclude<Handshake, { outcome: "ready" }>>({ outcome: "broken", reason })
  const result = yield* Effect.gen(function* () {
    const socket = yield* via
      ? Effect.mapError(
          via.forwardTo(hop.host, hop.port),
          (failure) => `the jump host could not reach it (${failure.message})`,
        )
      : openTcp(hop)
    const shaken = yield* handshake(socket, { ...options, user: hop.user, keepaliveMs })
    if (shaken.outcome !== "ready") return shaken
    return { outcome: "ready", connection: yield* connectionOf(shaken.client, socket, keepaliveMs) } as const
  }).pipe(
    Effect.catch(broken),
    Effect.timeoutOrElse({
      duration: connectTimeoutMs,
      orElse: () => broken(`no answer within ${connectTimeoutMs} ms`),
    }),
    Scope.provide(scope),
  )
  if (result.outcome !== "ready") yield* Scope.close(scope, Exit.void)
  return result
})

/** Types on record come first, so that a host with several keys shows one that we know. */
const keyTypesFor = (records: ReadonlyArray<HostKeyRecord>) => {
  const onRecord = (type: string) => Number(records.some((record) => record.type === type && !record.revoked))
  return [...hostKeyAlgorithms.keys()].toSorted((a, b) => onRecord(b) - onRecord(a))
}

/** The connection is closed while the person decides, so neither side's timeout runs. */
const acceptNewKey = Effect.fnUntraced(function* (hop: Hop, blob: Buffer) {
  const { type, fingerprint } = describeKey(blob)
  if (hop.strictHostKeyChecking !== false) {
    yield* (yield* ApprovalGate)
      .ask({
        machine: addressOf(hop),
        act: `trust the new host key ${fingerprint} (${type})`,
        detail: `Farhand has not seen this machine before. To compare, run there: ssh-keygen -lf C:\\ProgramData\\ssh\\ssh_host_${/ed25519|ecdsa|rsa/.exec(type)?.[0]}_key.pub`,
      })
      .pipe((yield* ApprovalWaits).during)
  }
  yield* rememberHostKey(hop, blob, (yield* Settings).home)
})

/** Connects until the host shows a trusted key, then tries `credentials`. */
const reach = Effect.fnUntraced(function* (
  hop: Hop,
  via: Connection | undefined,
  credentials: ReadonlyArray<Credential>,
) {
  const { home } = yield* Settings
  const host = addressOf(hop)
  let records = yield* hostKeyRecords(hop, home)
  let keyTypes = keyTypesFor(records)
  let mismatch: HostKeyChanged | undefined
  let fingerprint = ""
  const accepts = (blob: Buffer) => {
    fingerprint = describeKey(blob).fingerprint
    return judgeHostKey(describeKey(blob), records).status === "trusted"
  }
  while (true) {
    const result = yield* attempt(hop, via, { keyTypes, accepts, credentials })
    if (result.outcome === "broken") return yield* mismatch ?? new HostUnreachable({ host, reason: result.reason })
    if (result.outcome !== "key")
      return { fingerprint, connection: result.outcome === "ready" ? result.connection : undefined }

    const key = describeKey(result.blob)
    const verdict = judgeHostKey(key, records)
    if ("recordedIn" in verdict) {
      mismatch ??= new HostKeyChanged({
        host,
        fingerprint,
        recordedIn: verdict.recordedIn,
        revoked: verdict.status === "revoked",
      })
      // A pinned fingerprint does not say which of the host's keys it belongs to.
      keyTypes = keyTypes.filter((type) => type !== key.type)
      if (verdict.status === "revoked" || keyTypes.length === 0 || records.every((record) => record.type))
        return yield* mismatch
    } else {
      yield* acceptNewKey(hop, result.blob)
      records = [...records, { ...key, revoked: false, recordedIn: "the answer given a moment ago" }]
    }
  }
})

const logIn = Effect.fnUntraced(function* (hop: Hop, via: Connection | undefined) {
  const credentials = yield* credentialsOf(hop, (yield* Settings).env)
  const { connection } = yield* reach(hop, via, credentials)
  return connection ?? (yield* new LoginRefused({ host: addressOf(hop), tried: credentials.map(({ label }) => label) }))
})

const lastHop = Effect.fnUntraced(function* (target: SshTarget, needsUser: boolean) {
  const { jumps, last } = yield* hopsTo(target, (yield* Settings).env, { needsUser })
  let via: Connection | undefined
  for (const jump of jumps) via = yield* logIn(jump, via)
  return { hop: last, via }
})

export const connect = (target: SshTarget) => Effect.flatMap(lastHop(target, true), ({ hop, via }) => logIn(hop, via))

export const trust = (target: SshTarget) =>
  lastHop(target, false).pipe(
    Effect.flatMap(({ hop, via }) => reach(hop, via, [])),
    Effect.map(({ fingerprint }) => fingerprint),
    Effect.scoped,
  )
