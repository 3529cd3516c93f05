import { randomBytes, randomInt } from "node:crypto"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { SqlClient } from "effect/sql/SqlClient"
import { hasFeature } from "../../../../domain/fleet/relay/gate.ts"
import { toTime } from "../../../../domain/fleet/wire/basics.ts"
import { type Device, Feature, type Profile } from "../../../../domain/fleet/wire/device.ts"
import { refusal } from "../../../../domain/fleet/wire/errors.ts"
import { sha256 } from "../../../../domain/sha256.ts"
import { DeviceStore } from "../../../../services/fleet/relay/DeviceStore.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { firstNumber, orUnavailable, ROWS_AT_ONCE, transactionsOn } from "./sql.ts"
import { withSpans } from "../withSpans.ts"

const CODE_LIFE_MS = 24 * 3_600_000
const RIVAL_LIFE_MS = 90 * 24 * 3_600_000
const NEW_CODE = "Get a new one with `farhand pair`."
/** People type codes off another screen, so there is no I, O, 0 or 1. */
const CODE_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"

const randomCode = () =>
  `PAIR-${Array.from({ length: 8 }, () => CODE_LETTERS[randomInt(CODE_LETTERS.length)]).join("")}`
const codeHash = (code: string) => sha256(code.trim().toUpperCase())

export const randomToken = (): string => randomBytes(24).toString("hex")

interface DeviceRow {
  readonly machine_id: string
  readonly profile: string
  readonly paired_at: number
  readonly seen_at: number | null
  readonly busy_at: number
}

export const DeviceStoreSql = Layer.effect(
  DeviceStore,
  Effect.gen(function* () {
    const sql = yield* SqlClient
    const inTransaction = transactionsOn(sql)
    const { relayId, presenceMs, heartbeatMs, nextSeq } = yield* RelayConfig

    const toDevice =
      (now: number) =>
      (row: DeviceRow & { readonly held: unknown }): Device => {
        const profile: Profile = JSON.parse(row.profile)
        const streams = Number(row.held ?? 0)
        // The stream of a sleeping machine stays open for minutes. A W2M agent gives no other sign while it is idle.
        const awake = !hasFeature(profile, Feature.extended) || now - (row.seen_at ?? 0) <= presenceMs
        return {
          machine_id: row.machine_id,
          user_id: null,
          ...profile,
          online: streams > 0 && awake,
          streams,
          paired_at: toTime(row.paired_at),
          last_seen_at: row.seen_at === null ? null : toTime(row.seen_at),
        }
      }

    const setStreams = Effect.fnUntraced(function* (counts: ReadonlyMap<string, number>, now: number) {
      const rows = [...counts].map(([machine_id, held]) => ({
        machine_id,
        relay_id: relayId,
        held,
        lapses_at: now + presenceMs,
      }))
      for (const some of Arr.chunksOf(rows, ROWS_AT_ONCE)) {
        yield* sql`INSERT INTO streams ${sql.insert(some)} ON CONFLICT (machine_id, relay_id)
        DO UPDATE SET held = excluded.held, lapses_at = excluded.lapses_at`
      }
    }, orUnavailable)

    const heldStreams = (
      now: number,
    ) => sql`(SELECT sum(held) FROM streams WHERE streams.machine_id = devices.machine_id
      AND (relay_id = ${relayId} OR lapses_at > ${now}))`

    const contest = Effect.fnUntraced(function* (machineId: string, instance: string, now: number) {
      const [row] = yield* sql<
        DeviceRow & { held: unknown; since: number | null }
      >`SELECT machine_id, profile, paired_at,
      seen_at, ${heldStreams(now)} AS held, (SELECT since FROM rival_instances
        WHERE machine_id = ${machineId} AND instance = ${instance}) AS since
      FROM devices WHERE machine_id = ${machineId}`
      if (!row) return "refused"
      // After a power cut the old process's stream lingers, but it is never heard from again.
      const ranBeside = row.since !== null && (row.seen_at ?? 0) > row.since + heartbeatMs / 2
      // An agent of release 0.1 has no instance id, so what one of them did says nothing of the next.
      if (toDevice(now)(row).online || (ranBeside && instance !== "")) {
        const added = yield* sql`INSERT INTO rival_instances VALUES (${machineId}, ${instance}, ${now})
        ON CONFLICT DO NOTHING RETURNING since`
        return added.length > 0 ? "first refusal" : "refused"
      }
      yield* sql`UPDATE devices SET instance = ${instance} WHERE machine_id = ${machineId}`
      yield* sql`DELETE FROM rival_instances WHERE machine_id = ${machineId} AND instance = ${instance}`
      return "granted"
    }, inTransaction)

    return DeviceStore.of({
      claim: Effect.fnUntraced(function* (machineId, instance, now) {
        const holding = yield* sql`SELECT 1 FROM devices WHERE machine_id = ${machineId} AND instance = ${instance}`
        return holding.length > 0 ? "granted" : yield* contest(machineId, instance, now)
      }, orUnavailable),

      setStreams,

      addCode: (now, code = randomCode()) =>
        sql`INSERT INTO pairing_codes VALUES (${codeHash(code)}, ${now + CODE_LIFE_MS})
        ON CONFLICT (code_hash) DO UPDATE SET expires_at = excluded.expires_at`.pipe(
          Effect.as({ code, expiresAt: now + CODE_LIFE_MS }),
          orUnavailable,
        ),

      pair: Effect.fnUntraced(
        function* ({ pairing_code, machine_id, device_token = "", ...profile }, now) {
          const [code] = yield* sql<{
            expires_at: number
          }>`DELETE FROM pairing_codes WHERE code_hash = ${codeHash(pairing_code)}
        RETURNING expires_at`
          if (!code) return yield* refusal("PAIRING_INVALID", `That pairing code is unknown or was used. ${NEW_CODE}`)
          if (code.expires_at < now)
            return yield* refusal("PAIRING_EXPIRED", `That pairing code is over a day old. ${NEW_CODE}`)
          const token = randomToken()
          const [paired] = yield* sql`INSERT INTO devices (machine_id, token_hash, profile, seq, paired_at)
        VALUES (${machine_id}, ${sha256(token)}, ${JSON.stringify(profile)}, ${nextSeq()}, ${now})
        ON CONFLICT (machine_id) DO UPDATE SET token_hash = excluded.token_hash, profile = excluded.profile
        WHERE devices.token_hash = ${sha256(device_token)} RETURNING machine_id`
          if (paired) return token
          return yield* refusal(
            "MACHINE_EXISTS",
            `This machine is already paired. Start its agent without --pair, or run \`farhand revoke ${machine_id}\` first.`,
          )
        },
        inTransaction,
        orUnavailable,
      ),

      machineOfToken: (token) =>
        sql<DeviceRow>`SELECT machine_id FROM devices WHERE token_hash = ${sha256(token)}`.pipe(
          Effect.map(([row]) => row?.machine_id),
          orUnavailable,
        ),

      updateProfile: Effect.fnUntraced(
        function* (machineId, update) {
          const [row] = yield* sql<DeviceRow>`SELECT profile FROM devices WHERE machine_id = ${machineId}`
          if (!row) return
          const profile = JSON.stringify(update(JSON.parse(row.profile)))
          yield* sql`UPDATE devices SET profile = ${profile} WHERE machine_id = ${machineId}`
        },
        inTransaction,
        orUnavailable,
      ),

      seen: (machineId, now, busy) =>
        (busy
          ? sql`UPDATE devices SET seen_at = ${now}, busy_at = ${now} WHERE machine_id = ${machineId}`
          : sql`UPDATE devices SET seen_at = ${now} WHERE machine_id = ${machineId}`
        ).pipe(Effect.asVoid, orUnavailable),

      busyAt: sql<DeviceRow>`SELECT machine_id, busy_at FROM devices`.pipe(
        Effect.map((rows) => new Map(rows.map((row) => [row.machine_id, row.busy_at]))),
        orUnavailable,
      ),

      list: (now) =>
        sql<DeviceRow & { held: unknown }>`SELECT machine_id, profile, paired_at, seen_at,
        ${heldStreams(now)} AS held
        FROM devices ORDER BY seq`.pipe(
          Effect.map((rows) => rows.map(toDevice(now))),
          orUnavailable,
        ),

      remove: Effect.fnUntraced(
        function* (machineId) {
          yield* sql`DELETE FROM devices WHERE machine_id = ${machineId}`
          // Whoever pairs under this id later must not inherit its blobs. Their runs still keep them.
          yield* sql`UPDATE blob_uses SET machine_id = ${`revoked ${nextSeq()}`} WHERE machine_id = ${machineId}`
        },
        inTransaction,
        orUnavailable,
      ),

      renewStreams: Effect.fnUntraced(
        function* (counts, now) {
          yield* sql`DELETE FROM streams WHERE relay_id = ${relayId}`
          yield* setStreams(counts, now)
        },
        inTransaction,
        orUnavailable,
      ),

      prune: Effect.fnUntraced(function* (now) {
        yield* sql`DELETE FROM streams WHERE lapses_at < ${now}`
        yield* sql`DELETE FROM rival_instances WHERE since < ${now - RIVAL_LIFE_MS}`
        // Kept for a while, so that the refusal can say "expired".
        yield* sql`DELETE FROM pairing_codes WHERE expires_at < ${now - 7 * CODE_LIFE_MS}`
      }, orUnavailable),

      counts: (now) =>
        orUnavailable(
          Effect.all({
            devices: Effect.map(sql<{ n: unknown }>`SELECT count(*) AS n FROM devices`, firstNumber),
            codes: Effect.map(
              sql<{ n: unknown }>`SELECT count(*) AS n FROM pairing_codes WHERE expires_at >= ${now}`,
              firstNumber,
            ),
          }),
        ),

      claimOperatorToken: (token, replace) =>
        sql`INSERT INTO settings VALUES ('operator_token_hash', ${sha256(token)}) ON CONFLICT (name)
        DO UPDATE SET value = excluded.value WHERE settings.value = excluded.value OR 1 = ${Number(replace)} RETURNING name`.pipe(
          Effect.map((rows) => rows.length > 0),
          orUnavailable,
        ),
    })
  }).pipe(Effect.flatMap(withSpans("DeviceStore"))),
)
