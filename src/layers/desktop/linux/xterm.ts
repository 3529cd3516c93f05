/** xterm and rxvt have no accessibility, but the X server draws their text, and will draw its fonts for us to compare. */
import * as Effect from "effect/Effect"
import * as G from "../../../domain/desktop/linux/glyphs.ts"
import type { Raster } from "../../../domain/desktop/linux/pictures.ts"
import type { WindowInfo } from "../../../domain/desktop/protocol/shapes.ts"
import { drawOn, free, getPicture } from "./pixmaps.ts"
import { perSession, type Session } from "./Session.ts"
import { numbersIn, type X11 } from "./x11.ts"

const [MAX_FONTS, MAX_CELL_HEIGHT] = [8, 64]
/** Places in WM_NORMAL_HINTS: the step by which a window grows is its cell, and its base is all but the cells. */
const [STEP, BASE] = [9, 15]

const glyphsOf = perSession(() => new Map<string, ReadonlyMap<string, string>>())

const specimenOf = (x: X11, name: string, ascent: number, { width, height }: G.Size) => {
  const text = `${G.CHARACTERS}\ufffe`
  const [font, pixmap] = [x.newId(), { id: x.newId(), width: text.length * width, height, depth: 24 }]
  x.send("OpenFont", font, name)
  x.send("CreatePixmap", pixmap.id, x.root, pixmap.depth, pixmap.width, height)
  drawOn(x, pixmap.id, { foreground: 0 }, (context) =>
    x.send("PolyFillRectangle", pixmap.id, context, [0, 0, pixmap.width, height]),
  )
  // One at a time, because a character that the font lacks may take no room.
  drawOn(x, pixmap.id, { font, foreground: 0xffffff, background: 0 }, (context) =>
    [...text].forEach((character, index) =>
      x.send("ImageText16", pixmap.id, context, index * width, ascent, character),
    ),
  )
  const drawn = getPicture(x, pixmap, { ...pixmap, x: 0, y: 0 })
  for (const request of ["CloseFont", "ReleaseID"]) x.send(request, font)
  free(x, pixmap)
  return Effect.map(drawn, (picture) => (picture ? [{ picture, ascent }] : []))
}

const glyphsFor = Effect.fnUntraced(function* (x: X11, cell: G.Size) {
  const ofSize = (encoding: string) => `-*-*-*-*-*-*-${cell.height}-*-*-*-c-${cell.width * 10}-${encoding}`
  const patterns = [ofSize("iso10646-1"), ofSize("iso8859-1"), `${cell.width}x${cell.height}`, "fixed"]
  const listed = yield* Effect.all(patterns.map((pattern) => x.call("ListFontsWithInfo", pattern, MAX_FONTS)))
  const fitting = listed
    .flatMap((fonts) => fonts ?? [])
    .filter(
      (font) => font.maxBounds.characterWidth === cell.width && font.fontAscent + font.fontDescent === cell.height,
    )
  const specimens = yield* Effect.all(fitting.map(({ name, fontAscent }) => specimenOf(x, name, fontAscent, cell)))
  return G.makeGlyphs(specimens.flat(), cell)
})

/** The rows of a terminal whose font is one of the server's. `picture` is of the whole window. */
export const readXterm = Effect.fnUntraced(function* (session: Session, x: X11, window: WindowInfo, picture: Raster) {
  const { windowId, className, rect } = window
  if (!/xterm|rxvt/i.test(className) || picture.width !== rect.width || picture.rows.length !== rect.height) return
  const hints = numbersIn(yield* x.property(windowId, "WM_NORMAL_HINTS").send())
  const [width = 0, height = 0] = hints.slice(STEP)
  const [baseWidth = 0, baseHeight = 0] = hints.slice(BASE)
  if (width < 2 || width > G.MAX_CELL_WIDTH || height < 2 || height > MAX_CELL_HEIGHT || baseWidth < baseHeight) return
  const [cell, known, size] = [{ width, height }, glyphsOf(session), `${width}x${height}`]
  const glyphs = known.get(size) ?? (yield* glyphsFor(x, cell))
  known.set(size, glyphs)
  const border = baseHeight >> 1
  const grid = { y: border, width: rect.width - baseWidth, height: rect.height - baseHeight }
  // A scroll bar may be on either side.
  for (const left of glyphs.size > 0 ? new Set([border, baseWidth - border]) : []) {
    const rows = G.readCells(picture, { ...grid, x: left }, cell, glyphs)
    if (rows) return rows.map((text, row) => ({ text, rect: { ...rect, y: rect.y + border + row * height, height } }))
  }
})
