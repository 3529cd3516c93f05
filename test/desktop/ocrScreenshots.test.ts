// The real recogniser on screenshots from the Wine rig: its file manager, and forms made with Tk.
import { readFileSync } from "node:fs"
import { Effect, Layer } from "effect"
import { expect, it } from "vitest"
import { decodePng } from "../../src/domain/desktop/linux/pictures.ts"
import { pictureElements } from "../../src/domain/desktop/ocr/elements.ts"
import { greyOf } from "../../src/domain/desktop/ocr/ink.ts"
import { layoutOf } from "../../src/domain/desktop/ocr/layout.ts"
import { OcrLive } from "../../src/layers/desktop/ocr/OcrLive.ts"
import { Ocr } from "../../src/services/desktop/Ocr.ts"
import { coreServices } from "../support/core.ts"

const whole = { x: 0, y: 0, width: 2000, height: 1000 }
const screenshot = (name) => readFileSync(new URL(`screenshots/${name}.png`, import.meta.url))
const scanOf = (name, areas = [whole]) =>
  Ocr.use((ocr) => ocr.scan({ png: screenshot(name), areas, masks: [] })).pipe(
    Effect.provide(Layer.provide(OcrLive, coreServices().layer)),
    Effect.runPromise,
  )
const elementsOf = (scan, type) =>
  pictureElements(scan, { windowId: 1, title: "A form", kind: "window" }, whole, whole).filter(
    ({ controlType }) => controlType === type,
  )
const namesOf = (scan, type) => elementsOf(scan, type).map(({ name }) => name)

it("reads the rows of a list whose icons touch", async () => {
  const scan = await scanOf("winefile", [{ x: 307, y: 119, width: 1113, height: 48 }])
  expect(namesOf(scan, "Text").join(" ")).toMatch(/kasir\.ps. 3,617 .* kontak\.ps. 4,355 .* todo\.ps. 2,989 /)
})

it("reads the rows beside icons, a bracket, a ring and a bar, and one row beside a far taller ring", async () => {
  const rows = Object.groupBy(namesOf(await scanOf("tk-rows"), "Text"), (name) => name.split(" ").at(-1))
  expect(["budget.ods", "minutes.txt", "photo.jpg", "report.pdf"].map((name) => rows[name].length)).toEqual([
    7, 6, 2, 1,
  ])
})

it("takes the halves of large Chinese characters for no rows", () => {
  const areas = [{ x: 960, y: 330, width: 820, height: 58 }]
  expect(layoutOf(greyOf(decodePng(screenshot("tk-large-type"))), { areas, masks: [] }).runs).toContainEqual({
    x: 966,
    y: 332,
    width: 812,
    height: 53,
  })
})

it("names each field of three columns by the label that is centred above it", async () => {
  const fields = elementsOf(await scanOf("tk-centred"), "Edit").toSorted((a, b) => a.rect.x - b.rect.x)
  expect(fields.map(({ name }) => name).join()).toBe("Name,Email,Town,Phone,Country,Street,First Name,Last Name")
})

it("keeps the key of a field under a centred label when text appears on its row", async () => {
  const scan = await scanOf("tk-centred")
  const fields = elementsOf(scan, "Edit")
  const cells = fields.map(({ rect }) => ({ text: "Ann", rect: { x: 700, y: rect.y + 3, width: 20, height: 10 } }))
  expect(elementsOf({ ...scan, lines: [...scan.lines, ...cells] }, "Edit")).toEqual(expect.arrayContaining(fields))
})

it("names no field by a button, a tick box, a heading, or the caption under another field", async () => {
  expect(namesOf(await scanOf("tk-decoys"), "Edit")).toEqual(Array(10).fill(""))
})

it("takes a spin box's arrows for no tick box", async () => {
  expect(namesOf(await scanOf("tk-spin"), "CheckBox")).toEqual([])
})
