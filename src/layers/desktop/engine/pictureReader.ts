/** Reads the parts of a window that have no tree from its picture. */
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { overlap, relativeTo, union } from "../../../domain/desktop/geometry.ts"
import type { Host } from "../../../domain/desktop/Host.ts"
import { intersection } from "../../../domain/desktop/linux/rects.ts"
import { type BareParts, isHidden } from "../../../domain/desktop/ocr/bareParts.ts"
import { pictureElements, terminalElement } from "../../../domain/desktop/ocr/elements.ts"
import type { Element, Rect, Snapshot } from "../../../domain/desktop/protocol/shapes.ts"
import { UNKNOWN_CELL } from "../../../domain/desktop/terminal.ts"
import type { Driver } from "../../../services/desktop/Driver.ts"
import type { Ocr } from "../../../services/desktop/Ocr.ts"

/** An app with no tree cannot be asked whether it has finished drawing. After input it gets this long to begin, and to end. */
const [BEGINS_MS, ENDS_MS, PAUSE_MS] = [300, 1000, 40]
const WINDOWS_KEPT = 16

export interface PictureReading extends Pick<Snapshot, "frame" | "picture" | "note"> {
  readonly elements: ReadonlyArray<Element>
  /** Some of it was covered, or could not be read. */
  readonly isPartial: boolean
}

const isSame = (a: Uint8Array, b: Uint8Array | undefined) => b !== undefined && Buffer.compare(a, b) === 0

export const makePictureReader = (driver: Driver["Service"], ocr: Ocr["Service"]) => {
  const inputAt = new Map<string, number>()
  const last = new Map<string, { readonly png: Uint8Array; readonly at: number }>()

  const steadyPicture = Effect.fnUntraced(function* (host: Host, windowId: number, waits: boolean) {
    const id = `${host.id} ${windowId}`
    const capture = (cells: boolean) => driver.request(host, "capture", { window: { windowId }, cells })
    const [before, sentAt = -Infinity] = [last.get(id), inputAt.get(host.id)]
    const first = yield* capture(true)
    let shot = first
    for (let isSteady = !waits || (before?.at ?? -Infinity) > sentAt; !isSteady;) {
      if ((yield* Clock.currentTimeMillis) - sentAt > ENDS_MS) break
      const previous = shot.bytes
      shot = yield* Effect.delay(capture(first.result.cells === undefined), PAUSE_MS)
      const hasBegun = !isSame(shot.bytes, before?.png) || (yield* Clock.currentTimeMillis) - sentAt > BEGINS_MS
      isSteady = hasBegun && isSame(shot.bytes, previous)
    }
    // A terminal's cells are matched only for the picture that counts.
    if (first.result.cells && shot !== first) shot = isSame(shot.bytes, first.bytes) ? first : yield* capture(true)
    last.delete(id)
    last.set(id, { png: shot.bytes, at: yield* Clock.currentTimeMillis })
    for (const old of [...last.keys()].slice(0, -WINDOWS_KEPT)) last.delete(old)
    return shot
  })

  const read = Effect.fn("Desktop.readPicture")(
    function* (host: Host, { window, popups }: Snapshot, { areas, masks, isWhole }: BareParts) {
      const { result, bytes } = yield* steadyPicture(host, window.windowId, isWhole)
      const { rect: shown, frame } = result
      const covers = [...result.coveredBy, ...popups]
        .filter(({ rect, minimized }) => !minimized && areas.some((area) => overlap(area, rect)))
        .map(({ rect }) => rect)
      const rows = covers.length === 0 ? result.cells : undefined
      const terminal = rows ? [terminalElement(rows, window)] : []
      const unread = rows?.filter(({ text }) => text.includes(UNKNOWN_CELL)).map(({ rect }) => rect) ?? areas
      const exact: PictureReading = { elements: terminal, isPartial: false, ...(frame !== undefined && { frame }) }
      if (unread.length === 0) return exact
      const scan = yield* ocr.scan({
        png: bytes,
        areas: unread.map((area) => relativeTo(shown, area)),
        masks: [...masks, ...covers].map((mask) => relativeTo(shown, mask)),
      })
      const coversInPicture = covers.map((cover) => relativeTo(shown, cover))
      const isClear = (rect: Rect) => !isHidden(rect, coversInPicture)
      const clear = {
        lines: scan.lines.filter(({ rect }) => isClear(rect)),
        ticks: scan.ticks.filter(({ rect }) => isClear(rect)),
        fields: scan.fields.filter(isClear),
      }
      const elements = pictureElements(clear, window, shown, intersection(areas.reduce(union), shown))
      const note = scan.cut
        ? "The picture has more text than could be read in time. Another read goes on with it."
        : covers.length > 0 && isWhole && "Another window covers a part of the picture, whose text is left out."
      const reading: PictureReading = {
        elements: [...(elements.length > 1 || (isWhole && covers.length > 0) ? elements : []), ...terminal],
        picture: { rect: shown, tiles: scan.tiles, covers },
        isPartial: scan.cut || covers.length > 0,
        ...(frame !== undefined && { frame }),
        ...(note && { note }),
      }
      return reading
    },
    // The tree, and any action before this read, stand whatever goes wrong here.
    (reading, _host, _snapshot, { isWhole }) =>
      Effect.catch(reading, ({ message }) =>
        Effect.succeed<PictureReading>({
          elements: [],
          isPartial: true,
          ...(isWhole && { note: `Its picture could not be read: ${message}` }),
        }),
      ),
  )

  const noteInput = (host: Host) => Effect.map(Clock.currentTimeMillis, (now) => void inputAt.set(host.id, now))
  return { read, noteInput }
}
