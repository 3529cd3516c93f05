namespace Farhand {
  /// A DataGridView tells nobody of a row's or a cell's ErrorText. It only draws an icon in that row.
  static class GridRows {
    static readonly int WM_GETCONTROLTYPE = User.RegisterWindowMessage("WM_GETCONTROLTYPE");
    static readonly Recent<string, string> types = new Recent<string, string>(1024);

    /// The row of a cell or of its editor, with its header. Null for anything else.
    public static Map Around(Node node) {
      Window host = node.Host;
      if (node is UiaNode && ((UiaNode)node).IsFormsCell) return Across(host, node.Rect);
      // The editor lies in a panel as large as its cell.
      return IsEditor(host) ? Across(host.Parent.Parent, host.Parent.Rect) : null;
    }

    /// The window that holds a property grid's entries has this text in every version and language.
    public static bool IsPropertyGrid(Window host) { return Controls.IsForms(host) && host.Title == "PropertyGridView"; }

    /// A property grid's current entry says that it has the focus whether the grid has it or its editor.
    public static bool IsClosedEntry(Node node) {
      return node.Type == "TreeItem" && node.Can("value") && Controls.IsForms(node.Host) && node.Host.Is(Window.Of(node.Host.Gui.Focus));
    }

    static Map Across(Window grid, Box cell) {
      Box all = grid.Client;
      return Box.At(all.Left, cell.Top, all.Width, cell.Height).ToMap();
    }

    static bool IsEditor(Window field) {
      if (!Controls.IsForms(field) || !field.IsChild || !field.Parent.IsChild) return false;
      string key = field.ProcessId + "." + field.Id;
      if (types[key] == null) {
        Scratch scratch = Scratch.In(field);
        types[key] = scratch.Usable ? scratch.SendForText(field, WM_GETCONTROLTYPE, Scratch.TextCapacity) : "";
      }
      return types[key].Holds("EditingControl");
    }
  }
}
