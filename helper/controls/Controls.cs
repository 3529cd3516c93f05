using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// The Win32 source: which class of Node stands for which window class.
  static class Controls {
    const string FormsPrefix = "WindowsForms10.";
    static readonly string[] tkBorrows = { "Button", "Static", "ScrollBar" };

    static readonly Dictionary<string, Func<Control>> known =
      new Dictionary<string, Func<Control>>(StringComparer.OrdinalIgnoreCase) {
      { "Button", () => new ButtonControl() },
      { "Edit", () => new EditControl() },
      { "RichEdit", () => new EditControl() },
      { "Static", () => new Control("Text") },
      { "SysLink", () => new Control("Hyperlink") },
      { "ListBox", () => new ListBoxControl() },
      { "ComboLBox", () => new ListBoxControl() },
      { "ComboBox", () => new ComboBoxControl() },
      { "ComboBoxEx32", () => new Control("Pane") { Nameless = true } },
      { "SysListView32", () => new ListViewControl() },
      { "SysHeader32", () => new HeaderControl() },
      { "SysTreeView32", () => new TreeControl() },
      { "SysTabControl32", () => new TabControl() },
      { "ToolbarWindow32", () => new ToolbarControl() },
      { "ReBarWindow32", () => new Control("Pane") },
      { "msctls_statusbar32", () => new StatusBarControl() },
      { "msctls_trackbar32", () => new SliderControl() },
      { "msctls_progress32", () => new ProgressControl() },
      { "SysDateTimePick32", () => new DatePickerControl() },
      { "msctls_updown32", () => new Control("Spinner") },
      { "ScrollBar", () => new Control("ScrollBar") },
      { "#32770", () => new Control("Pane") },
      { "#32768", () => new OpenMenuControl() },
    };

    public static bool IsForms(Window window) { return window.ClassName.Begins(FormsPrefix); }

    public static bool IsWpf(Window window) { return window.ClassName.Begins("HwndWrapper["); }

    /// The protocol's FieldChecks. Null for a toolkit that has no checks of its own on leaving a field.
    public static Map FieldChecks(Window host) {
      if (IsForms(host)) return new Map { { "whenLeft", "validates" } };
      return IsWpf(host) ? new Map { { "whenLeft", "validates" }, { "drawsMark", true }, { "needsRealFocus", true } } : null;
    }

    /// Tk's classic buttons, labels and scroll bars have the standard classes, but heed only what Tk itself does.
    public static bool IsTk(Window window) {
      if (window.ClassName.StartsWith("Tk", StringComparison.Ordinal)) return true;
      Window parent = window.IsChild ? window.Parent : null;
      return parent != null && parent.ClassName == "TkChild" && tkBorrows.Contains(window.ClassName);
    }

    /// Whether its app acts on a row only for a click. The shell's folder tree, for one, opens no folder that is merely selected.
    public static bool HeedsOnlyClicks(Window list) {
      return IsForms(list) || list.ClassName == "SysTreeView32" && list.Parent != null && list.Parent.ClassName == "NamespaceTreeControl";
    }

    /// Windows Forms wraps a class as "WindowsForms10.EDIT.app.0.1", and rich edits carry a version.
    public static string BaseClass(Window window) {
      string name = IsForms(window) ? window.ClassName.Split('.')[1] : window.ClassName;
      if (name.Begins("RichEdit")) return "RichEdit";
      return known.ContainsKey(name) || IsForms(window) || !window.IsChild ? name : WindowClasses.Behind(window);
    }

    /// Whether messages can work this control, and tell all that UI Automation would.
    public static bool IsClassic(Window window) {
      const int OwnerDrawn = 0x30;
      string name = BaseClass(window);
      if (name.Is("ListBox") && (window.Style & OwnerDrawn) != 0) return false;
      return known.ContainsKey(name) && known[name]().GetType() != typeof(Control);
    }

    public static bool IsBackdrop(Window window) {
      string name = BaseClass(window);
      return name.Is("SysTabControl32") || name.Is("Static")
        || name.Is("Button") && (window.Style & 0xF) == ButtonControl.GroupBox;
    }

    /// Whether messages tell as much about this window's controls as UI Automation would.
    public static bool AreAllStandard(Window window) {
      var children = window.Descendants();
      return children.Any(child => child.Visible) && !children.InLanes(child => IsStandard(child) || !child.Visible).Contains(false);
    }

    public static bool IsStandard(Window child) { return !IsForms(child) && known.ContainsKey(BaseClass(child)); }

    public static Control For(Window window, bool parentEnabled, IntPtr focus, int style) {
      Func<Control> create;
      Control control = known.TryGetValue(BaseClass(window), out create) ? create() : new Control("Pane");
      control.Load(window, parentEnabled, focus, style);
      return control;
    }

    /// A top-level window is disabled by its dialog. That is reported once, for the window, not on each control.
    public static bool IsEnabled(Window window) {
      Window root = window.Root;
      for (Window above = window; above != null && !above.Is(root); above = above.Parent) if (!above.Enabled) return false;
      return true;
    }

    public static Control For(Window window) {
      int style = window.Is(window.Root) ? window.Style & ~Window.DisabledStyle : window.Style;
      return (Control)For(window, IsEnabled(window), window.Gui.Focus, style).Inspected();
    }

    /// A key is "w" and a handle, then "." and an item's id. Null when it is gone or not part of `window`.
    public static Node Find(Window window, string key) {
      string[] parts = key.Substring(1).Split(new[] { '.' }, 2);
      long id;
      if (!long.TryParse(parts[0], out id)) return null;
      Window host = Window.WithId(id);
      if (!host.Visible || !host.Root.BelongsTo(window)) return null;
      Control control = For(host);
      Node node = parts.Length == 1 ? control : control.FindItem(parts[1]);
      return node == null || node.Key != key ? null : node.Inspected();
    }
  }
}
