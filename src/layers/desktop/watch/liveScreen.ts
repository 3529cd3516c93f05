/** Takes pictures only while a page asks for them, and seldom enough to leave the machine to the agent. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import type { Host } from "../../../domain/desktop/Host.ts"
import { Desktop } from "../../../services/desktop/Desktop.ts"
import { ChangingPicture } from "./ChangingPicture.ts"
import type { ScreenReply } from "./page/pageData.ts"

const MAX_SIDE = 2560
const [SHORTEST_REST_MS, LONGEST_REST_MS, AFTER_PROBLEM_MS] = [200, 10_000, 2000]
/** The rest after a picture, as a multiple of the time that it took. */
const [REST_WHILE_ACTING, USUAL_REST] = [25, 12]
/** With no action for this long, the agent is taken to be thinking. */
const LULL_MS = 400
const CHECK_MS = 50
const LONGEST_WAIT_MS = 15_000

export const liveScreen = Effect.fnUntraced(function* (host: Host) {
  const desktop = yield* Desktop
  const picture = new ChangingPicture()
  const oneAtATime = yield* Semaphore.make(1)
  let [takenAt, tookMs, actedAt, digest] = [0, 0, 0, ""]
  let problem: string | undefined

  const isDue = (now: number) => {
    const rested = (times: number) =>
      now - takenAt >= Math.min(LONGEST_REST_MS, Math.max(SHORTEST_REST_MS, times * tookMs))
    if (problem !== undefined) return now - takenAt >= AFTER_PROBLEM_MS
    if (now - actedAt < LULL_MS) return rested(REST_WHILE_ACTING)
    // What the last action did is shown at once.
    return rested(actedAt + LULL_MS > takenAt ? 1 : USUAL_REST)
  }

  const takeIfDue = Effect.gen(function* () {
    const start = yield* Clock.currentTimeMillis
    if (!isDue(start)) return
    problem = yield* Effect.match(
      desktop.request(host, "capture", { display: "all", maxSide: MAX_SIDE, unless: digest }),
      {
        onFailure: ({ message }) => message,
        onSuccess: ({ result, bytes }) => {
          digest = result.digest ?? ""
          return bytes.length === 0 || picture.add(bytes, result.rect) ? undefined : "The picture cannot be read."
        },
      },
    )
    takenAt = yield* Clock.currentTimeMillis
    tookMs = takenAt - start
  })

  /** Answers as soon as there is something newer than `version`, or the problem is no longer the one that the page shows. */
  const next = Effect.fn("liveScreen.next")(function* (version: number, showsProblem: boolean) {
    const end = (yield* Clock.currentTimeMillis) + LONGEST_WAIT_MS
    for (; ; yield* Effect.sleep(CHECK_MS)) {
      yield* oneAtATime.withPermit(takeIfDue)
      const update = problem === undefined ? yield* Effect.promise(() => picture.since(version)) : undefined
      if (update || showsProblem !== (problem !== undefined) || (yield* Clock.currentTimeMillis) > end) {
        const reply: ScreenReply = { ...(update && { update }), ...(problem !== undefined && { problem }) }
        return reply
      }
    }
  })

  return { next, noteAction: (at: number) => void (actedAt = at) }
})
