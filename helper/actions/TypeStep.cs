using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// Puts text into a field, reads it back, and says so when the field holds something else.
  static class TypeStep {
    const int ReadBackMs = 1000;

    public static Map Run(ActionContext context, Map step) {
      string text = step.Text("text"), mode = step.Text("mode");
      bool rollback = step.Flag("rollback");
      Map target = step.ChildOrNull("target");
      // The real focus is only known once the window is in front.
      RealInput input = context.AlwaysReal && target == null ? context.Real(null) : null;
      Node node = target != null ? context.Usable(target) : Focused(context);
      ActionContext.RequireUnblocked(node.Host.Root);
      RequireWritable(node);
      if (!context.AlwaysReal) {
        // Setting a document's value to append to it would lose its formatting.
        bool settable = node.Can("value") && (mode == "replace" || mode == "append" && node.Type != "Document");
        if (AsEdit(node) != null || settable) return InBackground(node, text, mode, rollback);
        string objection = PostedInput.Objection(node.Host);
        if (target != null || mode != "insert" || objection != null) input = context.Real(objection ?? node.Label + " only takes this text from the keyboard");
        else {
          PostedInput.Text(node.Host, text);
          return Outcome.Sent("posted");
        }
      }
      return WithKeyboard(context, input ?? context.Real(null), node, target, text, mode, rollback);
    }

    public static Map InBackground(Node node, string text, string mode, bool rollback) {
      RequireWritable(node);
      EditControl edit = node is ComboBoxControl && mode == "replace" ? null : AsEdit(node);
      if (edit != null && !edit.TakesLineBreaks && text.WithLineFeeds().Contains("\n")) {
        throw Fault.Unsupported(node.Label + " holds one line. Type the text without its line break, then press Enter.");
      }
      if (edit != null && node.Type != "ComboBox") node = edit;
      string before = node.Value(EditControl.MaxText);
      if (edit == null && mode == "append" && before == null) {
        throw Fault.Unsupported(node.Label + " cannot be read, so it cannot be appended to. Replace its text.");
      }
      if (edit == null) node.SetValue(mode == "append" ? before + text : text);
      else {
        if (mode == "replace") edit.SelectAll();
        if (mode == "append") edit.CaretToEnd();
        edit.Insert(text);
      }
      ActionContext.NoteUsed((edit ?? AsEdit(node) ?? node).Host);
      return ReadBack(node, (edit ?? node).Delivery, before, text, mode, rollback);
    }

    static Map WithKeyboard(ActionContext context, RealInput input, Node node, Map target, string text, string mode, bool rollback) {
      string before = node.Value(EditControl.MaxText);
      EditControl edit = AsEdit(node);
      if (target != null && !(node.Refresh() ?? node).Is("focused") && !node.Focus()) {
        if (node.Patterns.Any(pattern => pattern == "invoke" || pattern == "toggle") && !node.Can("value")) {
          throw node.Lacks("typing");
        }
        input.Aim(context.BarePointOf(target, node));
        input.Click(MouseButton.Left, 1, new List<int>());
        node.Host.Drain();
        if (edit != null && !Call.Until(ReadBackMs, () => edit.Host.Gui.Focus == edit.Host.Handle)) {
          throw Fault.InputBlocked(node.Label + " did not take the focus");
        }
        // The click put the caret wherever the middle of the field is.
        if (edit != null) edit.CaretToEnd();
      }
      // Older edit controls have no Ctrl+A.
      if (mode == "replace" && edit != null) edit.SelectAll();
      else if (mode == "replace") input.Press(Keys.Control, 'A');
      else if (mode == "append" && edit != null) edit.CaretToEnd();
      else if (mode == "append") input.Press(Keys.Control, Keys.End);
      if (mode == "replace" && text == "") input.Press(Keys.Delete);
      input.Text(text);
      // Enter and Tab may submit or leave the field, so what it holds afterwards proves nothing.
      bool leaves = text.Contains("\t")
        || text.WithLineFeeds().Contains("\n") && !(edit != null ? edit.TakesLineBreaks : node.Type == "Document");
      bool restorable = node.Can("value") && node.Type != "Document";
      return leaves ? Outcome.Sent("hardware") : ReadBack(node, "hardware", before, text, mode, rollback && restorable);
    }

    static Node Focused(ActionContext context) {
      Control control = Controls.For(context.Focus());
      if (control is EditControl || control is ComboBoxControl) return control;
      var focused = context.Elements.Of(control.Host.Root).All(node => node.Delivery == "uia" && node.Is("focused"), 1);
      return focused.Count == 1 && focused[0].Can("value") && !focused[0].Is("readonly") ? focused[0] : control;
    }

    static EditControl AsEdit(Node node) {
      return node is ComboBoxControl ? ((ComboBoxControl)node).Field : node as EditControl;
    }

    static void RequireWritable(Node node) {
      if (node.Is("readonly")) throw Fault.Unsupported(node.Label + " is read-only.");
    }

    static Map ReadBack(Node node, string delivered, string before, string text, string mode, bool rollback) {
      if (before == null) return Outcome.Sent(delivered, node.Is("password") ? "a password field is not read back" : null);
      Window root = node.Host.Root;
      string now = null;
      node.Host.Drain();
      bool matches = false;
      long changedAt = Call.Now;
      // A slow app is still working through the keys, so the time counts from the field's last change.
      Call.Until(Call.Remaining / 2, () => {
        string last = now;
        if (!root.Enabled || (now = Current(node)) == null) return true;
        if (now != last) changedAt = Call.Now;
        return (matches = Holds(now, before, text, mode)) || Call.Now - changedAt > ReadBackMs;
      });
      if (!root.Enabled) return Outcome.Sent(delivered, "the app answered with a dialog");
      if (now == null) return Outcome.Sent(delivered, "the field went away afterwards");
      if (matches) return Outcome.Confirmed(delivered);
      // The text itself stays out of the message, which is logged.
      Fault fault = Fault.NotApplied(node.Label + " did not take the text as given: it " + (now == before
        ? "is unchanged" : "then held " + now.Length + " characters")
        + ". It may limit, filter or reformat its input");
      if (!rollback || now == before) throw fault;
      node.Restore(before);
      throw fault.With("restored", Call.Until(ReadBackMs, () => Current(node) == before));
    }

    static string Current(Node node) {
      Node fresh = node.Refresh();
      return fresh == null ? null : fresh.Value(EditControl.MaxText);
    }

    static bool Holds(string now, string before, string text, string mode) {
      now = now.WithLineFeeds();
      before = before.WithLineFeeds();
      text = text.WithLineFeeds();
      if (mode == "insert") return text == "" || (before.Contains(text) ? IsSplicedIn(now, before, text) : now.Contains(text));
      // A rich text document ends in a paragraph mark of its own.
      if (mode == "replace") return now == text || now == text + "\n";
      return now == before + text
        || before.EndsWith("\n", StringComparison.Ordinal) && now == before.Substring(0, before.Length - 1) + text + "\n";
    }

    /// A field that held the text already proves nothing by holding it. It must stand whole where the field changed.
    static bool IsSplicedIn(string now, string before, string text) {
      if (now == before) return now == text;
      int shortest = Math.Min(now.Length, before.Length), head = 0, tail = 0;
      while (head < shortest && now[head] == before[head]) head++;
      while (tail < shortest && now[now.Length - 1 - tail] == before[before.Length - 1 - tail]) tail++;
      int first = Math.Max(0, now.Length - tail - text.Length), end = Math.Min(now.Length, head + text.Length);
      return now.Length - text.Length <= before.Length && end > first && now.Substring(first, end - first).Contains(text);
    }
  }
}
