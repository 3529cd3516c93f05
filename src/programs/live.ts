import * as Layer from "effect/Layer"
import type { ConfigInput } from "../domain/config/Config.ts"
import { AttachmentsFolder } from "../layers/AttachmentsFolder.ts"
import { AuditFile } from "../layers/AuditFile.ts"
import { DesktopForOneCall, DesktopLive } from "../layers/desktop/DesktopLive.ts"
import { ObservationsLive } from "../layers/desktop/ObservationsLive.ts"
import { ObservationsOnDisk } from "../layers/desktop/ObservationsOnDisk.ts"
import { FleetLive } from "../layers/fleet/FleetLive.ts"
import { SettingsLive } from "../layers/SettingsLive.ts"
import { ViminaLive, ViminaOnDisk } from "../layers/vimina/ViminaLive.ts"

const Connections = Layer.merge(AuditFile, FleetLive)

/** The live services of every toolset. An entry point adds `Settings`, `ApprovalGate` and `Attachments`. */
export const ToolsetsLive = Layer.provideMerge(
  Layer.merge(ObservationsLive, ViminaLive),
  Layer.merge(Connections, DesktopLive),
)

/** The same for a process that makes one call: observations and labels wait on disk for the next process. */
export const toolsetsOnDisk = (Desktop = DesktopForOneCall) =>
  Layer.provideMerge(Layer.merge(ObservationsOnDisk, ViminaOnDisk), Layer.merge(Connections, Desktop))

/** Everything that the tools need but an `ApprovalGate`, which the host app chooses. */
export const FarhandLive = (config: ConfigInput = {}) =>
  ToolsetsLive.pipe(Layer.provideMerge(AttachmentsFolder), Layer.provideMerge(SettingsLive(config)))
