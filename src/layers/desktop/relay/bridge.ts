import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Predicate from "effect/Predicate"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { LinkError } from "../../../domain/desktop/connectionErrors.ts"
import { type Frame, encodeFrame, frameReader } from "../../../domain/desktop/protocol/frames.ts"
import { protocolVersion } from "../../../domain/desktop/protocol/messages.ts"
import { needsSystemOptIn } from "../../../domain/desktop/relayRules.ts"
import { LinkFailure } from "../../../domain/fleet/LinkFailure.ts"
import type { RelayLink } from "../../../services/fleet/agent/RelayLink.ts"
import { redial } from "../../fleet/client/retry.ts"
import type { Channel } from "../channels/Channel.ts"
import { keptChannel } from "../channels/keptChannel.ts"
import { openLocal } from "../channels/local.ts"

/** A helper that has not answered this long after a request's own deadline is frozen. */
const FROZEN_MS = 10_000
const LONGEST_REQUEST_MS = 3_600_000

export interface BridgeOptions {
  readonly link: Pick<RelayLink["Service"], "desktopRequests" | "desktopReply">
  readonly stateFolder: string
  /** Whether to pass on the `powershell`, file and process operations. */
  readonly allowSystem: boolean
  readonly log: (line: string) => void
  /** Default: the helper as a child process. */
  readonly openHelper?: Effect.Effect<Channel, LinkError, Scope.Scope>
}

/** The agent's side: passes frames from the relay to this machine's helper, which starts with the first of them. */
export const desktopBridge = Effect.fnUntraced(function* (options: BridgeOptions) {
  const { link } = options
  const helper = keptChannel(options.openHelper ?? openLocal("this machine", options.stateFolder), yield* Effect.scope)
  const run = yield* FiberSet.makeRuntime()

  const answerTo = Effect.fnUntraced(function* (id: number, message: Record<PropertyKey, unknown>, frame: Buffer) {
    if (message.protocol !== protocolVersion)
      return encodeFrame({
        id,
        refused: "its agent is of another release. Install the same release of Farhand on both machines.",
      })
    if ("op" in message && !options.allowSystem && needsSystemOptIn(message.op)) {
      const refused =
        "its agent does not offer the powershell, file and process tools. Its owner can add --desktop-system."
      return encodeFrame({ id, refused })
    }
    const channel = yield* helper
    const limitMs = Predicate.isNumber(message.timeoutMs) ? message.timeoutMs + FROZEN_MS : LONGEST_REQUEST_MS
    const reply = yield* Effect.timeoutOrElse(channel.exchange(id, frame), {
      duration: limitMs,
      orElse: () => Effect.as(channel.close, { message: { id, broken: "the helper froze" }, bytes: undefined }),
    })
    return encodeFrame({ ...(reply.message as object), protocol: protocolVersion }, reply.bytes)
  })

  const pass = ({ message, bytes }: Frame) => {
    if (!Predicate.isObject(message) || !("client" in message)) return Effect.void
    // Written anew from what was checked, so that the helper cannot read another operation out of the same text.
    const frame = encodeFrame(message, bytes)
    const id = message.recall ?? message.id
    if (!Predicate.isNumber(id)) {
      return Effect.ignore(
        Effect.flatMap(helper, (channel) =>
          channel.post(encodeFrame({ client: message.client, cancel: message.cancel })),
        ),
      )
    }
    return answerTo(id, message, frame).pipe(
      Effect.catch((error) =>
        Effect.succeed(
          encodeFrame(error._tag === "ChannelBroken" ? { id, broken: error.reason } : { id, refused: error.message }),
        ),
      ),
      Effect.flatMap((answer) =>
        Effect.retry(link.desktopReply(id, answer), { while: ({ status }) => status === 0, times: 2 }),
      ),
      Effect.ignore,
    )
  }

  let lastProblem = ""
  const tell = ({ status, message }: LinkFailure) => {
    const problem = status === 404 ? "this relay cannot carry a desktop; run it with farhand relay" : message
    if (problem !== lastProblem) options.log(`The desktop is not on offer (${(lastProblem = problem)}). Trying again.`)
  }
  const listen = Effect.suspend(() => {
    const read = frameReader()
    return Stream.runForEach(link.desktopRequests, (chunk) =>
      Effect.try({
        try: () => read(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)).forEach((frame) => run(pass(frame))),
        catch: (error) => new LinkFailure({ status: 0, code: "BAD_FRAME", message: (error as Error).message }),
      }),
    )
  })
  yield* Effect.retry(
    Effect.tapError(listen, (failure) => Effect.sync(() => tell(failure))),
    redial,
  )
}, Effect.scoped)
