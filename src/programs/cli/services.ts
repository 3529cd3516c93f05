import * as Layer from "effect/Layer"
import type { ConfigInput } from "../../domain/config/Config.ts"
import { ApprovalTerminal } from "../../layers/ApprovalTerminal.ts"
import { AttachmentsFolder } from "../../layers/AttachmentsFolder.ts"
import { AuditFile } from "../../layers/AuditFile.ts"
import { SettingsFromFile } from "../../layers/configFile.ts"

/** The services that all toolsets share, for a command. `overrides` puts its flags over the config file. */
export const CommandServices = (
  configFile: string | undefined,
  overrides?: (written: ConfigInput) => ConfigInput,
  Approval = ApprovalTerminal,
) =>
  Layer.mergeAll(Approval, AttachmentsFolder, AuditFile).pipe(
    Layer.provideMerge(SettingsFromFile(configFile, overrides)),
  )
