/** The thread that reads pictures. It remembers each line by its pixels, so only what has changed is read again. */
import { hash } from "node:crypto"
import { parentPort } from "node:worker_threads"
import { decodePng } from "../../../domain/desktop/linux/pictures.ts"
import { greyOf, type Sheet } from "../../../domain/desktop/ocr/ink.ts"
import { isWanted, layoutOf, touchesOnlyAreas } from "../../../domain/desktop/ocr/layout.ts"
import { type Model, recognize } from "../../../domain/desktop/ocr/recognize.ts"
import type { Line, Scan, ScanRequest } from "../../../domain/desktop/ocr/scan.ts"
import { stripOf } from "../../../domain/desktop/ocr/strip.ts"
import { tilesOf } from "../../../domain/desktop/ocr/tiles.ts"
import type { Rect } from "../../../domain/desktop/protocol/shapes.ts"
import { loadModel } from "./paddle.ts"

/** With `lines`, another engine has read the text. */
export type Job = ScanRequest & { readonly lines?: ReadonlyArray<Line> | undefined }

const [LINES_KEPT, LONGEST_MS] = [20_000, 10_000]
const known = new Map<string, string>()
let loading: Promise<Model> | undefined

const readRuns = async (sheet: Sheet, runs: ReadonlyArray<Rect>) => {
  const end = performance.now() + LONGEST_MS
  const lines: Array<Line> = []
  if (known.size > LINES_KEPT) known.clear()
  for (const rect of runs.toSorted((a, b) => a.y - b.y)) {
    const strip = stripOf(sheet, rect)
    const pixels = `${strip.width} ${hash("sha1", strip.tones)}`
    if (!known.has(pixels) && performance.now() > end) return { lines, cut: true }
    const text = known.get(pixels) ?? (await recognize(await (loading ??= loadModel()), strip))
    known.set(pixels, text)
    if (text !== "") lines.push({ text, rect })
  }
  return { lines, cut: false }
}

const scan = async (job: Job): Promise<Scan> => {
  const picture = decodePng(job.png)
  if (picture === undefined) throw new Error("the picture is not a PNG of eight bits a colour")
  const grey = greyOf(picture)
  const { sheet, runs, ticks, fields } = layoutOf(grey, job)
  const text = job.lines
    ? { lines: job.lines.filter(({ rect }) => isWanted(job, rect)), cut: false }
    : await readRuns(sheet, runs)
  return { ...text, ticks, fields, tiles: tilesOf(grey, (tile) => touchesOnlyAreas(job, tile)) }
}

// A failure ends the thread with an error, and the next picture gets a new one.
parentPort?.on("message", async (job: Job) => parentPort?.postMessage(await scan(job), []))
