import { Effect, ManagedRuntime } from "effect"
import { onTestFinished } from "vitest"
import { fakeFarhand } from "../../src/programs/testing.ts"
import { Caller } from "../../src/services/Caller.ts"
import * as desktop from "../../src/tools/desktop/index.ts"
import * as vimina from "../../src/tools/vimina/index.ts"

const tools = new Map([...Object.values(desktop), ...Object.values(vimina)].map((tool) => [tool.name, tool]))

/** Calls tools by name on a runtime. Each action cites the last `basedOn` that was shown, as a model would. */
export const asModel = (runtime) => {
  let basedOn
  const call = async (name, input = {}, conversation = "chat") => {
    const tool = tools.get(name)
    const caller = { conversation, readOnly: false, progress: () => Effect.void }
    const output = await runtime.runPromise(Effect.provideService(tool.run(input), Caller, caller))
    const shown = tool.render(output)
    basedOn = JSON.parse([...shown.matchAll(/^basedOn: (.*)/gm)].at(-1)?.[1] ?? "null") ?? basedOn
    return { ...output, shown }
  }
  return { call, act: (name, input) => call(name, { basedOn, ...input }) }
}

export const onFake = (options = {}) => {
  const fake = fakeFarhand({ ...options, config: { waitForTimeoutMs: 500, ...options.config } })
  const runtime = ManagedRuntime.make(fake.layer)
  onTestFinished(() => runtime.dispose())
  const model = asModel(runtime)
  return {
    ...fake,
    ...model,
    script: async () => (await model.call("recorded_script")).script,
    replay: (script, variables = {}) => model.call("vimina_runVma", { script, variables }, crypto.randomUUID()),
  }
}

/** A form that asks before it saves, refuses an empty name, and keeps its fields afterwards. */
export const customerForm = (saved = []) => {
  const box = (machine, owner, text, onOk = () => {}) =>
    machine.open({
      title: "Customers",
      kind: "dialog",
      owner,
      controls: [
        { controlType: "Text", name: text },
        { controlType: "Button", name: "OK", onClick: ({ window }) => (machine.close(window), onOk()) },
      ],
    })
  const [name, gift] = [
    { controlType: "Edit", name: "Full name:", value: "" },
    { controlType: "CheckBox", name: "Gift" },
  ]
  const status = { controlType: "Text", name: "Ready" }
  const save = () => {
    if (name.value === "Nobody") return void (status.name = "The server is away")
    status.name = `Saved ${name.value} as number ${saved.push([name.value, gift.checked ?? false])}`
  }
  const onClick = ({ machine, window }) =>
    name.value === "" ? box(machine, window, "The name is missing.") : box(machine, window, "Save it?", save)
  return {
    title: "Customers",
    executablePath: "C:\\Apps\\crm.exe",
    controls: [name, gift, { controlType: "Button", name: "Save", onClick }, status],
  }
}
