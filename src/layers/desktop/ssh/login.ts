import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import { HostKeyChanged, HostUnreachable, LoginRefused } from "../../../domain/desktop/connectionErrors.ts"
import { type HostKeyRecord, describeKey, judgeHostKey } from "../../../domain/desktop/ssh/knownHosts.ts"
import { type SshTarget, addressOf } from "../../../domain/desktop/ssh/SshTarget.ts"
import { ApprovalGate } from "../../../services/ApprovalGate.ts"
import { ApprovalWaits } from "../../../services/ApprovalWaits.ts"
import { Settings } from "../../../services/Settings.ts"
import { findProgram } from "../../findProgram.ts"
import { SILENT_KEEPALIVES, connectionOf } from "./connection.ts"
import { type Credential, credentialsOf } from "./credentials.ts"
import { type JumpHost, dial } from "./dial.ts"
import { type Handshake, handshake, hostKeyAlgorithms } from "./handshake.ts"
import { hostKeyRecords, rememberHostKey } from "./hostKeyStore.ts"
import { type Hop, hopsTo } from "./hops.ts"
import { logInWithOwnSsh, OFFERED_CERTIFICATE } from "./ownSsh.ts"
import { userHome } from "./userFiles.ts"

const MAX_SILENCE_MS = 10_000
const keepaliveOf = ({ silenceMs }: Hop, connectTimeoutMs: number) =>
  Math.ceil((silenceMs ?? Math.min(connectTimeoutMs, MAX_SILENCE_MS)) / SILENT_KEEPALIVES)

/** One connection attempt, within the timeout. Only one that logs in stays open. */
const attempt = Effect.fnUntraced(function* (
  hop: Hop,
  via: JumpHost | undefined,
  options: {
    keyTypes: ReadonlyArray<string>
    accepts: (blob: Buffer) => boolean
    credentials: ReadonlyArray<Credential>
  },
) {
  const { config, env } = yield* Settings
  const { connectTimeoutMs } = config
  const keepaliveMs = keepaliveOf(hop, connectTimeoutMs)
  const scope = yield* Scope.fork(yield* Effect.scope)
  const broken = (reason: string) =>
    Effect.succeed<Exclude<Handshake, { outcome: "ready" }>>({ outcome: "broken", reason })
  const result = yield* Effect.gen(function* () {
    const socket = yield* dial(hop, via, env)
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
    const file = `ssh_host_${/ed25519|ecdsa|rsa/.exec(type)?.[0]}_key.pub`
    yield* (yield* ApprovalGate)
      .ask({
        machine: addressOf(hop),
        act: `trust the new host key ${fingerprint} (${type})`,
        detail: `Farhand has not seen this machine before. To compare, run there: ssh-keygen -lf C:\\ProgramData\\ssh\\${file}\nOn Linux or macOS: ssh-keygen -lf /etc/ssh/${file}`,
      })
      .pipe((yield* ApprovalWaits).during)
  }
  yield* rememberHostKey(hop, blob, (yield* Settings).home)
})

/** Connects until the host shows a trusted key, then tries `credentials`. */
const reach = Effect.fnUntraced(function* (
  hop: Hop,
  via: JumpHost | undefined,
  credentials: ReadonlyArray<Credential>,
) {
  const { home } = yield* Settings
  const host = addressOf(hop)
  let records = yield* hostKeyRecords(hop, home)
  let keyTypes = keyTypesFor(records)
  let mismatch: HostKeyChanged | undefined
  let hostKey: Buffer = Buffer.alloc(0)
  const accepts = (blob: Buffer) => {
    hostKey = blob
    return judgeHostKey(describeKey(blob), records).status === "trusted"
  }
  while (true) {
    const result = yield* attempt(hop, via, { keyTypes, accepts, credentials })
    if (result.outcome === "broken") {
      const route = via === undefined && hop.proxyCommand !== undefined && { byCommand: true }
      return yield* mismatch ?? new HostUnreachable({ host, reason: result.reason, ...route })
    }
    if (result.outcome !== "key")
      return { hostKey, connection: result.outcome === "ready" ? result.connection : undefined }

    const key = describeKey(result.blob)
    const verdict = judgeHostKey(key, records)
    if ("recordedIn" in verdict) {
      mismatch ??= new HostKeyChanged({
        host,
        fingerprint: key.fingerprint,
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

/** Only a plain refusal of a key or a password leaves the causes that are usual on Windows. */
const adviceAfter = (ownSsh: string) => {
  if (ownSsh.includes(OFFERED_CERTIFICATE)) {
    return {
      advice:
        "Check with ssh-keygen -L that it has not expired and names this user, and that the machine trusts its authority.",
    }
  }
  return ownSsh.includes("Permission denied") ? {} : { advice: "Run ssh to it in a terminal to see more." }
}

const logIn = Effect.fnUntraced(function* (hop: Hop, via: JumpHost | undefined) {
  const { config, env } = yield* Settings
  const credentials = yield* credentialsOf(hop, env)
  const { connection, hostKey } = yield* reach(hop, via, credentials)
  if (connection) return connection
  const refused = (ownSsh?: string) =>
    new LoginRefused({
      host: addressOf(hop),
      tried: [...credentials.map(({ label }) => label), ...(ownSsh ? [ownSsh] : [])],
      ...(ownSsh && adviceAfter(ownSsh)),
    })
  // A configured password is used alone, and a per-call target borrows nothing of the user's.
  const ssh = hop.ambient && !hop.password ? findProgram("ssh", userHome(env), env) : undefined
  if (ssh === undefined) return yield* refused()
  return yield* logInWithOwnSsh(ssh, hop, via, hostKey, keepaliveOf(hop, config.connectTimeoutMs)).pipe(
    Effect.mapError(({ message }) => refused(`${ssh}, which said ${message}`)),
    Effect.timeoutOrElse({
      duration: config.connectTimeoutMs,
      orElse: () => refused(`${ssh}, which was still waiting after ${config.connectTimeoutMs} ms, perhaps for a touch`),
    }),
  )
})

const lastHop = Effect.fnUntraced(function* (target: SshTarget, needsUser: boolean) {
  const { jumps, last } = yield* hopsTo(target, (yield* Settings).env, { needsUser })
  let via: JumpHost | undefined
  for (const jump of jumps) via = yield* logIn(jump, via)
  return { hop: last, via }
})

export const connect = (target: SshTarget) =>
  Effect.flatMap(lastHop(target, !target.asLocalUser), ({ hop, via }) => logIn(hop, via))

export const trust = (target: SshTarget) =>
  lastHop(target, false).pipe(
    Effect.flatMap(({ hop, via }) => reach(hop, via, [])),
    Effect.map(({ hostKey }) => describeKey(hostKey).fingerprint),
    Effect.scoped,
  )
