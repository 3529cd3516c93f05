import * as Effect from "effect/Effect"
import { InvalidInput } from "../../domain/errors.ts"
import { nearest } from "../../domain/nearest.ts"
import { Settings } from "../../services/Settings.ts"
import { toolsOf } from "../../tools/catalog.ts"

export const findTool = Effect.fnUntraced(function* (name: string) {
  // A tool that is switched off is found too: it names its own switch.
  const tools = toolsOf({ ...(yield* Settings).config, enablePowerShellTool: true })
  const tool = tools.find((tool) => tool.name === name)
  if (tool) return tool
  const guess = nearest(
    name,
    tools.map((tool) => tool.name),
  )
  const next = guess ? `Did you mean "${guess}"?` : "`farhand tools` lists those that this config offers."
  return yield* new InvalidInput({ problem: `there is no tool "${name}". ${next}` })
})
