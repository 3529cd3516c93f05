using System.Linq;

namespace Farhand {
  /// The cells of a WPF grid. At rest, one shows its value through a control that its app does not listen to: its face.
  sealed partial class UiaNode {
    const int CellDepth = 4;
    /// Null until its parent is known.
    bool? isInCell;

    static bool IsWpfCell(IUIAutomationElement other) {
      return other != null && other.Cached<string>(UiaProperty.ClassName) == "DataGridCell";
    }

    /// A tick box that is a face takes no focus. Nothing tells such a combo box from one that works.
    bool MayBeCellFace {
      get {
        bool isAlike = Type == "ComboBox" || Type == "CheckBox" && !element.Cached<bool>(UiaProperty.IsKeyboardFocusable);
        if (!isAlike || !Enabled || !Controls.IsWpf(Host)) return false;
        return isInCell ?? (isInCell = IsWpfCell(Ask(() => UiaClient.Instance.get_RawViewWalker()
          .GetParentElementBuildCache(element, UiaClient.Request(TreeScope.Element, new[] { UiaProperty.ClassName }))))).Value;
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
