using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// Where a pattern does not come to the same as a person's click or typing.
  sealed partial class UiaNode {
    const int RowRole = 0x1C, CellRole = 0x1D;

    /// By window. One that has had a field is taken to have it still, and any other is asked again by each call.
    static readonly Recent<long, bool> withFields = new Recent<long, bool>(1024);
    static readonly Recent<long, Call> askedBy = new Recent<long, Call>(1024);

    /// The windows that are the arrows of a Windows Forms spinner.
    static readonly Recent<long, bool> spinners = new Recent<long, bool>(1024);

    public override IEnumerable<string> Traits() {
      foreach (string trait in base.Traits()) yield return trait;
      if (PatternsSkipHandlers()) yield return "handlers";
      if (IsTitleBarButton) yield return "titleBar";
      if (IsCell && !Children().Any(child => child.Type == "Edit" || child.Type == "ComboBox" && !IsWpfCell(element))) {
        yield return "closedCell";
      }
      if (MayBeCellFace) yield return "cellFace";
      if (SparesFocus) yield return "sparesFocus";
    }

    /// A WPF toolbar has a focus of its own, beside the window's. A tool strip's button takes none.
    bool SparesFocus {
      get {
        if (Type == "Button" && !ownsHost && Controls.IsForms(Host)) {
          return Holder != null && Holder.Cached<int>(UiaProperty.ControlType) == (int)UiaControlType.ToolBar;
        }
        if (Type != "Button" && Type != "ComboBox" && Type != "Edit" && !Can("toggle") || !Enabled || !Controls.IsWpf(Host)) return false;
        return Type == "Button" && !element.Cached<bool>(UiaProperty.IsKeyboardFocusable) || IsOfClass(Holder, "ToolBar");
      }
    }

    /// Only one that may be typed in, since finding its editor costs a request.
    bool IsCell {
      get {
        // A property grid's entry has that role too, but passes Ctrl+A on to its editor.
        return Type != "TreeItem" && Can("value") && !Is("readonly") && (Role == CellRole
          || (element.Cached<string>(UiaProperty.ClassName) ?? "").EndsWith("Cell", StringComparison.Ordinal));
      }
    }

    int Role { get { return element.Cached<int>(UiaProperty.LegacyIAccessibleRole); } }
    public bool IsFormsCell { get { return Role == CellRole && Controls.IsForms(Host); } }

    /// A DataGridView's current cell says that it has the focus even while another control has it.
    bool IsCellOfIdleGrid {
      get {
        if (!IsFormsCell) return false;
        Window focus = Window.Of(Host.Gui.Focus);
        return focus != null && !Host.Holds(focus);
      }
    }

    /// A DataGridView's rows have no type of their own.
    public override bool IsRow { get { return base.IsRow || Role == RowRole; } }

    /// Only today's .NET calls it a tree item. .NET Framework makes it a data item, a cell or a row, by the app's age.
    bool IsPropertyEntry { get { return (Role == CellRole || Role == RowRole) && GridRows.IsPropertyGrid(Host); } }

    bool PatternsSkipHandlers() {
      // SetValue sends no keys, and a bound field keeps the text to itself.
      if (Can("value") && !Is("readonly")) return true;
      // Chromium carries out the other patterns as a click, and a menu leaves the focus where it is.
      if (Type == "MenuItem" || element.Cached<string>(UiaProperty.FrameworkId) == "Chrome") return false;
      // Toggle and Select change a state, and run no click handler or command.
      if (Can("toggle") || Can("selection-item")) return true;
      // An arrow gives its spinner the focus, and a bound spinner passes its value on only when it is left.
      if (Type == "Button" && spinners[Host.Id]) return true;
      // A field gives its text to the app when a click takes the focus from it. Invoke would save the old text.
      bool takesFocus = Can("expand-collapse") || Can("invoke") && element.Cached<bool>(UiaProperty.IsKeyboardFocusable);
      return takesFocus && HostHasFields();
    }

    /// Which of them has the focus cannot be told while the window is not in front.
    bool HostHasFields() {
      lock (askedBy) {
        if (withFields[Host.Id] || askedBy[Host.Id] == Call.Current) return withFields[Host.Id];
        IUIAutomationCondition field = UiaClient.Instance.get_ControlViewCondition()
          .And(UiaProperty.IsValuePatternAvailable, true).And(UiaProperty.ValueIsReadOnly, false);
        askedBy[Host.Id] = Call.Current;
        return withFields[Host.Id] = UiaSubtree.MayHold(Host, field);
      }
    }
  }
}
