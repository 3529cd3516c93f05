/**
 * The keyboard and mouse of a Wayland session, through the RemoteDesktop portal. The user there is asked once for each
 * connection, and nothing is stored. When the connection ends, the compositor lets go of its keys and buttons.
 */
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { InputBlocked } from "../../../domain/desktop/errors.ts"
import { quoted } from "../../../domain/desktop/labels.ts"
import { keysymOf } from "../../../domain/desktop/linux/keysyms.ts"
import type { ExpectedWindow, Point } from "../../../domain/desktop/protocol/shapes.ts"
import { fileNameOf } from "../../../domain/desktop/windowRules.ts"
import { pause } from "./Pending.ts"
import { DESKTOP, newToken, PORTAL, portalOf } from "./portal.ts"
import { perSession, type Session } from "./Session.ts"

const [KEYBOARD, POINTER, MONITOR] = [1, 2, 1]
/** Less than a request's own time, so that the caller hears why nothing happened. The question stays open. */
const ANSWER_MS = 20_000
/** For apps to take up a new device, and to get the focus back from the question. */
const NEW_DEVICE_MS = 500

const { iface, refused, request } = portalOf("RemoteDesktop", "real input")
const screenCast = portalOf("ScreenCast", "the real mouse's position")

type Stream = readonly [node: number, { readonly size?: readonly [number, number] }]

export const remoteDesktopOf = perSession((session: Session) => {
  const { sessionBus } = session
  let granted: { readonly handle: string; readonly stream: Stream | undefined } | undefined
  let asking: Fiber.Fiber<void, ReturnType<typeof refused>> | undefined
  sessionBus.listeners.add(
    ({ member, path }) => member === "Closed" && path === granted?.handle && (granted = undefined),
  )

  const close = (handle: string) => void sessionBus.call(PORTAL, handle, ["org.freedesktop.portal.Session", "Close"])

  /** The portal serves each call on a thread of its own, so one must have its answer before the next is sent. */
  const notify = (what: string, signature: string, ...args: ReadonlyArray<unknown>) =>
    Effect.suspend(() =>
      granted === undefined
        ? Effect.fail({ message: "the user has stopped it" })
        : sessionBus.call(PORTAL, DESKTOP, [iface, `Notify${what}`, `oa{sv}${signature}`, granted.handle, [], ...args]),
    ).pipe(
      Effect.asVoid,
      Effect.mapError(({ message }) => {
        // Closing it lets go of whatever is down.
        if (granted) close(granted.handle)
        granted = undefined
        return new InputBlocked({ detail: `the desktop's remote control has ended (${quoted(message)})` })
      }),
    )

  const key = (keysym: number, down: boolean) => notify("KeyboardKeysym", "iu", keysym, +down)

  /** A position is one in the stream of a shared screen, whose pictures are never opened. */
  const ask = Effect.fnUntraced(function* (withMouse: boolean) {
    const { session_handle: handle } = yield* request<{ session_handle: string }>(session, "CreateSession", "", [], {
      session_handle_token: ["s", newToken()],
    })
    const stream = yield* Effect.gen(function* () {
      const wanted = withMouse ? KEYBOARD | POINTER : KEYBOARD
      yield* request(session, "SelectDevices", "o", [handle], { types: ["u", wanted] })
      if (withMouse) yield* screenCast.request(session, "SelectSources", "o", [handle], { types: ["u", MONITOR] })
      type Started = { devices?: number; streams?: Array<Stream> }
      const { devices = 0, streams = [] } = yield* request<Started>(session, "Start", "os", [handle, ""], {})
      if ((devices & wanted) !== wanted) return yield* refused("the user did not allow it")
      if (withMouse && !streams[0]) return yield* screenCast.refused("the user shared no screen")
      return streams[0]
    }).pipe(Effect.onError(() => Effect.sync(() => close(handle))))
    const former = granted
    granted = { handle, stream }
    // Mutter makes each device for its first event, which apps miss if the seat had none before.
    const shift = keysymOf({ name: "Shift" })!
    yield* Effect.ignore(Effect.andThen(key(shift, true), key(shift, false)))
    if (withMouse) yield* Effect.ignore(notify("PointerMotion", "dd", 0, 0))
    if (former) close(former.handle)
    yield* pause(NEW_DEVICE_MS)
  })

  /** True when the user had to be asked, so that what was read before is out of date. */
  const obtain = Effect.fnUntraced(function* (withMouse: boolean) {
    const isGranted = () => granted !== undefined && (!withMouse || granted.stream !== undefined)
    if (isGranted() && asking === undefined) return false
    const question = (asking ??= yield* Effect.forkIn(ask(withMouse), session.scope))
    question.addObserver(() => asking === question && (asking = undefined))
    const unanswered = refused("that is asking the user there. Nothing was sent. Call again once they have allowed it")
    yield* Effect.raceFirst(Fiber.join(question), Effect.andThen(pause(ANSWER_MS), Effect.fail(unanswered)))
    return isGranted() || (yield* refused("the user was asked only for the keyboard. Nothing was sent. Call again"))
  })

  /** The portal's dialog is an app like any other, whose button a program could press. */
  const requireNoQuestionIn = ({ executablePath }: ExpectedWindow) =>
    asking && fileNameOf(executablePath ?? "").startsWith("xdg-desktop-portal")
      ? Effect.fail(refused("its question is for the user there to answer"))
      : Effect.void

  return {
    obtain,
    requireNoQuestionIn,
    key,
    /** `code` is the kernel's. */
    button: (code: number, down: boolean) => notify("PointerButton", "iu", code, +down),
    /** Positive steps go down, or right. */
    wheel: (horizontal: boolean, steps: number) => notify("PointerAxisDiscrete", "ui", +horizontal, steps),
    move: ({ x, y }: Point, screen: { width: number; height: number }) =>
      Effect.suspend(() => {
        // A portal need not tell a stream's size.
        const [node, { size: [width, height] = [screen.width, screen.height] }] = granted?.stream ?? [0, {}]
        return notify("PointerMotionAbsolute", "udd", node, (x * width) / screen.width, (y * height) / screen.height)
      }),
  }
})
