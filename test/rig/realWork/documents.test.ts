// Whole jobs in editors that this project did not write, judged by the bytes that they save.
import { readFileSync } from "node:fs"
import { expect, it } from "vitest"
import { click, eventually, fileInProfile, menu, press, startModel, until, untilWindow } from "./model.ts"

const uniqueName = (extension) => `报告 ${crypto.randomUUID().slice(0, 8)}.${extension}`
const windowIdIn = (text) => Number(/windowId=(\d+)/.exec(text)[1])
const inProfile = (name) => `C:\\users\\farhand\\${name}`

it.for([
  ["its menu", {}, menu("File", "Save as"), "Sent, not confirmed"],
  ["Ctrl+S, in the background", {}, press("Ctrl+S"), 'as the menu entry "File" > "Save"'],
  ["Ctrl+S, for real", { focusFallback: "allow" }, press("Ctrl+S"), "Sent as real input"],
])("saves a file with a Chinese name in Notepad by %s, and pulls it back", async ([, config, save, delivery]) => {
  const { launch, act, steps, call } = await startModel(config)
  const name = uniqueName("txt")
  await launch("notepad", "Notepad")
  expect(await act("type", { text: "你好, world\nline 2" })).toContain('="你好, world ⏎ line 2"')
  const dialog = await steps(save, until({ name: "Unicode (UTF-8)" }))
  expect(dialog).toContain(delivery)
  expect(dialog).toMatch(/It opened a dialog[^]*Button "Up One Level"[^]*ComboBox "Encoding:".* or "Unicode/)
  await steps(
    { kind: "type", name: "File name", text: inProfile(name) },
    click("Unicode (UTF-8)"),
    click("Save"),
    untilWindow(name),
  )

  const expected = Buffer.from("\ufeff你好, world\r\nline 2")
  await eventually(() => fileInProfile(name)).toEqual(expected)
  const pulled = await call("filesystem_pull", { remotePath: inProfile(name) })
  expect(readFileSync(/exact copy is at (.*?\.txt)/.exec(pulled)[1])).toEqual(expected)
})

it("leads the way through Notepad's menus, and through its question on closing", async () => {
  const { launch, act, steps, refusal, call } = await startModel({ focusFallback: "never" })
  await launch("notepad", "Notepad")
  expect(await refusal("click", { target: { name: "Time/Date" } })).toContain('click each of "Edit" > "Time/Date"')
  expect(await refusal("key", { keys: "Ctrl+Z" })).toContain('The menu entry "Edit" > "Undo" is disabled')
  expect(await refusal("key", { keys: "Ctrl+Shift+S" })).toContain("focusFallback")

  await act("type", { text: "cut me" })
  await steps({ kind: "click", controlType: "Edit", button: "right" }, until({ name: "Select All" }))
  const cut = await steps(click("Select All"), press("Ctrl+X"))
  expect(cut).toMatch(/\n- e\d+ Menu with e\d+-e\d+\n/)
  expect(cut).not.toMatch(/- e\d+ MenuItem/)
  expect(await call("clipboard", { action: "get" })).toContain("cut me")

  await act("type", { text: "unsaved" })
  expect(await steps(menu("File", "Exit"), until({ name: "has been modified" }))).toMatch(/Button "Yes".* e\d+ "No"/)
  await act("click", { target: { name: "No" } })
  await call("wait_for", { condition: { kind: "window", match: { title: "Notepad" }, gone: true } })
  expect(await refusal("key", { keys: "Enter" })).toContain("the window has closed. app_list shows")
})

it.for([false, true])("keeps Notepad's keys and clicks from its Find dialog (hardware: %s)", async (hardware) => {
  const { launch, call, act, steps, refusal } = await startModel({ allowHardwareInput: true })
  const notepad = await launch("notepad", "Notepad")
  const basedOn = JSON.parse(/basedOn: (.*)/.exec(notepad)[1])
  const elementId = /(e\d+) Edit/.exec(notepad)[1]
  const placed = await call("screen_read", { window: windowIdIn(notepad), full: true })
  const [left, top, width, height] = /\d Edit.*@(\d+),(\d+) (\d+)x(\d+)/.exec(placed).slice(1).map(Number)
  const middle = { x: left + (width >> 1), y: top + (height >> 1) }
  const typed = (text) => ({ kind: "type", text })
  // A dialog that the batch itself opens takes its keys.
  const opened = await steps(
    typed("one"),
    press("Ctrl+F"),
    until({ name: "Find Next" }),
    typed("needle"),
    until({ name: "Find What", value: "needle" }),
  )
  await act("window_control", {
    basedOn: JSON.parse(/It opened a dialog:\nbasedOn: (.*)/.exec(opened)[1]),
    action: "move",
    x: middle.x - 100,
    y: middle.y - 60,
  })

  await act("multi_action", { basedOn, hardware, steps: [press("Enter"), until({ value: "one\r\n" })] })
  expect(await refusal("click", { hardware, target: hardware ? { elementId } : middle })).toMatch(
    /The dialog "Find" .* lies over/,
  )
})

it("shows what the Replace dialog did to the window behind it, and only then", async () => {
  const { launch, act, steps } = await startModel()
  const windowId = windowIdIn(await launch("notepad", "Notepad"))
  await steps({ kind: "type", text: "a two b two" }, press("Home"), press("Ctrl+H"), until({ name: "Find Next" }))
  expect(await act("type", { name: "Find What", text: "two" })).not.toContain("Behind it")
  const replaced = { kind: "wait_for", condition: { kind: "element", target: { windowId }, match: { value: "a 2 b" } } }
  expect(
    await steps({ kind: "type", name: "Replace With", text: "2" }, click("Find Next"), click("Replace"), replaced),
  ).toMatch(/Behind it:[^]*~ e\d+ Edit ="a 2 b two"/)
})

it("writes and formats a document in WordPad, whose tool buttons have no text", async () => {
  const { launch, steps } = await startModel()
  const name = uniqueName("rtf")
  await launch("write", "Wordpad")
  const bold = { kind: "click", automationId: "1400" }
  await steps({ kind: "type", controlType: "Document", text: "Quarterly 季度" }, press("Ctrl+A"), bold)
  await steps(click("Save", { controlType: "Button" }), until({ name: "Files of type" }))
  // The closed "Save in" box has a "Documents" too.
  await steps(click("Documents", { controlType: "ListItem", count: 2 }), until({ name: "Save in", value: "Documents" }))
  await steps({ kind: "type", name: "File name", text: name }, click("Save"), untilWindow(name))
  await eventually(() => fileInProfile(`Documents/${name}`).toString()).toMatch(
    /\\b[^}]*Quarterly[^]*\\u23395.*\\u24230/,
  )
})

it("saves a WordPad document with the Vimina tools", async () => {
  const { launch, call, waitForWindow } = await startModel({ vimina: {} })
  const name = uniqueName("rtf")
  const labelOf = async (control) => {
    const line = new RegExp(`^(\\w+) ${control}`, "m")
    let scan
    await eventually(async () => (scan = await call("vimina_scan"))).toMatch(line)
    return line.exec(scan)[1]
  }
  await launch("write", "Wordpad")
  await call("vimina_clickLabel", { label: await labelOf("Document") })
  await call("vimina_input", { text: "By label 季度" })
  await call("vimina_clickLabel", { label: "File" })
  await call("vimina_clickLabel", { label: await labelOf('MenuItem "Save as') })
  await call("vimina_clickLabel", { label: await labelOf('ComboBox "File name') })
  await call("vimina_input", { text: inProfile(name) })
  await call("vimina_key", { keys: "Enter" })
  await waitForWindow(name)
  await eventually(() => fileInProfile(name).toString()).toMatch(/By label[^]*\\u23395.*\\u24230/)
})
