import { expect, it } from "vitest"
import { driveFake, idIn } from "./driver.ts"

const openDialog = async (onChange) => {
  const saved = []
  const save = { controlType: "Button", name: "Save", enabled: false, onClick: () => saved.push(name.value) }
  const name = { controlType: "Edit", name: "Name", onChange: () => onChange(save) }
  const { call } = driveFake([{ title: "Save as", controls: [name, save] }])
  const seen = await call("screen_read", { window: "Save as" })
  const typeAndClick = (element) =>
    call("multi_action", {
      basedOn: seen.basedOn,
      steps: [
        { kind: "type", element: "Name", text: "notes" },
        { kind: "click", element },
      ],
    })
  return { saved, seen, typeAndClick }
}

it.for(["name", "id"])("waits for a button, given by %s, that the step before enables a moment later", async (by) => {
  const { saved, seen, typeAndClick } = await openDialog((save) => setTimeout(() => (save.enabled = true), 250))
  await typeAndClick(by === "name" ? "Save" : idIn(seen, "Save"))
  expect(saved).toEqual(["notes"])
})

it("says that a button is disabled when it stays so", async () => {
  const { saved, typeAndClick } = await openDialog(() => {})
  expect((await typeAndClick("Save")).shown).toContain('UNSUPPORTED: Button "Save" is disabled')
  expect(saved).toEqual([])
})
