/** The desktop at one moment: its windows, how they belong together, and which one a reference means. */
import * as Effect from "effect/Effect"
import { Ambiguous, DesktopLocked, NotFound, ProcessChanged } from "../../../domain/desktop/errors.ts"
import { quoted, quotedLabel } from "../../../domain/desktop/labels.ts"
import { intersection } from "../../../domain/desktop/linux/rects.ts"
import type { ExpectedWindow, WindowInfo, WindowRef } from "../../../domain/desktop/protocol/shapes.ts"
import { windowClosed } from "../../../domain/desktop/rules/staleness.ts"
import { windowsMeantBy } from "../../../domain/desktop/rules/windows.ts"
import { type Ask, until } from "./Pending.ts"
import { windowOwners } from "./processes.ts"
import type { Session } from "./Session.ts"
import { readWayland } from "./topLevels.ts"
import type { Found, Window } from "./Window.ts"
import { readX11 } from "./x11Windows.ts"

const SCREEN_SAVERS = ["freedesktop", "gnome", "cinnamon", "mate", "xfce"].map(
  (desktop) => `org.${desktop}.ScreenSaver`,
)

export interface Desktop {
  readonly session: Session
  readonly ask: Ask
  /** Front to back. */
  readonly windows: ReadonlyArray<Window>
  readonly locked: boolean
}

const screenSaverIsActive = Effect.fnUntraced(
  function* ({ sessionBus }: Session, ask: Ask) {
    // Calling a name that nobody has would start a screen saver.
    const owned = SCREEN_SAVERS.map((name) => ask(sessionBus.daemon<boolean>("NameHasOwner", "s", name)))
    for (const [index, name] of SCREEN_SAVERS.entries()) {
      if (!(yield* owned[index]!)) continue
      const active = ask(sessionBus.query<boolean>(name, `/${name.replaceAll(".", "/")}`, [name, "GetActive"]))
      if (yield* Effect.orElseSucceed(active, () => false)) return true
    }
    return false
  },
  Effect.orElseSucceed(() => false),
)

export const readDesktop = Effect.fnUntraced(function* (session: Session, ask = session.reading("windows")) {
  const [{ found, locked }, saving] = yield* Effect.all(
    [session.x ? readX11(session.x, ask) : readWayland(session, ask), screenSaverIsActive(session, ask)],
    { concurrency: 2 },
  )
  const identityOf = yield* windowOwners(session, new Set(found.map(({ info }) => info.processId)))
  const windows = found.map(({ modal: _modal, info, ...rest }, index): Window => {
    const blocks = ({ modal, info: { ownerId, processId } }: Found, at: number) =>
      modal &&
      (found.some((other) => other.info.windowId === ownerId)
        ? ownerId === info.windowId
        : processId === info.processId && at < index)
    return {
      ...rest,
      info: { ...info, ...identityOf(info.processId), enabled: !found.some(blocks), hung: false, checksFields: true },
    }
  })
  const desktop: Desktop = { session, ask, windows, locked: locked || saving }
  return desktop
})

export const readUnlocked = (session: Session, ask?: Ask) =>
  Effect.filterOrFail(
    readDesktop(session, ask),
    ({ locked }) => !locked,
    () => new DesktopLocked({ reason: "locked" }),
  )

/** Reads the desktop again and again until it passes `test`, and gives its last state either way. */
export const watchDesktop = (session: Session, ms: number, test: (desktop: Desktop) => unknown) =>
  until(ms, () => readDesktop(session), test)

export const withId = ({ windows }: Desktop, id: number | undefined) => windows.find(({ info }) => info.windowId === id)

export const inFront = ({ windows }: Desktop) => windows.find(({ info }) => info.foreground)

/** Whether `other` is the window, or a dialog or menu that it opened. */
export const belongsTo = (desktop: Desktop, other: Window | undefined, window: Window, hops = 0): boolean => {
  if (other === undefined || hops > 16) return false
  if (other.info.windowId === window.info.windowId) return true
  const owner = withId(desktop, other.info.ownerId)
  if (owner) return belongsTo(desktop, owner, window, hops + 1)
  const isUnowned = other.info.kind !== "window" && other.info.processId === window.info.processId
  return isUnowned && (window.info.kind === "window" || other.info.kind === "menu")
}

export const popupsOf = (desktop: Desktop, window: Window) =>
  desktop.windows.filter((other) => other !== window && belongsTo(desktop, other, window))

export const inFrontOf = ({ windows }: Desktop, window: Window, area = window.info.rect) =>
  windows
    .slice(0, windows.indexOf(window))
    .filter(({ viewable, info }) => viewable && intersection(info.rect, area).width > 0)

/** GTK gives its message boxes no title, and an empty sticky note has none. */
export const isListed = ({ info, isOrdinary = false }: Window) =>
  info.kind === "dialog" || (info.kind !== "menu" && (isOrdinary || info.title !== ""))

export const matching = (desktop: Desktop, reference: WindowRef): Array<Window> =>
  windowsMeantBy(
    reference,
    desktop.windows.flatMap((window) => (reference.windowId !== undefined || isListed(window) ? [window.info] : [])),
  ).map(({ windowId }) => withId(desktop, windowId)!)

export const findWindow = (desktop: Desktop, reference: WindowRef): Effect.Effect<Window, NotFound | Ambiguous> => {
  const { windowId, title, processId } = reference
  const found = matching(desktop, reference)
  if (found.length === 1) return Effect.succeed(found[0]!)
  const detail =
    windowId !== undefined
      ? `windowId ${windowId}`
      : title !== undefined
        ? `the title ${quoted(title)}`
        : processId !== undefined
          ? `processId ${processId}`
          : "the foreground window"
  if (found.length === 0) return Effect.fail(new NotFound({ reason: "window", detail }))
  const matches = found
    .slice(0, 20)
    .map(({ info }) => ({
      key: `${info.windowId}`,
      description: `${quotedLabel(info.title)} (windowId ${info.windowId})`,
    }))
  return Effect.fail(new Ambiguous({ detail, matches }))
}

export const isSameProcess = (a: ExpectedWindow | WindowInfo, b: { processId: number; startedAt: string }) =>
  a.processId === b.processId && a.startedAt === b.startedAt

export const expectedWindow = (desktop: Desktop, expected: ExpectedWindow) => {
  const window = withId(desktop, expected.windowId)
  if (window === undefined) {
    return Effect.fail(windowClosed())
  }
  if (isSameProcess(expected, window.info)) return Effect.succeed(window)
  return Effect.fail(new ProcessChanged({ detail: `it now belongs to process ${window.info.processId}` }))
}
