import { Effect, Layer, ManagedRuntime } from "effect"
import { decodeConfig } from "../../../../src/domain/config/decodeConfig.ts"
import { AttachmentsFolder } from "../../../../src/layers/AttachmentsFolder.ts"
import { scriptedApproval } from "../../../../src/layers/fake/ScriptedApproval.ts"
import { SettingsLive } from "../../../../src/layers/SettingsLive.ts"
import { ToolsetsLive } from "../../../../src/programs/live.ts"
import { Caller } from "../../../../src/services/Caller.ts"
import { toolsOf } from "../../../../src/tools/catalog.ts"

const caller = { conversation: "default", readOnly: false, progress: () => Effect.void }

/** Every tool on the live Layers. Only the person is scripted: `approval.given` is the answer, once `approval.decide` is done. */
export const product = (config, env, toolsets = ToolsetsLive) => {
  const approval = { given: true, decide: async () => {} }
  const gate = scriptedApproval(() => Effect.promise(() => approval.decide().then(() => approval.given)))
  const runtime = ManagedRuntime.make(
    toolsets.pipe(Layer.provideMerge([AttachmentsFolder, gate.layer]), Layer.provideMerge(SettingsLive(config, env))),
  )
  const tools = new Map(toolsOf(decodeConfig(config, env).success).map((tool) => [tool.name, tool]))
  return {
    approval,
    asked: gate.asked,
    tools,
    call: (name, input = {}, signal) =>
      runtime.runPromise(Effect.provideService(tools.get(name).run(input), Caller, caller), { signal }),
    [Symbol.asyncDispose]: () => runtime.dispose(),
  }
}
