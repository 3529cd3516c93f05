/** Putting a form to the client's user in the middle of a call, in each of MCP's two ways. */
import { isDeepStrictEqual } from "node:util"
import * as McpSchema from "effect/ai/McpSchema"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import * as Queue from "effect/Queue"
import * as Schema from "effect/Schema"

export class FormNotShown extends Data.TaggedError("FormNotShown") {}

type Form = typeof McpSchema.ElicitRequestFormParams.Encoded
const decodeForm = Schema.decodeSync(McpSchema.ElicitRequestFormParams)

/** Returns the client's reply, unchecked. Other calls may have to wait for a `shared` one, as for a host key. */
export class Forms extends Context.Service<
  Forms,
  (form: Form, shared: boolean) => Effect.Effect<unknown, FormNotShown>
>()("dsh-farhand/mcp/Forms") {}

/** A client that drops a question says nothing, so the call would wait for ever. */
const ANSWER_WITHIN = "10 minutes"
/** How long a later call may be held up by such a question. It then still has time to ask for itself. */
const GIVE_WAY_AFTER = "20 seconds"

/** All that the server knows of one request. It sends progress only for a request that is still open. */
export type Request = Context.Context<McpSchema.McpRequestContext>

interface Question {
  readonly form: Form
  readonly shared: boolean
  readonly reply: Deferred.Deferred<unknown>
}

interface Running {
  /** The tool and its input. */
  readonly asked: unknown
  readonly fiber: Fiber.Fiber<McpSchema.CallToolResult>
  readonly questions: Queue.Queue<Question>
  request: Request
}

/** Up to 2025-11-25 the server sends a request of its own. */
const inSession = (client: McpSchema.McpServerClient["Service"]) => (form: Form) =>
  Effect.flatMap(client.getClient, (peer) => peer.elicit(decodeForm(form))).pipe(
    Effect.scoped,
    Effect.catchCause(() => Effect.fail(new FormNotShown())),
  )

/**
 * From 2026-07-28 a call ends with its question, and the client calls again with the answer. Starting over would
 * repeat what the call had done and might ask about something else, so the first call waits and the second joins it.
 */
export const makeCallsWithForms = Effect.gen(function* () {
  const scope = yield* Effect.scope
  const paused = new Map<string, readonly [Running, Question]>()

  /** Takes it as a no if a shared question that is open now is still open later. It never returns. */
  const makeWay = Effect.suspend(() => {
    const open = [...paused.values()].map(([, question]) => question).filter(({ shared }) => shared)
    if (open.length === 0) return Effect.never
    return Effect.sleep(GIVE_WAY_AFTER).pipe(
      Effect.andThen(Effect.forEach(open, ({ reply }) => Deferred.succeed(reply, undefined))),
      Effect.andThen(Effect.never),
    )
  })

  const untilNextQuestion = (running: Running) =>
    Effect.raceFirst(
      Effect.raceFirst(Fiber.join(running.fiber), makeWay),
      Effect.map(Queue.take(running.questions), (question) => {
        const requestState = crypto.randomUUID()
        paused.set(requestState, [running, question])
        running.fiber.addObserver(() => paused.delete(requestState))
        const inputRequests = { form: { method: "elicitation/create", params: { ...question.form } } } as const
        return new McpSchema.InputRequired({ requestState, inputRequests })
      }),
    ).pipe(Effect.onInterrupt(() => Fiber.interrupt(running.fiber)))

  /** `call` is given the request that waits for it at the moment. */
  return Effect.fnUntraced(function* (
    asked: unknown,
    call: (request: () => Request) => Effect.Effect<McpSchema.CallToolResult, never, Forms>,
  ) {
    const request = yield* Effect.context<McpSchema.McpRequestContext>()
    const { requestState, inputResponses } = yield* McpSchema.McpRequestContext
    const client = yield* Effect.serviceOption(McpSchema.McpServerClient)
    if (Option.isSome(client))
      return yield* Effect.provideService(
        call(() => request),
        Forms,
        inSession(client.value),
      )

    if (requestState !== undefined) {
      const [running, question] = paused.get(requestState) ?? []
      if (!running || !question || !isDeepStrictEqual(running.asked, asked)) {
        const message = "No call is waiting for this answer: it came twice, too late, or with other arguments."
        return yield* new McpSchema.InvalidParams({ message })
      }
      paused.delete(requestState)
      running.request = request
      yield* Deferred.succeed(question.reply, inputResponses?.form)
      return yield* untilNextQuestion(running)
    }

    const questions = yield* Queue.unbounded<Question>()
    const pause = Effect.fnUntraced(function* (form: Form, shared: boolean) {
      const reply = yield* Deferred.make<unknown>()
      yield* Queue.offer(questions, { form, shared, reply })
      return Option.getOrUndefined(yield* Effect.timeoutOption(Deferred.await(reply), ANSWER_WITHIN))
    })
    const program = Effect.suspend(() => call(() => running.request))
    const fiber = yield* Effect.forkIn(Effect.provideService(program, Forms, pause), scope)
    const running: Running = { asked, fiber, questions, request }
    return yield* untilNextQuestion(running)
  })
})
