using System;
using System.Collections.Generic;

namespace Farhand {
  /// Replaces the helper's own file, to give a window a cloak or invisible borders, and to leave the shell's out, as Windows does.
  static class Compositor {
    public static List<Window> TopLevelWindows() {
      var all = new List<Window>();
      User.EnumWindows((handle, state) => { all.Add(Window.Of(handle)); return true; }, IntPtr.Zero);
      return all.FindAll(window => window.ClassName != "Windows.UI.Core.CoreWindow");
    }

    public static bool Cloaks(Window window) { return window.Id == Scenario.Current.Int("cloaked", 0); }

    public static Box? VisibleFrame(Window window) {
      int border = Scenario.Current.Int("invisibleBorder", 0);
      Box rect = window.Rect;
      return Box.At(rect.Left + border, rect.Top, rect.Width - 2 * border, rect.Height - border);
    }
  }
}
