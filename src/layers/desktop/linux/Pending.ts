/**
 * A request to X or to D-Bus leaves when its function is called, not when its Effect runs. Code that makes several and
 * then waits for each in turn therefore pays one round trip for them all.
 */
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"

export const pending = <A, E = never>() => {
  const deferred = Deferred.makeUnsafe<A, E>()
  return {
    answer: Deferred.await(deferred),
    settle: (outcome: Effect.Effect<A, E>) => void Deferred.doneUnsafe(deferred, outcome),
  }
}

/** A request that changes nothing. Equal ids mean equal requests. */
export interface Query<A, E = never> {
  readonly id: string
  readonly send: () => Effect.Effect<A, E>
}

export type Ask = <A, E>(query: Query<A, E>) => Effect.Effect<A, E>

const MAX_TOPICS = 64
const MAX_REPEATED = 20_000

/**
 * Reading a tree takes a round trip for each level, because each answer says what to ask next. But a window seldom
 * changes much, so a reading begins by sending all that the last one on its topic asked. No answer is ever reused.
 */
export const makeReadings = () => {
  const asked = new Map<string, Map<string, Query<unknown, unknown>>>()
  return (topic?: string): Ask => {
    const answers = new Map<string, Effect.Effect<unknown, unknown>>()
    const used = new Map<string, Query<unknown, unknown>>()
    const last = topic === undefined ? undefined : asked.get(topic)
    if (topic !== undefined) {
      for (const query of last?.values() ?? []) answers.set(query.id, query.send())
      asked.delete(topic)
      asked.set(topic, used)
      if (asked.size > MAX_TOPICS) asked.delete(asked.keys().next().value!)
    }
    return <A, E>(query: Query<A, E>) => {
      if (used.size < MAX_REPEATED) used.set(query.id, last?.get(query.id) ?? query)
      if (!answers.has(query.id)) answers.set(query.id, query.send())
      return answers.get(query.id) as Effect.Effect<A, E>
    }
  }
}

/** Tries `probe` until `done`, and gives its last answer either way. */
export const until = Effect.fnUntraced(function* <A, E>(
  ms: number,
  probe: () => Effect.Effect<A, E>,
  done: (answer: A) => unknown,
) {
  const end = Date.now() + ms
  for (let wait = 4; ; wait = Math.min(wait * 2, 50)) {
    // A slow probe tells of the time at which it began.
    const isLast = Date.now() >= end
    const answer = yield* probe()
    if (done(answer) || isLast) return answer
    yield* pause(wait)
  }
})

/** Apps run in real time, so this must not wait for a test's clock. */
export const pause = (ms: number) =>
  Effect.callback<void>((resume) => {
    const timer = setTimeout(resume, ms, Effect.void)
    return Effect.sync(() => clearTimeout(timer))
  })
