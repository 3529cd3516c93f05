/** The thread that reads pictures. It remembers each line by its pixels, so only what has changed is read again. */
import { hash } from "node:crypto"
import { parentPort, workerData } from "node:worker_threads"
import { centreOf, contains } from "../../../domain/desktop/geometry.ts"
import { decodePng } from "../../../domain/desktop/linux/pictures.ts"
import { type Grey, greyOf, type Sheet } from "../../../domain/desktop/ocr/ink.ts"
import { isWanted, layoutOf, touchesOnlyAreas } from "../../../domain/desktop/ocr/layout.ts"
import type { Line, Scan, ScanRequest } from "../../../domain/desktop/ocr/scan.ts"
import { stripOf } from "../../../domain/desktop/ocr/strip.ts"
import { tilesOf } from "../../../domain/desktop/ocr/tiles.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { readStrips, SECOND_READER, serveAsSecond } from "./strips.ts"

/** With `lines`, another engine has read the text. */
export type Job = ScanRequest & { readonly lines?: ReadonlyArray<Line> | undefined }

const LINES_KEPT = 20_000
const known = new Map<string, string>()

const readRuns = async (sheet: Sheet, runs: ReadonlyArray<Rect>) => {
  if (known.size > LINES_KEPT) known.clear()
  const unknown = new Map<string, Grey>()
  const keyed = runs
    .toSorted((a, b) => a.y - b.y)
    .map((rect) => {
      const strip = stripOf(sheet, rect)
      const pixels = `${strip.width} ${hash("sha1", strip.tones)}`
      if (!known.has(pixels)) unknown.set(pixels, strip)
      return { pixels, rect }
    })
  for (const [pixels, text] of await readStrips([...unknown], new URL(import.meta.url))) known.set(pixels, text)
  // A line after a gap would lack the name that marks it as a secret.
  const unread = keyed.findIndex(({ pixels }) => !known.has(pixels))
  const lines = (unread < 0 ? keyed : keyed.slice(0, unread))
    .map(({ pixels, rect }): Line => ({ text: known.get(pixels)!, rect }))
    .filter(({ text }) => text !== "")
  return { lines, cut: unread >= 0 }
}

const scan = async (job: Job): Promise<Scan> => {
  const picture = decodePng(job.png)
  if (picture === undefined) throw new Error("the picture is not a PNG of eight bits a colour")
  const grey = greyOf(picture)
  const { sheet, runs, ticks, fields, frames } = layoutOf(grey, job)
  const text = job.lines
    ? { lines: job.lines.filter(({ rect }) => isWanted(job, rect)), cut: false }
    : await readRuns(sheet, runs)
  const lines = text.lines.map((line): Line =>
    frames.some((frame) => contains(frame, centreOf(line.rect))) ? { ...line, isFramed: true } : line,
  )
  return { ...text, lines, ticks, fields, tiles: tilesOf(grey, (tile) => touchesOnlyAreas(job, tile)) }
}

// A failure ends the thread with an error, and the next picture gets a new one.
if (workerData === SECOND_READER) serveAsSecond(parentPort!)
else parentPort?.on("message", async (job: Job) => parentPort?.postMessage(await scan(job), []))
