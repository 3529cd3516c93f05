// Each pattern changes its node in the scenario and logs that it was called.
using System.Linq;
using System.Windows.Automation.Text;
using Farhand;
using AE = System.Windows.Automation.AutomationElement;

namespace System.Windows.Automation {
  enum ToggleState { Off, On, Indeterminate }
  enum ExpandCollapseState { Collapsed, Expanded, PartiallyExpanded, LeafNode }
  enum ScrollAmount { LargeDecrement, SmallDecrement, NoAmount, LargeIncrement, SmallIncrement }

  class BasePattern {
    public Map Node;
    protected static AutomationPattern Named<T>(string name) where T : BasePattern, new() { return new AutomationPattern { Name = name, Create = node => new T { Node = node } }; }
  }

  class InvokePattern : BasePattern {
    public static readonly AutomationPattern Pattern = Named<InvokePattern>("invoke");
    public void Invoke() { Scenario.Invoke(Node); }
  }

  class ValuePattern : BasePattern {
    public static readonly AutomationPattern Pattern = Named<ValuePattern>("value");
    public static readonly AutomationProperty IsReadOnlyProperty = AE.Property(node => node.Flag("readOnly")), ValueProperty = AE.Property(Read);

    public void SetValue(string value) { Scenario.Change(Node, "value", value.Cut(Node.Int("maxLength", int.MaxValue))); }

    static object Read(Map node) {
      if (node.Flag("password")) Scenario.Log("PasswordRead");
      if (node.Flag("valueFails")) throw new System.Runtime.InteropServices.COMException("Unspecified error");
      return node.Text("value", "");
    }
  }

  class TogglePattern : BasePattern {
    public static readonly AutomationPattern Pattern = Named<TogglePattern>("toggle");
    public static readonly AutomationProperty ToggleStateProperty = AE.Property(node => node.Flag("on") ? ToggleState.On : ToggleState.Off);
    public void Toggle() { Scenario.Change(Node, "on", !Node.Flag("on")); }
  }

  class SelectionItemPattern : BasePattern {
    public static readonly AutomationPattern Pattern = Named<SelectionItemPattern>("selection-item");
    public static readonly AutomationProperty IsSelectedProperty = AE.Property(node => node.Flag("selected"));
    public void Select() { Scenario.Change(Node, "selected", true); }
    public void RemoveFromSelection() { Scenario.Change(Node, "selected", false); }
    public void AddToSelection() { throw new InvalidOperationException("The container allows one selection."); }
  }

  class ExpandCollapsePattern : BasePattern {
    public static readonly AutomationPattern Pattern = Named<ExpandCollapsePattern>("expand-collapse");
    public static readonly AutomationProperty ExpandCollapseStateProperty = AE.Property(node =>
      node.Flag("leaf") ? ExpandCollapseState.LeafNode : node.Flag("open") ? ExpandCollapseState.Expanded : ExpandCollapseState.Collapsed);
    public void Expand() { Scenario.Change(Node, "open", true); }
    public void Collapse() { Scenario.Change(Node, "open", false); }
  }

  class RangeValuePattern : BasePattern {
    public static readonly AutomationPattern Pattern = Named<RangeValuePattern>("range-value");
    public static readonly AutomationProperty ValueProperty = AE.Property(node => node.Has("position") ? node["position"] : null);

    public void SetValue(double value) {
      if (value > 100) throw new ArgumentOutOfRangeException("value");
      Scenario.Change(Node, "position", value);
    }
  }

  class ScrollItemPattern : BasePattern {
    public static readonly AutomationPattern Pattern = Named<ScrollItemPattern>("scroll-item");
    public void ScrollIntoView() { Scenario.Change(Node, "offscreen", false); }
  }

  class ScrollPattern : BasePattern {
    public static readonly AutomationPattern Pattern = Named<ScrollPattern>("scroll");
    public static readonly AutomationProperty HorizontalScrollPercentProperty = AE.Property(node => (double)node.Int("x", 50)), VerticalScrollPercentProperty = AE.Property(node => (double)node.Int("y", 50));
    static readonly int[] Percent = { -10, -1, 0, 10, 1 };

    public void Scroll(ScrollAmount horizontal, ScrollAmount vertical) {
      if (horizontal != ScrollAmount.NoAmount) Scenario.Change(Node, "x", (double)Node.Int("x", 50) + Percent[(int)horizontal]);
      if (vertical != ScrollAmount.NoAmount) Scenario.Change(Node, "y", (double)Node.Int("y", 50) + Percent[(int)vertical]);
    }
  }

  class TextPattern : BasePattern {
    public static readonly AutomationPattern Pattern = Named<TextPattern>("text");
    public TextPatternRange DocumentRange { get { return new TextPatternRange { Content = Node.Text("text"), End = Node.Text("text").Length }; } }

    public TextPatternRange[] GetSelection() {
      string selection = Node.Text("selection", "");
      int start = Node.Text("text").IndexOf(selection, StringComparison.Ordinal);
      return new[] { new TextPatternRange { Start = start, End = start + selection.Length } };
    }
  }

  class GridPattern : BasePattern {
    public static readonly AutomationPattern Pattern = Named<GridPattern>("grid");
    public GridPattern Current { get { return this; } }
    public int ColumnCount { get { return Node.List<string>("headers").Count; } }
    public int RowCount { get { return Node.List<Map>("children").Count / ColumnCount; } }
    public AE GetItem(int row, int column) { return new AE(Node.List<Map>("children")[row * ColumnCount + column]); }
  }

  class TablePattern : BasePattern {
    public static readonly AutomationPattern Pattern = Named<TablePattern>("grid");
    public TablePattern Current { get { return this; } }
    public AE[] GetColumnHeaders() { return Node.List<string>("headers").Select(name => new AE(new Map { { "id", 0.0 }, { "name", name } })).ToArray(); }
  }
}

namespace System.Windows.Automation.Text {
  enum TextPatternRangeEndpoint { Start, End }

  class TextPatternRange {
    /// Null in a range of the selection, whose text takes the process down on Windows 11.
    public string Content;
    public int Start, End;

    public string GetText(int max) {
      if (Content == null) System.Diagnostics.Process.GetCurrentProcess().Kill();
      return Content.Substring(Start, End - Start).Cut(max);
    }

    public void MoveEndpointByRange(TextPatternRangeEndpoint own, TextPatternRange other, TextPatternRangeEndpoint its) {
      int place = its == TextPatternRangeEndpoint.Start ? other.Start : other.End;
      if (own == TextPatternRangeEndpoint.Start) Start = place;
      else End = place;
    }
  }
}
