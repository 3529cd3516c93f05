import type { Config } from "../domain/config/Config.ts"
import { Toolset } from "../domain/Toolset.ts"
import type { Attachments } from "../services/Attachments.ts"
import type { Desktop } from "../services/desktop/Desktop.ts"
import type { Observations } from "../services/desktop/Observations.ts"
import type { AnchorVerifier } from "../services/fleet/AnchorVerifier.ts"
import type { ProjectSource } from "../services/fleet/ProjectSource.ts"
import type { RelayClient } from "../services/fleet/RelayClient.ts"
import type { Vimina } from "../services/vimina/Vimina.ts"
import * as desktop from "./desktop/index.ts"
import * as fleet from "./fleet/index.ts"
import { machines } from "./machines.ts"
import type { GateServices } from "./pipeline.ts"
import type { AnyTool } from "./Tool.ts"
import * as vimina from "./vimina/index.ts"

export type ToolServices =
  | GateServices
  | Attachments
  | Desktop
  | Observations
  | Vimina
  | RelayClient
  | AnchorVerifier
  | ProjectSource

const toolsets: Record<Toolset, Record<string, CatalogTool>> = { desktop, vimina, fleet }

export type CatalogTool = AnyTool<ToolServices>

/** Node, bundlers and test runners each list a module's exports in an order of their own. */
const byName = (toolset: Record<string, CatalogTool>) =>
  Object.values(toolset).toSorted((a, b) => (a.name < b.name ? -1 : 1))

/** The tools of these toolsets that exist under `config`. `machines` comes with any of them. */
export const toolsOf = (config: Config, wanted: ReadonlyArray<Toolset> = Toolset.literals): Array<CatalogTool> =>
  [...new Set(wanted.flatMap((name): Array<CatalogTool> => [machines, ...byName(toolsets[name])]))].filter(
    (tool) => tool.enabled?.(config) ?? true,
  )
