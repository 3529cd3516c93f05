export { memoryAudit } from "../layers/fake/MemoryAudit.ts"
export { scriptedApproval } from "../layers/fake/ScriptedApproval.ts"
