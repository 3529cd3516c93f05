import type { Config } from "../domain/config/Config.ts"
import { Toolset } from "../domain/Toolset.ts"
import type { GateServices } from "./pipeline.ts"
import type { AnyTool } from "./Tool.ts"

export type ToolServices = GateServices

const toolsets = {
  desktop: {},
  vimina: {},
  fleet: {},
}

export type CatalogTool = AnyTool<ToolServices>

/** The tools of these toolsets that exist under `config`. */
export const toolsOf = (config: Config, wanted: ReadonlyArray<Toolset> = Toolset.literals): Array<CatalogTool> =>
  [...new Set(wanted.flatMap((name): Array<CatalogTool> => Object.values(toolsets[name])))]
    .filter((tool) => tool.enabled?.(config) ?? true)
