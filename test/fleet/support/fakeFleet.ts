import { resolve } from "node:path"
import { Effect, Layer, ManagedRuntime, Schema } from "effect"
import { onTestFinished } from "vitest"
import { fakeCheckouts } from "../../../src/layers/fake/FakeCheckouts.ts"
import { fakeRelay } from "../../../src/layers/fake/FakeRelay.ts"
import { coreServices } from "../../support/core.ts"

export const PROJECT = resolve("/project")
export const TWO = [
  { name: "mac", os: "macos", labels: ["gpu"], tools: { node: "v22.19.0" } },
  { name: "win", os: "windows", tools: { node: "v24.1.0" } },
]

/** The fleet's tools on a fake relay and a project in memory. `call` also checks the result against its schema. */
export const setUp = ({ machines = TWO, fleet = {}, answer = true, files = {} } = {}) => {
  const core = coreServices({ config: { fleet: { projectDir: PROJECT, ...fleet } }, answer })
  const relay = fakeRelay(machines)
  const checkouts = fakeCheckouts({ [PROJECT]: { "a.test": "", "-b.test": "", "lib.js": "", ...files } })
  const runtime = ManagedRuntime.make(Layer.mergeAll(core.layer, relay.layer, checkouts.layer))
  onTestFinished(() => runtime.dispose())
  const call = async (tool, input = {}) =>
    Schema.decodeUnknownSync(tool.output)(await runtime.runPromise(tool.run(input)), { onExcessProperty: "error" })
  const failure = (tool, input) => runtime.runPromise(Effect.flip(tool.run(input)))
  return { ...core, submitted: relay.submitted, runtime, call, failure }
}
