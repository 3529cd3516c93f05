// UI Automation's numbers, under the names that Windows' headers give them.
namespace Farhand {
  enum UiaProperty {
    RuntimeId = 30000, BoundingRectangle = 30001, ControlType = 30003, Name = 30005, HasKeyboardFocus = 30008,
    IsKeyboardFocusable = 30009, IsEnabled = 30010, AutomationId = 30011, ClassName = 30012, IsControlElement = 30016,
    IsPassword = 30019, NativeWindowHandle = 30020, IsOffscreen = 30022, FrameworkId = 30024,
    IsExpandCollapsePatternAvailable = 30028, IsGridPatternAvailable = 30030,
    IsInvokePatternAvailable = 30031, IsRangeValuePatternAvailable = 30033, IsScrollPatternAvailable = 30034,
    IsScrollItemPatternAvailable = 30035, IsSelectionItemPatternAvailable = 30036, IsTextPatternAvailable = 30040,
    IsTogglePatternAvailable = 30041, IsValuePatternAvailable = 30043, ValueValue = 30045, ValueIsReadOnly = 30046,
    RangeValueValue = 30047, RangeValueMinimum = 30049, RangeValueMaximum = 30050,
    ScrollHorizontalScrollPercent = 30053, ScrollVerticalScrollPercent = 30055,
    GridRowCount = 30062, GridColumnCount = 30063, ExpandCollapseExpandCollapseState = 30070,
    SelectionItemIsSelected = 30079, ToggleToggleState = 30086, LegacyIAccessibleRole = 30095,
    LegacyIAccessibleState = 30096, LegacyIAccessibleDefaultAction = 30100, IsItemContainerPatternAvailable = 30108,
  }

  enum UiaPattern {
    Invoke = 10000, Selection = 10001, Value = 10002, RangeValue = 10003, Scroll = 10004, ExpandCollapse = 10005,
    Grid = 10006, SelectionItem = 10010, Table = 10012, Text = 10014, Toggle = 10015, ScrollItem = 10017,
    LegacyIAccessible = 10018, ItemContainer = 10019, VirtualizedItem = 10020,
  }

  enum UiaControlType {
    Button = 50000, Calendar, CheckBox, ComboBox, Edit, Hyperlink, Image, ListItem, List, Menu, MenuBar, MenuItem,
    ProgressBar, RadioButton, ScrollBar, Slider, Spinner, StatusBar, Tab, TabItem, Text, ToolBar, ToolTip, Tree,
    TreeItem, Custom, Group, Thumb, DataGrid, DataItem, Document, SplitButton, Window, Pane, Header, HeaderItem, Table,
    TitleBar, Separator, SemanticZoom, AppBar,
  }

  enum TreeScope { Element = 1, Children = 2, Descendants = 4 }
  enum ToggleState { Off, On, Indeterminate }
  enum ExpandCollapseState { Collapsed, Expanded, PartiallyExpanded, LeafNode }
  enum ScrollAmount { LargeDecrement, SmallDecrement, NoAmount, LargeIncrement, SmallIncrement }
  enum TextPatternRangeEndpoint { Start, End }
}
