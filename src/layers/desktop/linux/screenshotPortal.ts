/** Pictures of a Wayland screen, through the desktop's public Screenshot portal, which may ask the user. */
import { fileURLToPath } from "node:url"
import * as Effect from "effect/Effect"
import { NotFound, Unsupported } from "../../../domain/desktop/errors.ts"
import { quoted } from "../../../domain/desktop/labels.ts"
import { crop, decodePng, rasterOf } from "../../../domain/desktop/linux/pictures.ts"
import { intersection } from "../../../domain/desktop/linux/rects.ts"
import type { OpParams } from "../../../domain/desktop/protocol/ops.ts"
import { toPng } from "./capture.ts"
import { portalOf } from "./portal.ts"
import type { Session } from "./Session.ts"
import { fileDelete, fileRead } from "./system.ts"
import { readUnlocked } from "./desktop.ts"

const MAX_FILE_BYTES = 128 << 20

const { refused, request } = portalOf("Screenshot", "a picture")

export const captureThroughPortal = Effect.fnUntraced(function* (session: Session, params: OpParams<"capture">) {
  if (typeof params.display === "number" && params.display > 0) {
    return yield* new NotFound({
      reason: "display",
      detail: `the index ${params.display}: under Wayland all screens are one picture`,
    })
  }
  yield* readUnlocked(session)
  const { uri } = yield* request<{ uri?: string }>(session, "Screenshot", "s", [""], { interactive: ["b", false] })
  const path = uri ? fileURLToPath(uri) : yield* refused("it saved none")
  const { bytes: file } = yield* fileRead(session, { path, maxBytes: MAX_FILE_BYTES }).pipe(
    Effect.ensuring(Effect.ignore(fileDelete(session, { path }))),
    Effect.mapError(({ message }) => refused(`its file could not be read (${quoted(message)})`)),
  )
  const screen = decodePng(file) ?? (yield* refused("it saved no plain PNG"))
  const whole = { x: 0, y: 0, width: screen.width, height: screen.height }
  const rect = intersection(params.region ?? whole, whole)
  if (rect.width === 0) return yield* new Unsupported({ detail: "That is off the screen, so it has no pixels." })
  const { bytes, ...size } = yield* toPng(crop(rasterOf(screen), rect), rect, params)
  return { result: { rect, ...size, coveredBy: [] }, bytes }
})
