import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Layer } from "effect"
import { onTestFinished } from "vitest"
import { AttachmentsFolder } from "../../src/layers/AttachmentsFolder.ts"
import { memoryAudit } from "../../src/layers/fake/MemoryAudit.ts"
import { scriptedApproval } from "../../src/layers/fake/ScriptedApproval.ts"
import { SettingsLive } from "../../src/layers/SettingsLive.ts"

/** A folder that is removed when the running test ends. */
export const scratchFolder = () => {
  const folder = mkdtempSync(join(tmpdir(), "farhand-test-"))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
  return folder
}

/** The services that all toolsets share, with a state folder of the test's own. */
export const coreServices = ({ config = {}, env = {}, answer = true, home = scratchFolder() } = {}) => {
  const approval = scriptedApproval(answer)
  const audit = memoryAudit()
  const layer = Layer.mergeAll(approval.layer, audit.layer, AttachmentsFolder).pipe(
    Layer.provideMerge(SettingsLive(config, { FARHAND_HOME: home, ...env })),
  )
  return { layer, home, asked: approval.asked, records: audit.records }
}
