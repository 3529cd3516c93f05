// What a recorded script takes as proof that a record arrived, and what it takes for a password.
import { expect, it } from "vitest"
import { onFake } from "./support.ts"

/** A form that passes over the name "Nobody" without a word. */
const quietForm = ({ empties = false, says = (_name) => "Saved" } = {}) => {
  const name = { controlType: "Edit", name: "Name", value: "" }
  const status = { controlType: "Text", name: "Ready" }
  const onClick = () => {
    if (name.value === "Nobody") return
    status.name = says(name.value)
    if (empties) name.value = ""
  }
  return { title: "Form", controls: [name, { controlType: "Button", name: "Save", onClick }, status] }
}

const recorded = async (form) => {
  const app = onFake({ windows: [form] })
  await app.call("screen_read", { window: "Form" })
  await app.act("type", { element: "Name", text: "Ann" })
  await app.act("click", { element: "Save" })
  return app
}

const LEFT_OVER = /was there before the press/

it.for([false, true])(
  "takes a text from the record before only if the form was emptied (wait_for: %s)",
  async (waits) => {
    const { call, script, replay } = await recorded(quietForm({ empties: true }))
    if (waits) await call("wait_for", { window: "Form", element: "Saved" })
    const job = await script()
    expect(await replay(job, { Name: "Bo" })).toMatchObject({ success: true })
    await expect(replay(job, { Name: "Nobody" })).rejects.toThrow(LEFT_OVER)
  },
)

it("takes a count only when it has changed", async () => {
  let count = 0
  const { script, replay } = await recorded(quietForm({ says: () => `Saved as number ${++count}` }))
  const job = await script()
  expect(await replay(job, { Name: "Bo" })).toMatchObject({ success: true })
  await expect(replay(job, { Name: "Nobody" })).rejects.toThrow(LEFT_OVER)
})

it("records an answer that came after the press returned, and says when there is none", async () => {
  const form = quietForm({ says: () => "Ready" })
  const { call, script, machine } = await recorded(form)
  expect((await call("recorded_script")).shown).toContain("Nothing checks that the last press worked")
  machine.windows[0].controls[2].name = "Registered Ann"
  expect(await script()).toContain('expectText("Registered " + Name, fresh=true)')
})

it("records the title that a started app had when it was first worked in", async () => {
  const { call, act, script, machine } = onFake()
  machine.apps.set("web", () => ({ ...quietForm(), title: "Untitled" }))
  const { reading } = await call("app_launch", { name: "web" })
  machine.foreground.title = "Guests"
  await act("type", { element: reading.elements[0].elementId, text: "Ann" })
  expect(await script()).not.toContain("Untitled")
})

it("keeps a terminal's commands, and nothing that it asked for as a password", async () => {
  const terminal = { controlType: "Terminal", name: "Console", value: "$ ", focused: true }
  const { call, act, script, machine } = onFake({ windows: [{ title: "Shell", controls: [terminal] }] })
  const [screen] = machine.windows[0].controls
  const typeAt = async (prompt, typing) => {
    // What is typed is not echoed.
    Object.defineProperty(screen, "value", { get: () => prompt, set: () => {}, configurable: true })
    await call("screen_read", { window: "Shell" })
    await typing()
  }
  await typeAt("~/passwords$", () => act("type", { text: "clear\n" }))
  await typeAt("Password for ann:", () => act("type", { text: "red tulip\n" }))
  await typeAt("Code:", () => act("type", { text: "tulip7\n" }))
  await typeAt("Password:", () => call("vimina_input", { text: "tulip\n" }))
  const job = await script()
  expect(job).toContain('"clear"')
  expect(job).not.toContain("tulip")
  expect(job.match(/typeText\(secret\("password"\).*\npressKey\("Enter"/g)).toHaveLength(3)
})

it("takes a form for emptied although its drop-down keeps its choice", async () => {
  const form = quietForm({ empties: true })
  form.controls.push({ controlType: "ComboBox", name: "Plan", value: "" })
  const { replay } = onFake({ windows: [form] })
  const job = `param Name = ""
useWindow("Form")
fill("Name", Name)
fill("Plan", "Standard")
clickOn("Save")
expectText("Saved", timeout=1, fresh=true)`
  for (const Name of ["Ann", "Bo"]) expect(await replay(job, { Name })).toMatchObject({ success: true })
  await expect(replay(job, { Name: "Nobody" })).rejects.toThrow(LEFT_OVER)
})
