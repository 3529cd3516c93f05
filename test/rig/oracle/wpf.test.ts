// Every control of the WPF toolbox that takes input.
import { click, compareWithPerson, inOne, type Job, press, type, typeOn } from "./oracle.ts"

const it = { automationId: "it" }
const on = (text: string, how?: object) => click(text, `'${text}'`, how)
const colours = (item: string) => ["Red", "Green", "Blue"].map((name) => `<${item} Content="${name}" />`).join("")
const combo = (more: string) => `<ComboBox Name="it" ${more}>${colours("ComboBoxItem")}</ComboBox>`
const grid = (column: string) => `
  <DataGrid Name="it" ItemsSource="{Binding DataView}" AutoGenerateColumns="False" CanUserAddRows="False">
    <DataGrid.Columns><DataGridTextColumn Header="Item" Binding="{Binding Text}" />${column}</DataGrid.Columns>
  </DataGrid>`
const lastOf = (all, type: string) => all.findLast(({ controlType }) => controlType === type).elementId
const inLast = (kind: string, text: string) => ({
  tools: [(all) => ({ kind: "type", element: lastOf(all, kind), text })],
})
const lastTick = click(it, "$it.Columns[1].GetCellContent($rows[1])")
const MANY = `ItemsSource="{Binding Tag, RelativeSource={RelativeSource AncestorType=Window}}" Height="120"`
const farRow = (controlType: string) =>
  click({ name: "Row 1500", controlType }, "& { $it.ScrollIntoView('Row 1500'); 'Row 1500' }")
const field = (scene: string, text: string, ends: Job["ends"]): Job => ({
  scene,
  events: "LostFocus",
  steps: [type(it, text)],
  ends,
})

compareWithPerson("wpf.ps1", {
  Button: {
    scene: `<Button Name="it" Content="Go" />`,
    events: "PreviewMouseDown Click",
    steps: [on("Go")],
    ends: ["$handlers -contains 'Click'", "True"],
  },
  "Button, scrolled out of sight": {
    scene: `<ScrollViewer Height="80"><CheckBox Name="it" Content="Agree" Margin="0,400,0,0" /></ScrollViewer>`,
    events: "Click",
    steps: [inOne(on("Agree"), press("Tab"), press("Tab"), on("Agree"))],
    ends: ["$it.IsChecked", "True"],
  },
  "Button, scrolled out of sight and named by its caption": {
    scene: `<ScrollViewer Height="80"><Button Name="it" Margin="0,400,0,0"><Grid><TextBlock Text="Rent" /></Grid></Button></ScrollViewer>`,
    events: "Click",
    steps: [inOne(on("Rent"), press("Tab"), press("Tab"), on("Rent"))],
    ends: ["$handlers -contains 'Click'", "True"],
  },
  "Button, half under another control": {
    scene: `<Grid><ToggleButton Name="it"><TextBlock Text="Go" Margin="0,0,340,0" /></ToggleButton>
      <ToggleButton Name="over" Content="Over" Margin="90,0,0,0" /></Grid>`,
    steps: [click(it, "'Go'")],
    ends: ["$it.IsChecked, $over.IsChecked", "True False"],
  },
  CheckBox: {
    scene: `<CheckBox Name="it" Content="Gift" IsChecked="{Binding Flag}" />`,
    events: "Checked Click",
    steps: [on("Gift")],
    ends: ["$record.Flag", "True"],
  },
  RadioButton: {
    scene: `<RadioButton Content="Post" IsChecked="True" /><RadioButton Name="it" Content="Courier" />`,
    events: "Checked Click",
    steps: [on("Courier")],
    ends: ["$it.IsChecked", "True"],
  },
  Hyperlink: {
    scene: `<TextBlock Name="text" HorizontalAlignment="Left"><Hyperlink Name="it">Terms</Hyperlink></TextBlock>`,
    events: "Click",
    steps: [click({ controlType: "Hyperlink" }, "$text")],
    ends: ["$handlers -contains 'Click'", "True"],
  },
  "Label, with a mouse handler": {
    scene: `<Label Name="it" Content="Open report" HorizontalAlignment="Left" />`,
    events: "MouseLeftButtonUp",
    steps: [click(it)],
    ends: ["$handlers -contains 'MouseLeftButtonUp'", "True"],
  },
  Expander: {
    scene: `<Expander Name="it" Header="More"><TextBlock Text="Details" /></Expander>`,
    events: "Expanded",
    steps: [click(it, "'More'")],
    ends: ["$it.IsExpanded", "True"],
  },

  "TextBox, bound and reformatted": field(`<TextBox Name="it" Text="{Binding Number, StringFormat=F2}" />`, "7.5", [
    "$record.Number, $it.Text",
    "7.5 7.50",
  ]),
  "TextBox, key handlers": {
    ...field(`<TextBox Name="it" CharacterCasing="Upper" Text="{Binding Text}" />`, "ab1", ["$record.Text", "AB1"]),
    events: "PreviewTextInput LostFocus",
  },
  "TextBox, several lines": field(`<TextBox Name="it" AcceptsReturn="True" Text="{Binding Text}" />`, "one\ntwo", [
    "$record.Text",
    "one\r\ntwo",
  ]),
  RichTextBox: field(
    `<RichTextBox Name="it"><FlowDocument><Paragraph>old</Paragraph></FlowDocument></RichTextBox>`,
    "new",
    ["$it.Document.Blocks.Inlines.Text", "new"],
  ),
  DatePicker: {
    ...field(`<DatePicker Name="it" SelectedDate="{Binding Date}" />`, "11/23/2025", [
      "$record.Date.ToString('yyyy-MM-dd')",
      "2025-11-23",
    ]),
    events: "",
  },
  Calendar: {
    scene: `<Calendar Name="it" DisplayDate="2024-03-05" SelectedDate="{Binding Date}" />`,
    events: "SelectedDatesChanged",
    // A calendar keeps the mouse, and the next click only takes it back.
    steps: [click({ name: "Thursday, March 14, 2024" }, "'14'"), click({ automationId: "note" }, "$note")],
    ends: ["$record.Date.Day", "14"],
  },

  "ComboBox, opened and clicked": {
    scene: combo(`Text="{Binding Text}"`),
    events: "DropDownOpened SelectionChanged DropDownClosed",
    steps: [click(it), on("Green")],
    ends: ["$record.Text", "Green"],
  },
  "ComboBox, a choice typed": {
    scene: combo(`Text="{Binding Text}"`),
    events: "SelectionChanged",
    steps: [inOne(type(it, "Blue"), click(it), on("Blue"))],
    ends: ["$record.Text", "Blue"],
  },
  "ComboBox, editable": {
    ...field(combo(`IsEditable="True" Text="{Binding Text}"`), "Teal", ["$record.Text", "Teal"]),
    events: "",
  },
  ListBox: {
    scene: `<ListBox Name="it" SelectionMode="Extended">${colours("ListBoxItem")}</ListBox>`,
    events: "SelectionChanged MouseDoubleClick",
    steps: [on("Red", { count: 2 }), on("Blue", { held: ["Ctrl"] })],
    ends: ["$it.SelectedItems.Content", "Red Blue"],
  },
  "ListBox, several rows": {
    scene: `<ListBox Name="it" SelectionMode="Extended">${colours("ListBoxItem")}</ListBox>`,
    events: "SelectionChanged",
    steps: [on("Red"), inOne(click({ name: "Blue", selectionMode: "add" }), on("Blue", { held: ["Ctrl"] }))],
    ends: ["$it.SelectedItems.Content", "Red Blue"],
  },
  "ListBox, a row that is not made yet": {
    scene: `<ListBox Name="it" ${MANY} />`,
    events: "SelectionChanged PreviewMouseUp",
    steps: [farRow("ListItem")],
    ends: ["$it.SelectedItem", "Row 1500"],
  },
  "ListBox, a row with a button in its middle": {
    scene: `<ListBox Name="it" HorizontalContentAlignment="Stretch"><ListBoxItem AutomationProperties.Name="Bolt"><Grid>
      <TextBlock Text="Bolt" HorizontalAlignment="Left" /><Button Name="delete" Content="Delete" Width="80" /></Grid></ListBoxItem></ListBox>`,
    events: "SelectionChanged $delete.Click",
    steps: [click({ name: "Bolt", controlType: "ListItem" }, "'Bolt'")],
    ends: ["$it.SelectedIndex", "0"],
  },
  "ListView, with ticks": {
    scene: `<ListView Name="it" ItemsSource="{Binding DataView}"><ListView.ItemTemplate><DataTemplate>
      <CheckBox Content="{Binding Text}" IsChecked="{Binding Flag}" /></DataTemplate></ListView.ItemTemplate></ListView>`,
    events: "SelectionChanged",
    steps: [click({ name: "Nut", controlType: "CheckBox" }, "'Nut'")],
    ends: ["$rows.Flag", "False True"],
  },
  TreeView: {
    scene: `<TreeView Name="it"><TreeViewItem Header="Europe" IsExpanded="True">
      <TreeViewItem Header="Norway" /><TreeViewItem Header="Spain" /></TreeViewItem></TreeView>`,
    events: "SelectedItemChanged",
    steps: [on("Spain"), on("Europe")],
    ends: ["$it.SelectedItem.Header", "Europe"],
  },
  TabControl: {
    scene: `<TabControl Name="it"><TabItem Header="General" /><TabItem Header="Advanced" /></TabControl>`,
    events: "SelectionChanged",
    steps: [on("Advanced")],
    ends: ["$it.SelectedIndex", "1"],
  },
  Slider: {
    scene: `<Slider Name="it" Maximum="40" LargeChange="5" Value="{Binding Number}" />`,
    events: "ValueChanged",
    steps: [click(it), press("Right")],
    ends: ["$record.Number -gt 10", "True"],
  },
  GridSplitter: {
    scene: `<Grid Height="60"><Grid.ColumnDefinitions><ColumnDefinition Name="left" Width="100" /><ColumnDefinition Width="8" /><ColumnDefinition />
      </Grid.ColumnDefinitions><GridSplitter Name="it" Grid.Column="1" HorizontalAlignment="Stretch" /></Grid>`,
    events: "DragStarted DragCompleted",
    steps: [
      {
        tools: [{ kind: "move", ...it, drag: { toElement: "Save" } }],
        person: (person) => person.drag("$it", "$save"),
      },
    ],
    ends: ["$left.ActualWidth -gt 180", "True"],
    asks: true,
  },
  ScrollBar: {
    scene: `<ScrollBar Name="it" Orientation="Horizontal" Maximum="100" LargeChange="10" />`,
    events: "Scroll",
    steps: [click(it)],
    ends: ["$it.Value", "10"],
  },

  "DataGrid, a cell typed into": {
    scene: grid(`<DataGridTextColumn Header="Count" Binding="{Binding Number}" />`),
    events: "BeginningEdit CellEditEnding",
    steps: [inOne(type({ name: "20" }, "75"), on("20"), typeOn("75"))],
    ends: ["$rows.Number", "10 75"],
  },
  "DataGrid, a cell emptied and one added to": {
    scene: grid(`<DataGridTextColumn Header="Count" Binding="{Binding Number}" />`),
    events: "CellEditEnding",
    steps: [
      inOne(
        { tools: [{ kind: "type", name: "10", text: "5", mode: "append" }] },
        on("10"),
        press("F2"),
        press("End"),
        typeOn("5"),
      ),
      press("Enter"),
      inOne(type({ name: "Nut" }, ""), on("Nut"), press("F2"), press("Ctrl+A"), press("Backspace")),
      press("Enter"),
    ],
    ends: ["$rows[0].Number, $rows[1].Number, $rows[1].Text.Length", "105 20 0"],
  },
  "DataGrid, a cell with choices": {
    scene:
      grid(`<DataGridComboBoxColumn Header="Kind" SelectedItemBinding="{Binding Text}" xmlns:s="clr-namespace:System;assembly=mscorlib"
      xmlns:x="http://schemas.microsoft.com/winfx/2006/xaml"><DataGridComboBoxColumn.ItemsSource><x:Array Type="s:String">
      <s:String>Bolt</s:String><s:String>Nut</s:String><s:String>Pin</s:String></x:Array></DataGridComboBoxColumn.ItemsSource></DataGridComboBoxColumn>`),
    events: "BeginningEdit CellEditEnding",
    steps: [
      inOne(inLast("ComboBox", "Pin"), on("Nut"), press("F2"), press("Down")),
      press("Enter"),
      inOne(inLast("Custom", "Bolt"), press("F2"), press("Home")),
      press("Enter"),
    ],
    ends: ["$rows[1].Text, ($it.SelectedItems.Count -gt 1)", "Bolt False"],
  },
  "DataGrid, a cell made from a template": {
    scene: grid(`<DataGridTemplateColumn Header="Count">
      <DataGridTemplateColumn.CellTemplate><DataTemplate><TextBlock Text="{Binding Number}" /></DataTemplate></DataGridTemplateColumn.CellTemplate>
      <DataGridTemplateColumn.CellEditingTemplate><DataTemplate><TextBox Text="{Binding Number}" /></DataTemplate></DataGridTemplateColumn.CellEditingTemplate>
      </DataGridTemplateColumn>`),
    events: "BeginningEdit CellEditEnding",
    steps: [
      inOne(inLast("Custom", "75"), on("20"), press("F2"), press("Tab"), press("Ctrl+A"), typeOn("75")),
      press("Enter"),
    ],
    ends: ["$rows.Number", "10 75"],
  },
  "DataGrid, a tick": {
    scene: grid(`<DataGridCheckBoxColumn Header="Done" Binding="{Binding Flag}" />`),
    events: "BeginningEdit CellEditEnding",
    steps: [
      inOne({ tools: [(all) => ({ kind: "click", element: lastOf(all, "CheckBox") })] }, lastTick, lastTick),
      press("Enter"),
    ],
    ends: ["$rows.Flag", "False True"],
  },
  "DataGrid, cells by Tab": {
    scene: grid(`<DataGridTextColumn Header="Count" Binding="{Binding Number}" />`),
    events: "CellEditEnding",
    steps: [click({ name: "Nut" }, "'Nut'"), typeOn("Pin"), press("Tab"), typeOn("7"), press("Enter")],
    ends: ["$rows[1].Text, $rows[1].Number", "Pin 7"],
  },
  "DataGrid, a row that is not made yet": {
    scene: `<DataGrid Name="it" ${MANY} AutoGenerateColumns="False" IsReadOnly="True"><DataGrid.Columns>
      <DataGridTextColumn Header="Item" Binding="{Binding Mode=OneWay}" /></DataGrid.Columns></DataGrid>`,
    events: "SelectionChanged",
    steps: [farRow("DataItem")],
    ends: ["$it.SelectedItem", "Row 1500"],
  },
  "DataGrid, sorted by a header": {
    scene: grid(""),
    events: "Sorting",
    steps: [on("Item")],
    ends: ["$rows.Sort", "[Text]"],
  },

  Menu: {
    scene: `<Menu><MenuItem Name="view" Header="View"><MenuItem Name="it" Header="Wrap" IsCheckable="True" /></MenuItem></Menu>`,
    events: "$view.SubmenuOpened Checked Click",
    steps: [on("View"), on("Wrap")],
    ends: ["$it.IsChecked", "True"],
  },
  ContextMenu: {
    scene: `<Label Name="photo" Content="Photo" HorizontalAlignment="Left"><Label.ContextMenu><ContextMenu>
      <MenuItem Name="it" Header="Rotate" /></ContextMenu></Label.ContextMenu></Label>`,
    events: "$photo.ContextMenuOpening Click",
    steps: [click({ automationId: "photo" }, "$photo", { button: "right" }), on("Rotate")],
    ends: ["$handlers -contains 'Click'", "True"],
  },
  ToolBar: {
    scene: `<ToolBar><ToggleButton Name="it" Content="Bold" /></ToolBar>`,
    events: "Click",
    steps: [on("Bold")],
    ends: ["$it.IsChecked", "True"],
  },
  PasswordBox: field(`<PasswordBox Name="it" Password="old" />`, "Pa5s", ["$it.Password", "Pa5s"]),
})
