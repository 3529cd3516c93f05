import { expect, it } from "vitest"
import { menu, startModel, until } from "../realWork/model.ts"

it("clicks the field of a combo box whose list is always shown, and so picks no row", async () => {
  const { launch, steps, act } = await startModel({ allowHardwareInput: true })
  const box = { name: "Font", controlType: "ComboBox" }
  await launch("notepad", "Notepad")
  await steps(menu("Edit", "Font"), until(box))
  const before = await act("read_text", box)
  expect(await act("click", { target: box, hardware: true })).toContain("real input")
  expect(await act("read_text", box)).toBe(before)
})
