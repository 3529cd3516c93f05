import { Effect, Fiber } from "effect"
import { onTestFinished, vi } from "vitest"
import { decodeFrame } from "../../../src/domain/desktop/protocol/frames.ts"
import { ChannelBroken } from "../../../src/layers/desktop/channels/Channel.ts"
import { desktopBridge } from "../../../src/layers/desktop/relay/bridge.ts"
import { deviceLink } from "../../../src/layers/fleet/client/deviceLink.ts"
import { standInHelper } from "./standInHelper.ts"

/** Pairs a machine with `relay` and runs the agent's real bridge for it, in front of a stand-in helper. */
export const pairedDesktop = async (
  relay,
  { name = "office", features = ["desktop"], allowSystem = false, operations = {}, url = relay.url } = {},
) => {
  const { token, id } = await relay.pair(name, { features })
  const helpers = []
  const openHelper = Effect.promise(async () => {
    const helper = await standInHelper(operations)
    const died = Promise.withResolvers()
    helpers.push({ ...helper, kill: () => (helper.kill(), died.resolve()) })
    const answer = (frame) => Effect.promise(() => Promise.race([helper.answer(decodeFrame(frame)), died.promise]))
    return {
      kind: "stdio",
      instance: helper.ready.instance,
      isOpen: () => helper.alive,
      post: (frame) => Effect.asVoid(answer(frame)),
      exchange: (_id, frame) =>
        Effect.flatMap(answer(frame), (reply) =>
          reply ? Effect.succeed(decodeFrame(reply)) : Effect.fail(new ChannelBroken({ reason: "the helper ended" })),
        ),
    }
  })
  const logged = []
  const bridge = Effect.runFork(
    Effect.scoped(
      Effect.flatMap(deviceLink({ url, env: {}, token: () => token }), (link) =>
        desktopBridge({ link, stateFolder: "", allowSystem, log: (line) => logged.push(line), openHelper }),
      ),
    ),
  )
  const stop = async () => {
    await Effect.runPromise(Fiber.interrupt(bridge))
    for (const helper of helpers) helper.kill()
  }
  onTestFinished(stop)
  const ran = () => helpers.flatMap((helper) => helper.ran)
  return {
    id,
    token,
    helpers,
    logged,
    stop,
    ran,
    untilItRan: (op) => vi.waitUntil(() => ran().includes(op), { timeout: 30_000, interval: 5 }),
  }
}
