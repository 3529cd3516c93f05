// A text for a Windows Forms field reaches that field, or nothing.
import { join } from "node:path"
import { afterAll, expect, it } from "vitest"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { drive } from "../../desktop/driver.ts"
import { launchScript } from "../desktop/apps/desk.ts"
import { useRig } from "../support/index.ts"
import { personAt } from "./person.ts"

const { config } = await useRig()
const opened = new AsyncDisposableStack()
const app = opened.use(await launchScript(join(import.meta.dirname, "winForms.ps1")))
const person = opened.use(await personAt(app))
afterAll(() => opened.disposeAsync())

const show = async (scene: string, value: string) => {
  const { call } = drive(DesktopLive, { config: { ...config, allowHardwareInput: true } })
  await person.turnTo(app)
  await app.run(`Show-Scene '${scene.replaceAll("'", "''")}' '' '${value}'`)
  const { basedOn, shown } = await call("screen_read", { window: app.windowId })
  const run = async (steps: ReadonlyArray<object>, hardware = false) =>
    (await call("multi_action", { basedOn, steps, hardware })).shown as string
  return { tree: shown as string, run, call, basedOn }
}

const saved = async () => {
  await app.run("Save-Outcome")
  return (await app.state()).outcome.saved
}

const type = (element: string, text: string) => ({ kind: "type", element, text })

/** Asks once, in a dialog with a field of its own, which keeps any keys that go astray. */
const asking = `$script:ask = [Windows.Forms.Form] @{ Text = 'Why' }; $script:why = Add-Control TextBox @{} $ask`
const asks = "if (-not $ask.Tag) { $ask.Tag = 1; $ask.ShowDialog($form) }"

it("types nothing into the dialog that opens when a cell is left for the next", async () => {
  const grid = `New-It DataGridView @{ AllowUserToAddRows = $false; Width = 380 }; $it.ColumnCount = 2
    $it.Columns[0].Name = 'Count'; $it.Columns[1].Name = 'Job'; $it.Rows.Add('10', 'Cook')`.replaceAll("\n", ";")
  const { run } = await show(`${grid}; ${asking}; $it.add_CellEndEdit({ ${asks} })`, "$why.Text")
  const shown = await run([type("Count Row 1", "x"), type("Job Row 1", "Poet")])
  const astray = await saved()
  await app.run("$ask.Close()")
  expect(astray, shown).toBe("")
  expect(shown).toMatch(/2\. FAILED.*"Why" .* blocks the window/s)
})

it("types into the field of a spinner that is named as a whole", async () => {
  const { run } = await show("New-It NumericUpDown", "$it.Value")
  const shown = await run([type("#it", "42"), { kind: "click", element: "Save" }])
  expect((await app.state()).outcome.saved, shown).toBe("42")
})

it("stops typing when the first keys open a dialog", async () => {
  const { run } = await show(`New-It TextBox; ${asking}; $it.add_TextChanged({ ${asks} })`, "$why.Text")
  const shown = await run([type("#it", `${"a".repeat(16)}${"z".repeat(16)}`)], true)
  const astray = await saved()
  await app.run("$ask.Close()")
  expect(astray, shown).not.toContain("z")
  expect(shown).toMatch(/1\. FAILED.*after 16 of 32 characters/s)
})

it("says so when a short text may have run on into a dialog", async () => {
  const { run } = await show(`New-It TextBox; ${asking}; $it.add_TextChanged({ ${asks} })`, "$it.Text")
  const shown = await run([type("#it", "abc")], true)
  const held = await saved()
  await app.run("$ask.Close()")
  expect(held, shown).toBe("a")
  expect(shown).toContain("some keys may have gone to the dialog")
})

it("names a field by the label to its left, in whatever order they were made", async () => {
  const add = (kind: string, left: number, top: number, more: string) =>
    `Add-Control ${kind} @{ Left = ${left}; Top = ${top}; Width = 60; ${more} }`
  const scene = [
    `$script:cost = ${add("TextBox", 100, 100, "Name = 'cost'")}`,
    add("TextBox", 170, 100, "Name = 'cents'"),
    add("TextBox", 100, 70, "Name = 'product'"),
    add("TextBox", 100, 130, "Name = 'price'"),
    add("TextBox", 100, 160, "Name = 'own'; AccessibleName = 'Grams'"),
    add("Label", 10, 70, "Text = 'Product :'"),
    add("Label", 10, 100, "Text = 'Cost:'"),
    add("Label", 10, 130, "Text = 'kg'"),
    add("Label", 10, 160, "Text = 'Weight:'"),
  ]
  const { tree, run } = await show(scene.join("; "), "$cost.Text")
  for (const line of ['Edit "Product :" #product', "Edit #cents", "Edit #price", 'Edit "Grams" #own']) {
    expect(tree).toContain(line)
  }
  const shown = await run([type("Cost", "7")])
  expect(await saved(), shown).toBe("7")
})

it("keeps a form's elements while a menu entry's dialog is open, and then tells what is new", async () => {
  const menu = "$file = (Add-Control MenuStrip).Items.Add('File'); $entry = $file.DropDownItems.Add('Ask')"
  const adds = "Add-Control Label @{ Text = 'Asked' }; $note.Text = 'new'"
  const { call, basedOn } = await show(`${menu}; ${asking}; $entry.add_Click({ ${adds}; ${asks} })`, "0")
  const steps = ["File", "Ask"].map((element) => ({ kind: "click", element }))
  const asked = await call("multi_action", { basedOn, steps })
  const closed = await call("window_control", { basedOn: asked.opened[0].reading.observationId, action: "close" })
  expect(asked.changes, asked.shown).toMatchObject({ added: [], removed: [], changed: [{ element: { value: "new" } }] })
  expect(closed.owner.changes, closed.shown).toMatchObject({ added: [{ name: "Asked" }], removed: [] })
  expect(closed.shown).not.toContain('="new"')
})

it("reads all columns of a list view that was switched to its details", async () => {
  const list =
    "New-It ListView; $it.Columns.Add('Name'); $it.Columns.Add('Count'); $it.Items.Add('Bolt').SubItems.Add('4')"
  const { call, basedOn } = await show(list, "0")
  await app.run("$it.View = 'Details'")
  expect((await call("read_table", { basedOn, element: "#it" })).cells).toEqual([["Bolt", "4"]])
})
