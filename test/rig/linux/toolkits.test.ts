// The controls that GTK 4 and Qt describe badly, judged by what the app itself holds.
import { expect, it, onTestFinished } from "vitest"
import * as L from "./support.ts"

const script = (name) => `/host/project/scripts/rig/linux/${name}.py`

const openGtk4Form = (client) => L.openSample(client, "gtk4Form", "Name")

it("keeps what a masked GTK 4 entry holds or is given out of results, questions, audit and script", async () => {
  const client = L.connect()
  const { seen, state } = await openGtk4Form(client)
  expect(seen.shown).toContain("password]")
  const named = await client.act("type", { name: "Name", text: "Zoë" })
  const masked = await client.act("type", { name: "Word", text: "open sesame" })
  expect([named.confirmed, masked.confirmed]).toEqual([true, false])
  await expect.poll(state).toMatchObject({ name: "Zoë", word: "open sesame" })
  const { script } = await client.call("recorded_script")
  expect(script).toContain(`param Name = "Zoë"`)
  expect(script).toContain(`fill('Edit "Word"', secret("word"))`)
  expect(JSON.stringify([seen, masked, client.asked, client.records, script])).not.toMatch(/hunter2|sesame/)
})

it("leaves a GTK 4 entry before the next click, in front and behind", async () => {
  const client = L.connect()
  const behind = await openGtk4Form(client)
  for (const { seen, state } of [await openGtk4Form(client), behind]) {
    await client.call("screen_read", { window: seen.window.windowId })
    expect(await client.act("type", { element: "Name", text: "Ada" })).toMatchObject({ confirmed: true })
    await client.act("click", { element: "Save" })
    await expect.poll(state).toMatchObject({ saved: "Ada" })
  }
})

it("makes a person's edit of a GTK 4 text view's text", async () => {
  const client = L.connect({ config: { focusFallback: "never" } })
  const { state } = await openGtk4Form(client)
  const type = (text, mode) => client.act("type", { element: "Remark", text, mode })
  for (const [text, mode] of [
    ["Zoë", "append"],
    ["two\nlines 😀", "replace"],
    ["", "replace"],
    ["a", "replace"],
  ]) {
    expect(await type(text, mode)).toMatchObject({ confirmed: true })
    await expect.poll(state).toMatchObject({ remark: text })
  }
  expect(await type("b", "append")).toMatchObject({ confirmed: true })
  await expect.poll(state).toMatchObject({ remark: "ab" })

  // No drop is made while the user may be dragging, as none is under Wayland.
  onTestFinished(() => void L.sh("xdotool mouseup 1"))
  L.sh("xdotool mousemove 1919 1079 mousedown 1")
  expect(await type("c", "replace")).toMatchObject({ confirmed: true })
  await expect.poll(state).toMatchObject({ remark: "c" })
  expect(await type("d", "append")).toMatchObject({ confirmed: false })
  expect(state().remark).toBe("c")
})

it("picks a day, a choice and a row that is out of sight in GTK 4", async () => {
  const client = L.connect()
  const { seen, state } = await openGtk4Form(client)
  for (const day of [16, 17]) {
    await client.act("click", { target: { name: `${day}`, controlType: "Text" } })
    await expect.poll(state).toMatchObject({ day })
  }
  // Where the list will open.
  const { x, y } = seen.elements.find(({ controlType }) => controlType === "ComboBox").rect
  L.sh(`xdotool mousemove ${x + 60} ${y + 140}`)
  expect(await client.act("type", { controlType: "ComboBox", text: "Size 31" })).toMatchObject({ confirmed: true })
  expect(L.sh("xdotool getmouselocation")).toContain(`x:${x + 60} y:${y + 140} `)
  expect((await client.refused("type", { controlType: "ComboBox", text: "Huge" })).message).toContain('"Size 0"')
  expect(state()).toMatchObject({ size: 31 })
  await client.act("click", { target: { controlType: "ComboBox" } })
  await client.until({ kind: "element", target: { windowId: seen.window.windowId }, match: { name: "Size 7" } })
  await client.act("click", { target: { name: "Size 7" } })
  expect(await client.act("click", { target: { name: "Row 33" } })).toMatchObject({ confirmed: true })
  await expect.poll(state).toMatchObject({ size: 7, row: 33 })
})

it("types a whole date into a Qt field", async () => {
  const client = L.connect()
  await client.launch("python3", [script("qtDate")], "Due date", { controlType: "Edit" })
  expect((await client.refused("type", { controlType: "Edit", text: "31/12/2027" })).message).toContain("2000-01-01")
  expect(await client.act("type", { controlType: "Edit", text: "2027-12-31" })).toMatchObject({ confirmed: true })
  const julianDay = Date.UTC(2027, 11, 31) / 86_400_000 + 2_440_588
  await expect.poll(() => Number(L.fileInHome("qt-date"))).toBe(julianDay)
})

it("confirms a number in a Qt spin box that shows a unit, unless it was cut short", async () => {
  const client = L.connect()
  await client.launch("python3", [script("qtSpin")], "Interval", { controlType: "Spinner" })
  expect(await client.act("type", { controlType: "Spinner", text: "7" })).toMatchObject({ confirmed: true })
  await expect.poll(() => Number(L.fileInHome("qt-spin"))).toBe(7)

  // It shows a number below its range, which may be the start of a larger one, and drops it at Enter.
  const enter = async (text: string) => {
    const steps = [
      { kind: "type", controlType: "Spinner", text },
      { kind: "key", keys: "Enter" },
    ]
    return (await client.act("multi_action", { steps })).steps
  }
  expect(await enter("2")).toMatchObject([{ confirmed: false }, { ok: false }])
  expect(await enter("20")).toMatchObject([{ confirmed: true }, { ok: true }])
  expect((await client.refused("type", { controlType: "Spinner", text: "250" })).code).toBe("NOT_APPLIED")
})

it("presses a Qt button that also has a menu, as a click would", async () => {
  const client = L.connect()
  await client.launch("python3", [script("qtSplitButton")], "Split button", { controlType: "Button" })
  await client.act("click", { element: "Button *" })
  await expect.poll(() => L.fileInHome("qt-split").toString()).toBe("pressed")
})

it("closes a Qt menu whose entry was clicked, and opens a file far down a Qt list", async () => {
  const client = L.connect()
  const folder = L.sh("cd $(mktemp -d); for n in $(seq 100 220); do echo text $n >file$n.txt; done; pwd").trim()
  const args = ["--standalone", `${folder}/file100.txt`]
  const { window } = await client.launch("featherpad", args, "file100.txt", { controlType: "Document" })
  const target = { windowId: window.windowId }
  const choose = async (menu, name) => {
    await client.act("click", { target: { name: menu, controlType: "MenuItem" } })
    await client.until({ kind: "element", target, match: { name, controlType: "MenuItem" } })
    await client.act("click", { target: { name, controlType: "MenuItem" } })
  }
  await choose("Edit", "Select All")
  await client.until({ kind: "element", target, match: { name: "Select All" }, gone: true })
  await choose("File", "Open")
  await client.until({ kind: "element", target, match: { name: "file200.txt" } })
  await client.act("click", { target: { name: "file200.txt" }, count: 2 })
  await client.until({ kind: "element", target, match: { controlType: "Document", value: "text 200" } })
})

it("opens, ticks, selects and edits the rows of a GTK 3 tree, also out of sight", async () => {
  const client = L.connect()
  const title = L.uniqueName("tree")
  const seen = await client.launch("python3", [script("gtk3Tree"), title], title, { name: "Branch" })
  const state = () => JSON.parse(L.fileInHome(`${title}.json`).toString())
  const confirms = async (tool, input, change) => {
    expect(await client.act(tool, input)).toMatchObject({ confirmed: true })
    await expect.poll(state).toMatchObject(change)
  }
  await confirms("invoke", { name: "Branch", pattern: "expand" }, { open: true })
  await confirms("invoke", { name: "Branch", pattern: "collapse" }, { open: false })
  await confirms("click", { target: { name: "Row 50" } }, { rows: ["Row 50"] })
  await confirms("invoke", { name: "Row 20", pattern: "select" }, { rows: ["Row 20"] })
  const { elementId } = seen.elements[seen.elements.findIndex(({ name }) => name === "Row 3") + 1]
  await confirms("click", { target: { elementId } }, { ticked: ["Row 3"] })
  await client.act("type", { name: "Note 40", text: "Late" })
  await client.act("key", { keys: "Enter" })
  await expect.poll(state).toMatchObject({ note: ["Row 40", "Late"] })
  expect((await client.refused("type", { name: "Row 5", text: "x" })).message).toContain("Nothing was typed")
  expect(state().activated).toBeUndefined()
  await confirms("type", { name: "Size", controlType: "ComboBox", text: "Large" }, { size: "Large" })
  await client.act("click", { target: { name: "Row 3" }, button: "right" })
  await client.until({ kind: "element", target: { windowTitle: title }, match: { name: "Archive" } })
  await client.act("click", { target: { name: "Archive" } })
  await expect.poll(state).toMatchObject({ archived: true })
})

it("reads past a long Qt table, and types into no cell but the one that is named", async () => {
  const client = L.connect()
  const seen = await client.launch("python3", [script("qtTable")], "Stock table", { name: "Part 0" })
  const cell = () => JSON.parse(L.fileInHome("qt-cell").toString())
  const names = seen.elements.map(({ name }) => name)
  expect([names.includes("Part 5"), names.includes("Part 100")]).toEqual([true, false])
  const enters = async (input, expected) => {
    await client.act("type", input)
    await client.act("key", { keys: "Enter" })
    await expect.poll(cell).toEqual(expected)
  }
  await enters({ name: "Bin 100", text: "Shelf", mode: "replace" }, [100, 1, "Shelf"])

  const note = { elementId: seen.elements.find(({ value }) => value === "Note").elementId }
  await client.act("type", { ...note, text: "s", mode: "append" })
  await client.act("key", { keys: "Home" })
  expect(await client.act("type", { ...note, text: "!", mode: "append" })).toMatchObject({ confirmed: true })

  await enters({ name: "Shelf", text: " b", mode: "append" }, [100, 1, "Shelf b"])
  expect((await client.refused("type", { name: "Part 99", text: "x", mode: "append" })).message).toContain("no editor")
  expect(cell()).toEqual([99, 0, "Part 99"])
  const taken = await client.refused("type", { controlType: "DataItem", name: "Bin 98", text: "x" })
  expect(taken.message).toContain("closed as its caret was moved")
  expect(cell()).toEqual([98, 1, "Bin 98"])

  const inCell = (name, text, mode) => client.act("type", { controlType: "DataItem", name, text, mode })
  await inCell("Bin 97", "x", "replace")
  expect((await client.act("read_text", note)).text).toBe("Notes!")
  await inCell("Top shelf\nat the back", "!", "append")
  await expect.poll(cell).toEqual([96, 1, "Top shelf\nat the back!"])
  await inCell("Top shelf\nat the back", "Floor", "replace")
  await expect.poll(cell).toEqual([96, 1, "Floor"])
})

it("reads Qt's views and combo boxes as they are shown, and finds each by the read's own words", async () => {
  const client = L.connect()
  const { elements, window } = await client.launch("python3", [script("qtViews")], "Views", { name: "Bolt" })
  const all = (type) => elements.filter(({ controlType }) => controlType === type)
  expect(all("HeaderItem").map(({ name }) => name)).toEqual([
    "Part",
    "Bin",
    "Size",
    "Maker",
    "Far",
    "Order",
    "Due",
    "1",
  ])
  const values = Object.fromEntries(all("ComboBox").map(({ automationId, value }) => [automationId, value]))
  expect(values).toEqual({ vendor: "", kind: "Loudspeaker", blank: "", unset: "" })
  expect((await client.act("read_table", { element: "#parts" })).shown).toContain("Acme")
  expect((await client.call("screen_read", { window: window.windowId, search: "? Custom" })).elements).toHaveLength(1)
  await client.act("click", { element: "? Custom" })
  await expect.poll(() => L.fileInHome("qt-views").toString()).toBe("1")
})
