// The real recogniser and its thread, and a user's own command in its place.
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { distance } from "fastest-levenshtein"
import { Effect, Layer } from "effect"
import { expect, it } from "vitest"
import { rasterOf } from "../../src/domain/desktop/linux/pictures.ts"
import { encodePng } from "../../src/domain/desktop/linux/png.ts"
import { mayShow, nearlyHolds } from "../../src/domain/desktop/ocr/likeness.ts"
import { withoutIcon } from "../../src/domain/desktop/ocr/recognize.ts"
import { OcrLive } from "../../src/layers/desktop/ocr/OcrLive.ts"
import { Ocr } from "../../src/services/desktop/Ocr.ts"
import { coreServices, scratchFolder } from "../support/core.ts"
import { dice } from "../support/dice.ts"

const whole = { x: 0, y: 0, width: 200, height: 100 }
const blank = await encodePng(rasterOf({ ...whole, pixels: new Uint32Array(200 * 100).fill(0xffffff) }))

const scanning = (config, ...pictures) =>
  Effect.forEach(pictures, (png) => Effect.result(Ocr.use((ocr) => ocr.scan({ png, areas: [whole], masks: [] })))).pipe(
    Effect.provide(Layer.provide(OcrLive, coreServices({ config }).layer)),
    Effect.runPromise,
  )

const command = (source) => {
  const script = join(scratchFolder(), "engine.cjs")
  writeFileSync(script, source)
  return { ocrCommand: [process.execPath, script] }
}

it("reports a broken picture, and reads the next one", async () => {
  const [broken, next] = await scanning({}, Buffer.from("no picture"), blank)
  expect(broken.failure.message).toContain("not a PNG")
  expect(next.success.lines).toEqual([])
})

it("gives a user's command the picture, and takes its lines within the area, after a BOM too", async () => {
  const [{ success }] = await scanning(
    command(`const png = require("fs").readFileSync(0)
      const line = (text, x) => ({ text, x, y: 10.4, width: 40, height: 12, score: 1 })
      console.log("\\ufeff" + JSON.stringify([line("width " + png.readUInt32BE(16), 5), line("outside", 900)]) + "\\r")`),
    blank,
  )
  expect(success.lines).toEqual([{ text: "width 200", rect: { x: 5, y: 10, width: 40, height: 12 } }])
})

it.for([
  ["console.error('Traceback\\nNo module named x'); process.exit(3)", "ended with code 3 (No module named x)"],
  ["console.log('Save')", "did not print a JSON list"],
])("names what went wrong with the command %j", async ([source, problem]) => {
  expect((await scanning(command(source), blank))[0].failure.message).toContain(problem)
})

it("runs no program by a path that the current folder would decide", async () => {
  const [{ failure }] = await scanning({ ocrCommand: ["node_modules/.bin/tsc"] }, blank)
  expect(failure.message).toContain("neither on PATH nor the full path")
})

it("finds a misread text exactly where some part of the line is within a quarter of it", () => {
  const { text } = dice(16)
  for (let round = 0; round < 2000; round++) {
    const [line, wanted] = [text([..."abc"], 14), text([..."abc"], 12)]
    const parts = [...`${line} `].flatMap((_, from) => [...`${line} `].map((_, to) => line.slice(from, to)))
    expect(nearlyHolds(line, wanted), `${line} ${wanted}`).toBe(
      parts.some((part) => distance(part, wanted) <= wanted.length >> 2),
    )
  }
})

it.for([
  ["0slo 1O7l", "Oslo 1071", true],
  ["ong Street 12, Oslo", "A very long Street 12, Oslo", true],
  ["1234", "12345", false],
  ["120.50", "125.50", false],
  ["4111 2222 3333", "4111 2222 3333 4444", false],
  ["Printer jam on the", "Printer jam on the second floor", false],
  ["", "7", false],
])("takes a field that reads %j to hold %j: %s", ([shown, typed, holds]) => expect(mayShow(shown, typed)).toBe(holds))

it.for([
  ["中鱼 java.lang", 0.3, "java.lang"],
  ["…@ Runtime", 0.3, "Runtime"],
  ["删除 report.txt", 0.9, "删除 report.txt"],
  ["不 保存", 0.3, "不 保存"],
  ["- 5 kg", 0.3, "- 5 kg"],
  ["负 5", 0.3, "负 5"],
  ["No thanks", 0.3, "No thanks"],
] as const)("drops only an icon from %j, whose first word has odds of %d", ([line, odds, kept]) => {
  const letters = line.match(/ ?./g)!.map((text, x) => ({ text, x, odds: x < line.indexOf(" ") ? odds : 1 }))
  const left = withoutIcon([letters]).flat()
  expect(left.reduce((all, { text }) => all + text, "").trim()).toBe(kept)
})
