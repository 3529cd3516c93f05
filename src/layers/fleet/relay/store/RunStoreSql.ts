import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { SqlClient } from "effect/sql/SqlClient"
import { NO_HISTORY } from "../../../../domain/fleet/relay/commandHistory.ts"
import { hidingReviver, joinSecrets, splitSecrets } from "../../../../domain/fleet/relay/runSecrets.ts"
import { type RunPlan, type StoredLease } from "../../../../domain/fleet/relay/stored.ts"
import { recordOf, summarize } from "../../../../domain/fleet/relay/views.ts"
import { toTime } from "../../../../domain/fleet/wire/basics.ts"
import { refusal } from "../../../../domain/fleet/wire/errors.ts"
import { isOpen, type RunSummary } from "../../../../domain/fleet/wire/run.ts"
import { RelayConfig } from "../../../../services/fleet/relay/RelayConfig.ts"
import { HISTORY_PAGE, RunStore } from "../../../../services/fleet/relay/RunStore.ts"
import { firstNumber, orUnavailable, ROWS_AT_ONCE, transactionsOn } from "./sql.ts"
import { withSpans } from "../withSpans.ts"

interface RunRow {
  readonly task_id: string
  readonly version: number
  readonly cancelled: number
  readonly finished_at: number | null
  readonly hidden: number
}

/** Reads one of a run's documents for showing. */
const shown = ({ hidden }: RunRow, json: string) => JSON.parse(json, hidden === 1 ? undefined : hidingReviver)

const found =
  (taskId: string) =>
  <A>([row]: ReadonlyArray<A>) =>
    row
      ? Effect.succeed(row)
      : Effect.fail(refusal("NOT_FOUND", `No run has the id ${taskId}. It may have been pruned.`))

const exists = (taskId: string) =>
  refusal("TASK_EXISTS", `A run with the id ${taskId} was accepted before; nothing new was started.`)

/** The same statements run on SQLite and PostgreSQL. SQLite needs no row lock: it has one writer. */
export const RunStoreSql = Layer.effect(
  RunStore,
  Effect.gen(function* () {
    const sql = yield* SqlClient
    const inTransaction = transactionsOn(sql)
    const { nextSeq } = yield* RelayConfig
    const forUpdate = sql.literal(sql.onDialectOrElse({ pg: () => "FOR NO KEY UPDATE", orElse: () => "" }))

    const saveLeases = (task_id: string, version: number, leases: ReadonlyArray<StoredLease>) =>
      Effect.forEach(
        Arr.chunksOf(leases, ROWS_AT_ONCE),
        (some) => {
          const rows = Arr.map(some, (lease) => {
            const open_on = isOpen(lease) ? lease.machine_id : null
            return { task_id, number: lease.number, version, open_on, lease: JSON.stringify(lease) }
          })
          return sql`INSERT INTO leases ${sql.insert(rows)} ON CONFLICT (task_id, number)
        DO UPDATE SET version = excluded.version, open_on = excluded.open_on, lease = excluded.lease`
        },
        { discard: true },
      )

    const grantPacks = Effect.fnUntraced(function* ({ task: { task_id, sync }, workers }: RunPlan) {
      const packs = new Map(Object.entries(sync?.packs ?? {}))
      const uses = workers.flatMap(({ machine_id }) =>
        (packs.get(machine_id) ?? []).map((sha256) => ({ task_id, machine_id, sha256, purpose: "sync" })),
      )
      for (const sha256 of new Set(uses.map((use) => use.sha256))) {
        const [stored] = yield* sql`UPDATE blobs SET awaited = awaited - 1 WHERE sha256 = ${sha256} RETURNING blob_id`
        if (!stored)
          return yield* refusal("BAD_REQUEST", `The sync pack ${sha256} is not on the relay. Upload it first.`)
      }
      for (const some of Arr.chunksOf(uses, ROWS_AT_ONCE)) {
        yield* sql`INSERT INTO blob_uses ${sql.insert(some)} ON CONFLICT DO NOTHING`
      }
    })

    const documentsOf = (taskId: string) =>
      sql<{ plan: string; secrets: string | null }>`SELECT plan, secrets
      FROM run_documents LEFT JOIN run_secrets USING (task_id) WHERE task_id = ${taskId}`.pipe(
        Effect.flatMap(found(taskId)),
        orUnavailable,
      )

    const leasesSince = (taskId: string, version: number) =>
      sql<{
        lease: string
      }>`SELECT lease FROM leases WHERE task_id = ${taskId} AND version > ${version} ORDER BY number`.pipe(
        Effect.map((rows) => rows.map((row): StoredLease => JSON.parse(row.lease))),
        orUnavailable,
      )

    const summaryOf = Effect.fnUntraced(function* (row: RunRow & { summary: string | null }) {
      if (row.summary !== null) return shown(row, row.summary) as RunSummary
      const [{ plan }, leases] = yield* Effect.all([documentsOf(row.task_id), leasesSince(row.task_id, 0)])
      return summarize({ task: shown(row, plan).task, leases, cancelled: row.cancelled === 1, finished_at: null }, null)
    })

    const read = Effect.fnUntraced(function* (taskId: string, parse: typeof shown) {
      const row = yield* Effect.flatMap(
        sql<RunRow & { plan: string; report: string | null }>`SELECT cancelled, finished_at, hidden, plan, report
        FROM runs JOIN run_documents USING (task_id) WHERE task_id = ${taskId}`,
        found(taskId),
      )
      const rows = yield* sql<{ lease: string; envelope: string | null }>`SELECT lease, envelope
      FROM leases LEFT JOIN envelopes USING (task_id, number) WHERE task_id = ${taskId} ORDER BY number`
      const leases = rows.map(({ lease, envelope }) => ({
        lease: JSON.parse(lease),
        envelope: parse(row, envelope ?? "null"),
      }))
      const finished_at = row.finished_at === null ? null : toTime(row.finished_at)
      return {
        run: recordOf(parse(row, row.plan), leases, { cancelled: row.cancelled === 1, finished_at }),
        aggregate: parse(row, row.report ?? "null"),
      }
    }, orUnavailable)

    return RunStore.of({
      leasesSince,
      view: (taskId) => read(taskId, shown),
      record: (taskId) =>
        Effect.map(
          read(taskId, (_, json) => JSON.parse(json)),
          ({ run }) => run,
        ),

      plan: (taskId) =>
        Effect.map(documentsOf(taskId), (row): RunPlan => {
          const plan: RunPlan = JSON.parse(row.plan)
          return row.secrets === null ? plan : { ...plan, task: joinSecrets(plan.task, JSON.parse(row.secrets)) }
        }),

      requireNew: Effect.fnUntraced(function* (taskId) {
        if ((yield* sql`SELECT 1 FROM runs WHERE task_id = ${taskId}`).length > 0) return yield* exists(taskId)
      }, orUnavailable),

      create: Effect.fnUntraced(
        function* (plan, leases) {
          const { task, secrets } = splitSecrets(plan.task)
          const { task_id } = task
          const [made] = yield* sql`INSERT INTO runs (task_id, seq, version, cancelled, status, hidden)
        VALUES (${task_id}, ${nextSeq()}, 1, 0, 'pending', 1) ON CONFLICT DO NOTHING RETURNING task_id`
          if (!made) return yield* exists(task_id)
          yield* sql`INSERT INTO run_documents (task_id, plan) VALUES (${task_id}, ${JSON.stringify({ ...plan, task })})`
          if (secrets) yield* sql`INSERT INTO run_secrets VALUES (${task_id}, ${JSON.stringify(secrets)})`
          yield* saveLeases(task_id, 1, leases)
          yield* grantPacks(plan)
        },
        inTransaction,
        orUnavailable,
      ),

      locked: (taskId, use) =>
        sql<RunRow>`SELECT version, cancelled, finished_at FROM runs WHERE task_id = ${taskId} ${forUpdate}`.pipe(
          Effect.flatMap(found(taskId)),
          Effect.flatMap((row) =>
            use({ version: row.version, cancelled: row.cancelled === 1, finished: row.finished_at !== null }),
          ),
          inTransaction,
          orUnavailable,
        ),

      save: Effect.fnUntraced(function* (taskId, { version, cancelled }, leases) {
        yield* sql`UPDATE runs SET version = ${version}, cancelled = ${Number(cancelled)} WHERE task_id = ${taskId}`
        yield* saveLeases(taskId, version, leases)
      }, orUnavailable),

      saveEnvelope: (taskId, lease, envelope) =>
        orUnavailable(
          Effect.asVoid(sql`INSERT INTO envelopes VALUES (${taskId}, ${lease}, ${JSON.stringify(envelope)})`),
        ),

      finish: Effect.fnUntraced(function* (run, report) {
        const { task_id, sync } = run.task
        yield* sql`UPDATE runs SET status = ${report.status}, finished_at = ${Date.parse(report.computed_at)}
        WHERE task_id = ${task_id}`
        yield* sql`UPDATE run_documents SET summary = ${JSON.stringify(summarize(run, report))},
        report = ${JSON.stringify(report)} WHERE task_id = ${task_id}`
        yield* sql`DELETE FROM run_secrets WHERE task_id = ${task_id}`
        // Packs hold the user's source, which nothing needs once the run is over.
        if (sync) yield* sql`DELETE FROM blob_uses WHERE task_id = ${task_id} AND purpose = 'sync'`
      }, orUnavailable),

      history: ({ limit = HISTORY_PAGE, status, before }) =>
        sql<
          RunRow & { summary: string | null }
        >`SELECT task_id, cancelled, hidden, summary FROM runs JOIN run_documents USING (task_id)
        WHERE ${sql.and([
          ...(status === undefined ? [] : [sql`status = ${status}`]),
          ...(before === undefined ? [] : [sql`seq < (SELECT seq FROM runs WHERE task_id = ${before})`]),
        ])} ORDER BY seq DESC LIMIT ${limit}`.pipe(Effect.flatMap(Effect.forEach(summaryOf)), orUnavailable),

      unfinished: (machineId) =>
        (machineId === undefined
          ? sql<RunRow>`SELECT task_id FROM runs WHERE status = 'pending' ORDER BY seq`
          : sql<RunRow>`SELECT task_id FROM runs
          WHERE task_id IN (SELECT task_id FROM leases WHERE open_on = ${machineId}) ORDER BY seq`
        ).pipe(
          Effect.map((rows) => rows.map((row) => row.task_id)),
          orUnavailable,
        ),

      timings: (commandHash) =>
        sql<{ timings: string }>`SELECT timings FROM timings WHERE command_hash = ${commandHash}`.pipe(
          Effect.map(([row]) => (row ? JSON.parse(row.timings) : [])),
          orUnavailable,
        ),

      saveTimings: (commandHash, timings, now) =>
        sql`INSERT INTO timings VALUES (${commandHash}, ${now}, ${JSON.stringify(timings)}) ON CONFLICT (command_hash)
        DO UPDATE SET saved_at = excluded.saved_at, timings = excluded.timings`.pipe(Effect.asVoid, orUnavailable),

      commandHistory: (key) =>
        sql<{ history: string }>`SELECT history FROM command_histories WHERE id = ${key}`.pipe(
          Effect.map(([row]) => (row ? JSON.parse(row.history) : NO_HISTORY)),
          orUnavailable,
        ),

      saveCommandHistory: (key, history, now) =>
        sql`INSERT INTO command_histories VALUES (${key}, ${now}, ${JSON.stringify(history)}) ON CONFLICT (id)
        DO UPDATE SET saved_at = excluded.saved_at, history = excluded.history`.pipe(Effect.asVoid, orUnavailable),

      prune: Effect.fnUntraced(function* ({ before, keep }) {
        const old =
          yield* sql<RunRow>`SELECT task_id FROM runs WHERE finished_at < ${before} OR (finished_at IS NOT NULL
        AND task_id NOT IN (SELECT task_id FROM runs WHERE finished_at IS NOT NULL
          ORDER BY finished_at DESC, seq DESC LIMIT ${keep}))`
        // One at a time, so that a long backlog does not hold up requests.
        for (const { task_id } of old)
          yield* Effect.andThen(sql`DELETE FROM runs WHERE task_id = ${task_id}`, Effect.yieldNow)
        yield* sql`DELETE FROM timings WHERE saved_at < ${before}`
        yield* sql`DELETE FROM command_histories WHERE saved_at < ${before}`
      }, orUnavailable),

      counts: Effect.gen(function* () {
        const runs = yield* sql<{ status: string; n: unknown }>`SELECT status, count(*) AS n FROM runs GROUP BY status`
        const results = firstNumber(yield* sql<{ n: unknown }>`SELECT count(*) AS n FROM envelopes`)
        return { results, runs: new Map(runs.map(({ status, n }) => [status, Number(n)])) }
      }).pipe(orUnavailable),
    })
  }).pipe(Effect.flatMap(withSpans("RunStore"))),
)
