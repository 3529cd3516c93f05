using System;
using System.Collections.Generic;

namespace Farhand {
  /// A row, tab, tool button or menu entry. Its control says what each pattern does.
  class Item : Node {
    Action invoke, scrollIntoView;
    Action<string> select;
    Action<bool> expand;
    readonly Func<string> readName;
    readonly Action<Item> inspect;
    public Func<IEnumerable<Node>> Below;
    public Func<string> Detail;
    /// Where the name takes a message for its length first. It may be too high.
    public Lazy<int> NameLength;

    /// `inspect` gives it its place, patterns and states.
    public Item(Control control, object id, string type, Func<string> readName, Action<Item> inspect) {
      Host = control.Host;
      Key = control.Key + "." + id;
      Type = type;
      Enabled = control.Enabled;
      this.readName = readName;
      this.inspect = inspect;
    }

    public override Box Rect {
      get {
        Inspected();
        return base.Rect;
      }
    }

    /// An empty box means that it is out of sight.
    public Item At(Box rect) {
      Rect = rect.IsEmpty ? new Box() : rect;
      Mark("offscreen", rect.IsEmpty);
      return this;
    }

    public Item Invokable(Action action) {
      Offer("invoke");
      invoke = action;
      return this;
    }

    /// Null is a partial tick.
    public Item Checkable(bool? isChecked, Action toggle) {
      Offer("toggle");
      Mark(isChecked == null ? "mixed" : isChecked.Value ? "checked" : "unchecked");
      invoke = toggle;
      return this;
    }

    public Item Selectable(bool selected, Action<string> action) {
      Offer("selection-item");
      Mark("selected", selected);
      select = action;
      return this;
    }

    public Item Expandable(bool expanded, Action<bool> action) {
      Offer("expand-collapse");
      Mark(expanded ? "expanded" : "collapsed");
      expand = action;
      return this;
    }

    public Item Scrollable(Action action) {
      Offer("scroll-item");
      scrollIntoView = action;
      return this;
    }

    public override IEnumerable<Node> Children() { return Below == null ? base.Children() : Below(); }
    public override Node Refresh() { return Controls.Find(Host.Root, Key); }

    /// Windows Forms raises Click and its kin only for the mouse, not when a row is selected.
    public override IEnumerable<string> Traits() {
      if ((Can("scroll-item") || Type == "TabItem") && Controls.HeedsOnlyClicks(Host)) yield return "handlers";
    }

    public override bool MayBeAsLongAs(string text) { return NameLength == null || NameLength.Value >= text.Length; }
    protected override string ReadName() { return readName(); }
    protected override void Inspect() { inspect(this); }
    /// No item is a password field.
    public override string Value(int max) { return Detail == null ? null : Detail().Cut(max); }
    public override void Invoke() { invoke(); }
    public override void Select(string mode) { select(mode); }
    public override void Expand(bool open) { expand(open); }
    public override void ScrollIntoView() { scrollIntoView(); }

    /// For controls in which exactly one item is selected.
    public static void RequireSingle(string mode) {
      if (mode != "select") {
        throw Fault.Unsupported("Only one item of this control can be selected. Select the one that you want.");
      }
    }
  }
}
