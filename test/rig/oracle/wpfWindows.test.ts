// What the tools find in a WPF app, where its provider or its windows say less than the screen does.
import { join } from "node:path"
import { afterAll, expect, it } from "vitest"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { drive } from "../../desktop/driver.ts"
import { launchScript } from "../desktop/apps/desk.ts"
import { useRig } from "../support/index.ts"
import { personAt } from "./person.ts"

const { config } = await useRig()
const opened = new AsyncDisposableStack()
const app = opened.use(await launchScript(join(import.meta.dirname, "wpf.ps1")))
const person = opened.use(await personAt(app))
afterAll(() => opened.disposeAsync())

const show = async (scene: string, value: string, then = "") => {
  const { call } = drive(DesktopLive, { config })
  await person.turnTo(app)
  await app.run(`Show-Scene '${scene}' '' '${value}'; ${then}`)
  const { basedOn, elements } = await call("screen_read", { window: app.windowId })
  return { call: (tool: string, input: object) => call(tool, { basedOn, ...input }), elements }
}

const saved = async () => {
  await app.run("Save-Outcome")
  return (await app.state()).outcome.saved
}

const grid = (columns: string) => `
  <DataGrid Name="it" ItemsSource="{Binding DataView}" AutoGenerateColumns="False" CanUserAddRows="False">
    <DataGrid.Columns>${columns}</DataGrid.Columns></DataGrid>`
const template = (content: string) => `<DataGridTemplateColumn><DataGridTemplateColumn.CellTemplate>
  <DataTemplate>${content}</DataTemplate></DataGridTemplateColumn.CellTemplate></DataGridTemplateColumn>`

it("reads a cell as what it shows", async () => {
  const columns = [
    template(`<StackPanel><TextBlock Text="{Binding Number}" /><TextBlock Text="kg" /></StackPanel>`),
    template(`<CheckBox IsChecked="{Binding Flag}" />`),
    template(`<PasswordBox Password="hidden" />`),
  ]
  const { call } = await show(grid(columns.join("")), "0")
  expect((await call("read_table", { element: "#it" })).cells).toEqual([
    ["10 kg", "False", ""],
    ["20 kg", "False", ""],
  ])
})

it("does not tick a cell's picture of a tick box", async () => {
  const { call, elements } = await show(grid(`<DataGridCheckBoxColumn Binding="{Binding Flag}" />`), "$rows.Flag")
  const element = elements.find(({ controlType }) => controlType === "CheckBox").elementId
  const { shown } = await call("multi_action", {
    steps: [
      { kind: "invoke", element, pattern: "toggle" },
      { kind: "click", element: "Save" },
    ],
  })
  expect(await saved(), shown).toBe("False False")
  expect(shown).toMatch(/1\. FAILED.*Click it/)
})

it("confirms a cell's tick only once its row is left", async () => {
  const { call, elements } = await show(grid(`<DataGridCheckBoxColumn Binding="{Binding Flag}" />`), "$rows.Flag")
  const tick = { kind: "click", element: elements.find(({ controlType }) => controlType === "CheckBox").elementId }
  const { shown } = await call("multi_action", { steps: [tick] })
  expect(await saved(), shown).toBe("False False")
  expect(shown).toMatch(/not confirmed.*until the row is left/)
})

it("goes on in a dialog that has no owner", async () => {
  const dialog = `$script:ask = [Windows.Window] @{ Title = 'Ask'; Width = 200; Height = 100 }
    $ask.Content = [Windows.Controls.Button] @{ Content = 'Submit' }
    $ask.Content.add_Click({ $it.Tag = 'submitted'; $ask.Close() }); $it.add_Click({ $ask.ShowDialog() })`
  const { call } = await show(`<Button Name="it" Content="New" />`, "$it.Tag", dialog.replaceAll("\n", ";"))
  const { shown } = await call("multi_action", {
    steps: [
      { kind: "click", element: "New" },
      { kind: "wait_for", element: "Submit" },
      { kind: "click", element: "Submit" },
    ],
  })
  expect(await saved(), shown).toBe("submitted")
})
