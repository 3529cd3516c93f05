using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// An element from either source. Each fact is asked of the app when it is first needed, and then kept, so that a
  /// search pays only for what it compares. An action is only called for a pattern that the element lists.
  abstract class Node {
    public const int MaxName = 1000;
    public string Key, Type;
    public bool Enabled = true;
    /// The window that takes this element's messages.
    public Window Host;
    readonly List<string> patterns = new List<string>(), states = new List<string>();
    string name, automationId;
    bool inspected;

    public string Name { get { return name ?? (name = ReadName()); } set { name = value; } }
    public string AutomationId { get { return automationId ?? (automationId = ReadId()); } set { automationId = value; } }
    public virtual Box Rect { get; set; }
    public List<string> Patterns { get { return Inspected().patterns; } }
    public List<string> States { get { return Inspected().states; } }

    /// False when its name is known to be shorter than `text`, at less cost than reading it.
    public virtual bool MayBeAsLongAs(string text) { return true; }
    protected virtual string ReadName() { return ""; }
    protected virtual string ReadId() { return ""; }
    /// Fills in the patterns and states.
    protected virtual void Inspect() { }

    /// An element that is about to be acted on must know its states from before the action.
    public Node Inspected() {
      if (inspected) return this;
      inspected = true;
      Inspect();
      return this;
    }

    public bool Can(string pattern) { return Patterns.Contains(pattern); }
    public bool Is(string state) { return States.Contains(state); }
    public virtual bool IsRow { get { return Type == "ListItem" || Type == "DataItem" || Type == "TreeItem"; } }
    public string Label { get { return Name == "" ? Type : Type + " " + Name.Quoted(); } }

    /// The protocol's traits, always in the same order.
    public virtual IEnumerable<string> Traits() { if (Type == "Document") yield return "multiline"; }

    /// How its actions are delivered.
    public virtual string Delivery { get { return "posted"; } }
    /// Must not use this element's name, patterns or states: another thread may be reading those.
    public virtual IEnumerable<Node> Children() { return Enumerable.Empty<Node>(); }
    /// May leave out children that neither pass the filter nor hold an element that does.
    public virtual IEnumerable<Node> ChildrenToSearchFor(Filter filter) { return Children(); }

    /// The element as it is now, or null if it has gone.
    public abstract Node Refresh();

    /// Null when it has none. A password is never asked for.
    public virtual string Value(int max) { return Is("password") ? null : ReadValue(max).Cut(max); }
    protected virtual string ReadValue(int max) { return null; }
    public virtual string Text(int max) { return Value(max); }
    public virtual string SelectedText(int max) { return null; }
    public virtual Table Table() { throw Lacks("a table"); }

    public virtual void Invoke() { throw Lacks("invoke"); }
    public virtual void Toggle() { Invoke(); }
    public virtual void Expand(bool open) { throw Lacks("expand and collapse"); }
    /// `mode` is select, add or remove.
    public virtual void Select(string mode) { throw Lacks("selection"); }
    public virtual void ScrollIntoView() { throw Lacks("scrollIntoView"); }
    public virtual void SetValue(string text) { throw Lacks("setValue"); }
    /// Takes back a change that went wrong.
    public virtual void Restore(string value) { SetValue(value); }
    public virtual void SetRangeValue(double value) { throw Lacks("setRangeValue"); }
    /// Negative steps go up or left.
    public virtual void Scroll(bool horizontal, int steps, bool page) { throw Lacks("scroll"); }
    /// NaN when it cannot be told.
    public virtual double ScrollPosition(bool horizontal) { return double.NaN; }
    /// False when only a click can give it the focus.
    public virtual bool Focus() { return false; }

    /// For the real pointer, where the element is scrolled away. `maySelect` if what follows will select it anyway.
    public virtual void BringIntoSight(bool maySelect) { if (Can("scroll-item")) ScrollIntoView(); }
    /// Where its text is, if only that is sure to take a click.
    public virtual Box CaptionBox() { return new Box(); }

    public virtual Reach ReachAt(Spot point) {
      Window hit = Host.Root.ChildAt(point);
      return Host.Holds(hit) || hit.Holds(Host) ? Reach.Itself : Reach.Another;
    }

    public Fault Lacks(string what) {
      return Fault.Unsupported(Label + " does not support " + what + ". Its patterns: " + (Patterns.Count == 0
        ? "none" : string.Join(", ", Patterns)) + ".");
    }

    public void Offer(string pattern, bool offered = true) { if (offered) Patterns.Add(pattern); }
    public void Mark(string state, bool holds = true) { if (holds) States.Add(state); }

    /// FNV-1a.
    public static uint Checksum(string text) {
      uint sum = 2166136261;
      foreach (char c in text) sum = unchecked((sum ^ c) * 16777619);
      return sum;
    }

    /// With a negative `maxValue`, the value is not asked for.
    public Map Describe(int depth, int maxValue) {
      string value = maxValue < 0 ? null : Value(maxValue);
      bool isSummed = value != null && (Type == "ListItem" || Can("value") && !Is("readonly"));
      var traits = Traits().ToList();
      return new Map(12) {
        { "key", Key }, { "depth", depth }, { "controlType", Type }, { "name", Name.Cut(MaxName) },
          { "automationId", AutomationId.Cut(MaxName) },
        { "rect", Rect.ToMap() }, { "enabled", Enabled }, { "patterns", Patterns }, { "states", States },
      }.With("value", value).With("traits", traits.Count == 0 ? null : traits).With("checksum", !isSummed
        ? null : (object)Checksum(value.Length < maxValue - 1 ? value : Value(EditControl.MaxText) ?? ""));
    }
  }

  sealed class Table {
    public int Rows, Columns;
    /// Null when there are none.
    public List<string> Headers;
    public Func<int, int, string> Cell;
  }
}
