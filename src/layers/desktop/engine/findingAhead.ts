/** Has each step of a batch bring along the search for the next one's element, which saves that step a round trip. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { OpParams, OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { Batch, Step, StepError } from "../../../domain/desktop/steps.ts"
import { firstSearchFor } from "./finding.ts"
import type { Send } from "./requests.ts"

/** An answer that has lain here for longer is asked for again. */
const FRESH_MS = 50

interface Brought {
  readonly asked: string
  readonly answer: OpResult<"find">
  readonly by: Step["kind"]
  readonly at: number
}

export const findingAhead = (plain: Send, { window, steps }: Batch) => {
  let index = 0
  /** It serves only as the very next request. */
  let brought: Brought | undefined
  let restsOnBrought = false
  let hasDelivered = false
  /** Kinds of step that have sent more requests after their action, so that the search was made twice. */
  const wasteful = new Set<Step["kind"]>()

  const nextSearch = () => {
    const [step, next] = [steps[index], steps[index + 1]]
    const target = next && "target" in next ? next.target : undefined
    const isWorthIt = step && !wasteful.has(step.kind) && target && "selector" in target
    return isWorthIt ? firstSearchFor(window, target.selector) : undefined
  }

  const perform = Effect.fnUntraced(function* (params: OpParams<"perform">, options: Parameters<Send>[2]) {
    const next = nextSearch()
    const reply = yield* plain("perform", { ...params, ...(next && { next }) }, options)
    hasDelivered ||= reply.delivered !== undefined
    // What is not there yet may be by the time of a search of its own, which also looks at the picture.
    if (reply.next?.surfaces.some(({ elements }) => elements.length > 0)) {
      const at = yield* Clock.currentTimeMillis
      brought = { asked: JSON.stringify(next), answer: reply.next, by: steps[index]!.kind, at }
    }
    return reply
  })

  const send = ((op, params, options) =>
    Effect.flatMap(Clock.currentTimeMillis, (now): Effect.Effect<unknown, unknown> => {
      const last = brought
      brought = undefined
      if (op === "find") {
        restsOnBrought = last !== undefined && now - last.at <= FRESH_MS && last.asked === JSON.stringify(params)
        if (restsOnBrought) return Effect.succeed(last!.answer)
      }
      if (last) wasteful.add(last.by)
      return op === "perform" ? perform(params as OpParams<"perform">, options) : plain(op, params, options)
    })) as Send

  /** Runs a step. If the app has replaced the element since that early search, the step starts over with its own. */
  const runStep = <A, E extends StepError>(stepIndex: number, running: Effect.Effect<A, E>) =>
    Effect.suspend(() => {
      index = stepIndex
      restsOnBrought = hasDelivered = false
      return Effect.catch(running, (error) =>
        error._tag === "StaleObservation" && restsOnBrought && !hasDelivered ? running : Effect.fail(error),
      )
    })

  return { send, runStep }
}
