using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// A UI Automation element, described from the properties that came with it.
  sealed partial class UiaNode : Node {
    static readonly Dictionary<string, UiaProperty> availability = new Dictionary<string, UiaProperty> {
      { "invoke", UiaProperty.IsInvokePatternAvailable }, { "value", UiaProperty.IsValuePatternAvailable },
      { "toggle", UiaProperty.IsTogglePatternAvailable }, { "selection-item", UiaProperty.IsSelectionItemPatternAvailable },
      { "expand-collapse", UiaProperty.IsExpandCollapsePatternAvailable }, { "scroll", UiaProperty.IsScrollPatternAvailable },
      { "scroll-item", UiaProperty.IsScrollItemPatternAvailable }, { "range-value", UiaProperty.IsRangeValuePatternAvailable },
      { "text", UiaProperty.IsTextPatternAvailable }, { "grid", UiaProperty.IsGridPatternAvailable },
    };

    // A field's value is not among these, so that a password is never fetched.
    static readonly UiaProperty[] properties = availability.Values.Concat(new[] {
      UiaProperty.RuntimeId, UiaProperty.ControlType, UiaProperty.Name, UiaProperty.AutomationId,
      UiaProperty.BoundingRectangle, UiaProperty.IsEnabled, UiaProperty.IsOffscreen, UiaProperty.HasKeyboardFocus,
      UiaProperty.IsPassword, UiaProperty.NativeWindowHandle, UiaProperty.IsControlElement, UiaProperty.ToggleToggleState,
      UiaProperty.SelectionItemIsSelected, UiaProperty.ExpandCollapseExpandCollapseState, UiaProperty.ValueIsReadOnly,
      UiaProperty.RangeValueValue, UiaProperty.GridRowCount, UiaProperty.GridColumnCount,
      UiaProperty.IsItemContainerPatternAvailable, UiaProperty.LegacyIAccessibleState,
      UiaProperty.LegacyIAccessibleDefaultAction, UiaProperty.LegacyIAccessibleRole, UiaProperty.IsKeyboardFocusable,
      UiaProperty.FrameworkId, UiaProperty.ClassName,
    }).ToArray();

    readonly IUIAutomationElement element;
    readonly Window window;
    readonly bool ownsHost;
    /// Null unless it came with a whole subtree, and so with its children.
    readonly UiaSubtree subtree;

    UiaNode(IUIAutomationElement element, Window window, Window parentHost, string fallbackKey, UiaSubtree subtree) {
      this.element = element;
      this.window = window;
      this.subtree = subtree;
      Key = element.Key() ?? fallbackKey;
      var type = (UiaControlType)element.Cached<int>(UiaProperty.ControlType);
      Type = (Enum.IsDefined(typeof(UiaControlType), type) ? type : UiaControlType.Custom).ToString();
      Name = element.Cached<string>(UiaProperty.Name) ?? "";
      AutomationId = element.Cached<string>(UiaProperty.AutomationId) ?? "";
      Rect = ToBox(element.Cached<double[]>(UiaProperty.BoundingRectangle));
      Enabled = element.IsEnabled();
      int handle = element.Cached<int>(UiaProperty.NativeWindowHandle);
      ownsHost = handle != 0;
      Host = ownsHost ? Window.WithId(handle) : parentHost;
      if (ownsHost && Controls.IsForms(Host)) spinners[Host.Id] = Type == "Spinner";
      if (ownsHost && Labels.IsStray(Name, Host)) Name = "";
      foreach (var pattern in availability) Offer(pattern.Key, element.Cached<bool>(pattern.Value));
      if (IsTerminal()) Type = Terminal.Type;
      if (IsPropertyEntry) Type = "TreeItem";
      ReadStates();
      ReadLegacy();
      WithdrawRealClicks();
      Uia.Remember(this);
    }

    public static UiaNode Read(IUIAutomationElement element, Window window, Window host, string fallbackKey = "u") {
      return new UiaNode(element.BuildUpdatedCache(Request(TreeScope.Element)), window, host, fallbackKey, null);
    }

    public override string Delivery { get { return "uia"; } }
    /// Chromium and XAML answer for an element that has been removed with a plain failure.
    public override Node Refresh() { return Ask(() => Read(element, window, Host, Key)); }

    static IUIAutomationCacheRequest Request(TreeScope scope) { return UiaClient.Request(scope, properties); }

    /// From left, top, width and height. An element without a place has none, or infinite ones.
    static Box ToBox(double[] rect) {
      bool placed = rect != null && rect.Length == 4 && rect.Sum(number => Math.Abs(number)) < 1e8;
      return placed ? Box.At((int)rect[0], (int)rect[1], (int)rect[2], (int)rect[3]) : new Box();
    }

    /// Windows Terminal's control, also inside other apps, or the text area of a console window.
    bool IsTerminal() {
      string kind = element.Cached<string>(UiaProperty.ClassName) ?? "";
      return Can("text") && (kind.EndsWith("TermControl", StringComparison.Ordinal) || Host.ClassName == "ConsoleWindowClass");
    }

    void ReadStates() {
      Mark("focused", element.Cached<bool>(UiaProperty.HasKeyboardFocus) && !IsCellOfIdleGrid);
      Mark("password", Type != Terminal.Type && element.Cached(UiaProperty.IsPassword, Can("value") || Can("text")));
      Mark("offscreen", element.Cached<bool>(UiaProperty.IsOffscreen));
      Mark("readonly", Can("value") && element.Cached<bool>(UiaProperty.ValueIsReadOnly));
      Mark("selected", Can("selection-item") && element.Cached<bool>(UiaProperty.SelectionItemIsSelected));
      if (Can("toggle")) {
        var toggle = (ToggleState)element.Cached<int>(UiaProperty.ToggleToggleState);
        Mark(toggle == ToggleState.On ? "checked" : toggle == ToggleState.Off ? "unchecked" : "mixed");
      }
      if (!Can("expand-collapse")) return;
      var expansion = (ExpandCollapseState)element.Cached<int>(UiaProperty.ExpandCollapseExpandCollapseState);
      if (expansion == ExpandCollapseState.LeafNode) Patterns.Remove("expand-collapse");
      else Mark(expansion == ExpandCollapseState.Collapsed ? "collapsed" : "expanded");
    }

    /// Providers that grew out of Active Accessibility tell some things only in its terms.
    void ReadLegacy() {
      const int CheckedState = 0x10;
      if (Can("toggle") || Can("selection-item")) return;
      Mark("checked", (element.Cached<int>(UiaProperty.LegacyIAccessibleState) & CheckedState) != 0);
      // A browser gives plain text the action of whatever lies around it.
      if (Can("invoke") || Can("expand-collapse") || Can("text") || Type == "Text") return;
      Offer("invoke", !string.IsNullOrEmpty(element.Cached<string>(UiaProperty.LegacyIAccessibleDefaultAction)));
    }

    T Pattern<T>(UiaPattern pattern) {
      object found = element.GetCurrentPattern(pattern);
      if (found == null) throw new InvalidOperationException();
      return (T)found;
    }

    T Ask<T>(Func<T> question) where T : class { return Uia.Ask(window, question); }
  }
}
