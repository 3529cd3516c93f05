// The ways in which an app rejects or changes a text when its field is left. A text is confirmed only if the app saved it.
import { join } from "node:path"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { DesktopLive } from "../../../src/layers/desktop/DesktopLive.ts"
import { drive } from "../../desktop/driver.ts"
import { launchScript } from "../desktop/apps/desk.ts"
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
const enter = { kind: "key", keys: "Enter" }

interface Case {
  readonly scene: string
  /** Run in the app once the scene is there. */
  readonly then?: string
  readonly isCovered?: true
  /** The first step of the first call types the text. */
  readonly calls: ReadonlyArray<ReadonlyArray<object>>
  /** What the last call must say. Absent where the text must be confirmed. */
  readonly says?: string
  /** What Save found, or null if it never ran. */
  readonly saved: string | null
}

const check = (stage: string, value: string, cases: Record<string, Case>) =>
  describe(stage, () => {
    const opened = new AsyncDisposableStack()
    let app, cover, person
    beforeAll(async () => {
      await useRig()
      app = opened.use(await launchScript(join(import.meta.dirname, stage)))
      cover = opened.use(await launchSample({ x: 60, y: 40 }))
      person = opened.use(await personAt(app))
    })
    afterAll(() => opened.disposeAsync())

    it.each(Object.entries(cases))("%s", async (_, { scene, then = "", isCovered, calls, says, saved }) => {
      const { call } = drive(DesktopLive, { config: (await useRig()).config })
      await person.turnTo(app)
      await app.run(`Show-Scene '${scene.replaceAll("'", "''")}' '' '${value}'; ${then}`)
      if (isCovered) await person.turnTo(cover)
      let shown = ""
      for (const steps of calls) {
        const { basedOn } = await call("screen_read", { window: app.windowId })
        shown = (await call("multi_action", { basedOn, steps })).shown
      }
      if (shown.includes("with a dialog")) await person.press("Enter")
      expect((await app.state()).outcome.saved, shown).toBe(saved)
      if (says) expect(shown).toContain(says)
      const typing = /^\W*1\b.*/m.exec(shown)![0]
      if (calls.length === 1) expect(/(?<!not )confirmed/.test(typing), shown).toBe(says === undefined)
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
  "a grid's cell": { scene: wpfGrid, calls: [[type("x", { name: "10" }), save]], says: "red mark", saved: null },
})

const field = "New-It TextBox; Set-Binding Text 10"
const provider = "$script:errors = [Windows.Forms.ErrorProvider]::new()"
const validating = (body: string) => `${field}; ${provider}; $it.add_Validating({ ${body} })`
const grid = `New-It DataGridView @{ AllowUserToAddRows = $false }; $it.Columns.Add('count', 'Count'); $it.Rows.Add('10')`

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
  "Validating, cancelled": {
    scene: validating("$_.Cancel = $it.Text -eq '500'"),
    calls: [[type("500"), save]],
    says: "the focus stayed",
    saved: null,
  },
  "a good text behind another window": { scene: field, isCovered: true, calls: [[type("7"), save]], saved: "7" },
  "Enter on the default button": {
    scene: `${field}; $form.AcceptButton = $save`,
    calls: [[type("7"), enter]],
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
  "a message box": {
    scene: validating("if (-not $it.Tag) { $it.Tag = 1; [Windows.Forms.MessageBox]::Show('Too many') }"),
    calls: [[type("500"), save]],
    says: "with a dialog",
    saved: null,
  },
  "a binding that cannot convert": { scene: field, calls: [[type("x"), save]], says: "the app changed", saved: null },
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
    calls: [[type("x", { name: "Count Row 1, Not sorted." }), save]],
    says: "the focus stayed",
    saved: null,
  },
})
