using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// A row that a virtualised list has not made yet, of which only the name is known. Making it scrolls the list,
  /// so only an action does that.
  sealed class UnmadeRow : Node {
    readonly Node list;
    readonly IUIAutomationElement container;
    readonly Window window;
    /// Among the rows of its name.
    readonly int place;

    UnmadeRow(string name, int place, Node list, IUIAutomationElement container, Window window) {
      this.list = list;
      this.container = container;
      this.window = window;
      this.place = place;
      Name = name;
      Key = list.Key + "#" + place + "." + name.GetHashCode().ToString("x");
      Type = TypeIn(list);
      Host = list.Host;
      Enabled = list.Enabled;
      Offer("selection-item");
      Offer("scroll-item");
      Mark("offscreen");
      Uia.Remember(this);
    }

    /// Null for anything but a list, a tree or a grid.
    public static string TypeIn(Node list) {
      return list.Type == "List" ? "ListItem" : list.Type == "Tree" ? "TreeItem"
        : list.Type == "DataGrid" ? "DataItem" : null;
    }

    /// At most two, which is enough to show that the name does not pick one.
    public static IEnumerable<Node> Named(string name, Node list, IUIAutomationElement container, Window window) {
      var rows = Find(name, 2, container, window);
      return Enumerable.Range(0, rows.Count)
        .Where(index => Uia.Ask(window, () => rows[index].GetCurrentPattern(UiaPattern.VirtualizedItem)) != null)
        .Select(index => new UnmadeRow(name, index, list, container, window));
    }

    /// Makes the element if it is only a placeholder.
    public static IUIAutomationElement Made(IUIAutomationElement element) {
      var placeholder = (IUIAutomationVirtualizedItemPattern)element.GetCurrentPattern(UiaPattern.VirtualizedItem);
      if (placeholder != null) placeholder.Realize();
      return element;
    }

    static List<IUIAutomationElement> Find(string name, int max, IUIAutomationElement container, Window window) {
      return Uia.Ask(window, () => {
        var items = (IUIAutomationItemContainerPattern)container.GetCurrentPattern(UiaPattern.ItemContainer);
        var rows = new List<IUIAutomationElement>();
        while (rows.Count < max) {
          IUIAutomationElement row = items.FindItemByProperty(rows.LastOrDefault(), UiaProperty.Name, name);
          if (row == null) break;
          rows.Add(row);
        }
        return rows;
      }) ?? new List<IUIAutomationElement>();
    }

    public override string Delivery { get { return "uia"; } }
    public override IEnumerable<string> Traits() { yield return "handlers"; }
    public override void Select(string mode) { BringUp().Select(mode); }
    public override void ScrollIntoView() { BringUp(); }

    /// Once the row has been made, it is described as any other, under this key.
    public override Node Refresh() {
      IUIAutomationElement row = Row();
      if (row == null) return null;
      Node made = Uia.Ask(window, () => UiaNode.Read(row, window, Host));
      if (made == null || made.Rect.IsEmpty) return new UnmadeRow(Name, place, list, container, window);
      made.Key = Key;
      return made;
    }

    IUIAutomationElement Row() { return Find(Name, place + 1, container, window).ElementAtOrDefault(place); }

    Node BringUp() {
      IUIAutomationElement row = Row();
      if (row == null) throw Fault.Stale("element", Label + " is gone");
      Call.Commit();
      Node made = Uia.Ask(window, () => UiaNode.Read(Made(row), window, Host));
      if (made == null) throw Fault.UnknownOutcome("the list did not bring up " + Label);
      if (made.Can("scroll-item")) made.ScrollIntoView();
      return made;
    }
  }
}
