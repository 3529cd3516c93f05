/** Pictures of a Wayland screen, through the desktop's public Screenshot portal, which may ask the user. */
import { fileURLToPath } from "node:url"
import * as Effect from "effect/Effect"
import { NotFound, Unsupported } from "../../../domain/desktop/errors.ts"
import { quoted } from "../../../domain/desktop/labels.ts"
import { crop, decodePng } from "../../../domain/desktop/linux/pictures.ts"
import { intersection } from "../../../domain/desktop/linux/rects.ts"
import type { OpParams } from "../../../domain/desktop/protocol/ops.ts"
import type { Message } from "./bus.ts"
import { toPng } from "./capture.ts"
import { pending } from "./Pending.ts"
import type { Session } from "./Session.ts"
import { fileDelete, fileRead } from "./system.ts"
import { readUnlocked } from "./desktop.ts"

const [PORTAL, DESKTOP] = ["org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop"]
const MAX_FILE_BYTES = 128 << 20

const refused = (why: string) =>
  new Unsupported({ detail: `Under Wayland a picture comes from the desktop's Screenshot portal, and ${why}.` })

/** The path of the file that the portal has saved. */
const askForScreenshot = Effect.fnUntraced(function* ({ sessionBus }: Session) {
  const token = `farhand${crypto.randomUUID().replaceAll("-", "")}`
  const response = pending<ReadonlyArray<unknown>>()
  const listener = ({ member, path, body = [] }: Message) =>
    member === "Response" && path?.endsWith(`/${token}`) && response.settle(Effect.succeed(body))
  sessionBus.listeners.add(listener)
  yield* Effect.addFinalizer(() => Effect.sync(() => sessionBus.listeners.delete(listener)))
  const options = [
    ["handle_token", ["s", token]],
    ["interactive", ["b", false]],
  ]
  const request = yield* Effect.mapError(
    sessionBus.call<string>(PORTAL, DESKTOP, [
      "org.freedesktop.portal.Screenshot",
      "Screenshot",
      "sa{sv}",
      "",
      options,
    ]),
    ({ message }) =>
      refused(
        // It identifies its caller by /proc/PID/root, which sshd's processes keep closed.
        message.includes("AccessDenied")
          ? "that does not serve callers who come through sshd. Run farhand agent --desktop in that session"
          : `that did not answer (${quoted(message)}). Check that xdg-desktop-portal and its backend run there`,
      ),
  )
  const withdraw = Effect.sync(() => void sessionBus.call(PORTAL, request, ["org.freedesktop.portal.Request", "Close"]))
  const [code, results] = (yield* Effect.onInterrupt(response.answer, () => withdraw)) as [number, { uri?: string }]
  return code === 0 && results.uri ? fileURLToPath(results.uri) : yield* refused("the user or the desktop said no")
}, Effect.scoped)

export const captureThroughPortal = Effect.fnUntraced(function* (session: Session, params: OpParams<"capture">) {
  if (typeof params.display === "number" && params.display > 0) {
    return yield* new NotFound({
      reason: "display",
      detail: `the index ${params.display}: under Wayland all screens are one picture`,
    })
  }
  yield* readUnlocked(session)
  const path = yield* askForScreenshot(session)
  const { bytes: file } = yield* fileRead(session, { path, maxBytes: MAX_FILE_BYTES }).pipe(
    Effect.ensuring(Effect.ignore(fileDelete(session, { path }))),
    Effect.mapError(({ message }) => refused(`its file could not be read (${quoted(message)})`)),
  )
  const screen = decodePng(file) ?? (yield* refused("it saved no plain PNG"))
  const whole = { x: 0, y: 0, width: screen.width, height: screen.height }
  const rect = intersection(params.region ?? whole, whole)
  if (rect.width === 0) return yield* new Unsupported({ detail: "That is off the screen, so it has no pixels." })
  const { bytes, ...size } = yield* toPng(crop(screen, rect), rect, params)
  return { result: { rect, ...size, coveredBy: [] }, bytes }
})
