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
  /** The index of the step that brought it. */
  readonly by: number
  readonly at: number
}

export const findingAhead = (plain: Send, { window, steps }: Batch) => {
  let index = 0
  /** It serves only as the very next request. */
  let brought: Brought | undefined
  /** The step rests on an earlier one's search, and has delivered nothing yet. */
  let mayStartOver = false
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
    if (reply.delivered !== undefined) mayStartOver = false
    // What is not there yet may be by the time of a search of its own, which also looks at the picture.
    if (reply.next?.surfaces.some(({ elements }) => elements.length > 0)) {
      const at = yield* Clock.currentTimeMillis
      brought = { asked: JSON.stringify(next), answer: reply.next, by: index, at }
    }
    return reply
  })

  const send = ((op, params, options) =>
    Effect.flatMap(Clock.currentTimeMillis, (now): Effect.Effect<unknown, unknown> => {
      const last = brought
      brought = undefined
      if (op === "find") {
        const serves = last !== undefined && now - last.at <= FRESH_MS && last.asked === JSON.stringify(params)
        mayStartOver = serves && last.by < index
        if (serves) return Effect.succeed(last.answer)
      }
      if (last) wasteful.add(steps[last.by]!.kind)
      return op === "perform" ? perform(params as OpParams<"perform">, options) : plain(op, params, options)
    })) as Send

  /** Runs a step. If the app has replaced the element since that early search, the step starts over with its own. */
  const runStep = <A, E extends StepError>(stepIndex: number, running: Effect.Effect<A, E>) =>
    Effect.suspend(() => {
      index = stepIndex
      mayStartOver = false
      return Effect.catch(running, (error) =>
        error._tag === "StaleObservation" && mayStartOver ? running : Effect.fail(error),
      )
    })

  return { send, runStep }
}
