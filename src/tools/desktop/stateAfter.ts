import * as Effect from "effect/Effect"
import { asLastSeen, changesBetween, changesByAction, merged } from "../../domain/desktop/changes.ts"
import { cleanLabel } from "../../domain/desktop/labels.ts"
import type { Basis, Observation } from "../../domain/desktop/Observation.ts"
import type { Snapshot } from "../../domain/desktop/protocol/shapes.ts"
import { type Changes, type StateAfter, shownWindow } from "../../domain/desktop/results.ts"
import type { BatchResult } from "../../domain/desktop/steps.ts"
import { sameWindow } from "../../domain/desktop/targets.ts"
import { Desktop } from "../../services/desktop/Desktop.ts"
import { Settings } from "../../services/Settings.ts"
import { observe, readOptions } from "./observe.ts"

type Whole = Observation | Snapshot

const compared = (basis: Basis, before: Observation | undefined, snapshot: Snapshot) =>
  Effect.map(
    observe(basis.cited.host, snapshot, before?.view),
    ({ observation, reading: { observationId, window } }) => ({
      observationId,
      window,
      changes: changesByAction(before, observation, basis.others),
    }),
  )

/** The window behind the cited dialog. A modal one may have no owner: then it is what its program was last seen to block. */
export const ownerIdOf = ({ cited: { window: dialog }, others }: Basis) => {
  if (dialog.ownerId !== undefined || !dialog.enabled) return dialog.ownerId
  const family = others
    .map(({ window }) => window)
    .filter(({ processId, windowId }) => processId === dialog.processId && windowId !== dialog.windowId)
  const newest = [...Map.groupBy(family, ({ windowId }) => windowId).values()].map((sights) => sights[0]!)
  return newest.find(({ enabled }) => !enabled)?.windowId
}

/** The newest observation of that window. */
export const ownerAsSeen = (basis: Basis) => {
  const ownerId = ownerIdOf(basis)
  return basis.others.find(({ window }) => window.windowId === ownerId)
}

const readWhole = Effect.fnUntraced(function* ({ host, window: { windowId } }: Observation) {
  const options = { ...readOptions((yield* Settings).config), window: { windowId } }
  return yield* Effect.orElseSucceed((yield* Desktop).read(host, options), () => undefined)
})

/**
 * Where the cited read was of a search, a branch or an outline: the whole window, so that a stray change shows too.
 * A new snapshot is not recorded yet, because an action that fails shows nothing of it.
 */
export const wholeBefore = (basis: Basis): Effect.Effect<Whole | undefined, never, Desktop | Settings> => {
  const { search, root, maxDepth } = basis.cited.view
  if (!search && !root && maxDepth === undefined) return Effect.undefined
  const seen = sameWindow(basis).find(({ view }) => Object.keys(view).length === 0)
  return seen ? Effect.succeed(seen) : readWhole(basis.cited)
}

const againstWhole = Effect.fnUntraced(function* (basis: Basis, whole: Whole, part: Changes) {
  const { cited } = basis
  const snapshot = yield* readWhole(cited)
  if (snapshot === undefined) return part
  const before = "seen" in whole ? whole : (yield* observe(cited.host, whole)).observation
  // An element is compared with how the conversation last saw it, in whichever read.
  const reads = sameWindow(basis).toSorted((a, b) => a.takenAt - b.takenAt)
  return merged(part, changesBetween(asLastSeen(before, reads), (yield* observe(cited.host, snapshot)).observation))
})

/** Records what was seen after an action, and says how it differs from what the action rested on. */
export const stateAfter = Effect.fnUntraced(function* (basis: Basis, result: BatchResult, whole?: Whole) {
  const { config } = yield* Settings
  const { cited } = basis
  const { snapshot, ownerSnapshot, closed, note } = result
  const part = snapshot && (yield* compared(basis, cited, snapshot))
  const own = part && whole ? { ...part, changes: yield* againstWhole(basis, whole, part.changes) } : part
  const owner = ownerSnapshot && (yield* compared(basis, ownerAsSeen(basis), ownerSnapshot))
  const showsOwner =
    owner && (closed || [owner.changes.added, owner.changes.removed, owner.changes.changed].flat().length > 0)
  const listsMenu = snapshot?.elements.find(({ states }) => !states.includes("ocr"))?.controlType === "Menu"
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
