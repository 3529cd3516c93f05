import * as Effect from "effect/Effect"
import { changesBetween } from "../../domain/desktop/changes.ts"
import { cleanLabel } from "../../domain/desktop/labels.ts"
import type { Basis, Observation } from "../../domain/desktop/Observation.ts"
import type { Snapshot } from "../../domain/desktop/protocol/shapes.ts"
import { type StateAfter, shownWindow } from "../../domain/desktop/results.ts"
import type { BatchResult } from "../../domain/desktop/steps.ts"
import { Settings } from "../../services/Settings.ts"
import { observe } from "./observe.ts"

const compared = (basis: Basis, before: Observation | undefined, snapshot: Snapshot) =>
  Effect.map(
    observe(basis.cited.host, snapshot, before?.view),
    ({ observation, reading: { observationId, window } }) => ({
      observationId,
      window,
      changes: changesBetween(before, observation),
    }),
  )

/** The newest observation of the window behind the cited dialog. */
export const ownerAsSeen = ({ cited, others }: Basis) =>
  others.find(({ window }) => window.windowId === cited.window.ownerId)

/** Records what was seen after an action, and says how it differs from what the action rested on. */
export const stateAfter = Effect.fnUntraced(function* (basis: Basis, result: BatchResult) {
  const { config } = yield* Settings
  const { cited } = basis
  const { snapshot, ownerSnapshot, closed, note } = result
  const own = snapshot && (yield* compared(basis, cited, snapshot))
  const owner = ownerSnapshot && (yield* compared(basis, ownerAsSeen(basis), ownerSnapshot))
  const showsOwner =
    owner && (closed || [owner.changes.added, owner.changes.removed, owner.changes.changed].flat().length > 0)
  const listsMenu = snapshot?.elements[0]?.controlType === "Menu"
  const opened = yield* Effect.forEach(result.opened, (info) => {
    const window = shownWindow(info, config.maxTextLength)
    const read = result.openedSnapshots?.find((other) => other.window.windowId === info.windowId)
    if (read === undefined || (info.kind === "menu" && listsMenu)) return Effect.succeed({ window })
    return Effect.map(observe(cited.host, read), ({ reading }) => ({ window, reading }))
  })
  const after: StateAfter = {
    windowId: cited.window.windowId,
    ...own,
    closed,
    ...(result.process === null && { exited: true }),
    opened,
    ...(showsOwner && { owner }),
    ...(note !== undefined && { note: cleanLabel(note, 500) }),
  }
  return after
})
