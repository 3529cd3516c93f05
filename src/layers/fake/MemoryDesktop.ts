import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import * as Semaphore from "effect/Semaphore"
import { type ConnectionError, UnknownHost } from "../../domain/desktop/connectionErrors.ts"
import { type DriverOp, DriverOps, type OpError } from "../../domain/desktop/protocol/ops.ts"
import { Driver } from "../../services/desktop/Driver.ts"
import { EngineLive } from "../desktop/engine/EngineLive.ts"
import { FakeMachine, type FakeWindowSpec } from "./desktop/FakeMachine.ts"
import { operations } from "./desktop/operations.ts"
import { inTurn } from "./desktop/turn.ts"

export interface MemoryDesktopOptions {
  /** Open on the default machine, the last one in front. */
  readonly windows?: ReadonlyArray<FakeWindowSpec>
  /** More machines, by the name that `host` takes. */
  readonly hosts?: Readonly<Record<string, FakeMachine>>
}

/**
 * The real engine over a `driver` whose machines are in memory. `machine` is the default one, `requests` lists what was sent, and
 * `failNext` makes the next request fail as a broken link would. A per-call `ssh` target reaches the machine named like its host.
 */
export const memoryDesktop = ({ windows = [], hosts = {} }: MemoryDesktopOptions = {}) => {
  const machine = new FakeMachine()
  for (const window of windows) machine.open(window)
  const machines = new Map([["default", machine], ...Object.entries(hosts)])
  const requests: Array<{ readonly host: string; readonly op: DriverOp; readonly params: unknown }> = []
  const failures: Array<ConnectionError> = []
  const oneInputAtATime = Semaphore.makeUnsafe(1)

  const machineCalled = (name: string) => {
    const found = machines.get(name)
    return found ? Effect.succeed(found) : Effect.fail(new UnknownHost({ host: name, known: [...machines.keys()] }))
  }

  const driver = Driver.of({
    hosts: Effect.succeed(
      [...machines.keys()].map(
        (name) =>
          ({ name, label: name, kind: name === "local" ? "local" : "ssh", isDefault: name === "default" }) as const,
      ),
    ),
    resolve: ({ host, ssh }) => {
      const name = host ?? ssh?.host ?? "default"
      return Effect.as(machineCalled(name), { id: name, label: name, name })
    },
    request: (host, op, params, options) =>
      Effect.gen(function* () {
        requests.push({ host: host.id, op, params })
        const failure = failures.shift()
        if (failure) return yield* Effect.fail(failure)
        const target = yield* machineCalled(host.id)
        // The helper reads JSON, and would refuse what the schema does not describe.
        Schema.asserts(DriverOps[op].params, params)
        const running = operations[op](target, params, options?.bytes ?? new Uint8Array())
        return yield* Effect.catchDefect(inTurn(oneInputAtATime, target, op, params)(running), (thrown) =>
          Schema.is(DriverOps[op].error)(thrown) ? Effect.fail(thrown as OpError<typeof op>) : Effect.die(thrown),
        )
      }),
  })
  const layer = Layer.provideMerge(EngineLive, Layer.succeed(Driver, driver))
  return { layer, driver, machine, requests, failNext: (error: ConnectionError) => void failures.push(error) }
}
