using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// What the real pointer would reach at a point. One window may hold many elements, so only their provider can tell.
  sealed partial class UiaNode {
    const int MaxLineage = 64;

    static readonly UiaProperty[] takesClicks = {
      UiaProperty.IsInvokePatternAvailable, UiaProperty.IsTogglePatternAvailable, UiaProperty.IsValuePatternAvailable,
      UiaProperty.IsSelectionItemPatternAvailable, UiaProperty.IsExpandCollapsePatternAvailable,
      UiaProperty.IsRangeValuePatternAvailable,
    };

    public override Reach ReachAt(Spot point) {
      Reach amongWindows = base.ReachAt(point);
      // An app that does not answer is taken to have nothing in the way but its windows.
      var told = (Reach?)Ask<object>(() => element.Key() == null ? null : (object)ReachOf(UiaClient.Instance.ElementFromPoint(point)));
      // WinUI lays a window with holes in it over the tabs in its title bar, so the app's word for the element wins.
      return told != null && (amongWindows == Reach.Itself || told <= Reach.Part) ? told.Value : amongWindows;
    }

    public override void BringIntoSight(bool maySelect) {
      const int TakeFocusAndSelection = 3;
      bool isAway = Is("offscreen") || Rect.Intersect(Host.Root.Bounds).IsEmpty;
      if (Can("scroll-item")) {
        ScrollIntoView();
        return;
      }
      if (!maySelect) return;
      if (!element.Cached<bool>(UiaProperty.IsKeyboardFocusable)) {
        BringHolderIntoSight();
        return;
      }
      // The focus scrolls to an element, and a Windows Forms grid only to its current cell.
      if (isAway && Controls.IsForms(Host)) {
        Perform(() => Pattern<IUIAutomationLegacyIAccessiblePattern>(UiaPattern.LegacyIAccessible).Select(TakeFocusAndSelection));
      } else if (Is("focused") || !Focus()) return;
      Call.Until(isAway ? ActionMs : 2 * RestMs, () => !(Refresh() ?? this).Rect.Equals(Rect));
    }

    /// A caption can be neither scrolled to nor focused, but the button or row round it can.
    void BringHolderIntoSight() {
      if (!Rect.IsEmpty && !Rect.Intersect(Host.Root.Bounds).IsEmpty && ReachAt(Rect.Centre) <= Reach.Part) return;
      UiaNode holder = Ask(() => Lineage(element).Skip(1).Select(above => Read(above, window, Host))
        .TakeWhile(above => !above.ownsHost && !above.Can("scroll"))
        .FirstOrDefault(above => above.Can("scroll-item") || above.element.Cached<bool>(UiaProperty.IsKeyboardFocusable)));
      if (holder != null) holder.BringIntoSight(true);
    }

    /// WPF's branches and grid rows are as wide as their list, and take no click beside their text.
    public override Box CaptionBox() {
      if (Type != "TreeItem" && Type != "DataItem" || Controls.IsForms(Host)) return new Box();
      return ToBox(Ask(() => {
        IUIAutomationElement text = element.FindFirst(TreeScope.Descendants,
          UiaClient.Instance.get_ControlViewCondition().And(UiaProperty.ControlType, (int)UiaControlType.Text));
        return text == null ? null : text.Current(UiaProperty.BoundingRectangle) as double[];
      }));
    }

    /// A click on a cell is a click on its row.
    bool TakesOwnClicks(IUIAutomationElement other) {
      var type = (UiaControlType)other.Cached<int>(UiaProperty.ControlType);
      bool isCell = Type == "DataItem" && type == UiaControlType.Custom;
      return !isCell && takesClicks.Any(pattern => other.Cached<bool>(pattern));
    }

    Reach ReachOf(IUIAutomationElement hit) {
      string own = element.Key(), taker = null;
      foreach (IUIAutomationElement each in Lineage(hit)) {
        if (each.Key() == own) return taker == null ? Reach.Itself : Reach.Part;
        if (taker == null && TakesOwnClicks(each)) taker = each.Key();
      }
      return taker == null || Lineage(element).Any(above => above.Key() == taker) ? Reach.Surroundings : Reach.Another;
    }

    /// An element, then those that hold it, as far as its top-level window.
    IEnumerable<IUIAutomationElement> Lineage(IUIAutomationElement start) {
      var identity = new[] { UiaProperty.RuntimeId, UiaProperty.NativeWindowHandle, UiaProperty.ControlType };
      IUIAutomationCacheRequest request = UiaClient.Request(TreeScope.Element, takesClicks.Concat(identity));
      IUIAutomationTreeWalker walker = UiaClient.Instance.get_RawViewWalker();
      IUIAutomationElement each = start.BuildUpdatedCache(request);
      for (int count = 0; each != null && count < MaxLineage; count++) {
        yield return each;
        if (each.Cached<int>(UiaProperty.NativeWindowHandle) == window.Root.Handle.ToInt64()) yield break;
        each = walker.GetParentElementBuildCache(each, request);
      }
    }
  }
}
