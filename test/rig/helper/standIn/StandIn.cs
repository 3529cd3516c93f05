// The part of System.Windows.Automation that the helper uses. Compiled with the helper, it hides Microsoft's.
// It is as strict as the original: an uncached property throws, and classic controls are panes until proxies load.
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Threading;
using Farhand;

namespace System.Windows.Automation {
  class AutomationProperty { public Func<Map, object> Of; }
  class AutomationPattern { public string Name; public Func<Map, object> Create; }
  class ElementNotAvailableException : SystemException { }
  class ProxyAssemblyNotLoadedException : Exception { }
  class Condition { }
  static class Automation { public static readonly Condition ControlViewCondition = new Condition(); }
  [Flags] enum TreeScope { Element = 1, Children = 2 }

  class ControlType {
    public static readonly ControlType Custom = new ControlType { ProgrammaticName = "ControlType.Custom" };
    public string ProgrammaticName;
  }

  class CacheRequest {
    public readonly List<AutomationProperty> Properties = new List<AutomationProperty>();
    public TreeScope TreeScope { get; set; }
    public Condition TreeFilter { get; set; }
    public void Add(AutomationProperty property) { Properties.Add(property); }
  }

  static class ClientSettings {
    static int attempts;
    public static bool ProxiesLoaded;

    public static void RegisterClientSideProviderAssembly(AssemblyName name) {
      if (++attempts == 1) throw new NullReferenceException();
      ProxiesLoaded = name.Name == "UIAutomationClientsideProviders";
    }
  }

  class AutomationElement {
    public static readonly AutomationProperty
      RuntimeIdProperty = Property(node => new[] { 42, node.Int("id") }),
      ControlTypeProperty = Property(node => new ControlType { ProgrammaticName = "ControlType." + (ClientSettings.ProxiesLoaded ? node.Text("type") : "Pane") }),
      NameProperty = Property(node => node.Text("name", "")),
      AutomationIdProperty = Property(node => node.Text("automationId", "")),
      BoundingRectangleProperty = Property(Bounds),
      IsEnabledProperty = Property(node => !node.Flag("disabled")),
      IsOffscreenProperty = Property(node => node.Flag("offscreen")),
      HasKeyboardFocusProperty = Property(node => node.Flag("focused")),
      IsPasswordProperty = Property(node => node.Flag("password")),
      NativeWindowHandleProperty = Property(node => node.Int("handle", 0)),
      IsInvokePatternAvailableProperty = Offers("invoke"), IsValuePatternAvailableProperty = Offers("value"),
      IsTogglePatternAvailableProperty = Offers("toggle"), IsSelectionItemPatternAvailableProperty = Offers("selection-item"),
      IsExpandCollapsePatternAvailableProperty = Offers("expand-collapse"), IsScrollPatternAvailableProperty = Offers("scroll"),
      IsScrollItemPatternAvailableProperty = Offers("scroll-item"), IsRangeValuePatternAvailableProperty = Offers("range-value"),
      IsTextPatternAvailableProperty = Offers("text"), IsGridPatternAvailableProperty = Offers("grid");

    readonly Map node;
    Dictionary<AutomationProperty, object> cache;
    List<AutomationElement> children;

    public AutomationElement(Map node) { this.node = node; }

    public static AutomationProperty Property(Func<Map, object> of) { return new AutomationProperty { Of = of }; }
    public static AutomationElement RootElement { get { return new AutomationElement(new Map { { "id", 0.0 }, { "type", "Pane" } }); } }

    public static AutomationElement FromHandle(IntPtr window) {
      Scenario.Log("FromHandle " + window.ToInt64());
      Map pane = new Map { { "id", 0.0 }, { "type", "Pane" }, { "handle", (double)window.ToInt64() } };
      return new AutomationElement(Farhand.Window.Of(window).IsChild ? pane : Scenario.Current.Child("tree"));
    }

    public IEnumerable<AutomationElement> CachedChildren {
      get {
        if (children == null) throw new InvalidOperationException("Children were not cached.");
        return children;
      }
    }

    public AutomationElement GetUpdatedCache(CacheRequest request) {
      Reach();
      if (request.TreeFilter != Automation.ControlViewCondition) throw new ArgumentException("Expected the control view.");
      AutomationElement updated = Cached(node, request);
      if ((request.TreeScope & TreeScope.Children) == 0) return updated;
      Scenario.Log("Children " + node.Int("id"));
      if (node.Flag("vanishes")) throw new ElementNotAvailableException();
      Thread.Sleep(node.Int("childrenMs", 0));
      if (node.Has("hangsAfter")) node["hangsAfter"] = node.Number("hangsAfter") - 1;
      if (node.Flag("hangs") || node.Int("hangsAfter", 0) < 0) Thread.Sleep(Timeout.Infinite);
      if (node.Flag("crashes")) System.Diagnostics.Process.GetCurrentProcess().Kill();
      updated.children = node.List<Map>("children").Select(child => Cached(child, request)).ToList();
      return updated;
    }

    public object GetCachedPropertyValue(AutomationProperty property) {
      if (cache == null || !cache.ContainsKey(property)) throw new InvalidOperationException("The property was not cached.");
      // The original caches a provider's error in the value's place.
      if (node.Flag("goneWhenCached")) throw new ElementNotAvailableException();
      if (node.Flag("flagsFail") && (property == IsEnabledProperty || property == IsPasswordProperty)) throw new NotImplementedException();
      return cache[property];
    }

    public object GetCurrentPropertyValue(AutomationProperty property) {
      Reach();
      Thread.Sleep(node.Int("valueMs", 0));
      return property.Of(node);
    }

    public bool TryGetCurrentPattern(AutomationPattern pattern, out object found) {
      Reach();
      found = node.List<string>("patterns").Contains(pattern.Name) ? pattern.Create(node) : null;
      return found != null;
    }

    public object GetCurrentPattern(AutomationPattern pattern) {
      object found;
      if (!TryGetCurrentPattern(pattern, out found)) throw new InvalidOperationException("Unsupported pattern.");
      return found;
    }

    public void SetFocus() { Scenario.Change(node, "focused", true); }

    static AutomationProperty Offers(string pattern) { return Property(node => node.List<string>("patterns").Contains(pattern)); }

    static object Bounds(Map node) {
      if (node.Flag("infinite")) return new Rect(double.NegativeInfinity, double.NegativeInfinity, double.PositiveInfinity, double.PositiveInfinity);
      if (!node.Has("rect")) return Rect.Empty;
      Box box = Box.From(node.Child("rect"));
      return new Rect(box.Left, box.Top, box.Width, box.Height);
    }

    static AutomationElement Cached(Map node, CacheRequest request) {
      return new AutomationElement(node) { cache = request.Properties.ToDictionary(property => property, property => property.Of(node)) };
    }

    void Reach() {
      if (Thread.CurrentThread.GetApartmentState() != ApartmentState.MTA) throw new NotSupportedException("Called outside the multithreaded apartment.");
      Scenario.WaitForPendingInvoke();
      if (node.Int("id") != 0 && !Scenario.Holds(node)) throw new ElementNotAvailableException();
    }
  }
}
