import type { WindowInfo, WindowRef } from "../protocol/shapes.ts"

/** Those of `all` that a reference could mean, for drivers written in TypeScript. The helper's is `Windows.Matching`. */
export const windowsMeantBy = (
  { windowId, title = "", processId }: WindowRef,
  all: ReadonlyArray<WindowInfo>,
): ReadonlyArray<WindowInfo> => {
  if (windowId !== undefined) return all.filter((window) => window.windowId === windowId)
  const part = title.trim().toLowerCase()
  if (part === "" && processId === undefined) return all.filter(({ foreground }) => foreground)
  const matches = all.filter(
    (window) => window.title.toLowerCase().includes(part) && window.processId === (processId ?? window.processId),
  )
  // A process means its main window, whose dialogs are then listed with it.
  const meant =
    part === "" ? matches.filter(({ ownerId }) => matches.every((other) => other.windowId !== ownerId)) : matches
  const best = meant.filter((window) => (part === "" ? window.title !== "" : window.title.toLowerCase() === part))
  return best.length > 0 ? best : meant
}
