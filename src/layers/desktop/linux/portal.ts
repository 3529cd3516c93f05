/** Calls to the desktop's public portals, which may put a question to the user there before they answer. */
import * as Effect from "effect/Effect"
import { Unsupported } from "../../../domain/desktop/errors.ts"
import { quoted } from "../../../domain/desktop/labels.ts"
import type { CallFailed, Message } from "./bus.ts"
import { pending } from "./Pending.ts"
import { perSession, type Session } from "./Session.ts"

export const [PORTAL, DESKTOP] = ["org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop"]

type Options = Record<string, readonly [type: string, value: unknown]>

export const newToken = () => `farhand${crypto.randomUUID().replaceAll("-", "")}`

const watchOwner = perSession(({ sessionBus }: Session) =>
  sessionBus.daemon("AddMatch", "s", `sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='${PORTAL}'`).send(),
)

/** `what` is what only this portal gives, such as "a picture". */
export const portalOf = (name: string, what: string) => {
  const iface = `org.freedesktop.portal.${name}`
  const refused = (why: string) =>
    new Unsupported({ detail: `Under Wayland ${what} comes from the desktop's ${name} portal, and ${why}.` })

  const explain = ({ message }: CallFailed) =>
    refused(
      // It identifies its caller by /proc/PID/root, which sshd's processes keep closed.
      message.includes("AccessDenied")
        ? "that does not serve callers who come through sshd. Run farhand agent --desktop in that session"
        : /UnknownMethod|UnknownInterface/.test(message)
          ? "this desktop has none"
          : `that did not answer (${quoted(message)}). Check that xdg-desktop-portal and its backend run there`,
    )

  /** Calls a method whose last argument is `options`, and whose results come later in a signal. */
  const request = <A>(session: Session, member: string, signature: string, args: Array<unknown>, options: Options) =>
    Effect.gen(function* () {
      const { sessionBus } = session
      const token = newToken()
      const response = pending<ReadonlyArray<unknown>, Unsupported>()
      const listener = ({ member, path, body = [] }: Message) => {
        if (member === "Response" && path?.endsWith(`/${token}`)) response.settle(Effect.succeed(body))
        // A portal that ends takes its question with it, and sends no response.
        if (member === "NameOwnerChanged" && body[0] === PORTAL && body[1] !== "")
          response.settle(Effect.fail(refused("that ended before it had an answer. Call again")))
      }
      watchOwner(session)
      sessionBus.listeners.add(listener)
      yield* Effect.addFinalizer(() => Effect.sync(() => sessionBus.listeners.delete(listener)))
      const entries = Object.entries({ ...options, handle_token: ["s", token] })
      const sent = sessionBus.call<string>(PORTAL, DESKTOP, [iface, member, `${signature}a{sv}`, ...args, entries])
      const handle = yield* Effect.mapError(sent, explain)
      const withdraw = Effect.sync(
        () => void sessionBus.call(PORTAL, handle, ["org.freedesktop.portal.Request", "Close"]),
      )
      const [code, results] = (yield* Effect.onInterrupt(response.answer, () => withdraw)) as [number, A]
      return code === 0 ? results : yield* refused("the user or the desktop said no")
    }).pipe(Effect.scoped)

  return { iface, refused, request }
}
