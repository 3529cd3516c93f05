using System.Linq;

namespace Farhand {
  /// The cells of a WPF grid. At rest, one shows its value through a control that its app does not listen to: its face.
  sealed partial class UiaNode {
    const int CellDepth = 4;
    /// Null until its parent is known.
    IUIAutomationElement holder;

    IUIAutomationElement Holder { get { return holder ?? (holder = ParentOf(element)); } }

    IUIAutomationElement ParentOf(IUIAutomationElement child) {
      return Ask(() => UiaClient.Instance.get_RawViewWalker().GetParentElementBuildCache(child,
        UiaClient.Request(TreeScope.Element, new[] { UiaProperty.ClassName, UiaProperty.RuntimeId, UiaProperty.ControlType })));
    }

    static bool IsOfClass(IUIAutomationElement other, string name) {
      return other != null && other.Cached<string>(UiaProperty.ClassName) == name;
    }

    static bool IsWpfCell(IUIAutomationElement other) { return IsOfClass(other, "DataGridCell"); }

    /// The key of the row that this cell, or this part of a cell, is in. Null for anything else.
    public string WpfRow() {
      if (!Controls.IsWpf(Host)) return null;
      IUIAutomationElement part = element;
      for (int depth = 0; depth <= CellDepth && part != null && !IsOfClass(part, "Window"); depth++) {
        IUIAutomationElement above = depth == 0 ? Holder : ParentOf(part);
        if (above != null && IsWpfCell(part)) return above.Key();
        part = above;
      }
      return null;
    }

    /// A tick box that is a face takes no focus. Nothing tells such a combo box from one that works.
    bool MayBeCellFace {
      get {
        bool isAlike = Type == "ComboBox" || Type == "CheckBox" && !element.Cached<bool>(UiaProperty.IsKeyboardFocusable);
        return isAlike && Enabled && Controls.IsWpf(Host) && IsWpfCell(Holder);
      }
    }

    /// A cell's value is what it would copy, which for one made from a template is nothing.
    string CellValue() {
      string own = OwnValue();
      if (!string.IsNullOrEmpty(own) || !IsWpfCell(element)) return own;
      return string.Join(" ", Children().SelectMany(child => TextsOf(child, CellDepth)).Where(text => !string.IsNullOrEmpty(text)));
    }

    static string[] TextsOf(Node node, int depth) {
      if (node.Is("password") || depth == 0) return new string[0];
      if (node.Type == "Text") return new[] { node.Name };
      if (node.Type == "CheckBox") return new[] { node.Is("mixed") ? "" : node.Is("checked").ToString() };
      if (node.Type == "Edit" || node.Type == "ComboBox" || node.Can("range-value")) return new[] { node.Value(MaxName) };
      return node.Children().SelectMany(child => TextsOf(child, depth - 1)).ToArray();
    }
  }
}
