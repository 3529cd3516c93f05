import * as Layer from "effect/Layer"
import { AuditFile } from "../layers/AuditFile.ts"
import { DesktopLive } from "../layers/desktop/DesktopLive.ts"
import { ObservationsLive } from "../layers/desktop/ObservationsLive.ts"
import { FleetLive } from "../layers/fleet/FleetLive.ts"
import { ViminaLive } from "../layers/vimina/ViminaLive.ts"

/** The live services of every toolset. An entry point adds `Settings`, `ApprovalGate` and `Attachments`. */
export const ToolsetsLive = Layer.mergeAll(
  AuditFile,
  DesktopLive,
  ObservationsLive,
  Layer.provide(ViminaLive, DesktopLive),
  FleetLive,
)
