using System;
using System.Globalization;

namespace Farhand {
  /// Uses an element's patterns, and reads each change back.
  static class PatternSteps {
    const int ReadBackMs = 1500;

    public static Map Run(ActionContext context, Map step) {
      Node node = context.Usable(step.Child("target"));
      string pattern = step.Text("pattern");
      switch (pattern) {
        case "invoke": return Invoke(Needing(node, "invoke", pattern));
        case "toggle": return Toggle(Needing(node, "toggle", pattern));
        case "expand": case "collapse": return Expand(Needing(node, "expand-collapse", pattern), pattern == "expand");
        case "select": return Select(Needing(node, "selection-item", pattern), "select");
        case "addToSelection": return Select(Needing(node, "selection-item", pattern), "add");
        case "removeFromSelection": return Select(Needing(node, "selection-item", pattern), "remove");
        case "setValue": return TypeStep.InBackground(Needing(node, "value", pattern), step.Text("value"), "replace",
          false);
        case "scrollIntoView":
          Needing(node, "scroll-item", pattern).ScrollIntoView();
          return ReadBack(node, now => !now.Is("offscreen"), "is still out of sight");
        case "setRangeValue":
          double wanted = step.Number("value");
          Needing(node, "range-value", pattern).SetRangeValue(wanted);
          return ReadBack(node, now => Math.Abs(double.Parse(now.Value(64),
            CultureInfo.InvariantCulture) - wanted) <= 1e-6 * Math.Max(1, Math.Abs(wanted)), "took another value");
        default: throw node.Lacks(pattern);
      }
    }

    /// What a left click means for this element. Null when only a click itself can say.
    public static Map Activate(Node node) {
      if (node.Type == "MenuItem" && node.Can("expand-collapse")) return Expand(node, true);
      // On a row, a click selects; invoking would open it, and toggling would tick its box.
      if (node.Can("selection-item") && node.Type != "MenuItem") return Select(node, "select");
      if (node.Can("toggle") && node.Type != "MenuItem") return Toggle(node);
      if (node.Can("invoke")) return Invoke(node);
      if (node.Can("toggle")) return Toggle(node);
      return node.Can("expand-collapse") ? Expand(node, !node.Is("expanded")) : null;
    }

    public static Map Invoke(Node node) {
      node.Invoke();
      return Outcome.Sent(node.Delivery);
    }

    public static Map Select(Node node, string mode) {
      if (mode == "toggle") mode = node.Is("selected") ? "remove" : "add";
      node.Select(mode);
      ActionContext.NoteUsed(node.Host);
      return ReadBack(node, now => now.Is("selected") == (mode != "remove"), mode == "remove"
        ? "is still selected" : "is not selected");
    }

    static Map Toggle(Node node) {
      node.Toggle();
      return ReadBack(node, now => now.Checked != node.Checked, "is still " + node.Checked);
    }

    static Map Expand(Node node, bool open) {
      if (node.Is("expanded") == open) {
        return Outcome.Confirmed("none", "it already was " + (open ? "expanded" : "collapsed"));
      }
      node.Expand(open);
      // A branch that turns out to be empty stops being expandable.
      return ReadBack(node, now => now.Is("expanded") == open || !now.Can("expand-collapse"), open
        ? "did not open" : "did not close");
    }

    static Node Needing(Node node, string pattern, string action) {
      if (!node.Can(pattern)) throw node.Lacks(action);
      return node;
    }

    static Map ReadBack(Node node, Func<Node, bool> done, string otherwise) {
      Window root = node.Host.Root;
      Node now = node;
      // The app's handler runs after the change, and may undo it.
      node.Host.Drain();
      bool settled = Call.Until(ReadBackMs, () => !root.Enabled || (now = node.Refresh()) == null || done(now));
      if (!root.Enabled) return Outcome.Sent(node.Delivery, "the app answered with a dialog");
      if (now == null) return Outcome.Sent(node.Delivery, "the element went away afterwards");
      if (!settled) throw Fault.NotApplied(node.Label + " " + otherwise);
      return Outcome.Confirmed(node.Delivery);
    }
  }
}
