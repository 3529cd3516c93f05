// Runs on a rig: opens the local channel there, and joins it to this process's own standard input and output.
import { homedir } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { encodeFrame, frameReader } from "../../../src/domain/desktop/protocol/frames.ts"
import { protocolVersion } from "../../../src/domain/desktop/protocol/messages.ts"
import { openLocal } from "../../../src/layers/desktop/channels/local.ts"

const serve = Effect.gen(function* () {
  const channel = yield* openLocal("this machine", join(homedir(), "local-state"))
  process.stdout.write(encodeFrame({ protocol: protocolVersion, instance: channel.instance }))
  const read = frameReader()
  yield* Effect.promise(async () => {
    for await (const chunk of process.stdin) {
      for (const { message, bytes } of read(chunk)) {
        const frame = encodeFrame(message, bytes)
        if (message.cancel) Effect.runFork(channel.post(frame))
        else {
          const exchange = Effect.runPromise(channel.exchange(message.recall ?? message.id, frame))
          exchange.then(
            (reply) => process.stdout.write(encodeFrame(reply.message, reply.bytes)),
            () => process.exit(1),
          )
        }
      }
    }
  })
})

await Effect.runPromise(Effect.scoped(serve))
