// What a recorded script takes as proof that a record arrived, and what it takes for a password.
import { describe, expect, it } from "vitest"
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

/** A terminal that shows `prompt`, and what is then typed only if it `echoes`. */
const inTerminal = () => {
  const terminal = { controlType: "Terminal", name: "Console", value: "$ ", focused: true }
  const app = onFake({ windows: [{ title: "Shell", controls: [terminal] }] })
  const [screen] = app.machine.windows[0].controls
  const at = async (prompt, echoes = false) => {
    const from = app.machine.received.length
    const typed = () =>
      app.machine.received
        .slice(from)
        .map(({ text = "" }) => text)
        .join("")
    const get = () => (echoes ? `${prompt} ${typed()}` : prompt)
    Object.defineProperty(screen, "value", { get, set: () => {}, configurable: true })
    await app.call("screen_read", { window: "Shell" })
  }
  const send = (tool, input) => (tool.startsWith("vimina") ? app.call : app.act)(tool, input)
  return { ...app, at, send }
}

describe.each(["type", "vimina_input"])("%s in a terminal", (tool) => {
  it("keeps a command, and an answer that was echoed", async () => {
    const { at, send, script } = inTerminal()
    await at("~/passwords$")
    await send(tool, { text: "clear\n" })
    await at("Your name:", true)
    await send(tool, { text: "Ann Lee\n" })
    expect(await script()).toMatch(/= "clear"[^]*= "Ann Lee"/)
  })

  it("makes a secret of what is asked for as a password, and shows it in no question", async () => {
    const { at, send, script, asked } = inTerminal()
    await at("Password for ann:")
    await send(tool, { text: "red tulip\n" })
    expect(await script()).toMatch(/typeText\(secret\("password"\).*\npressKey\("Enter"/)
    expect(asked).toHaveLength(1)
    expect(JSON.stringify(asked)).not.toContain("tulip")
  })

  it.for([
    ["Unlock:", "red tulip in June\n"],
    ["Kennwort:", "郁金香 tulip\n"],
    ["Key>", "tulip\n"],
    ["Card #", "tulip"],
    ["Open tulip:", "tulip\n"],
    ["~$", "su ann\ntulip\nwhoami\n"],
  ])("leaves out what is not echoed at %j", async ([prompt, text]) => {
    const { at, send, call, replay } = inTerminal()
    await at(prompt)
    await send(tool, { text })
    const { script, unseen } = await call("recorded_script")
    expect(script).not.toContain("tulip")
    expect(unseen).toEqual(["Text"])
    await expect(replay(script)).rejects.toThrow("needs a value for: Text")
  })
})

it.for(["key", "vimina_key"])("keeps no character that %s pressed unseen, nor logs it", async (tool) => {
  const { at, send, call, asked } = inTerminal()
  await at("Unlock:")
  for (const keys of ["K", "Numpad7", "Enter"]) await send(tool, { keys })
  const { script, notRecorded } = await call("recorded_script")
  expect(notRecorded).toHaveLength(2)
  expect(script + asked.map(({ act }) => act)).not.toMatch(/"K"|Numpad/)
  expect(script).toContain('pressKey("Enter"')
})

it("keeps no text that follows a Tab unseen, or that a field turned into dots", async () => {
  const [user, code] = ["User", "Code"].map((name) => ({ controlType: "Edit", name, value: "" }))
  const { call, script, machine } = onFake({ windows: [{ title: "Login", controls: [user, code] }] })
  await call("vimina_scan", { title: "Login" })
  for (const [name, value, text] of [
    ["User", "ann", "ann\ttulip"],
    ["Code", "•••••", "tulip"],
  ]) {
    const field = machine.windows[0].controls.find((control) => control.name === name)
    Object.defineProperty(field, "value", { get: () => value, set: () => {} })
    await call("vimina_clickLabel", { label: name })
    await call("vimina_input", { text })
  }
  expect(await script()).toMatch(/^param Text\n[^]*typeText\(Text,[^]*typeText\(secret\("password"\)/)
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

it("expects no hash or UUID of the recording again", async () => {
  const ids = ["a1d1744d", "0f9e8d7c", "3d5374ef-dc12-4abc-9def-0123456789ab"]
  const { script, replay } = await recorded(quietForm({ says: (name) => `Created ${ids.shift()}: ${name}` }))
  const text = await script()
  expect(text).toContain('expectText("Created *: " + Name')
  for (const Name of ["Bo", "Cy"]) await replay(text, { Name })
  expect(ids).toEqual([])
})

it("gives each password that went to no named field a secret of its own", async () => {
  const controls = [{ controlType: "Edit", name: "", password: true }]
  const { call, act } = onFake({ windows: [{ title: "Login", controls }] })
  await call("screen_read", { window: "Login" })
  await act("click", { element: "Edit *" })
  for (const text of ["tulip", "daisy"]) await act("type", { text })
  expect((await call("recorded_script")).newSecrets).toEqual(["password", "password_2"])
})
