namespace Farhand {
  /// The calls that go to an element itself, through its patterns or its control's own messages.
  static class ElementCalls {
    public static void UsePattern(ActionContext context, Map call) {
      Node node = context.Node;
      string pattern = call.Text("pattern");
      if (pattern == "expand" && node.Type == "MenuItem" && node.Delivery == "uia") PointerCalls.RequireMenusToWork(node.Host);
      context.WillUse(node);
      switch (pattern) {
        case "invoke": node.Invoke(); break;
        case "toggle": node.Toggle(); break;
        case "expand": case "collapse": node.Expand(pattern == "expand"); break;
        case "select": Select(node, "select"); break;
        case "addToSelection": Select(node, "add"); break;
        case "removeFromSelection": Select(node, "remove"); break;
        case "scrollIntoView": node.ScrollIntoView(); break;
        case "setRangeValue": node.SetRangeValue(call.Number("value")); break;
        case "setValue":
          node.SetValue(call.Text("value"));
          ActionContext.NoteUsed((FieldOf(node) ?? node).Host);
          break;
        default: throw node.Lacks(pattern);
      }
    }

    public static void Edit(ActionContext context, Map call) {
      Node node = context.Node;
      EditControl field = FieldOf(node);
      string kind = call.Text("kind");
      if (context.Input == null) context.WillUse(node);
      if (kind == "restore") node.Restore(call.Text("value"));
      else if (kind == "append") Append(node, call.Text("text"));
      else if (field == null) throw node.Lacks("editing in place");
      else if (kind == "insert" && call.Flag("asKeys")) field.TypeKeys(call.Text("text"));
      else if (kind == "insert") field.Insert(call.Text("text"));
      else if (call.Text("to") == "all") field.SelectAll();
      else field.CaretToEnd();
      if (context.Input == null) ActionContext.NoteUsed((field ?? node).Host);
    }

    public static void Scroll(ActionContext context, Map call) {
      Node node = Scrollable(context.Node ?? Controls.For(context.Window));
      if (!node.Can("scroll")) throw Fault.NeedsRealInput(node.Label + " scrolls only by the wheel");
      context.WillUse(node);
      node.Scroll(call.Flag("horizontal"), call.Int("steps"), call.Flag("page"));
    }

    public static Node Scrollable(Node node) { return node is Item ? Controls.For(node.Host) : node; }

    /// The edit control that takes the element's text. Null when there is none.
    public static EditControl FieldOf(Node node) {
      return node is ComboBoxControl ? ((ComboBoxControl)node).Field : node as EditControl;
    }

    public static void Select(Node node, string mode) {
      node.Select(mode);
      ActionContext.NoteUsed(node.Host);
    }

    static void Append(Node node, string text) {
      string before = node.Value(EditControl.MaxText);
      if (before == null) throw Fault.Unsupported(node.Label + " cannot be read, so it cannot be appended to. Replace its text.");
      node.SetValue(before + text);
    }
  }
}
