// Every control of the Windows Forms toolbox that takes input.
import { click, compareWithPerson, inOne, type Job, press, type, typeOn } from "./oracle.ts"

const it = { automationId: "it" }
const edit = (name) => ({ name, controlType: "Edit" })
const FIELD = "Field Row 1, Not sorted."
const bound = "$record[0].Field"
const colours = "$it.Items.AddRange(@('Red', 'Green', 'Blue'))"
const row = (index) => `$it.GetItemRectangle(${index})`
const dropped = (index, box = "$it") => `20, (${box}.Bottom - $it.Top + ${index + 0.5} * ${box}.ItemHeight)`
const cell = (column) => `$it.GetCellDisplayRectangle(${column}, 0, $true)`
const labelled = (text) => `Add-Control Label @{ Text = '${text}'; Top = 70; Width = 60 }`

const toggle = (name) => ({ tools: [{ kind: "invoke", name, pattern: "toggle" }] })
const pointIn = (elements, right, down) => {
  const { x, y } = elements.find(({ automationId }) => automationId === "it").rect
  return { kind: "click", x: x + right, y: y + down }
}

const field = (scene: string, text: string, ends: Job["ends"], events = ""): Job => ({
  scene,
  events: `Validated ${events}`,
  steps: [type(it, text)],
  ends,
  quiet: true,
})

const listView = (more = "") =>
  `New-It ListView @{ View = 'Details'; ${more} }; $it.Columns.Add('Colour', 150); 'Red', 'Green' | % { $it.Items.Add($_) }`
const tree = (more = "") =>
  `New-It TreeView @{ ${more} }; $it.Nodes.Add('Europe').Nodes.Add('Norway'); $it.Nodes.Add('Asia')`
const grid = (column: string, start: string, more = "") => `
  New-It DataGridView @{ AllowUserToAddRows = $false; RowHeadersVisible = $false }
  $it.Columns.Add('item', 'Item'); $it.Columns.Add([Windows.Forms.DataGridView${column}Column] @{ HeaderText = 'Field' })
  ${more}; $it.Rows.Add('Bolt', ${start})`
const strip = (kind: string, item: string) =>
  `New-It ${kind}; $script:item = [Windows.Forms.ToolStrip${item}; $it.Items.Add($item)`
const picker = (format: string) =>
  `New-It DateTimePicker @{ Format = 'Custom'; CustomFormat = '${format}' }; Set-Binding Value ([datetime] '2024-03-05 08:15')`

compareWithPerson("winForms.ps1", {
  Button: {
    scene: "New-It Button @{ Text = 'Go' }; $it.add_Click({ $it.Text = 'Gone' })",
    events: "Enter Click",
    steps: [click("Go")],
    ends: ["$it.Text", "Gone"],
    quiet: true,
  },
  "Button, with mouse handlers": {
    scene: "New-It Button @{ Text = 'Go' }; $it.add_MouseClick({ $it.Text = 'Gone' })",
    events: "MouseDown Click MouseUp",
    steps: [click("Go")],
    whenCovered: "$note.Validated Click Save => Go",
    ends: ["$it.Text", "Gone"],
  },
  "Button, scrolled out of its panel": {
    scene: `$script:panel = Add-Control Panel @{ AutoScroll = $true }; Add-Control TextBox @{ Top = 0; Width = 50 } $panel
      New-It Button @{ Text = 'Go'; Top = 400; Width = 80 } $panel; $it.add_Click({ $it.Text = 'Gone' })`,
    events: "Click",
    steps: [inOne(click("Go"), press("Tab"), press("Tab"), press("Tab"), click("Go"))],
    ends: ["$it.Text", "Gone"],
    quiet: true,
  },
  "Button, half under another control": {
    scene: `(Add-Control Button @{ Text = 'Over'; Left = 60 }).add_Click({ $it.Text = 'Wrong' })
      New-It Button @{ Text = 'Go' }; $it.add_Click({ $it.Text = 'Gone' })`,
    steps: [click("Go", "10, 10")],
    ends: ["$it.Text", "Gone"],
  },
  "Label, half under another control": {
    scene: `(Add-Control Button @{ Text = 'Over'; Left = 60 }).add_Click({ $it.Text = 'Wrong' })
      New-It Label @{ Text = 'Go' }; $it.add_Click({ $it.Text = 'Gone' })`,
    steps: [click("Go", "10, 10")],
    ends: ["$it.Text", "Gone"],
  },
  CheckBox: {
    scene: "New-It CheckBox @{ Text = 'Gift' }; Set-Binding Checked $false",
    events: "Click CheckedChanged Validated",
    steps: [click("Gift")],
    ends: [bound, "True"],
    quiet: true,
  },
  RadioButton: {
    scene:
      "Add-Control RadioButton @{ Text = 'Post'; Top = 100; Checked = $true }; New-It RadioButton @{ Text = 'Courier' }",
    events: "Click CheckedChanged Validated",
    steps: [click("Courier")],
    ends: ["$it.Checked", "True"],
    quiet: true,
  },
  LinkLabel: {
    scene: "New-It LinkLabel @{ Text = 'Terms' }; $it.add_LinkClicked({ $it.LinkVisited = $true })",
    events: "LinkClicked",
    steps: [click({ name: "Terms", controlType: "Hyperlink" }, "12, 6")],
    ends: ["$it.LinkVisited", "True"],
  },
  PictureBox: {
    scene: "New-It PictureBox; $it.add_Click({ $it.Tag = 'seen' })",
    events: "MouseDown Click MouseUp",
    steps: [click(it)],
    ends: ["$it.Tag", "seen"],
  },

  "TextBox, bound": field("New-It TextBox; Set-Binding Text 10", "99", [bound, "99"]),
  "TextBox, upper case": field("New-It TextBox @{ CharacterCasing = 'Upper' }", "ab1", ["$it.Text", "AB1"]),
  "TextBox, reformatted when left": field(
    "New-It TextBox; $it.add_Leave({ $it.Text = '{0:F2}' -f [double] $it.Text })",
    "7.5",
    ["$it.Text", "7.50"],
  ),
  "TextBox, key filter": field(
    "New-It TextBox; $it.add_KeyPress({ $_.Handled = $_.KeyChar -notmatch '\\d'; $it.Tag += $_.KeyChar -replace '\\D' })",
    "42",
    ["$it.Text, $it.Tag", "42 42"],
  ),
  "TextBox, key filter by key code": field(
    "New-It TextBox; $it.add_KeyDown({ $_.SuppressKeyPress = -not $_.Control -and $_.KeyCode -notmatch '^D\\d' })",
    "42",
    ["$it.Text", "42"],
  ),
  "TextBox, password": field("New-It TextBox @{ UseSystemPasswordChar = $true }; Set-Binding Text old", "Pa5s", [
    bound,
    "Pa5s",
  ]),
  "TextBox, several lines": field(
    "New-It TextBox @{ Multiline = $true; Height = 60 }; Set-Binding Text old; $it.add_KeyUp({ $it.Tag = $it.Lines[-1] })",
    "one\ntwo",
    [`${bound}, $it.Tag`, "one\r\ntwo two"],
  ),
  "TextBox, copied into by chords": {
    scene: "New-It TextBox @{ Text = 'bolt' }",
    events: "Validated",
    steps: [click(it), ...["Ctrl+A", "Ctrl+C", "Shift+Tab", "Shift+Tab", "Ctrl+V"].map(press)],
    ends: ["$note.Text", "bolt"],
    asks: true,
  },
  MaskedTextBox: field(
    "New-It MaskedTextBox @{ Mask = '(000) 000-0000' }; Set-Binding Text '1112223333'",
    "5551234567",
    [bound, "(555) 123-4567"],
  ),
  RichTextBox: field("New-It RichTextBox; Set-Binding Text old", "new", [bound, "new"]),
  "NumericUpDown, typed": {
    ...field(
      `${labelled("Level")}; New-It NumericUpDown @{ Left = 80 }; Set-Binding Value ([decimal] 7)`,
      "",
      [bound, "45"],
      "ValueChanged",
    ),
    steps: [inOne(type(edit("Level"), "45"), click(it, "$it", { count: 2 }), typeOn("45"))],
  },
  "NumericUpDown, by its arrow": {
    scene: "New-It NumericUpDown; Set-Binding Value ([decimal] 7)",
    events: "ValueChanged Validated",
    steps: [click("Up", "($it.Width - 8), 4")],
    ends: [bound, "8"],
  },
  DomainUpDown: {
    scene: `${labelled("Colour")}; New-It DomainUpDown @{ Left = 80 }; ${colours}; $it.SelectedIndex = 0`,
    events: "Validated",
    steps: [click(edit("Colour")), press("Down")],
    ends: ["$it.SelectedItem", "Green"],
  },
  "DateTimePicker, date": {
    scene: picker("MM/dd/yyyy"),
    events: "Validated",
    steps: [
      inOne(
        type(it, "11/23/2025"),
        click(it, "8, 10"),
        typeOn("11"),
        press("Right"),
        typeOn("23"),
        press("Right"),
        typeOn("2025"),
      ),
    ],
    ends: [`${bound}.ToString('s')`, "2025-11-23T08:15:00"],
  },
  "DateTimePicker, time by the arrow keys": {
    scene: `${picker("HH:mm")}; $it.ShowUpDown = $true`,
    events: "ValueChanged Validated",
    steps: [inOne({ tools: [(all) => pointIn(all, 8, 10)] }, click(it, "8, 10")), press("Right"), press("Up")],
    ends: [`${bound}.ToString('s')`, "2024-03-05T08:16:00"],
  },
  MonthCalendar: {
    scene: "New-It MonthCalendar; $it.SetDate('2024-03-05')",
    events: "DateSelected",
    steps: [inOne({ tools: [(all) => pointIn(all, 80, 90)] }, click(it, "80, 90"))],
    ends: ["$it.SelectionStart.Day -ne 5", "True"],
  },

  "ComboBox, a row clicked": {
    scene: `New-It ComboBox @{ DropDownStyle = 'DropDownList' }; ${colours}; Set-Binding SelectedIndex 0`,
    events: "SelectionChangeCommitted SelectedIndexChanged Validated",
    steps: [inOne(click("Green"), click(it), click(it, dropped(1)))],
    ends: [bound, "1"],
    quiet: true,
  },
  "ComboBox, opened, filled and clicked": {
    scene: `New-It ComboBox @{ DropDownStyle = 'DropDownList' }; $it.add_DropDown({ ${colours} })`,
    events: "DropDown SelectionChangeCommitted SelectedIndexChanged DropDownClosed Validated",
    steps: [click(it), click("Green", dropped(1))],
    ends: ["$it.Text", "Green"],
  },
  "ComboBox, a choice typed": {
    scene: `New-It ComboBox @{ DropDownStyle = 'DropDownList' }; ${colours}; Set-Binding SelectedIndex 0`,
    events: "SelectionChangeCommitted SelectedIndexChanged Validated",
    steps: [inOne(type(it, "Blue"), click(it), click(it, dropped(2)))],
    ends: [bound, "2"],
    quiet: true,
  },
  "ComboBox, editable": field(
    `New-It ComboBox; ${colours}; Set-Binding Text Red; $it.add_KeyPress({ $it.Tag += $_.KeyChar -replace '\\W' })`,
    "Teal",
    [`${bound}, $it.Tag`, "Teal Teal"],
  ),
  ListBox: {
    scene: `New-It ListBox; ${colours}`,
    events: "Click SelectedIndexChanged DoubleClick Validated",
    steps: [click("Green", row(1)), click("Blue", row(2), { count: 2 })],
    ends: ["$it.SelectedItem", "Blue"],
  },
  "ListBox, several rows": {
    scene: `New-It ListBox @{ SelectionMode = 'MultiExtended' }; ${colours}`,
    events: "SelectedIndexChanged Validated",
    steps: [
      inOne(click({ name: "Red", selectionMode: "select" }), click(it, row(0))),
      inOne(click({ name: "Blue", selectionMode: "add" }), click(it, row(2), { held: ["Ctrl"] })),
    ],
    ends: ["$it.SelectedItems", "Red Blue"],
    quiet: true,
  },
  CheckedListBox: {
    scene: `New-It CheckedListBox @{ CheckOnClick = $true }; ${colours}`,
    events: "ItemCheck SelectedIndexChanged Validated",
    steps: [click("Green", row(1))],
    ends: ["$it.CheckedItems", "Green"],
  },
  "CheckedListBox, toggled": {
    scene: `New-It CheckedListBox; ${colours}`,
    events: "ItemCheck Validated",
    steps: [inOne(toggle("Green"), click(it, row(1)), press("Space"))],
    ends: ["$it.CheckedItems", "Green"],
    quiet: true,
  },
  "ListBox, a row dragged onto another": {
    scene: `New-It ListBox @{ AllowDrop = $true }; $it.Items.AddRange(('Red', 'Green', 'Blue'))
      $it.add_MouseDown({ $it.DoDragDrop($it.SelectedItem, 'Move') }); $it.add_DragOver({ $_.Effect = 'Move' })
      $it.add_DragDrop({ $it.Tag = $_.Data.GetData([string]), $it.IndexFromPoint($it.PointToClient([Drawing.Point]::new($_.X, $_.Y))) })`,
    steps: [
      {
        tools: [{ kind: "move", name: "Blue", drag: { toElement: "Red" } }],
        person: (person) => person.drag("15, ($it.GetItemRectangle(2).Y + 5)", "15, 5"),
      },
    ],
    ends: ["$it.Tag", "Blue 0"],
    asks: true,
  },
  ListView: {
    scene: listView(),
    events: "Click ItemActivate ColumnClick Validated",
    steps: [click("Green", "15, ($it.Items[1].Bounds.Y + 5)", { count: 2 }), click("Colour", "40, 8")],
    ends: ["$it.SelectedItems.Text", "Green"],
  },
  "ListView, a far row of a virtual one": {
    scene: `New-It ListView @{ View = 'Details'; VirtualMode = $true }; $it.Columns.Add('Row', 150)
      $it.add_RetrieveVirtualItem({ $_.Item = [Windows.Forms.ListViewItem] "Row $($_.ItemIndex)" }); $it.VirtualListSize = 80
      $it.Items[0].Focused = $true`,
    events: "Click Validated",
    steps: [click("Row 70", "& { $it.EnsureVisible(70); 15, ($it.GetItemRect(70).Y + 5) }")],
    ends: ["$it.SelectedIndices", "70"],
  },
  "ListView, toggled": {
    scene: listView("CheckBoxes = $true"),
    events: "ItemCheck Validated",
    steps: [inOne(toggle("Green"), click(it, "8, ($it.Items[1].Bounds.Y + 7)"))],
    ends: ["$it.CheckedItems.Text", "Green"],
    quiet: true,
  },
  TreeView: {
    scene: tree(),
    events: "AfterExpand NodeMouseClick Validated",
    steps: [click("Europe", "$it.Nodes[0].Bounds", { count: 2 }), click("Norway", "$it.Nodes[0].Nodes[0].Bounds")],
    ends: ["$it.SelectedNode.Text", "Norway"],
  },
  "TreeView, toggled": {
    scene: tree("CheckBoxes = $true"),
    events: "AfterCheck Validated",
    steps: [inOne(toggle("Asia"), click(it, "$it.Nodes[1].Bounds"), press("Space"))],
    ends: ["$it.Nodes.Checked", "False True"],
    quiet: true,
  },
  TabControl: {
    scene: "New-It TabControl; $it.TabPages.Add('General'); $it.TabPages.Add('Advanced')",
    events: "Selecting SelectedIndexChanged Click",
    steps: [click({ name: "Advanced", controlType: "TabItem" }, "$it.GetTabRect(1)")],
    ends: ["$it.SelectedTab.Text", "Advanced"],
  },
  TrackBar: {
    scene: "New-It TrackBar; Set-Binding Value 0",
    events: "Scroll ValueChanged Validated",
    steps: [inOne({ tools: [{ kind: "invoke", ...it, pattern: "setRangeValue", value: 5 }] }, click(it, "200, 10"))],
    ends: [bound, "5"],
    quiet: true,
  },
  HScrollBar: {
    scene: "New-It HScrollBar",
    events: "Scroll ValueChanged",
    steps: [click(it)],
    ends: ["$it.Value", "10"],
  },
  SplitContainer: {
    scene: "New-It SplitContainer; $it.SplitterDistance = 80",
    events: "SplitterMoved",
    steps: [
      {
        tools: [
          (all) => ({
            ...pointIn(all, 82, 40),
            kind: "move",
            drag: { toX: pointIn(all, 152, 40).x, toY: pointIn(all, 152, 40).y },
          }),
        ],
        person: (person) => person.drag("82, 40", "152, 40"),
      },
    ],
    ends: ["$it.SplitterDistance", "150"],
  },

  "DataGridView, a cell typed into": {
    scene: grid("TextBox", "'2'"),
    events: "CellBeginEdit CellValueChanged CellEndEdit",
    steps: [inOne(type(FIELD, "75"), click(it, cell(1)), typeOn("75"))],
    ends: ["$it[1, 0].Value", "75"],
  },
  "DataGridView, a cell emptied": {
    scene: grid("TextBox", "'2'", "$it.SelectionMode = 'FullRowSelect'"),
    events: "CellValueChanged UserDeletedRow",
    steps: [inOne(type(FIELD, ""), click(it, cell(1)), press("F2"), press("Backspace"))],
    ends: ["$it.Rows.Count, $it[1, 0].Value.Length", "1 0"],
  },
  "DataGridView, cells by Tab": {
    scene: grid("TextBox", "'2'"),
    events: "CellClick CellValueChanged",
    steps: [click(FIELD, cell(1)), typeOn("7"), press("Shift+Tab"), typeOn("Nut")],
    ends: ["$it.Rows[0].Cells.Value", "Nut 7"],
  },
  "DataGridView, a cell out of sight": {
    scene: `${grid("TextBox", "'2'")}; $it.Rows.Add(20)`,
    events: "CellValueChanged",
    steps: [
      inOne(
        type("Field Row 18, Not sorted.", "75"),
        click(it, "& { $it.FirstDisplayedScrollingRowIndex = 15; $it.GetCellDisplayRectangle(1, 17, $true) }"),
        typeOn("75"),
      ),
    ],
    ends: ["$it[1, 0].Value, $it[1, 17].Value", "2 75"],
  },
  "DataGridView, a choice": {
    scene: grid("ComboBox", "'Red'", "$it.Columns[1].Items.AddRange('Red', 'Green')"),
    events: "CellValueChanged",
    steps: [click("Field Row 1", cell(1)), press("F2"), press("Down")],
    ends: ["$it[1, 0].Value", "Green"],
  },
  "DataGridView, a choice typed": {
    scene: grid("ComboBox", "'Red'", "$it.Columns[1].Items.AddRange('Red', 'Green')"),
    events: "CellValueChanged",
    steps: [inOne(type({ name: "Field Row 1" }, "Green"), click("Field Row 1", cell(1)), press("F2"), press("Down"))],
    ends: ["$it[1, 0].Value", "Green"],
  },
  "DataGridView, a tick": {
    scene: grid("CheckBox", "$false"),
    events: "CellContentClick CellValueChanged",
    steps: [click("Field Row 1", cell(1))],
    ends: ["$it[1, 0].Value", "True"],
  },
  "DataGridView, a button": {
    scene: grid("Button", "'Open'", "$it.add_CellContentClick({ $it.Tag = $_.ColumnIndex })"),
    events: "CellClick CellContentClick",
    steps: [click("Field Row 1", cell(1))],
    ends: ["$it.Tag", "1"],
  },
  PropertyGrid: {
    scene:
      "New-It PropertyGrid @{ Height = 200; ToolbarVisible = $false; HelpVisible = $false; PropertySort = 'Alphabetical'; SelectedObject = [Windows.Forms.ColumnStyle]::new('Absolute', 5) }",
    events: "PropertyValueChanged",
    steps: [inOne(type("Width", "12"), click(it, "40, 26"), typeOn("12"))],
    ends: ["$it.SelectedObject.Width", "12"],
  },

  MenuStrip: {
    scene: `${strip("MenuStrip", "MenuItem] 'View'")}; $script:wrap = $item.DropDownItems.Add('Wrap'); $wrap.CheckOnClick = $true`,
    events: "$item.DropDownOpening $wrap.Click",
    steps: [click("View", "$item"), click("Wrap", "$wrap")],
    ends: ["$wrap.Checked", "True"],
  },
  "MenuStrip, by its shortcut and by Alt": {
    scene: `${strip("MenuStrip", "MenuItem] '&File'")}; $script:keep = $item.DropDownItems.Add('&Keep'); $keep.ShortcutKeys = 'Control, S'
      $keep.add_Click({ $it.Tag += 1 })`,
    steps: [press("Ctrl+S"), press("Alt+F"), press("Enter")],
    ends: ["$it.Tag", "2"],
    asks: true,
  },
  ContextMenuStrip: {
    scene: `New-It Label @{ Text = 'Photo'; ContextMenuStrip = [Windows.Forms.ContextMenuStrip]::new() }
      $script:item = $it.ContextMenuStrip.Items.Add('Rotate'); $item.add_Click({ $it.Tag = $item.Owner.SourceControl.Text })`,
    events: "$it.ContextMenuStrip.Opening $item.Click",
    steps: [click("Photo", "$it", { button: "right" }), click("Rotate", "$item")],
    ends: ["$it.Tag", "Photo"],
  },
  "ToolStrip, a button": {
    scene: strip("ToolStrip", "Button] @{ Text = 'Bold'; CheckOnClick = $true }"),
    events: "$item.Click",
    steps: [click("Bold", "$item")],
    ends: ["$item.Checked", "True"],
  },
  "ToolStrip, a field": {
    scene: strip("ToolStrip", "TextBox] @{ AccessibleName = 'Find' }"),
    events: "$item.Validated",
    steps: [type("Find", "bolt", "$item")],
    ends: ["$item.Text", "bolt"],
  },
  "StatusStrip, a split button": {
    scene: `${strip("StatusStrip", "SplitButton] 'Zoom'")}; $item.add_ButtonClick({ $it.Tag = 'zoomed' })`,
    events: "$item.ButtonClick $item.DropDownOpening",
    steps: [click("Zoom", "$item")],
    ends: ["$it.Tag", "zoomed"],
  },
  BindingNavigator: {
    scene: `New-It BindingNavigator; $it.AddStandardItems(); $it.BindingSource = [Windows.Forms.BindingSource]::new([int[]] (1, 2, 3), '')`,
    steps: [click("Move next", "$it.MoveNextItem")],
    ends: ["$it.BindingSource.Position", "1"],
  },
})
