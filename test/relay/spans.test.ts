import { Layer, ManagedRuntime, Tracer } from "effect"
import { expect, it, onTestFinished } from "vitest"
import { Relay, RelayLive } from "../../src/programs/relay/RelayLive.ts"
import { Operator } from "./support/wire.ts"

it("names its services' spans for a program that collects them, and puts no secret in one", async () => {
  const spans = []
  const tracer = Tracer.make({ span: (options) => spans[spans.push(new Tracer.NativeSpan(options)) - 1] })
  const runtime = ManagedRuntime.make(Layer.provide(RelayLive({ port: 0 }), Layer.succeed(Tracer.Tracer, tracer)))
  onTestFinished(() => runtime.dispose())
  const { url, operatorToken } = await runtime.runPromise(Relay)
  const relay = new Operator(url, operatorToken)
  const machine = await relay.join("m")
  const { task_id } = await relay.submit({ command_argv: ["tool", "--password", "made-up-Zq92-vK7"] })
  await machine.work()
  await relay.verdict(task_id)

  const names = [
    "Runs.submit",
    "Runs.report",
    "RunStore.finish",
    "DeviceStore.pair",
    "DeviceStreams.open",
    "Credentials.operator",
  ]
  expect(spans.map(({ name }) => name)).toEqual(expect.arrayContaining(names))
  expect(spans.find(({ name }) => name === "RunStore.create").parent.value.name).toBe("Runs.submit")
  const recorded = JSON.stringify(spans.map(({ name, attributes }) => [name, ...attributes]))
  expect([operatorToken, machine.token, "Zq92"].filter((secret) => recorded.includes(secret))).toEqual([])
})
