using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// A chord cannot be posted, but the menu entry that shows it as its shortcut can.
  static class Shortcuts {
    /// The entry that was chosen. Null when the window has no such entry, or several that differ.
    public static MenuEntry Run(Window window, Map chord) {
      Map key = chord.Child("key");
      if (!window.Enabled || Keys.IsModifier(key)) return null;
      var parts = chord.List<string>("modifiers").Concat(new[] { key.Text("char", null) ?? key.Text("name") }).ToList();
      var entries = MenuBar.EntriesOf(window).Where(entry => Shows(entry, parts)).ToList();
      if (entries.Select(entry => entry.Command).Distinct().Count() != 1) return null;
      new MenuBar(Controls.For(window)).Run(entries[0]);
      return entries[0];
    }

    static bool Shows(MenuEntry entry, List<string> parts) {
      if (entry.Shortcut == null || entry.SubMenu != System.IntPtr.Zero) return false;
      string[] shown = entry.Shortcut.Split('+');
      return shown.Length == parts.Count && parts.All(part => shown.Any(word => word.Trim().Is(part)));
    }
  }
}
