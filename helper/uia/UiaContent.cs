using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Farhand {
  /// What a UI Automation element holds: its value, its text or its cells.
  sealed partial class UiaNode {
    public override string Value(int max) { return Type == Terminal.Type ? Text(Terminal.ValueLength) : base.Value(max); }

    protected override string ReadValue(int max) {
      if (Can("range-value")) {
        return element.Cached<double>(UiaProperty.RangeValueValue).ToString("R", CultureInfo.InvariantCulture);
      }
      if (!Can("value") && Type == "ComboBox") return Ask(Choice);
      if (!Can("value")) return Can("text") && (Type == "Edit" || Type == "Document") ? Text(max) : null;
      // While a cell, a property or a date is being edited, it still gives its old value, and its editor holds what it shows.
      bool mayBeEdited = Type == "Custom" ? !Is("readonly") : (IsRow || IsChoiceCell) && Is("focused");
      Node editor = mayBeEdited ? Children().FirstOrDefault(IsEditor) : null;
      return editor != null ? editor.Value(max) : CellValue();
    }

    /// Null where it is not known. A page's number field gives 0 for a limit that it does not have.
    /// SmallChange is no step: a WPF slider that snaps to its ticks still gives 0.1.
    public Map Range() {
      if (!Can("range-value") || Type != "Slider" && Can("value")) return null;
      double now = element.Cached<double>(UiaProperty.RangeValueValue);
      double least = Number(UiaProperty.RangeValueMinimum), most = Number(UiaProperty.RangeValueMaximum);
      if (!(least < most) || new[] { now, least, most }.Any(each => double.IsNaN(each) || double.IsInfinity(each))) return null;
      return new Map { { "now", now }, { "least", least }, { "most", most } };
    }

    double Number(UiaProperty property) {
      object number = Ask(() => element.Current(property));
      return number is double ? (double)number : double.NaN;
    }

    /// A DataGridView calls a cell with choices a combo box. The real one is its child while it is edited.
    bool IsChoiceCell { get { return Type == "ComboBox" && !ownsHost && Controls.IsForms(Host); } }

    /// The cell would take its editor's choice again when it is left.
    public override void Restore(string text) {
      Node editor = IsChoiceCell ? Children().FirstOrDefault(IsEditor) : null;
      if (editor == null) base.Restore(text);
      else editor.Restore(text);
    }

    static bool IsEditor(Node child) { return (child.Type == "Edit" || child.Type == "ComboBox") && child.Is("focused"); }

    string OwnValue() {
      return (subtree == null ? null : subtree.ValueOf(Key))
        ?? Ask(() => element.Current(UiaProperty.ValueValue) as string);
    }

    public override string Text(int max) {
      if (!Can("text")) return Value(max);
      const int Whole = -1;
      int length = Type == Terminal.Type ? Whole : max;
      string text = Ask(() => TextOf(Pattern<IUIAutomationTextPattern>(UiaPattern.Text).get_DocumentRange(), length));
      if (Type == Terminal.Type) return text == null ? null : Terminal.End(text, max);
      return text ?? (Can("value") ? Value(max) : null);
    }

    public override string SelectedText(int max) {
      if (!Can("text")) return null;
      string text = Ask(() => {
        var pattern = Pattern<IUIAutomationTextPattern>(UiaPattern.Text);
        IUIAutomationTextRangeArray selection = pattern.GetSelection();
        // On Windows 11, asking a range of the selection for its text is an access violation. It can still place another.
        return string.Join("\n", Enumerable.Range(0, selection == null ? 0 : selection.get_Length()).Select(index => {
          IUIAutomationTextRange selected = selection.GetElement(index), range = pattern.get_DocumentRange();
          range.MoveEndpointByRange(TextPatternRangeEndpoint.Start, selected, TextPatternRangeEndpoint.Start);
          range.MoveEndpointByRange(TextPatternRangeEndpoint.End, selected, TextPatternRangeEndpoint.End);
          return TextOf(range, max);
        }));
      });
      return string.IsNullOrEmpty(text) ? null : text.Cut(max);
    }

    public override Table Table() {
      var grid = Ask(() => Pattern<IUIAutomationGridPattern>(UiaPattern.Grid));
      if (grid == null) throw Lacks("reading as a table just now");
      return new Table {
        Rows = element.Cached<int>(UiaProperty.GridRowCount), Columns = element.Cached<int>(UiaProperty.GridColumnCount),
        Headers = Ask(Headers), Cell = (row, column) => CellText(grid, row, column),
      };
    }

    static string TextOf(IUIAutomationTextRange range, int max) { return (range.GetText(max) ?? "").UpToNull(); }

    static string NameOf(IUIAutomationElement other) {
      return other.Current(UiaProperty.Name) as string ?? "";
    }

    /// A combo box that cannot be typed in has no value, only a selection.
    string Choice() {
      var selection = Pattern<IUIAutomationSelectionPattern>(UiaPattern.Selection).GetCurrentSelection();
      return string.Join(", ", selection.Each().Select(NameOf));
    }

    List<string> Headers() {
      var names = Pattern<IUIAutomationTablePattern>(UiaPattern.Table).GetCurrentColumnHeaders()
        .Each().Select(NameOf).ToList();
      return names.Count == 0 ? null : names;
    }

    string CellText(IUIAutomationGridPattern grid, int row, int column) {
      UiaNode cell = Ask(() => {
        IUIAutomationElement found = grid.GetItem(row, column);
        return found == null ? null : Read(UnmadeRow.Made(found), window, Host);
      });
      if (cell == null || cell.Is("password")) return "";
      return (cell.Type == "Custom" && cell.Can("value") ? cell.CellValue().Cut(MaxName) : cell.Value(MaxName)) ?? cell.Name;
    }
  }
}
