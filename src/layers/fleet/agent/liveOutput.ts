import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Latch from "effect/Latch"
import type { OutputChunk } from "../../../domain/fleet/wire/events.ts"
import type { Offer } from "../../../domain/fleet/wire/task.ts"
import { withoutDigests } from "../../../domain/secrets/redact.ts"
import type { RelayLink } from "../../../services/fleet/agent/RelayLink.ts"

const MAX_WAITING_CHARS = 2 ** 18
const PAUSE = "50 millis"

/** Passes output on to whoever watches. It never slows the command down: what the link cannot carry is skipped. */
export const liveOutput = Effect.fnUntraced(function* (link: RelayLink["Service"], { task_id, index }: Offer) {
  let waiting: Array<OutputChunk> = []
  let chars = 0
  let skipped = 0
  const pending = Latch.makeUnsafe()
  const ended = Latch.makeUnsafe()

  const send = Effect.suspend(() => {
    const gap: Array<OutputChunk> =
      skipped > 0 ? [{ stream: "stderr", text: `\n[... ${skipped} characters not shown live ...]\n` }] : []
    const chunks = [...waiting.map(({ stream, text }) => ({ stream, text: withoutDigests(text) })), ...gap]
    waiting = []
    chars = skipped = 0
    pending.closeUnsafe()
    return chunks.length === 0 ? Effect.void : Effect.ignore(link.sendOutput({ task_id, index, chunks }))
  })

  const pump = yield* Effect.forkChild(
    Effect.gen(function* () {
      while (!ended.isOpen()) {
        yield* Effect.raceFirst(pending.await, ended.await)
        yield* send
        yield* Effect.timeoutOption(ended.await, PAUSE)
      }
      yield* send
    }),
  )

  return {
    write: ({ stream, text }: OutputChunk) => {
      if (text === "") return
      if (chars >= MAX_WAITING_CHARS) return void (skipped += text.length)
      chars += text.length
      const last = waiting.at(-1)
      if (last?.stream === stream) waiting[waiting.length - 1] = { stream, text: last.text + text }
      else waiting.push({ stream, text })
      pending.openUnsafe()
    },
    /** Sends the rest, so that it arrives before the result. */
    end: Effect.andThen(ended.open, Effect.timeoutOption(Fiber.await(pump), "2 seconds")),
  }
})
