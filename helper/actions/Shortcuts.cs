using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// A chord cannot be posted, but the menu entry that shows it as its shortcut can.
  static class Shortcuts {
    const int F1 = 0x70, F24 = 0x87;

    /// Null when the window with the focus has no such entry, or several that differ.
    public static Map Run(ActionContext context, Map chord) {
      Window window = context.Focus().Root;
      string key = NameOf(chord.Child("key"));
      if (key == null || !window.Enabled) return null;
      var parts = chord.List<string>("modifiers").Concat(new[] { key }).ToList();
      var entries = MenuBar.EntriesOf(window).Where(entry => Shows(entry, parts)).ToList();
      if (entries.Select(entry => entry.Command).Distinct().Count() != 1) return null;
      new MenuBar(Controls.For(window)).Run(entries[0]);
      return Outcome.Sent("posted", "as the menu entry " + entries[0].Route);
    }

    static string NameOf(Map key) {
      if (!key.Has("vk")) return key.Text("char");
      int code = key.Int("vk");
      if (code >= F1 && code <= F24) return "F" + (code - F1 + 1);
      return code >= 'A' && code <= 'Z' || code >= '0' && code <= '9' ? ((char)code).ToString() : null;
    }

    static bool Shows(MenuEntry entry, List<string> parts) {
      if (entry.Shortcut == null || entry.SubMenu != System.IntPtr.Zero) return false;
      string[] shown = entry.Shortcut.Split('+');
      return shown.Length == parts.Count && parts.All(part => shown.Any(word => word.Trim().Is(part)));
    }
  }
}
