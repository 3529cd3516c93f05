using System;

namespace Farhand {
  /// Moves the focus within a window without activating it. Apps validate a field, and take its text, when it is left.
  static class QuietFocus {
    const int WM_SETFOCUS = 7, WM_KILLFOCUS = 8, PatienceMs = 2000;

    /// Does nothing for an element that a click would not give the focus, such as a menu entry.
    public static void To(ActionContext context, Node node) {
      EditControl field = ElementCalls.FieldOf(node);
      if (field == null && !TakesFocus(node)) return;
      Window control = (field ?? node).Host, root = control.Root, real = Window.Of(control.Gui.Focus);
      if (field != null) JavaApps.RequireOther(control);
      if (control.Is(real) || JavaApps.Own(control)) return;
      // A tree that gets the focus would first select its top row.
      if (node.Type == "TreeItem" && !node.Is("selected")) node.Select("select");
      // Some fields select all their text when they get the focus, and the next key would replace it.
      int[] selection = field == null ? null : field.Selection;
      if (real != null && real.Root.Is(root)) MoveRealFocus(control);
      else if (Controls.IsForms(control) || !(node is ButtonControl)) {
        // An inactive window has no focus, so the control is only told that it has.
        context.ToldOfFocus = control;
        control.Tell(WM_SETFOCUS);
        if (Controls.IsForms(control)) context.TookFocus = Took(control);
      }
      // The field that was left may have objected.
      Guard.RequireUnblocked(root);
      if (selection != null) field.Selection = selection;
    }

    /// Windows Forms passes the message on to the native control only if the last control's Validating let it go.
    static bool? Took(Window control) {
      const int BM_GETSTATE = 0xF2, FocusedState = 8;
      string kind = Controls.BaseClass(control);
      if (kind.Is("Button")) return (control.Ask(BM_GETSTATE) & FocusedState) != 0;
      if (control.Gui.Caret == control.Handle) return true;
      return kind.Is("Edit") ? false : (bool?)null;
    }

    static bool TakesFocus(Node node) {
      // A radio button that gets the focus clicks itself. Only Windows Forms' does so before the message returns.
      if (node.Type == "RadioButton") return node is ButtonControl && Controls.IsForms(node.Host) && !node.Is("selected");
      if (node is Item) return node.Can("selection-item") && Controls.IsForms(node.Host);
      return node is ButtonControl || node is ComboBoxControl || node is SliderControl || node is DatePickerControl;
    }

    /// A field that believes that it has the focus does not ask for it when the person clicks it.
    public static void TakeBack(ActionContext context) {
      Window control = context.ToldOfFocus;
      context.ToldOfFocus = null;
      if (control == null || !control.Exists || control.Is(Window.Of(control.Gui.Focus))) return;
      // A combo box would close its list.
      if (Controls.BaseClass(control).Is("ComboBox") && Controls.For(control).Is("expanded")) return;
      User.PostMessage(control.Handle, WM_KILLFOCUS, IntPtr.Zero, IntPtr.Zero);
    }

    static void MoveRealFocus(Window control) {
      int thread = control.ThreadId;
      Call.Commit();
      try {
        // On a thread of its own, because the call lasts as long as any dialog that the app answers with.
        Workers.Within(PatienceMs, () => {
          int self = Kernel.GetCurrentThreadId();
          if (!User.AttachThreadInput(self, thread, true)) return IntPtr.Zero;
          try { return User.SetFocus(control.Handle); } finally { User.AttachThreadInput(self, thread, false); }
        });
      } catch (TimeoutException) {
        control.RequireResponsive();
      }
    }
  }
}
