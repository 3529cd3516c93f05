/** Looks for the marks that an app only draws: WPF's at a field, and a DataGridView's in a row. */
import * as Effect from "effect/Effect"
import { overlap, relativeTo } from "../../../domain/desktop/geometry.ts"
import { decodePng, type Picture } from "../../../domain/desktop/linux/pictures.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import type { Marking } from "../../../domain/desktop/rules/doubts.ts"
import { digestOf, type TypedText } from "../../../domain/desktop/rules/leaving.ts"
import { markArea } from "../../../domain/desktop/rules/errorMark.ts"
import type { Driver } from "../../../services/desktop/Driver.ts"

const [REDRAW_MS, REDRAW_LOOKS] = [40, 15]

export interface MarkedPlace {
  readonly rect: Rect
  readonly shows: (picture: Picture, rect: Rect) => boolean
  /** Its window, if the screen may show another one there. */
  readonly behindIn?: number | undefined
}

const isSame = ({ picture }: Marking, other?: Marking) => picture !== undefined && picture === other?.picture

/** `whileFocused` is for a field that has just been left. The app draws that later, and any mark with it. */
export const markingAt = Effect.fnUntraced(function* (
  driver: Driver["Service"],
  host: Host,
  typed: TypedText,
  { rect, shows, behindIn }: MarkedPlace,
  whileFocused?: Marking,
) {
  const area = behindIn === undefined ? { region: markArea(rect) } : { window: { windowId: behindIn } }
  const look = driver.request(host, "capture", area).pipe(
    Effect.map(({ result, bytes }): Marking => {
      const picture = decodePng(bytes)
      if (picture === undefined || result.coveredBy.some((cover) => overlap(cover.rect, rect)))
        return { isMarked: false }
      return { isMarked: shows(picture, relativeTo(result.rect, rect)), picture: digestOf(typed, picture.pixels) }
    }),
    Effect.orElseSucceed((): Marking => ({ isMarked: false })),
  )
  let now = yield* look
  for (let looks = 0; isSame(now, whileFocused) && looks < REDRAW_LOOKS; looks++) {
    now = yield* Effect.delay(look, REDRAW_MS)
  }
  return now
})
