namespace Farhand {
  /// Replaces the helper's own file, to give a window a cloak or the invisible borders of Windows 10 and 11.
  static class Compositor {
    public static bool Cloaks(Window window) { return window.Id == Scenario.Current.Int("cloaked", 0); }

    public static Box? VisibleFrame(Window window) {
      int border = Scenario.Current.Int("invisibleBorder", 0);
      Box rect = window.Rect;
      return Box.At(rect.Left + border, rect.Top, rect.Width - 2 * border, rect.Height - border);
    }
  }
}
