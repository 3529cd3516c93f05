import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { RelayError } from "../../../domain/fleet/dispatchErrors.ts"
import { isSshRun } from "../../../domain/fleet/ssh/runIds.ts"
import type { RunSummary } from "../../../domain/fleet/wire/run.ts"
import type { HistoryQuery, RelayClient } from "../../../services/fleet/RelayClient.ts"
import type { EmbeddedClient } from "./embeddedClient.ts"

type Client = RelayClient["Service"]

/** The runs of one source that are older than a run of the other, which it cannot be asked for. */
const olderThan = Effect.fnUntraced(function* (history: Client["history"], query: HistoryQuery, time: string) {
  const found: Array<RunSummary> = []
  for (let next = query; ;) {
    const page = yield* history(next)
    found.push(...page.filter(({ created_at }) => created_at < time))
    if (page.length < query.limit || found.length >= query.limit) return found
    next = { ...query, before: page.at(-1)!.task_id }
  }
})

/** A relay's client that also knows the runs over SSH, which `stored` opens. With those, no relay need be set. */
export const withSshRuns = (
  paired: Client,
  stored: Effect.Effect<EmbeddedClient, RelayError, Scope.Scope>,
  hasAny: () => boolean,
): Client => {
  const here = <A>(call: (client: EmbeddedClient["client"]) => Effect.Effect<A, RelayError>) =>
    Effect.scoped(Effect.flatMap(stored, ({ client }) => call(client)))
  const report: Client["report"] = (id) => (isSshRun(id) ? here(({ report }) => report(id)) : paired.report(id))

  const bothHistories = Effect.fnUntraced(function* ({ before, ...query }: HistoryQuery) {
    const ours: Client["history"] = (query) => here(({ history }) => history(query))
    const theirs: Client["history"] = (query) =>
      Effect.catchTag(paired.history(query), "RelayNotConfigured", () => Effect.succeed([]))
    const [own, other] = before !== undefined && isSshRun(before) ? [ours, theirs] : [theirs, ours]
    const runs =
      before === undefined
        ? [...(yield* own(query)), ...(yield* other(query))]
        : [
            ...(yield* own({ ...query, before })),
            ...(yield* olderThan(other, query, (yield* report(before)).created_at)),
          ]
    return runs.toSorted((a, b) => b.created_at.localeCompare(a.created_at)).slice(0, query.limit)
  })

  return {
    ...paired,
    report,
    watch: (id, options) =>
      isSshRun(id)
        ? Stream.unwrap(Effect.map(stored, ({ watchStored }) => watchStored(id)))
        : paired.watch(id, options),
    view: (id) => (isSshRun(id) ? here(({ view }) => view(id)) : paired.view(id)),
    cancel: (id) => (isSshRun(id) ? here(({ cancel }) => cancel(id)) : paired.cancel(id)),
    history: (query) => Effect.suspend(() => (hasAny() ? bothHistories(query) : paired.history(query))),
    download: (sha256) =>
      Effect.suspend(() =>
        hasAny()
          ? Effect.catch(
              here(({ download }) => download(sha256)),
              () => paired.download(sha256),
            )
          : paired.download(sha256),
      ),
  }
}
