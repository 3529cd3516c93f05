/**
 * The keyboard of a Wayland session, through the RemoteDesktop portal. The user there is asked once for each connection,
 * and nothing is stored. When the connection ends, the compositor lets go of its keys.
 */
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { InputBlocked } from "../../../domain/desktop/errors.ts"
import { quoted } from "../../../domain/desktop/labels.ts"
import { keysymOf } from "../../../domain/desktop/linux/keysyms.ts"
import type { ExpectedWindow } from "../../../domain/desktop/protocol/shapes.ts"
import { fileNameOf } from "../../../domain/desktop/windowRules.ts"
import { pause } from "./Pending.ts"
import { DESKTOP, newToken, PORTAL, portalOf } from "./portal.ts"
import { perSession, type Session } from "./Session.ts"

const KEYBOARD = 1
/** Less than a request's own time, so that the caller hears why nothing happened. The question stays open. */
const ANSWER_MS = 20_000

const { iface, refused, request } = portalOf("RemoteDesktop", "the real keyboard")

export const remoteKeyboardOf = perSession((session: Session) => {
  const { sessionBus } = session
  let granted: string | undefined
  let asking: Fiber.Fiber<void, ReturnType<typeof refused>> | undefined
  sessionBus.listeners.add(({ member, path }) => member === "Closed" && path === granted && (granted = undefined))

  /** The portal serves each call on a thread of its own, so a key must have its answer before the next is sent. */
  const send = (keysym: number, down: boolean) =>
    Effect.suspend(() =>
      granted === undefined
        ? Effect.fail({ message: "the user has stopped it" })
        : sessionBus.call(PORTAL, DESKTOP, [iface, "NotifyKeyboardKeysym", "oa{sv}iu", granted, [], keysym, +down]),
    ).pipe(
      Effect.asVoid,
      Effect.mapError(({ message }) => {
        granted = undefined
        return new InputBlocked({ detail: `the desktop's remote control has ended (${quoted(message)})` })
      }),
    )

  const ask = Effect.gen(function* () {
    const { session_handle: handle } = yield* request<{ session_handle: string }>(session, "CreateSession", "", [], {
      session_handle_token: ["s", newToken()],
    })
    yield* Effect.gen(function* () {
      yield* request(session, "SelectDevices", "o", [handle], { types: ["u", KEYBOARD] })
      const { devices = 0 } = yield* request<{ devices?: number }>(session, "Start", "os", [handle, ""], {})
      if (!(devices & KEYBOARD)) return yield* refused("the user did not allow the keyboard")
    }).pipe(
      Effect.onError(() =>
        Effect.sync(() => void sessionBus.call(PORTAL, handle, ["org.freedesktop.portal.Session", "Close"])),
      ),
    )
    granted = handle
    // Mutter makes its keyboard for the first key, which apps miss if the seat had none before.
    const shift = keysymOf({ name: "Shift" })!
    yield* Effect.ignore(Effect.andThen(send(shift, true), send(shift, false)))
  })

  /** True when the user had to be asked, so that what was read before is out of date. */
  const obtain = Effect.gen(function* () {
    if (granted !== undefined && asking === undefined) return false
    const question = (asking ??= yield* Effect.forkIn(ask, session.scope))
    question.addObserver(() => asking === question && (asking = undefined))
    const unanswered = refused("that is asking the user there. Nothing was sent. Call again once they have allowed it")
    yield* Effect.raceFirst(Fiber.join(question), Effect.andThen(pause(ANSWER_MS), Effect.fail(unanswered)))
    return true
  })

  /** The portal's dialog is an app like any other, whose button a program could press. */
  const requireNoQuestionIn = ({ executablePath }: ExpectedWindow) =>
    asking && fileNameOf(executablePath ?? "").startsWith("xdg-desktop-portal")
      ? Effect.fail(refused("its question is for the user there to answer"))
      : Effect.void

  return { obtain, send, requireNoQuestionIn }
})
