import { Effect, Layer, ManagedRuntime, Schema } from "effect"
import { expect, onTestFinished } from "vitest"
import { ObservationsLive } from "../../src/layers/desktop/ObservationsLive.ts"
import { memoryDesktop } from "../../src/layers/fake/MemoryDesktop.ts"
import { Caller } from "../../src/services/Caller.ts"
import * as desktopTools from "../../src/tools/desktop/index.ts"
import { coreServices } from "../support/core.ts"

const tools = new Map(Object.values(desktopTools).map((tool) => [tool.name, tool]))

/** Calls the desktop tools by name, as a model does. Every result is held to its schema and to plain JSON. */
export const drive = (desktop, { observations = ObservationsLive, extra = Layer.empty, ...options } = {}) => {
  const core = coreServices(options)
  const runtime = ManagedRuntime.make(Layer.mergeAll(desktop, observations, extra).pipe(Layer.provideMerge(core.layer)))
  onTestFinished(() => runtime.dispose())

  const call = async (name, input = {}, { conversation = "default", readOnly = false, signal } = {}) => {
    const tool = tools.get(name)
    const caller = { conversation, readOnly, progress: () => Effect.void }
    const output = await runtime.runPromise(Effect.provideService(tool.run(input), Caller, caller), { signal })
    Schema.decodeUnknownSync(tool.output, { onExcessProperty: "error" })(output)
    expect(JSON.parse(JSON.stringify(output))).toStrictEqual(output)
    const basedOn = { observationId: output.observationId, windowId: output.window?.windowId }
    return Object.defineProperties(output, { shown: { value: tool.render(output) }, basedOn: { value: basedOn } })
  }

  /** The error of a call that must fail. */
  const refusal = (...args) =>
    call(...args).then(
      (output) => expect.unreachable(`${args[0]} succeeded: ${output.shown}`),
      (error) => error,
    )

  return { ...core, call, refusal, runtime }
}

export const driveFake = (windows, { hosts, ...options } = {}) => {
  const fake = memoryDesktop({ windows, hosts })
  return { ...fake, ...drive(fake.layer, options) }
}

export const elementIn = (reading, name, controlType) => {
  const found = reading.elements.filter(
    (element) => element.name === name && (controlType ?? element.controlType) === element.controlType,
  )
  expect(found, `one ${controlType ?? "element"} "${name}" in\n${reading.shown}`).toHaveLength(1)
  return found[0]
}

export const idIn = (reading, name, controlType) => elementIn(reading, name, controlType).elementId
