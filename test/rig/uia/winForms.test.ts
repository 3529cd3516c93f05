// The helper against the providers of Windows Forms. The app's log is the judge.
import { expect, it } from "vitest"
import { launchGridSample } from "../../../scripts/rig/samples/launch.ts"
import { click, find, named, sharedHelper } from "../helper/support/drive.ts"
import { driven, invoke } from "./support.ts"

const helper = sharedHelper()
const open = (options = {}) => driven(helper, launchGridSample(options))

it("reads a DataGridView, sets a cell and sorts by a header", async () => {
  await using app = await open()
  const target = (await app.read()).elements.find(({ value }) => value === "2")
  await app.do({ kind: "invoke", target, pattern: "setValue", value: "7" })
  expect((await app.state()).values.firstCount).toBe("7")
  await app.do(invoke("Count", "invoke", undefined, "Header"))
  expect((await app.state()).values.sortedBy).toBe("Count")
  expect(await helper.request("readTable", { window: app.window, target: named("Stock"), maxCells: 4 })).toMatchObject({
    rowCount: 5,
    columnHeaders: ["Item", "Count"],
    cells: [
      ["Item 5", "10"],
      ["Item 2", "4"],
    ],
  })
})

it("works classic controls and links by messages, because UI Automation may use the real mouse on them", async () => {
  await using app = await open()
  const { snapshot, steps } = await app.act([click("Subscribe"), click("Terms", "Hyperlink")])
  expect(steps).toMatchObject(Array(2).fill({ ok: true, delivered: "posted" }))
  expect((await app.state()).values.subscribe).toBe(true)
  expect([snapshot.source, app.clicks()]).toEqual(["uia", ["terms"]])
})

it("returns from an invoke that waits on its dialog, drives the dialog, and invokes once", async () => {
  await using app = await open()
  expect(await app.act([invoke("About", "invoke")])).toMatchObject({
    steps: [{ ok: true }],
    opened: [{ title: "About this app" }],
  })
  await app.do(click("OK"))
  await app.waitForEvent({ event: "dialogOk" })
  await expect.poll(async () => (await app.read()).source).toBe("uia")
  expect(app.clicks()).toEqual(["about"])
})

it("reads and invokes an item that speaks only of Active Accessibility's state and default action", async () => {
  await using app = await open()
  await app.run(`
    class OldObject : Windows.Forms.ToolStripItem+ToolStripItemAccessibleObject {
      OldObject([Windows.Forms.ToolStripItem] $item) : base($item) {}
      [Windows.Forms.AccessibleStates] get_State() { return 'Checked' }
    }
    class OldItem : Windows.Forms.ToolStripItem {
      [Windows.Forms.AccessibleObject] CreateAccessibilityInstance() { return [OldObject]::new($this) }
    }
    $item = [OldItem] @{ Text = 'Sales'; AccessibleRole = 'Chart'; AccessibleDefaultActionDescription = 'Open' }
    $item.add_Click({ Write-Event @{ event = 'click'; control = 'sales' } })
    $menu.Items.Add($item)`)
  expect(find(await app.read(), "Sales")).toMatchObject({ patterns: ["invoke"], states: ["checked"] })
  await app.do(invoke("Sales", "invoke"))
  await app.waitForEvent({ event: "click", control: "sales" })
})

it("knows a property grid's entries by their window, since .NET Framework calls them cells or rows", async () => {
  await using app = await open()
  await app.run(`
    $menu.Text = 'PropertyGridView'
    foreach ($role in 'Cell', 'Row') { $menu.Items.Add([Windows.Forms.ToolStripLabel] @{ Text = "As $role"; AccessibleRole = $role }) }`)
  const entries = (await app.read({ search: { controlType: "TreeItem" } })).elements
  expect(entries.map(({ name }) => name)).toEqual(["As Cell", "As Row"])
})
