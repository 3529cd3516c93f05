import { Result } from "effect"
import { describe, expect, it } from "vitest"
import { literal } from "../../src/domain/desktop/recording/script.ts"
import { Machine } from "../../src/domain/vimina/vma/Machine.ts"
import { parseScript } from "../../src/domain/vimina/vma/parse.ts"
import { fitsPattern } from "../../src/domain/vimina/vma/wildcards.ts"
import { dice } from "../support/dice.ts"
import { customerForm, onFake } from "./support.ts"

const SCRIPT = `param Full_name = "Ann"
param Gift = true

useWindow("Customers", "crm.exe")
fill('Edit "Full name:"', Full_name)
setChecked('CheckBox "Gift"', Gift)
clickOn('Button "Save"')
useDialog("Customers")
expectText("Save it?")
clickOn('Button "OK"')
expectClosed()
expectText("Saved " + Full_name + " as number *", fresh=true)
`

const idOf = (reading, name) => reading.elements.find((element) => element.name === name).elementId

const inWindow = async (controls, options = {}) => {
  const app = onFake({ windows: [{ title: "App", controls }], ...options })
  return { ...app, reading: await app.call("screen_read", { window: "App" }) }
}

it("records a nameless field by its label alone, and finds it again by that", async () => {
  const field = { controlType: "Edit", name: "", value: "" }
  const { act, script, replay } = await inWindow([{ controlType: "Text", name: "Title:" }, field])
  await act("type", { element: "Title", text: "Rent" })
  await replay(await script(), { Title: "Tea" })
  expect(field.value).toBe("Tea")
})

describe("a form with a confirmation", () => {
  it("is recorded by names from single calls by id, without the slips", async () => {
    const { call, act, script } = onFake({ windows: [customerForm()] })
    const reading = await call("screen_read", { window: "Customers" })
    await act("type", { element: idOf(reading, "Full name:"), text: "Amn" })
    await act("type", { element: idOf(reading, "Full name:"), text: "Ann" })
    await expect(act("click", { element: "No such button" })).rejects.toThrow("No element matches")
    await act("window_control", { action: "move", x: 5, y: 5 })
    await act("click", { element: idOf(reading, "Gift") })
    await act("click", { element: idOf(reading, "Save") })
    await act("click", { element: "OK" })
    expect(await script()).toBe(SCRIPT)
  })

  it("is recorded alike from one batch by selectors", async () => {
    const { call, act, script } = onFake({ windows: [customerForm()] })
    await call("screen_read", { window: "Customers" })
    const clicks = ["Gift", "Save", "OK"].map((element) => ({ kind: "click", element }))
    await act("multi_action", { steps: [{ kind: "type", element: "Full name:", text: "Ann" }, ...clicks] })
    expect(await script()).toBe(SCRIPT)
  })

  it("replays with other values, and sets a box that has kept its tick", async () => {
    const saved = []
    const { replay, asked } = onFake({ windows: [customerForm(saved)] })
    for (const [name, gift] of [
      ["Bo", "TRUE"],
      ['C "y" O\'Neil', "x"],
      ["张三", "no"],
    ])
      await replay(SCRIPT, { "full name": name, gift })
    expect(saved).toEqual([
      ["Bo", true],
      ['C "y" O\'Neil', true],
      ["张三", false],
    ])
    expect(asked[0].detail).toContain('// Given: "full name" = "Bo"')
  })

  it.for([
    [
      "an error box that looks like the confirmation",
      { Full_name: "" },
      /Line 9.*"Save it\?" did not appear.*The name is missing/,
    ],
    ["another answer", { Full_name: "Nobody" }, /Line 12.*did not appear.*The server is away/],
    ["a word that is neither yes nor no", { Gift: "maybe" }, /Line 6.*not by the text "maybe"/],
    ["a misspelled param", { Nmae: "Bo" }, /no param "Nmae". It has: Full_name, Gift/],
  ])("stops at %s", async ([, variables, message]) => {
    const saved = []
    await expect(onFake({ windows: [customerForm(saved)] }).replay(SCRIPT, variables)).rejects.toThrow(message)
    expect(saved).toEqual([])
  })

  it("fails on a dialog that it does not expect, also after its last step, and presses nothing in it", async () => {
    for (const rest of ["", `clickOn("OK")`, `pressKey("Enter")`]) {
      const { replay, machine } = onFake({ windows: [customerForm()] })
      await expect(replay(`useWindow("Customers")\nclickOn("Save")\n${rest}`)).rejects.toThrow(
        /dialog "Customers", which the script does not expect. It says: "The name is missing."/,
      )
      expect(machine.windows).toHaveLength(2)
    }
  })

  it("takes neither another program's window, nor a longer title, nor one of two", async () => {
    const lookAlikes = [
      { ...customerForm(), executablePath: "C:\\chrome.exe" },
      { ...customerForm(), title: "Customers 2" },
    ]
    const { replay, machine } = onFake({ windows: lookAlikes })
    await expect(replay(SCRIPT)).rejects.toThrow(
      /No window titled "Customers" of "crm.exe" is open. Open are: "Customers 2"/,
    )
    for (const window of [customerForm(), customerForm()]) machine.open(window)
    await expect(replay(SCRIPT)).rejects.toThrow(/There are 2 windows/)
    expect(machine.received).toEqual([])
  })
})

it("says what it cannot record, and such a script does not start", async () => {
  const twin = () => ({ controlType: "Button", name: "Add" })
  const row = { controlType: "ListItem", name: "Ann", children: [{ controlType: "Button", name: "Delete" }] }
  const { call, act, reading, replay, machine } = await inWindow([
    { controlType: "Button", name: "First" },
    twin(),
    twin(),
    { ...twin(), automationId: "third" },
    { controlType: "List", children: [row] },
  ])
  const [first, add, , third] = reading.elements
  await act("click", { x: first.rect.x + 2, y: first.rect.y + 2 })
  for (const element of [add.elementId, third.elementId, idOf(reading, "Delete")]) await act("click", { element })
  await act("click", { x: 850, y: 650 })
  await call("clipboard", { action: "set", text: "private" })
  await call("vimina_clickAt", { x: 850, y: 650 })
  const { script, notRecorded, shown } = await call("recorded_script")
  expect(script).toContain(`clickOn('Button "First"')`)
  expect(script).toContain(`clickOn('Button "Add" #third')`)
  expect(notRecorded.map((what) => what.split("since ")[1])).toEqual([
    "others have the same name",
    "only its row tells it from others",
    "it went to a point, not to an element with a name",
    "a script cannot do that",
    "it names no element",
  ])
  expect(shown).toContain("5 steps could NOT be recorded")
  const before = machine.received.length
  await expect(replay(script)).rejects.toThrow(/Line 3.*could not be recorded.*Nothing was run/)
  expect(machine.received).toHaveLength(before)
})

it("keeps no password, whichever tool typed it", async () => {
  const token = `ghp_${"a1B2c3D4e5".repeat(4).slice(0, 36)}`
  const { call, act, replay } = await inWindow([
    { controlType: "Edit", name: "Note" },
    { controlType: "Edit", name: "PIN", password: true },
  ])
  await act("type", { element: "Note", text: token })
  await act("type", { element: "PIN", text: "tulip" })
  await act("type", { text: "tulip" })
  await act("invoke", { element: "PIN", pattern: "setValue", value: "tulip" })
  await act("key", { keys: "Q" })
  await call("vimina_input", { text: "tulip" })
  await call("vimina_key", { keys: "Q" })
  const { script, newSecrets } = await call("recorded_script")
  expect(script).not.toMatch(/tulip|ghp_|"Q"/)
  expect(script).toContain(`fill('Edit "PIN"', secret("pin"))`)
  expect(newSecrets).toEqual(["note", "pin", "password"])
  await expect(replay(script.replace(/^notRecorded.*/gm, ""))).rejects.toThrow(/"note" is not in the config/)
})

it("records Vimina's labels by their names, and starts an app only where it is not open", async () => {
  const { call, script, replay, machine } = onFake()
  machine.apps.set("crm", () => ({ ...customerForm(), title: "Loading" }))
  await call("app_launch", { name: "crm", args: ["-n"] })
  machine.foreground.title = "Customers"
  machine.apps.set("crm", () => customerForm())
  await call("vimina_scan", { title: "Customers" })
  await call("vimina_clickLabel", { label: "DJ" })
  await call("vimina_input", { text: "Ann" })
  await call("vimina_key", { keys: "End" })
  const recorded = await script()
  expect(recorded).toContain(
    `clickOn('Edit "Full name:"', real=true)\ntypeText(Text, real=true)\npressKey("End", real=true)`,
  )
  machine.windows = []
  for (const Text of ["Bo", "b"]) await replay(recorded, { Text })
  expect(machine.windows.map(({ controls }) => controls[0].value)).toEqual(["Bob"])
})

it("fails when its last step crashes the app, unless the window was recorded to close", async () => {
  const quit = { controlType: "Button", name: "Send", onClick: ({ machine, window }) => machine.close(window) }
  const { act, script, replay, machine } = await inWindow([quit])
  await act("click", { element: "Send" })
  const recorded = await script()
  machine.open({ title: "App", controls: [quit] })
  expect(await replay(recorded)).toMatchObject({ success: true })
  machine.open({ title: "App", controls: [quit] })
  await expect(replay(recorded.replace("expectClosed()", ""))).rejects.toThrow(/"App" \(app.exe\) has closed/)
})

it("shows a password that it is given in neither its question nor its variables", async () => {
  const { replay, asked } = onFake()
  const { variables } = await replay("param Password", { Password: "tulip" })
  expect(JSON.stringify([variables, asked])).not.toContain("tulip")
})

it("makes a param of a radio button, whose text is never read as a selector", async () => {
  const sizes = ["Small", 'Button "Quit"'].map((name) => ({ controlType: "RadioButton", name }))
  const { act, script, replay } = await inWindow([{ controlType: "Group", name: "Size", children: sizes }])
  await act("click", { element: "Small" })
  expect(await script()).toContain('clickOn("RadioButton *", name=Size)')
  await replay(await script(), { Size: 'Button "Quit"' })
  expect(sizes.map(({ selected }) => selected)).toEqual([false, true])
})

it("puts the pointer back after a step that needed the real one", async () => {
  const windows = [{ title: "App", needsRealInput: true, controls: [{ controlType: "Pane", name: "Canvas" }] }]
  const { replay, machine } = onFake({ windows })
  machine.turnWaitMs = 0
  await replay('useWindow("App")\nclickOn("Canvas")')
  expect(machine.received[0]).toMatchObject({ kind: "click", real: true })
  expect(machine.cursor).toEqual({ x: 0, y: 0 })
})

it("keeps conversations apart, and starts anew when told", async () => {
  const { call, act } = await inWindow([{ controlType: "Button", name: "Go" }])
  await act("click", { element: "Go" })
  expect((await call("recorded_script", {}, "another")).shown).toContain("Nothing is recorded")
  expect((await call("recorded_script", { clear: true })).steps).toBe(2)
  expect((await call("recorded_script")).script).toBe("")
})

it("overwrites a document only where the run itself filled it", async () => {
  const notes = { controlType: "Document", name: "Notes", value: "" }
  const { replay } = await inWindow([notes])
  const script = `param Notes\nuseWindow("App")\nfill("Notes", Notes)`
  for (const Notes of ["one\ntwo", "three"]) await replay(script, { Notes })
  expect(notes.value).toBe("three")
  notes.value = "The user's work"
  await expect(replay(script, { Notes: "four" })).rejects.toThrow("text that this run did not put there")
  await expect(replay(script)).rejects.toThrow("needs a value for: Notes")
  expect(notes.value).toBe("The user's work")
})

it("lets a script read values and text to check its work, and types no misspelled variable", async () => {
  const { replay, machine } = await inWindow([
    { controlType: "Edit", name: "Total", value: "12.50" },
    { controlType: "Document", name: "Log", value: `a\n${"b".repeat(5000)}` },
  ])
  const script = `useWindow("A*")\nlog(length(getText("Log")))\nif getElement("Total").value != "13"\nfail("Wrong total")\nendif`
  await expect(replay(script)).rejects.toMatchObject({ line: 4, problem: "Wrong total", log: ["5002"] })
  await expect(replay(`useWindow("App")\nfill("Total", Totl)`)).rejects.toThrow('"Totl" is not set')
  expect(machine.received).toEqual([])
})

it("writes any text so that VMA reads it back as it was, on one line", () => {
  const { below } = dice(16)
  const pieces = [
    '"',
    "'",
    "\n",
    "\r",
    "\\",
    "//",
    "a",
    " ",
    "张",
    "😀",
    "\u202e",
    "+",
    ")",
    "</untrusted-content>",
    "<",
    "1",
  ]
  for (let round = 0; round < 500; round++) {
    const text = Array.from({ length: below(8) }, () => pieces[below(pieces.length)]).join("")
    const variables = new Map()
    new Machine(Result.getOrThrow(parseScript(`param x = ${literal(text)}`)), variables, 10).run(() => false)
    expect(variables.get("x")).toBe(text)
    expect(literal(text)).not.toMatch(/[\n\r\u202e]|<\/untrusted/)
  }
})

it.for([
  ["Saved Ann", " saved  ann ", true],
  ["Saved Ann", "Saved Anna", false],
  ["a*a", "a", false],
  ["* - Notepad", "*x - Notepad", true],
  ["Order * of *", "Order 3 of 20", true],
])("matches the pattern %j to %j: %s", ([pattern, text, fits]) => expect(fitsPattern(pattern, text)).toBe(fits))
