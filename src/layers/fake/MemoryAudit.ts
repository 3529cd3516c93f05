import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Audit, type AuditRecord } from "../../services/Audit.ts"

/** An audit log that keeps its records in `records`. */
export const memoryAudit = () => {
  const records: Array<AuditRecord> = []
  return { records, layer: Layer.succeed(Audit, { record: (record) => Effect.sync(() => void records.push(record)) }) }
}
