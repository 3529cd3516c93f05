import * as Effect from "effect/Effect"
import { changesBetween } from "../../domain/desktop/changes.ts"
import { cleanLabel } from "../../domain/desktop/labels.ts"
import type { Basis, Observation } from "../../domain/desktop/Observation.ts"
import type { OpResult } from "../../domain/desktop/protocol/ops.ts"
import type { Snapshot } from "../../domain/desktop/protocol/shapes.ts"
import { type Aftermath, shownWindow } from "../../domain/desktop/results.ts"
import { Settings } from "../../services/Settings.ts"
import { ask } from "./ask.ts"
import { observe, readOptions } from "./observe.ts"

const compared = (basis: Basis, before: Observation | undefined, snapshot: Snapshot) =>
  Effect.map(observe(basis.cited.host, snapshot, before?.view), ({ observation, reading: { observationId, window } }) => ({
    observationId,
    window,
    changes: changesBetween(before, observation),
  }))

/** What a dialog did shows in the window behind it. That may have closed too, which takes nothing from the action. */
const ownerAfter = Effect.fnUntraced(function* (basis: Basis, windowId: number) {
  const { config } = yield* Settings
  const before = basis.others.find(({ window }) => window.windowId === windowId)
  const params = { ...readOptions(config, before?.view), window: { windowId }, accessibility: config.accessibility }
  return yield* compared(basis, before, (yield* ask(basis.cited.host, "read", params)).result)
}, Effect.orElseSucceed(() => undefined))

/** Records what the helper saw after an action, and says how it differs from what the action rested on. */
export const aftermathOf = Effect.fnUntraced(function* (basis: Basis, result: OpResult<"act">) {
  const { config } = yield* Settings
  const { cited } = basis
  const { snapshot, closed, note } = result
  const { ownerId, windowId } = cited.window
  const own = snapshot && (yield* compared(basis, cited, snapshot))
  const owner = closed && ownerId !== undefined ? yield* ownerAfter(basis, ownerId) : undefined
  const listsMenu = snapshot?.elements[0]?.controlType === "Menu"
  const opened = yield* Effect.forEach(result.opened, (info) => {
    const window = shownWindow(info, config.maxTextLength)
    const read = result.openedSnapshots?.find((other) => other.window.windowId === info.windowId)
    if (read === undefined || (info.kind === "menu" && listsMenu)) return Effect.succeed({ window })
    return Effect.map(observe(cited.host, read), ({ reading }) => ({ window, reading }))
  })
  const aftermath: Aftermath = {
    windowId,
    ...own,
    closed,
    ...(result.processAfter === null && { exited: true }),
    opened,
    ...(owner && { owner }),
    ...(note !== undefined && { note: cleanLabel(note, 500) }),
  }
  return aftermath
})
