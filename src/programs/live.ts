import * as Layer from "effect/Layer"
import { AuditFile } from "../layers/AuditFile.ts"

/** The live services of every toolset. An entry point adds `Settings`, `ApprovalGate` and `Attachments`. */
export const ToolsetsLive = Layer.mergeAll(
  AuditFile,
)
