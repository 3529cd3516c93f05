using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// How a UI Automation element's children are fetched: all below it at once where that is safe, else by levels.
  sealed partial class UiaNode {
    const int ManyRows = 300;
    /// A search has already given everything below it that is wanted.
    bool searched;

    IEnumerable<Node> ProvidedChildren() {
      if (subtree != null) return Adopt(element.GetCachedChildren().Each(), subtree);
      if (IsLongGrid) return Adopt(OneByOne(), null);
      const TreeScope Subtree = TreeScope.Element | TreeScope.Children | TreeScope.Descendants;
      IUIAutomationElement whole = IsBounded ? UiaSubtree.Fetch(element, Host, Request(Subtree)) : null;
      if (whole != null) return Adopt(whole.GetCachedChildren().Each(), new UiaSubtree(whole, Host));
      var level = Uia.Guard(window, () => element.BuildUpdatedCache(Request(TreeScope.Element | TreeScope.Children)));
      return level == null ? base.Children() : Adopt(level.GetCachedChildren().Each(), null);
    }

    /// The app does the search, and gives what it finds at any depth as one list.
    public override IEnumerable<Node> ChildrenToSearchFor(Filter filter) {
      if (searched) return base.Children();
      UiaControlType type;
      bool typed = Enum.TryParse(filter.Type, true, out type), named = !string.IsNullOrEmpty(filter.Name);
      // Messages describe a classic control, and may give it another type and name than its provider does.
      bool holdsClassics = HasMenuBar || ownsHost && Host.Descendants().Any(Controls.IsClassic);
      if (subtree != null || !typed && !named || IsLongGrid || !IsBounded || holdsClassics || OwnsDialog) return Children();
      // Its provider may give the entries another type than they have here.
      if (typed && GridRows.IsPropertyGrid(Host)) return Children();
      IUIAutomationCondition condition = UiaClient.Instance.get_ControlViewCondition();
      if (typed) condition = condition.And(UiaProperty.ControlType, (int)type);
      if (named) condition = condition.AndNameHolds(filter.Name);
      var found = FindAll(condition);
      if (found == null) return Children();
      // A list looks through all its rows for a name. It is asked only if nothing has that name, or a row has.
      var exact = found.FindAll(node => node.Name.Is(filter.Name));
      if (!named || exact.Count > 0 && !exact.Any(node => node.IsRow)) return found;
      return found.Concat<Node>(UnmadeRows(filter.Name));
    }

    /// A grid that has an element for each of its rows, in sight or not.
    bool IsLongGrid { get { return element.Cached<int>(UiaProperty.GridRowCount) > ManyRows && !IsVirtualised; } }
    bool IsVirtualised { get { return element.Cached<bool>(UiaProperty.IsItemContainerPatternAvailable); } }
    bool IsBounded { get { return !ownsHost || !Host.Descendants().Any(UiaSubtree.MayBeHuge); } }

    IEnumerable<Node> Adopt(IEnumerable<IUIAutomationElement> children, UiaSubtree whole) {
      return children.Select((child, index) => new UiaNode(child, window, Host, Key + "/" + index, whole) { holder = element })
        .Where(child => !child.IsMerePartOf(this)).Select(child => child.Served(this)).Where(node => node != null);
    }

    /// The arrows of a scroll bar, the grips of a column, and a caption that only repeats its element's name.
    /// WPF leaves the underscore of an access key in the caption.
    bool IsMerePartOf(UiaNode parent) {
      return parent.Type == "ScrollBar" || Type == "Thumb" && AutomationId.Begins("PART_")
        || Type == "Text" && !ownsHost && (Name == parent.Name || Name.Replace("_", "") == parent.Name)
          && IsKnownLeaf;
    }

    bool IsKnownLeaf { get { return subtree != null && !element.GetCachedChildren().Each().Any(); } }

    /// One request for each, so that a reader that has enough stops asking.
    IEnumerable<IUIAutomationElement> OneByOne() {
      IUIAutomationTreeWalker walker = UiaClient.Instance.get_RawViewWalker();
      IUIAutomationCacheRequest request = Request(TreeScope.Element);
      IUIAutomationElement row = Uia.Guard(window, () => walker.GetFirstChildElementBuildCache(element, request));
      while (row != null) {
        IUIAutomationElement last = row;
        if (last.Cached(UiaProperty.IsControlElement, true)) yield return last;
        row = Uia.Guard(window, () => walker.GetNextSiblingElementBuildCache(last, request));
      }
    }

    /// Null when the app cannot be asked that.
    List<UiaNode> FindAll(IUIAutomationCondition condition) {
      IUIAutomationElement[] matches = UiaSubtree.Search(element, Host, condition, Request(TreeScope.Element));
      if (matches == null) return null;
      return matches.Select((match, index) => new UiaNode(match, window, Host, Key + "?" + index, null) { searched = true })
        .ToList();
    }

    IEnumerable<Node> UnmadeRows(string wantedName) {
      var lists = FindAll(UiaClient.Instance.get_ControlViewCondition()
        .And(UiaProperty.IsItemContainerPatternAvailable, true)) ?? new List<UiaNode>();
      if (IsVirtualised) lists.Add(this);
      // Not combo boxes and menus: making a row of one would open it.
      return lists.Where(list => UnmadeRow.TypeIn(list) != null)
        .SelectMany(list => UnmadeRow.Named(wantedName, list, list.element, window));
    }
  }
}
