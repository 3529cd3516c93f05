/** Looks for the red mark that WPF draws at a field. */
import * as Effect from "effect/Effect"
import { relativeTo } from "../../../domain/desktop/geometry.ts"
import { decodePng } from "../../../domain/desktop/linux/pictures.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { hasErrorMark, markArea } from "../../../domain/desktop/rules/errorMark.ts"
import type { Driver } from "../../../services/desktop/Driver.ts"

const [REDRAW_MS, REDRAW_LOOKS] = [40, 15]

export interface Marking {
  readonly isMarked: boolean
  readonly pixels?: Uint32Array
}

const isSame = ({ pixels }: Marking, other?: Marking) =>
  pixels !== undefined && pixels.every((pixel, index) => pixel === other?.pixels?.[index])

/** `whileFocused` is for a field that has just been left. WPF draws that later, and any mark with it. */
export const markingAt = Effect.fnUntraced(function* (
  driver: Driver["Service"],
  host: Host,
  rect: Rect,
  whileFocused?: Marking,
) {
  const look = driver.request(host, "capture", { region: markArea(rect) }).pipe(
    Effect.map(({ result, bytes }): Marking => {
      const picture = decodePng(bytes)
      if (picture === undefined) return { isMarked: false }
      return { isMarked: hasErrorMark(picture, relativeTo(result.rect, rect)), pixels: picture.pixels }
    }),
    Effect.orElseSucceed((): Marking => ({ isMarked: false })),
  )
  let now = yield* look
  for (let looks = 0; isSame(now, whileFocused) && looks < REDRAW_LOOKS; looks++) {
    now = yield* Effect.delay(look, REDRAW_MS)
  }
  return now
})
