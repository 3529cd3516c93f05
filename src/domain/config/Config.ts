import * as Schema from "effect/Schema"
import { desktopConfigFields } from "../desktop/config.ts"
import { connectionConfigFields } from "../desktop/connectionConfig.ts"
import { FleetConfig } from "../fleet/config.ts"
import { NamedSecret } from "../secrets/config.ts"
import { Toolset } from "../Toolset.ts"
import { ViminaConfig } from "../vimina/config.ts"
import { withDefault } from "./fields.ts"

/** The one config of every entry point. `decodeConfig` reads it. */
export const Config = Schema.Struct({
  lazyToolLoading: withDefault(Schema.Boolean, true, "In DSH, offer only `pc_control` until the model calls it."),
  requireApproval: withDefault(Schema.Boolean, true, "Ask before every change that no allow rule covers."),
  auditSessionEvents: withDefault(Schema.Boolean, true, "Record every call in `audit.jsonl` in the state folder."),
  ...connectionConfigFields,
  ...desktopConfigFields,
  secrets: withDefault(
    Schema.Record(Schema.String, NamedSecret),
    {},
    "Passwords that the model can have typed, by name, without seeing them.",
  ),
  vimina: withDefault(ViminaConfig, {}, "The Vimina toolset."),
  fleet: withDefault(FleetConfig, {}, "The dispatcher's side of the fleet."),
  toolsets: withDefault(
    Schema.Array(Toolset),
    ["desktop"],
    "In DSH, the toolsets that load when none is named. Left out, `vimina` and `fleet` join when they are configured. Over MCP, those that are listed; left out, all.",
  ),
})
export type Config = typeof Config.Type
export type ConfigInput = typeof Config.Encoded
