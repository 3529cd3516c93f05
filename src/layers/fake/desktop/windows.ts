/** The fake's windows. Like all of its operations, these throw a driver's errors. */
import * as E from "../../../domain/desktop/errors.ts"
import { contains } from "../../../domain/desktop/geometry.ts"
import type * as P from "../../../domain/desktop/protocol/shapes.ts"
import { windowClosed } from "../../../domain/desktop/rules/staleness.ts"
import { windowsMeantBy } from "../../../domain/desktop/rules/windows.ts"
import type { FakeMachine, FakeWindow } from "./FakeMachine.ts"

export const popupsOf = (machine: FakeMachine, window: FakeWindow): Array<FakeWindow> =>
  machine.windows.filter(({ owner }) => owner !== undefined && (owner === window || owner.owner === window))

export const ownedBy = (machine: FakeMachine, window: FakeWindow, kind: P.WindowInfo["kind"]) =>
  machine.windows.find((other) => other.owner === window && other.kind === kind)

export const infoOf = (machine: FakeMachine, window: FakeWindow): P.WindowInfo => ({
  windowId: window.windowId,
  processId: window.processId,
  startedAt: window.startedAt,
  executablePath: window.executablePath,
  title: window.title,
  className: window.className ?? "FakeWindow",
  rect: { ...window.rect },
  kind: window.kind ?? "window",
  ...(window.owner && { ownerId: window.owner.windowId }),
  foreground: machine.foreground === window,
  minimized: window.state === "minimized",
  maximized: window.state === "maximized",
  enabled: ownedBy(machine, window, "dialog") === undefined,
  hung: window.hung ?? false,
})

export const allWindows = (machine: FakeMachine) => machine.windows.map((window) => infoOf(machine, window))

export const windowAt = (machine: FakeMachine, point: P.Point) =>
  machine.windows.find((window) => window.state !== "minimized" && contains(window.rect, point))

export const withId = (machine: FakeMachine, id: number) => machine.windows.find(({ windowId }) => windowId === id)

export const findWindow = (machine: FakeMachine, ref: P.WindowRef): FakeWindow => {
  const found = windowsMeantBy(ref, allWindows(machine))
  const detail = JSON.stringify(ref)
  if (found[0] === undefined) throw new E.NotFound({ reason: "window", detail })
  if (found.length === 1) return withId(machine, found[0].windowId)!
  const matches = found.map(({ windowId, title }) => ({
    key: `${windowId}`,
    description: `"${title}" (windowId ${windowId})`,
  }))
  throw new E.Ambiguous({ detail, matches: matches.slice(0, 20) })
}

export const requireUnlocked = ({ desktop }: FakeMachine) => {
  if (desktop !== "active") throw new E.DesktopLocked({ reason: desktop })
}

export const reachable = (machine: FakeMachine, window: FakeWindow) => {
  requireUnlocked(machine)
  if (window.elevated) throw new E.ElevatedTarget({ detail: `"${window.title}"` })
  if (window.hung) throw new E.AppHung({ detail: `"${window.title}"` })
  return window
}

export const isOfProcess = (window: FakeWindow, { processId, startedAt }: P.ProcessIdentity) =>
  window.processId === processId && window.startedAt === startedAt

export const expectedWindow = (machine: FakeMachine, expected: P.ExpectedWindow) => {
  const window = withId(machine, expected.windowId)
  if (!window) throw windowClosed()
  if (!isOfProcess(window, expected)) throw new E.ProcessChanged({ detail: `process ${window.processId} owns it now` })
  return reachable(machine, window)
}
