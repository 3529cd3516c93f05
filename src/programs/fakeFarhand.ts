import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { ConfigInput } from "../domain/config/Config.ts"
import { AttachmentsFolder } from "../layers/AttachmentsFolder.ts"
import { ObservationsLive } from "../layers/desktop/ObservationsLive.ts"
import { fakeCheckouts } from "../layers/fake/FakeCheckouts.ts"
import { fakeRelay } from "../layers/fake/FakeRelay.ts"
import { fakeVimina } from "../layers/fake/FakeVimina.ts"
import type { FakeFleetMachine } from "../layers/fake/fleet/FakeRun.ts"
import { memoryAudit } from "../layers/fake/MemoryAudit.ts"
import type { MemoryDesktopOptions } from "../layers/fake/MemoryDesktop.ts"
import { type Answer, scriptedApproval } from "../layers/fake/ScriptedApproval.ts"
import { SettingsLive } from "../layers/SettingsLive.ts"

export interface FakeFarhandOptions extends MemoryDesktopOptions {
  readonly config?: ConfigInput
  /** How the person answers. Default: yes. */
  readonly answer?: Answer
  readonly fleet?: ReadonlyArray<FakeFleetMachine>
}

const scratchHome = Effect.acquireRelease(
  Effect.sync(() => mkdtempSync(join(tmpdir(), "farhand-fake-"))),
  (folder) => Effect.sync(() => rmSync(folder, { recursive: true, force: true })),
)

/** Stands in for `FarhandLive` and its gate. It reaches no machine, and reads none of the user's state or variables. */
export const fakeFarhand = ({ config = {}, answer = true, fleet = [], ...desktops }: FakeFarhandOptions = {}) => {
  const desktop = fakeVimina(desktops)
  const relay = fakeRelay(fleet)
  const checkouts = fakeCheckouts({ [resolve(config.fleet?.projectDir ?? "")]: {} })
  const approval = scriptedApproval(answer)
  const audit = memoryAudit()
  const layer = Layer.mergeAll(
    desktop.layer,
    ObservationsLive,
    relay.layer,
    checkouts.layer,
    approval.layer,
    audit.layer,
  ).pipe(
    Layer.provideMerge(AttachmentsFolder),
    Layer.provideMerge(Layer.unwrap(Effect.map(scratchHome, (home) => SettingsLive(config, { FARHAND_HOME: home })))),
  )
  return { layer, machine: desktop.machine, asked: approval.asked, records: audit.records, submitted: relay.submitted }
}
