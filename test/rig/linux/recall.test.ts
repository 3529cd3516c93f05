// What the driver says of a request whose reply a relay has lost. A client sends again whatever is said not to have run.
import { Effect, Layer } from "effect"
import { expect, it } from "vitest"
import { linuxInfo } from "../../../scripts/rig/linux/instance.ts"
import { clientMessages } from "../../../src/layers/desktop/channels/messages.ts"
import { openLinuxOverSsh } from "../../../src/layers/desktop/linux/open.ts"
import { SshTransportLive } from "../../../src/layers/desktop/SshTransportLive.ts"
import { SshTransport } from "../../../src/services/desktop/SshTransport.ts"
import { coreServices } from "../../support/core.ts"

it("says that a request has not run only if it would know", () =>
  Effect.gen(function* () {
    const open = Effect.flatMap((yield* SshTransport).connect(linuxInfo().config.ssh), (ssh) =>
      openLinuxOverSsh(ssh, "rig"),
    )
    const [channel, successor] = [yield* open, yield* open]
    const messages = clientMessages()
    const launch = () => messages.request("launch", { name: "no-such-program" }, 5000)
    const recall = (on, { id }) =>
      Effect.map(on.exchange(id, messages.recall(id, channel.instance)), (it) => it.message)

    const first = launch()
    const reply = yield* channel.exchange(first.id, first.frame)
    expect(yield* recall(channel, first)).toEqual(reply.message)
    expect(yield* recall(successor, first)).toMatchObject({ error: { _tag: "UnknownOutcome" } })

    for (let later = 0; later < 64; later++) expect(yield* recall(channel, launch())).toMatchObject({ notRun: true })
    expect(yield* recall(channel, first)).toMatchObject({ error: { _tag: "UnknownOutcome" } })
  }).pipe(Effect.scoped, Effect.provide(Layer.provideMerge(SshTransportLive, coreServices().layer)), Effect.runPromise))
