/** Finds what there is to read in a picture, before any letter is recognised. */
import { centreOf, contains, grown, overlap } from "../geometry.ts"
import type { Rect } from "../protocol/shapes.ts"
import { type Blob, BORDER, findInk, type Grey, INK, repaint } from "./ink.ts"
import { findRuns, isSeparator } from "./lines.ts"
import type { ScanRequest } from "./scan.ts"
import { asDiamond, asSmallRadio, asTick, endsBox, isField, isFrame, isIcon, standsAlone } from "./symbols.ts"

type Parts = Pick<ScanRequest, "areas" | "masks">

export const isWanted = ({ areas, masks }: Parts, rect: Rect): boolean =>
  areas.some((area) => contains(area, centreOf(rect))) && !masks.some((mask) => contains(mask, centreOf(rect)))

export const touchesOnlyAreas = ({ areas, masks }: Parts, rect: Rect): boolean =>
  areas.some((area) => overlap(area, rect)) && !masks.some((mask) => overlap(mask, rect))

export const layoutOf = (grey: Grey, parts: Parts) => {
  const { sheet, blobs, boxes } = findInk(grey)
  const wanted = blobs.filter((blob) => isWanted(parts, blob))
  const alone = wanted.filter((blob) => standsAlone(sheet, blob))
  const marks = alone.flatMap(
    (blob) => asDiamond(sheet, blob) ?? asTick(sheet, blob) ?? asSmallRadio(sheet, blob) ?? [],
  )
  const symbols: Array<Blob> = [
    ...marks.map(({ rect }) => rect),
    ...alone.filter((blob) => isIcon(sheet, blob)),
    ...wanted.filter((blob) => isSeparator(blob, wanted)),
  ]
  for (const symbol of symbols) repaint(sheet, symbol, INK, BORDER)
  const letters = wanted.filter((blob) => !symbols.some((symbol) => contains(grown(symbol, 1), centreOf(blob))))
  const runs = findRuns(sheet, letters)
  const ticks = marks.filter(({ rect }) => !endsBox(rect, boxes))
  const fields = boxes.filter((box) => isWanted(parts, box) && isField(sheet, box, runs))
  return { sheet, runs, ticks, fields, frames: boxes.filter((box) => isFrame(sheet, box)) }
}
