using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Runtime.ExceptionServices;
using System.Windows.Automation;
using System.Windows.Automation.Text;
using AE = System.Windows.Automation.AutomationElement;

namespace Farhand {
  /// A UI Automation element, described from one cached read of its parent's children.
  sealed partial class UiaNode : Node {
    static readonly Dictionary<string, AutomationProperty> availability = new Dictionary<string, AutomationProperty> {
      { "invoke", AE.IsInvokePatternAvailableProperty }, { "value", AE.IsValuePatternAvailableProperty },
      { "toggle", AE.IsTogglePatternAvailableProperty }, { "selection-item", AE.IsSelectionItemPatternAvailableProperty },
      { "expand-collapse", AE.IsExpandCollapsePatternAvailableProperty }, { "scroll", AE.IsScrollPatternAvailableProperty },
      { "scroll-item", AE.IsScrollItemPatternAvailableProperty }, { "range-value", AE.IsRangeValuePatternAvailableProperty },
      { "text", AE.IsTextPatternAvailableProperty }, { "grid", AE.IsGridPatternAvailableProperty },
    };

    // Values are not among these, so that a password is never fetched.
    static readonly AutomationProperty[] properties = {
      AE.RuntimeIdProperty, AE.ControlTypeProperty, AE.NameProperty, AE.AutomationIdProperty, AE.BoundingRectangleProperty,
      AE.IsEnabledProperty, AE.IsOffscreenProperty, AE.HasKeyboardFocusProperty, AE.IsPasswordProperty,
      AE.NativeWindowHandleProperty, TogglePattern.ToggleStateProperty, SelectionItemPattern.IsSelectedProperty,
      ExpandCollapsePattern.ExpandCollapseStateProperty, ValuePattern.IsReadOnlyProperty, RangeValuePattern.ValueProperty,
    };

    readonly AE element;
    readonly Window window;
    readonly bool ownsHost;

    UiaNode(AE element, Window window, Window parentHost, string fallbackKey) {
      this.element = element;
      this.window = window;
      int[] runtimeId = Cached<int[]>(AE.RuntimeIdProperty);
      Key = runtimeId == null || runtimeId.Length == 0 ? fallbackKey : "u" + string.Join(".", runtimeId);
      Type = (Cached<ControlType>(AE.ControlTypeProperty)
        ?? ControlType.Custom).ProgrammaticName.Replace("ControlType.", "");
      Name = Cached<string>(AE.NameProperty) ?? "";
      AutomationId = Cached<string>(AE.AutomationIdProperty) ?? "";
      Rect = ToBox(Cached<System.Windows.Rect>(AE.BoundingRectangleProperty));
      Enabled = Cached(AE.IsEnabledProperty, true);
      int handle = Cached<int>(AE.NativeWindowHandleProperty);
      ownsHost = handle != 0;
      Host = ownsHost ? Window.WithId(handle) : parentHost;
      foreach (var pattern in availability) Offer(pattern.Key, Cached<bool>(pattern.Value));
      ReadStates();
      WithdrawRealClicks();
      Uia.Remember(this);
    }

    public static UiaNode Read(AE element, Window window, Window host, string fallbackKey = "u") {
      return new UiaNode(element.GetUpdatedCache(Request(TreeScope.Element)), window, host, fallbackKey);
    }

    public static void Probe(AE element) { element.GetUpdatedCache(Request(TreeScope.Element)); }

    public override string Delivery { get { return "uia"; } }
    public override Node Refresh() { return Uia.Guard(window, () => Read(element, window, Host, Key)); }

    /// One level at a time: a whole subtree in one call ignores every limit, and hangs some apps.
    public override IEnumerable<Node> Children() {
      List<UiaNode> found = Uia.Guard(window, () => {
        var children = element.GetUpdatedCache(Request(TreeScope.Element | TreeScope.Children)).CachedChildren;
        return children == null ? null : children.Cast<AE>()
          .Select((child, index) => Tolerantly(() => new UiaNode(child, window, Host, Key + "/" + index))).ToList();
      });
      if (found == null) return base.Children();
      return found.Where(node => node != null).Select(node => node.Served(this)).Where(node => node != null);
    }

    protected override string ReadValue(int max) {
      if (Can("range-value")) {
        return Cached<double>(RangeValuePattern.ValueProperty).ToString("R", CultureInfo.InvariantCulture);
      }
      if (Can("value")) return Ask(() => element.GetCurrentPropertyValue(ValuePattern.ValueProperty) as string);
      return Can("text") && (Type == "Edit" || Type == "Document") ? Text(max) : null;
    }

    public override string Text(int max) {
      if (!Can("text")) return Value(max);
      // Consoles pad their text to the length that was asked for.
      string text = Ask(() => Pattern<TextPattern>(TextPattern.Pattern).DocumentRange.GetText(max).UpToNull());
      return text ?? (Can("value") ? Value(max) : null);
    }

    public override string SelectedText(int max) {
      if (!Can("text")) return null;
      string text = Ask(() => {
        var pattern = Pattern<TextPattern>(TextPattern.Pattern);
        // On Windows 11, asking a range of the selection for its text is an access violation. It can still place another.
        return string.Join("\n", pattern.GetSelection().Select(selected => {
          TextPatternRange range = pattern.DocumentRange;
          range.MoveEndpointByRange(TextPatternRangeEndpoint.Start, selected, TextPatternRangeEndpoint.Start);
          range.MoveEndpointByRange(TextPatternRangeEndpoint.End, selected, TextPatternRangeEndpoint.End);
          return range.GetText(max).UpToNull();
        }));
      });
      return string.IsNullOrEmpty(text) ? null : text.Cut(max);
    }

    public override Table Table() {
      Table table = Ask(() => {
        var grid = Pattern<GridPattern>(GridPattern.Pattern);
        object headed;
        AE[] headers = element.TryGetCurrentPattern(TablePattern.Pattern, out headed)
          ? ((TablePattern)headed).Current.GetColumnHeaders() : null;
        return new Table {
          Rows = grid.Current.RowCount, Columns = grid.Current.ColumnCount,
          Headers = headers == null || headers.Length == 0
            ? null : headers.Select(header => header.GetCurrentPropertyValue(AE.NameProperty) as string ?? "").ToList(),
          Cell = (row, column) => CellText(Ask(() => {
            AE cell = grid.GetItem(row, column);
            return cell == null ? null : Read(cell, window, Host);
          })),
        };
      });
      if (table == null) throw Lacks("reading as a table just now");
      return table;
    }

    static string CellText(Node cell) {
      if (cell == null || cell.Is("password")) return "";
      return cell.Value(MaxName) ?? cell.Name;
    }

    static CacheRequest Request(TreeScope scope) {
      var request = new CacheRequest { TreeScope = scope, TreeFilter = Automation.ControlViewCondition };
      foreach (var property in properties.Concat(availability.Values)) request.Add(property);
      return request;
    }

    /// An element without a place has an empty or infinite rectangle.
    static Box ToBox(System.Windows.Rect rect) {
      bool placed = !rect.IsEmpty && Math.Abs(rect.X) + Math.Abs(rect.Y) + rect.Width + rect.Height < 1e8;
      return placed ? Box.At((int)rect.X, (int)rect.Y, (int)rect.Width, (int)rect.Height) : new Box();
    }

    void ReadStates() {
      Mark("focused", Cached<bool>(AE.HasKeyboardFocusProperty));
      Mark("password", Cached(AE.IsPasswordProperty, Can("value") || Can("text")));
      Mark("offscreen", Cached<bool>(AE.IsOffscreenProperty));
      Mark("readonly", Can("value") && Cached<bool>(ValuePattern.IsReadOnlyProperty));
      Mark("selected", Can("selection-item") && Cached<bool>(SelectionItemPattern.IsSelectedProperty));
      var toggle = Cached<ToggleState>(TogglePattern.ToggleStateProperty);
      Mark(toggle == ToggleState.On ? "checked" : toggle == ToggleState.Off ? "unchecked" : "mixed", Can("toggle"));
      var expansion = Cached<ExpandCollapseState>(ExpandCollapsePattern.ExpandCollapseStateProperty);
      if (expansion == ExpandCollapseState.LeafNode) Patterns.Remove("expand-collapse");
      Mark(expansion == ExpandCollapseState.Collapsed ? "collapsed" : "expanded", Can("expand-collapse"));
    }

    /// A provider's error for one property is cached with the rest, and thrown here.
    T Cached<T>(AutomationProperty property, T onError = default(T)) {
      try {
        object value = element.GetCachedPropertyValue(property);
        return value is T ? (T)value : default(T);
      } catch (Exception error) {
        if (Uia.IsGone(error)) throw;
        return onError;
      }
    }

    T Pattern<T>(AutomationPattern pattern) { return (T)element.GetCurrentPattern(pattern); }

    T Ask<T>(Func<T> question) where T : class { return Uia.Guard(window, () => Tolerantly(question)); }

    /// One element that fails is no reason to give up on its app. The attribute lets an access violation be caught.
    [HandleProcessCorruptedStateExceptions]
    static T Tolerantly<T>(Func<T> question) where T : class {
      try {
        return question();
      } catch (Exception error) {
        if (error is Fault || error is TimeoutException) throw;
        return null;
      }
    }
  }
}
