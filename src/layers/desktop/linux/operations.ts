/** Every operation of the driver, on one Linux session. */
import * as Effect from "effect/Effect"
import { HelperFailed, NotFound, Unsupported } from "../../../domain/desktop/errors.ts"
import { quoted } from "../../../domain/desktop/labels.ts"
import { implementsInterface, isWriterDocument, Role } from "../../../domain/desktop/linux/accessibles.ts"
import { intersection } from "../../../domain/desktop/linux/rects.ts"
import { GuardFailed } from "../../../domain/desktop/protocol/guard.ts"
import type { DriverOp, OpError, OpParams, OpResult } from "../../../domain/desktop/protocol/ops.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { endOf, TERMINAL } from "../../../domain/desktop/terminal.ts"
import { labelOf } from "./ActionContext.ts"
import { method, read } from "./apps.ts"
import { type CallFailed, setProperty } from "./bus.ts"
import { keepFrame, pictureOfScreen, pictureOfWindow, readDisplays, requireX11, toPng, withDigest } from "./capture.ts"
import { getClipboard, setClipboard } from "./clipboard.ts"
import { release } from "./devices.ts"
import { MAX_TEXT, textOf } from "./contents.ts"
import { launch } from "./launch.ts"
import { checkGuard, PAGE_TO_COME, search, snapshotIfPossible, snapshotOf } from "./listing.ts"
import { until } from "./Pending.ts"
import { perform } from "./perform.ts"
import { captureThroughPortal } from "./screenshotPortal.ts"
import { rawInput } from "./rawInput.ts"
import { pointerOf } from "./x11Input.ts"
import type { X11 } from "./x11.ts"
import { windowAt } from "./x11Receivers.ts"
import type { Session } from "./Session.ts"
import { lookAt, topicOf } from "./sight.ts"
import * as System from "./system.ts"
import { readTable } from "./tables.ts"
import { readWriterText } from "./writerText.ts"
import { readXterm } from "./xterm.ts"
import { turnOf } from "./turn.ts"
import * as W from "./desktop.ts"

export interface Request {
  readonly client: string
  readonly instance: string
  readonly bytes: Uint8Array
}

type Answer<Op extends DriverOp> = OpResult<Op> | { readonly result: OpResult<Op>; readonly bytes: Uint8Array }

type Operations = {
  readonly [Op in DriverOp]: (
    session: Session,
    params: OpParams<Op>,
    request: Request,
  ) => Effect.Effect<Answer<Op>, OpError<Op>>
}

const PAGE_MS = 2000

const nothing = Effect.succeed({})
const unsupported = (detail: string) => () => Effect.fail(new Unsupported({ detail }))
const failedTo = (what: string) =>
  Effect.mapError(
    ({ message }: CallFailed) => new HelperFailed({ detail: `The desktop did not ${what}: ${quoted(message)}.` }),
  )

const guardedElement = Effect.fnUntraced(function* (
  session: Session,
  { window, key, guard }: OpParams<"readTable" | "readText">,
) {
  const desktop = yield* W.readUnlocked(session)
  const seen = (yield* checkGuard(desktop, yield* W.expectedWindow(desktop, window), guard)).get(key)
  return seen ? { ask: session.reading(), seen } : yield* new GuardFailed({ reason: "facts", index: 0 })
})

const list = Effect.fnUntraced(function* (session: Session, { window, ...listing }: OpParams<"list">) {
  const topic = topicOf(window.windowId ?? JSON.stringify(window), listing)
  const desktop = yield* W.readUnlocked(session, session.reading(topic))
  return yield* snapshotOf(desktop, yield* W.findWindow(desktop, window), listing)
})

const find = Effect.fnUntraced(function* (session: Session, params: OpParams<"find">) {
  const reference = params.window
  const topic = `find ${reference.windowId ?? JSON.stringify(reference)}`
  const desktop = yield* W.readUnlocked(session, session.reading(topic))
  const window = yield* "startedAt" in reference
    ? W.expectedWindow(desktop, reference)
    : W.findWindow(desktop, reference)
  return { surfaces: yield* search(desktop, window, params) }
})

const partOnScreen = (wanted: Rect, whole: Rect) =>
  Effect.filterOrFail(
    Effect.succeed(intersection(wanted, whole)),
    ({ width }) => width > 0,
    () => new Unsupported({ detail: "That is off the screen, so it has no pixels." }),
  )

const captureScreen = Effect.fnUntraced(function* (session: Session, x: X11, params: OpParams<"capture">) {
  const { displays, whole, depth } = yield* readDisplays(x)
  const wanted = params.region ?? (params.display === "all" ? whole : displays[params.display ?? 0]?.rect)
  if (wanted === undefined) return yield* new NotFound({ reason: "display", detail: `the index ${params.display}` })
  const rect = yield* partOnScreen(wanted, whole)
  const { bytes, ...size } = yield* toPng(yield* pictureOfScreen(session, x, rect, depth), rect, params)
  return { result: { rect, ...size, coveredBy: [] }, bytes }
})

const capture: Operations["capture"] = Effect.fnUntraced(function* (session, params) {
  if (!session.x && !params.window) return yield* captureThroughPortal(session, params)
  const x = yield* requireX11(session, "the pictures of single windows (wholeScreen works)")
  // The picture is taken while the lock is looked for, and dropped if there is one.
  if (!params.window)
    return (yield* Effect.all([captureScreen(session, x, params), W.readUnlocked(session)], { concurrency: 2 }))[0]
  const [desktop, { whole, depth }] = yield* Effect.all([W.readUnlocked(session), readDisplays(x)], { concurrency: 2 })
  const window = yield* W.findWindow(desktop, params.window)
  if (!window.viewable) {
    return yield* new Unsupported({
      detail: "The window is minimised or on another workspace, so it has no pixels. Activate it first.",
    })
  }
  const rect = yield* partOnScreen(window.info.rect, whole)
  // The screen also shows the window's menus and dialogs, so it is used unless something else is in the way.
  const covering = W.inFrontOf(desktop, window).filter((other) => !W.belongsTo(desktop, other, window))
  const fromWindow = covering.length > 0 && x.has("composite")
  // Before the picture, which can take seconds to arrive.
  const frame = yield* keepFrame(x, desktop, window)
  const [{ picture, png }, snapshot] = yield* Effect.all(
    [
      Effect.flatMap(
        fromWindow ? pictureOfWindow(x, desktop, window, rect) : pictureOfScreen(session, x, rect, depth),
        (picture) => Effect.map(toPng(picture, rect, params), (png) => ({ picture, png })),
      ),
      snapshotIfPossible(desktop, window, params.list),
    ],
    { concurrency: 2 },
  )
  const { bytes, ...size } = png
  const ofWindow = { window: window.info, frame: withDigest(frame, picture, rect, window.info) }
  const coveredBy = fromWindow ? [] : covering.map(({ info }) => info)
  const cells = params.cells && (yield* readXterm(session, x, window.info, picture))
  return {
    result: { rect, ...size, coveredBy, ...ofWindow, ...(snapshot && { snapshot }), ...(cells && { cells }) },
    bytes,
  }
}, Effect.scoped)

const notify = ({ sessionBus }: Session, app: string, title: string, message: string, staysMs: number) => {
  const service = "org.freedesktop.Notifications"
  // Notification servers read the body as markup.
  const body = message.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")
  const shown = sessionBus.call(service, "/org/freedesktop/Notifications", [
    service,
    "Notify",
    "susssasa{sv}i",
    app,
    0,
    "",
    title,
    body,
    [],
    [],
    staysMs,
  ])
  return shown.pipe(failedTo("show the notification"), Effect.as({}))
}

export const operations: Operations = {
  ping: () => nothing,
  shutdown: () => nothing,
  status: (session, _, { instance }) =>
    Effect.map(W.readDesktop(session), ({ locked }) => ({
      instance,
      processId: process.pid,
      machine: session.identity,
      user: session.user,
      elevated: session.user === "root",
      desktop: locked ? ("locked" as const) : ("active" as const),
      system: "linux" as const,
      windows: session.system,
    })),
  stats: () =>
    Effect.fail(
      new HelperFailed({ detail: "Nothing of Farhand's runs on a Linux machine, so there is nothing to measure." }),
    ),

  windows: (session, { matching }) =>
    Effect.map(W.readUnlocked(session), (desktop) => ({
      windows: (matching ? W.matching(desktop, matching) : desktop.windows.filter(W.isListed)).map(({ info }) => info),
    })),
  window: (session, { window }) =>
    Effect.map(
      Effect.flatMap(W.readDesktop(session), (desktop) => W.findWindow(desktop, window)),
      ({ info }) => info,
    ),
  displays: (session) =>
    Effect.map(Effect.flatMap(requireX11(session, "the layout of the screens"), readDisplays), ({ displays }) => ({
      displays,
    })),
  pointer: Effect.fnUntraced(function* (session, { at }) {
    const x = yield* requireX11(session, "the pointer's position")
    const [cursor, desktop] = yield* Effect.all([pointerOf(x), W.readUnlocked(session)])
    const [foreground, under] = [W.inFront(desktop)?.info, (yield* windowAt(x, desktop, at ?? cursor))?.info]
    return { cursor, ...(foreground && { foreground }), ...(under && { under }) }
  }),

  list: (session, params) =>
    until(
      PAGE_MS,
      () => list(session, params),
      ({ note }) => note !== PAGE_TO_COME,
    ),
  find: (session, params) =>
    until(
      PAGE_MS,
      () => find(session, params),
      ({ surfaces }) => surfaces.every(({ note }) => note !== PAGE_TO_COME),
    ),
  look: (session, { window, ...look }) => lookAt(session, window, look, look.known),
  readText: Effect.fnUntraced(function* (session, params) {
    const { ask, seen } = yield* guardedElement(session, params)
    const { maxLength } = params
    if (seen.role === Role.password)
      return yield* new Unsupported({ detail: `${labelOf(seen)} is a password field, which is never read.` })
    if (isWriterDocument(seen)) return yield* readWriterText(ask, seen.node, maxLength)
    if (!implementsInterface(seen, "Text"))
      return { text: seen.name.slice(0, maxLength), truncated: seen.name.length > maxLength }
    const fromEnd = seen.type === TERMINAL
    const whole = (yield* textOf(ask, seen.node, fromEnd ? MAX_TEXT : maxLength + 1)) ?? ""
    const text = fromEnd ? endOf(whole, MAX_TEXT) : whole
    const selections = yield* read<number>(ask, seen.node, method("Text", "GetNSelections"))
    const [from = 0, to = 0] =
      (selections && (yield* read<Array<number>>(ask, seen.node, method("Text", "GetSelection", "i", 0)))) || []
    const selectionText =
      to > from
        ? yield* read<string>(ask, seen.node, method("Text", "GetText", "ii", from, Math.min(to, from + maxLength)))
        : ""
    return {
      text: fromEnd ? endOf(text, maxLength) : text.slice(0, maxLength),
      truncated: text.length > maxLength,
      ...(fromEnd && { fromEnd }),
      ...(selectionText && { selectionText }),
    }
  }),
  readTable: Effect.fnUntraced(function* (session, params) {
    const { ask, seen } = yield* guardedElement(session, params)
    if (!implementsInterface(seen, "Table")) {
      return yield* new Unsupported({
        detail: `${labelOf(seen)} is not a table. Name an element with the pattern grid.`,
      })
    }
    return yield* readTable(ask, seen, params.firstRow, params.maxCells)
  }),
  capture,

  perform: (session, params, { client }) => perform(session, params, client),
  input: (session, params, { client }) => rawInput(session, params, client),
  release: (session, { holder }, { client }) =>
    Effect.map(
      release(
        session,
        (held) =>
          held.holder.startsWith(`${client}\n`) && (holder === undefined || held.holder.endsWith(`\n${holder}`)),
      ),
      (released) => (turnOf(session).publish(), { released }),
    ),
  turn: (session, { batch, keep, ...sender }, { client }) =>
    batch === undefined
      ? Effect.as(turnOf(session).keepForScript({ ...sender, client }, keep), {})
      : Effect.sync(() => (turnOf(session).keepForBatch(batch, keep, true), {})),

  // A new window takes the focus, which must not happen in the middle of another's keys.
  launch: (session, params, { client }) =>
    turnOf(session).during(
      { ...params, client },
      () => {},
      () => launch(session, params),
    ),
  clipboardGet: (session) => Effect.map(getClipboard(session), (text) => ({ text })),
  clipboardSet: (session, { text }) => Effect.as(setClipboard(session, text), {}),
  processes: (session) => Effect.map(System.listProcesses(session), (processes) => ({ processes })),
  kill: System.kill,
  notify: (session, { title, message }) => notify(session, "Farhand", title, message, -1),
  messageBox: (session, { title, text }) => notify(session, "Farhand", title, text, 0),
  beep: (session) => Effect.map(requireX11(session, "the bell"), (x) => (x.send("Bell", 0), {})),
  powershell: unsupported("This is a Linux machine. Use linux_shell."),
  shell: System.runShell,
  enableAccessibility: ({ sessionBus }) =>
    sessionBus
      .call("org.a11y.Bus", "/org/a11y/bus", setProperty("org.a11y.Status", "IsEnabled", "b", true))
      .pipe(failedTo("turn accessibility on"), Effect.as({})),
  fileRead: System.fileRead,
  fileWrite: (session, params, { bytes }) => System.fileWrite(session, params, bytes),
  fileDelete: (session, params) => Effect.as(System.fileDelete(session, params), {}),
  fileList: System.fileList,
}
