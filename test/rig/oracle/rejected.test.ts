// The ways in which an app rejects or changes a text when its field is left. A text is confirmed only if the app saved it.
import { readdirSync, readFileSync } from "node:fs"
import { mkdtempDisposable } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Effect, Layer, ManagedRuntime } from "effect"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { WindowsDriver } from "../../../src/layers/desktop/DesktopLive.ts"
import { EngineLive } from "../../../src/layers/desktop/engine/EngineLive.ts"
import { SshTransportLive } from "../../../src/layers/desktop/SshTransportLive.ts"
import { ViminaLive } from "../../../src/layers/vimina/ViminaLive.ts"
import { Driver } from "../../../src/services/desktop/Driver.ts"
import { drive } from "../../desktop/driver.ts"
import { coreServices, scratchFolder } from "../../support/core.ts"
import { clientOf } from "../../vimina/support/harness.ts"
import { launchScript } from "../desktop/apps/desk.ts"
import { commandLine } from "../support/commandLine.ts"
import { launchSample, useRig } from "../support/index.ts"
import { personAt } from "./person.ts"

const type = (text: string, target: object = { automationId: "it" }) => ({
  kind: "type",
  ...target,
  text,
  mode: "replace",
})
const note = type("hi", { automationId: "note" })
const save = { kind: "click", name: "Save", controlType: "Button" }
const keep = { kind: "click", name: "Keep", controlType: "Button" }
const tab = { kind: "key", keys: "Tab" }
const enter = { kind: "key", keys: "Enter" }
const inEditor = (cell: object, text: string) => [
  { kind: "click", ...cell },
  { kind: "key", keys: "F2" },
  type(text, {}),
]

interface Case {
  readonly scene: string
  /** Run in the app once the scene is there. */
  readonly then?: string
  readonly isCovered?: true
  /** The first `type` of the first call types the text. */
  readonly calls: ReadonlyArray<ReadonlyArray<object>>
  /** What the last call must say. Absent where the text must be confirmed. */
  readonly says?: string
  /** What Save found, or null if it never ran. */
  readonly saved: string | null
  /** The most requests that the last call may make. */
  readonly costs?: number
}

const opened = new AsyncDisposableStack()
const apps = {}
const requests: Array<string> = []
let cover, desktop

// Each case has an engine of its own, which remembers no other's fields. The apps and the connection are shared.
beforeAll(async () => {
  const { config } = await useRig()
  const home = opened.use(await mkdtempDisposable(join(tmpdir(), "farhand-test-"))).path
  const services = Layer.provideMerge(SshTransportLive, coreServices({ config, home }).layer)
  const runtime = opened.adopt(ManagedRuntime.make(Layer.provide(WindowsDriver, services)), (made) => made.dispose())
  const driver = await runtime.runPromise(Driver)
  const request = (host, op, ...rest) => (requests.push(op), driver.request(host, op, ...rest))
  desktop = Layer.provide(EngineLive, Layer.succeed(Driver, { ...driver, request }))
  const stages = Object.entries({ "wpf.ps1": "$window.Title", "winForms.ps1": "$form.Text" }).map(
    async ([stage, title]) => {
      const app = opened.use(await launchScript(join(import.meta.dirname, stage)))
      await app.run(`${title} = '${stage}'`)
      apps[stage] = { app, person: opened.use(await personAt(app)) }
    },
  )
  const connected = runtime.runPromise(
    Effect.flatMap(driver.resolve({}), (host) => driver.request(host, "pointer", {})),
  )
  cover = opened.use(await launchSample({ x: 60, y: 40 }))
  await Promise.all([...stages, connected])
})
afterAll(() => opened.disposeAsync())

const show = async (stage: string, value: string, { scene, then = "" }: Pick<Case, "scene" | "then">) => {
  const { app, person } = apps[stage]
  await person.turnTo(app)
  await app.run(`Show-Scene '${scene.replaceAll("'", "''")}' '' '${value}'; ${then}`)
  return { app, person }
}

const check = (stage: string, value: string, cases: Record<string, Case>) =>
  describe(stage, () => {
    it.each(Object.entries(cases))("%s", async (_, { isCovered, calls, says, saved, costs, ...scene }) => {
      const { call } = drive(desktop)
      const { app, person } = await show(stage, value, scene)
      if (isCovered) await person.turnTo(cover)
      let shown = ""
      for (const steps of calls) {
        const { basedOn } = await call("screen_read", { window: app.windowId })
        requests.length = 0
        shown = (await call("multi_action", { basedOn, steps })).shown
      }
      if (shown.includes("with a dialog")) await person.press("Enter")
      expect((await app.state()).outcome.saved, shown).toBe(saved)
      if (says) expect(shown).toContain(says)
      else expect(shown).not.toContain("FAILED")
      if (costs) expect(requests.length, requests.join()).toBeLessThanOrEqual(costs)
      if (calls.length > 1) return
      const step = calls[0].findIndex(({ kind }) => kind === "type" || kind === "invoke") + 1
      const typing = new RegExp(`^\\W*(\\d+, )*${step}\\b.*`, "m").exec(shown)![0]
      expect(/(?<!not )confirmed/.test(typing), shown).toBe(says === undefined)
    })
  })

const bound = (more = "") => `<TextBox Name="it" Text="{Binding Number${more}}" />`
const wpfGrid = `<DataGrid Name="it" ItemsSource="{Binding DataView}" AutoGenerateColumns="False" CanUserAddRows="False">
  <DataGrid.Columns><DataGridTextColumn Header="Count" Binding="{Binding Number}" /></DataGrid.Columns></DataGrid>`
/** As an OK button does, it leaves nothing to look at. */
const closes = "$save.add_Click({ $window.Content = $null })"

check("wpf.ps1", "$record.Number", {
  "a good text, then OK": { scene: bound(", StringFormat=F2"), then: closes, calls: [[type("7"), save]], saved: "7" },
  "a bad text, then OK": { scene: bound(), then: closes, calls: [[type("x"), save]], says: "red mark", saved: null },
  "a bad text, another field, then OK": {
    scene: bound(),
    calls: [[type("x"), note, save]],
    says: "red mark",
    saved: null,
  },
  "a bad text, and OK in the next call": {
    scene: bound(),
    calls: [[type("x")], [save]],
    says: "red mark",
    saved: null,
  },
  "a bad text that the app marks with a badge": {
    scene: `<TextBox Name="it" Text="{Binding Number}" Margin="0,8,40,8" Height="24"><Validation.ErrorTemplate><ControlTemplate>
      <DockPanel><Grid DockPanel.Dock="Right" Margin="2,0,0,0"><Ellipse Width="22" Height="22" Fill="Red" />
      <TextBlock Text="!" Foreground="White" FontSize="16" HorizontalAlignment="Center" VerticalAlignment="Center" /></Grid>
      <AdornedElementPlaceholder /></DockPanel></ControlTemplate></Validation.ErrorTemplate></TextBox>`,
    calls: [[type("x"), save]],
    says: "red mark",
    saved: null,
  },
  "OK once more": { scene: bound(), calls: [[type("x"), save], [save]], saved: "10" },
  "a bad text corrected": {
    scene: bound(),
    calls: [
      [type("x"), save],
      [type("8"), save],
    ],
    saved: "8",
  },
  "Enter on a default button that closes": {
    scene: bound(),
    then: `$save.IsDefault = $true; ${closes}`,
    calls: [[type("7"), enter]],
    says: "check what the app kept",
    saved: "10",
  },
  "Enter on a default button": {
    scene: bound(),
    then: "$save.IsDefault = $true",
    calls: [[type("7"), enter]],
    says: "the focus stayed",
    saved: "10",
  },
  "a toolbar's button": {
    scene: `${bound()}<ToolBar><Button Name="keep" Content="Keep" /></ToolBar>`,
    then: "$keep.add_Click({ Save-Outcome })",
    calls: [[type("7"), { kind: "click", name: "Keep", controlType: "Button" }]],
    says: "the focus stayed",
    saved: "10",
  },
  "a toolbar's button that leaves nothing to look at": {
    scene: `${bound()}<ToolBar><Button Name="keep" Content="Keep" /></ToolBar>`,
    then: "$keep.add_Click({ Save-Outcome; $window.Content = $null })",
    calls: [[type("7"), keep]],
    says: "check what the app kept",
    saved: "10",
  },
  "a menu's entry": {
    scene: `${bound()}<Menu><MenuItem Header="File"><MenuItem Name="keep" Header="Keep" /></MenuItem></Menu>`,
    then: "$keep.add_Click({ Save-Outcome })",
    calls: [[type("7"), { kind: "click", name: "File" }, { kind: "click", name: "Keep" }]],
    says: "the focus stayed",
    saved: "10",
  },
  IDataErrorInfo: {
    scene: bound(", ValidatesOnDataErrors=True"),
    then: "$rows.Table.add_ColumnChanged({ $_.Row.SetColumnError('Number', 'Too many') })",
    calls: [[type("500"), save]],
    says: "red mark",
    saved: null,
  },
  "a good text in a cell's editor, then Enter": {
    scene: wpfGrid,
    calls: [[...inEditor({ name: "10" }, "7"), enter, save]],
    saved: "7",
  },
  "a grid's cell": { scene: wpfGrid, calls: [[type("x", { name: "10" }), save]], says: "red mark", saved: null },
})

const row = (commands: string, more = "") => ({
  scene: commands + wpfGrid.replace("</DataGrid.Columns>", `<DataGridTextColumn Binding="{Binding Text}" ${more} />$&`),
  then: "$keep.add_Click({ Save-Outcome })",
})
const byMenu = row(`<Menu><MenuItem Header="File"><MenuItem Name="keep" Header="Keep" /></MenuItem></Menu>`)
const fromMenu = [
  { kind: "click", name: "File" },
  { kind: "click", name: "Keep" },
]
const [first, last] = [type("7", { name: "10" }), type("7", { name: "20" })]
const missed = { says: "still being edited", saved: "10 20" }

// The current version is what a table writes to its file or its database.
check("wpf.ps1", `$rows.Table.Rows.ForEach({ $_.Item(1, [Data.DataRowVersion]::Current) })`, {
  "a cell, and nothing more": { ...byMenu, calls: [[first]], says: "until the row is left", saved: null },
  "a cell set by its pattern": {
    ...byMenu,
    calls: [[{ kind: "invoke", name: "10", pattern: "setValue", value: "7" }]],
    says: "until the row is left",
    saved: null,
  },
  "a cell, Tab, a menu": { ...byMenu, calls: [[first, tab, ...fromMenu]], ...missed },
  "two cells of a row, a menu, and Enter too late": {
    ...byMenu,
    calls: [[first, type("Pin", { name: "Bolt" }), ...fromMenu, enter]],
    ...missed,
  },
  "a cell, Tab, a toolbar": {
    ...row(`<ToolBar><Button Name="keep" Content="Keep" /></ToolBar>`),
    calls: [[first, tab, keep]],
    ...missed,
  },
  "a cell, and Tab to one that is read-only": {
    ...row(`<Button Name="keep" />`, `IsReadOnly="True"`),
    calls: [[first, tab]],
    says: "until the row is left",
    saved: null,
  },
  "a cell, Tab, a button": { ...byMenu, then: closes, calls: [[first, tab, save]], saved: "7 20" },
  "a cell, another row, a menu": {
    ...byMenu,
    calls: [[first, { kind: "click", name: "Nut" }, ...fromMenu]],
    saved: "7 20",
  },
  "a cell of the last row, Enter, a menu": { ...byMenu, calls: [[last, enter, ...fromMenu]], saved: "10 7" },
})

const field = "New-It TextBox; Set-Binding Text 10"
const provider = "$script:errors = [Windows.Forms.ErrorProvider]::new()"
const validating = (body: string) => `${field}; ${provider}; $it.add_Validating({ ${body} })`
const grid = `New-It DataGridView @{ AllowUserToAddRows = $false }; $it.Columns.Add('count', 'Count'); $it.Rows.Add('10')`

const cancels = validating("$_.Cancel = $it.Text -eq '500'")
const cell = { name: "Count Row 1, Not sorted." }
const marking = (what: string) =>
  `${grid}; $it.add_CellEndEdit({ $it.Rows[0].${what} = if ($it.Rows[0].Cells[0].Value -eq 'x') { 'No number' } })`
const propertyGrid =
  "New-It PropertyGrid @{ Height = 200; ToolbarVisible = $false; HelpVisible = $false; PropertySort = 'Alphabetical'; SelectedObject = [Windows.Forms.ColumnStyle]::new('Absolute', 5) }"
const savesWidth = "$script:value = { $it.SelectedObject.Width }"
const savesCell = "$script:value = { $it.Rows[0].Cells[0].Value }"

const table = {
  scene: `$script:people = [Data.DataTable]::new(); $null = $people.Columns.Add('Name'), $people.Columns.Add('Job'), $people.Rows.Add('Ann', 'Cook'); New-It DataGridView @{ DataSource = $people; Width = 380; Height = 120 }; (Add-Control ToolStrip @{ Dock = 'Bottom' }).Items.Add('Keep').add_Click({ Save-Outcome })`,
}
const newRow = type("Bo", { name: "Name Row 2, Not sorted." })

check("winForms.ps1", "$people.Rows.Name", {
  "a new row, Tab, a tool strip": { ...table, calls: [[newRow, tab, keep]], says: "still being edited", saved: "Ann" },
  "a new row, Enter, a tool strip": { ...table, calls: [[newRow, enter, keep]], saved: "Ann Bo" },
  "a new row, Tab, a button": { ...table, calls: [[newRow, tab, save]], saved: "Ann Bo" },
  "a new row and Enter behind another window": {
    ...table,
    isCovered: true,
    calls: [[newRow, enter, keep]],
    saved: "Ann Bo",
  },
})

check("winForms.ps1", "$record[0].Field", {
  "a good text between two fields with icons": {
    scene: `${validating("")}; $errors.SetError($note, 'Wrong'); $errors.SetError((Add-Control TextBox @{ Top = 95 }), 'Wrong')`,
    calls: [[type("7"), save]],
    saved: "7",
  },
  "an ErrorProvider, among other icons": {
    scene: `${validating("$errors.SetError($it, 'Too many')")}; $errors.SetError($note, 'Wrong')`,
    calls: [[type("500"), save]],
    says: "error icon",
    saved: null,
  },
  "an ErrorProvider at each key, on the left": {
    scene: `${field}; ${provider}; $it.Left = 40; $errors.SetIconAlignment($it, 'MiddleLeft'); $it.add_KeyPress({ $errors.SetError($it, 'No') })`,
    calls: [[type("500")]],
    says: "error icon",
    saved: null,
  },
  "an icon that the button sets": {
    scene: `${validating("")}; $save.add_Click({ $errors.SetError($it, 'Too many') })`,
    calls: [[type("500"), note, save]],
    says: "error icon",
    saved: "500",
  },
  "an old icon that the button clears": {
    scene: `${validating("")}; $errors.SetError($it, 'Needed'); $save.add_Click({ $errors.Clear() })`,
    calls: [[type("7"), save]],
    saved: "7",
  },
  "Validating, cancelled": { scene: cancels, calls: [[type("500"), save]], says: "the focus stayed", saved: null },
  "Validating, cancelled behind another window": {
    scene: cancels,
    isCovered: true,
    calls: [[type("500"), save]],
    says: "the focus stayed",
    saved: null,
  },
  "Validating, cancelled for the next field behind another window": {
    scene: cancels,
    isCovered: true,
    calls: [[type("500"), note]],
    says: "the focus stayed",
    saved: null,
  },
  "Validating, cancelled at a Tab behind another window": {
    scene: cancels,
    isCovered: true,
    calls: [[type("500"), { kind: "key", keys: "Tab" }]],
    says: "not in front",
    saved: null,
  },
  "Validating, cancelled at Enter": {
    scene: `${cancels}; $form.AcceptButton = $save`,
    calls: [[type("500"), enter]],
    says: "the focus stayed",
    saved: null,
  },
  "a good text behind another window": {
    scene: field,
    isCovered: true,
    calls: [[type("7"), save]],
    saved: "7",
    costs: 9,
  },
  "a good text and the next field behind another window": {
    scene: field,
    isCovered: true,
    calls: [[type("7"), note]],
    saved: null,
  },
  "a text alone": { scene: field, calls: [[type("7")]], saved: null, costs: 2 },
  "Enter on the default button": {
    scene: `${field}; $form.AcceptButton = $save`,
    calls: [[type("7"), enter]],
    // From outside, this is the same as the Enter that was cancelled.
    says: "the focus stayed",
    saved: "7",
  },
  "a tool strip's button": {
    scene: `${field}; (Add-Control ToolStrip).Items.Add('Keep').add_Click({ Save-Outcome })`,
    calls: [[type("7"), { kind: "click", name: "Keep" }]],
    says: "the focus stayed",
    saved: "10",
  },
  "a tool strip's button behind another window": {
    scene: `${field}; (Add-Control ToolStrip).Items.Add('Keep').add_Click({ Save-Outcome })`,
    isCovered: true,
    calls: [[type("7"), { kind: "click", name: "Keep" }]],
    says: "the focus stayed",
    saved: "10",
  },
  "a field that empties itself some time after its Enter": {
    scene: `New-It TextBox; $it.add_KeyDown({ if ($_.KeyCode -eq 'Enter') { $it.Tag = $it.Text } }); $it.add_Leave({ $it.Clear() })`,
    then: "$script:value = { $it.Tag }",
    calls: [[type("tea"), enter, note, save]],
    saved: "tea",
  },
  "a dialog that was open before the step": {
    scene: `${field}; (Add-Control ToolStrip).Items.Add('Export').add_Click({
      $box = [Windows.Forms.Form]::new(); $box.Controls.Add([Windows.Forms.TextBox] @{ Name = 'file' })
      $box.Controls.Add([Windows.Forms.Button] @{ Text = 'Write'; Top = 40; DialogResult = 'OK' }); $box.ShowDialog($form); Save-Outcome })`,
    calls: [
      [type("7")],
      [
        { kind: "click", name: "Export" },
        { kind: "wait_for", element: "Write" },
        type("a", { automationId: "file" }),
        { kind: "click", name: "Write" },
      ],
    ],
    saved: "10",
  },
  "a message box": {
    scene: validating("if (-not $it.Tag) { $it.Tag = 1; [Windows.Forms.MessageBox]::Show('Too many') }"),
    calls: [[type("500"), save]],
    says: "with a dialog",
    saved: null,
  },
  "a binding that cannot convert": { scene: field, calls: [[type("x"), save]], says: "then changed to", saved: null },
  "a NumericUpDown that clamps": {
    scene:
      "Add-Control Label @{ Text = 'Level'; Width = 60 }; New-It NumericUpDown @{ Left = 80 }; Set-Binding Value ([decimal] 7)",
    calls: [[type("500", { controlType: "Edit", name: "Level" }), save]],
    says: 'to "100"',
    saved: null,
  },
  "a MaskedTextBox that is no date": {
    scene: `New-It MaskedTextBox @{ Mask = '00/00/0000'; ValidatingType = [datetime] }; Set-Binding Text '01/01/2020'
      $it.add_TypeValidationCompleted({ $_.Cancel = -not $_.IsValidInput })`,
    calls: [[type("99999999"), save]],
    says: "the focus stayed",
    saved: null,
  },
  "a grid that cancels": {
    scene: `${grid}; $it.add_CellValidating({ $_.Cancel = $_.FormattedValue -eq 'x' })`,
    calls: [[type("x", cell), save]],
    says: "the focus stayed",
    saved: null,
  },
  "a grid's row error": {
    scene: marking("ErrorText"),
    then: savesCell,
    calls: [[type("x", cell), save]],
    says: "error icon",
    saved: null,
  },
  "a grid's cell error, at Enter": {
    scene: marking("Cells[0].ErrorText"),
    calls: [[type("x", cell), enter]],
    says: "error icon",
    saved: null,
  },
  "a grid's good text in red, under a row with an error": {
    scene: `${marking("ErrorText")}; $it.Rows.Insert(1, '20'); $it.Rows[1].ErrorText = 'Wrong'; $it.DefaultCellStyle.SelectionForeColor = $it.ForeColor = 'Red'; $it.DefaultCellStyle.SelectionBackColor = 'White'`,
    then: savesCell,
    calls: [[type("808", cell), save]],
    saved: "808",
  },
  "a good text in a cell's editor, then Enter": {
    scene: grid,
    then: savesCell,
    calls: [[...inEditor(cell, "7"), enter, save]],
    saved: "7",
  },
  "a good text in an editor that moves on to the next cell": {
    scene: `${grid}; $it.Rows.Add('20'); $it.EditMode = 'EditOnEnter'`,
    then: savesCell,
    calls: [[...inEditor(cell, "7"), enter, save]],
    saved: "7",
  },
  "a cell that drops its editor's text": {
    scene: `${grid}; $it.add_CellEndEdit({ $it.Rows[0].Cells[0].Value = '10' })`,
    calls: [[...inEditor(cell, "7"), save]],
    says: 'to "10"',
    saved: null,
  },
  "a good property, then Enter": {
    scene: propertyGrid,
    then: savesWidth,
    calls: [[type("12", { name: "Width" }), enter, save]],
    saved: "12",
  },
  "a good text in a property's editor, then another property": {
    scene: propertyGrid,
    then: savesWidth,
    calls: [
      [
        { kind: "click", name: "Width" },
        type("12", { name: "Width", controlType: "Edit" }),
        { kind: "click", name: "SizeType" },
        save,
      ],
    ],
    saved: "12",
  },
  "a property that is no number": {
    scene: propertyGrid,
    calls: [[type("x", { name: "Width" }), { kind: "key", keys: "Tab" }]],
    says: "with a dialog",
    saved: null,
  },
  "a grid's row error corrected": {
    scene: marking("ErrorText"),
    then: savesCell,
    calls: [
      [type("x", cell), save],
      [type("8", cell), save],
    ],
    saved: "8",
  },
})

it.for([
  ["wpf.ps1", "$record.Number", bound(), "red mark"],
  ["winForms.ps1", "$record[0].Field", field, 'to "10"'],
])("stops the button in the next `farhand call`, once, and keeps no text: %s", async ([stage, value, scene, says]) => {
  const home = scratchFolder()
  const farhand = await commandLine({ requireApproval: false, focusFallback: "allow" }, home)
  const { app } = await show(stage, value, { scene })
  const call = (tool: string, input: object) => farhand("call", tool, JSON.stringify(input))
  const kept = () => readdirSync(join(home, "fields")).map((name) => readFileSync(join(home, "fields", name), "utf8"))
  const { observationId } = await call("screen_read", { window: app.windowId })
  const basedOn = { observationId, windowId: app.windowId }
  const press = () => call("click", { basedOn, name: "Save", controlType: "Button" })

  await call("type", { basedOn, automationId: "it", text: "many more", mode: "replace" })
  expect(kept().join()).toContain('"automationId":"it"')
  expect(kept().join()).not.toMatch(/many more|"10"|checksum/)
  expect(JSON.stringify(await press())).toContain(JSON.stringify(says).slice(1, -1))
  expect((await app.state()).outcome.saved).toBe(null)
  await press()
  expect((await app.state()).outcome.saved).toBe("10")
})

describe("Vimina's single steps", () => {
  const typed = async (stage: string, value: string, scene: string, text: string) => {
    const { app } = await show(stage, value, { scene, then: "$it.Focus(); $it.SelectAll()" })
    const client = clientOf(
      Layer.provide(ViminaLive, desktop),
      coreServices({ config: { vimina: { engine: "builtin" } } }),
    )
    await client.call("scan", { title: stage })
    await client.call("input", { text })
    return { ...client, saved: async () => (await app.state()).outcome.saved }
  }
  const label = { label: "Save" }

  it.for([
    ["wpf.ps1", "$record.Number", bound(), "red mark"],
    ["winForms.ps1", "$record[0].Field", field, "then changed to"],
    [
      "winForms.ps1",
      "$it.Rows[0].Cells[0].Value",
      `${marking("ErrorText")}; $it.EditMode = 'EditOnEnter'`,
      "error icon",
    ],
  ])("stop the button after a bad text: %s, %s", async ([stage, value, scene, says]) => {
    const { failure, saved } = await typed(stage, value, scene, "x")
    expect(await failure("clickLabel", label)).toMatchObject({
      code: "NOT_APPLIED",
      message: expect.stringContaining(says),
    })
    expect(await saved()).toBe(null)
  })

  it("press it after a good one", async () => {
    const { call, saved } = await typed("wpf.ps1", "$record.Number", bound(), "7")
    expect((await call("clickLabel", label)).text).not.toContain("Note")
    expect(await saved()).toBe("7")
  })

  it("tell of a mark at Tab", async () => {
    const { call } = await typed("wpf.ps1", "$record.Number", bound(), "x")
    expect((await call("key", { keys: "Tab" })).text).toContain("red mark")
  })
})
