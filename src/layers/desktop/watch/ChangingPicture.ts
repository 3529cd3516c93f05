import { crop, decodePng, type Picture, rasterOf } from "../../../domain/desktop/linux/pictures.ts"
import { encodePng } from "../../../domain/desktop/linux/png.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import type { Patch, ScreenUpdate } from "./page/pageData.ts"

const TILE = 64

const base64 = (bytes: Uint8Array) => Buffer.from(bytes).toString("base64")

/** The latest picture of a screen, and for each of its tiles the version in which that last changed. */
export class ChangingPicture {
  version = 0
  #latest: { readonly picture: Picture; readonly png: Uint8Array; readonly rect: Rect } | undefined
  /** A page that has an older version than this needs the whole picture. */
  #sizedAt = 0
  /** By row, then by column. */
  #changedAt: Array<Array<number>> = []

  /** False for a file that is no screenshot. */
  add(png: Uint8Array, rect: Rect): boolean {
    const picture = decodePng(png)
    if (picture === undefined) return false
    const before = this.#latest
    this.#latest = { picture, png, rect }
    if (before?.picture.width === picture.width && JSON.stringify(before.rect) === JSON.stringify(rect)) {
      if (this.#markChanges(before.picture, picture, this.version + 1)) this.version++
    } else {
      this.#sizedAt = ++this.version
      this.#changedAt = Array.from({ length: Math.ceil(picture.height / TILE) }, () => [])
    }
    return true
  }

  #markChanges(before: Picture, { pixels, width }: Picture, version: number) {
    let hasChanged = false
    for (let at = 0; at < pixels.length; at++) {
      if (pixels[at] === before.pixels[at]) continue
      this.#changedAt[Math.floor(at / width / TILE)]![Math.floor((at % width) / TILE)] = version
      hasChanged = true
    }
    return hasChanged
  }

  /** `undefined` for a page that is up to date. */
  async since(version: number): Promise<ScreenUpdate | undefined> {
    if (this.#latest === undefined || version === this.version) return undefined
    const { picture, png, rect } = this.#latest
    const { width, height } = picture
    const changedPart = (columns: ReadonlyArray<number>, row: number): Array<Rect> => {
      const [first, last] = [columns.findIndex((at) => at > version), columns.findLastIndex((at) => at > version)]
      if (first < 0) return []
      const [x, y] = [first * TILE, row * TILE]
      return [{ x, y, width: Math.min(width, (last + 1) * TILE) - x, height: Math.min(TILE, height - y) }]
    }
    const raster = rasterOf(picture)
    const patchOf = async (part: Rect): Promise<Patch> => ({
      x: part.x,
      y: part.y,
      png: base64(await encodePng(crop(raster, part))),
    })
    const canPatch = version >= this.#sizedAt && version < this.version
    const now = { version: this.version, rect, width, height }
    if (!canPatch) return { ...now, patches: [{ x: 0, y: 0, png: base64(png) }] }
    return { ...now, patches: await Promise.all(this.#changedAt.flatMap(changedPart).map(patchOf)) }
  }
}
