using System;

namespace Farhand {
  /// Activates, shows, places and closes a window, by calls that cannot block on it.
  static class WindowStep {
    public const int WM_CLOSE = 0x10;
    const int Maximize = 3, ShowWithoutActivating = 4, MinimizeWithoutActivating = 7, Restore = 9, WaitMs = 3000;

    public static Map Run(Window window, Map step) {
      string action = step.Text("action");
      switch (action) {
        case "activate":
          Foreground.Take(window);
          return Outcome.Confirmed("posted");
        case "minimize": return Show(window, MinimizeWithoutActivating, () => window.Minimized);
        case "maximize": return Show(window, Maximize, () => window.Maximized && !window.Minimized);
        case "restore": return window.Minimized
          ? Show(window, ShowWithoutActivating, () => !window.Minimized) : Show(window, Restore, () => !window.Maximized);
        case "move": case "resize": return Place(window, step);
        case "close": return Close(window);
        default: throw Fault.Failed("The helper has no window action \"" + action + "\".");
      }
    }

    static Map Show(Window window, int command, Func<bool> done) {
      if (done()) return Outcome.Confirmed("none", "it already was");
      Call.Commit();
      User.ShowWindowAsync(window.Handle, command);
      if (!Call.Until(WaitMs, done)) throw Fault.NotApplied("the window kept its state");
      return Outcome.Confirmed("posted");
    }

    static Map Place(Window window, Map step) {
      const int AsyncKeepingOrderAndFocus = 0x4014;
      if (window.Minimized) Show(window, ShowWithoutActivating, () => !window.Minimized);
      if (window.Maximized) Show(window, Restore, () => !window.Maximized);
      Box seen = window.Bounds, outer = window.Rect;
      Box wanted = Box.At(step.Int("x", seen.Left), step.Int("y", seen.Top), step.Int("width", seen.Width),
        step.Int("height", seen.Height));
      if (wanted.Intersect(Displays.VirtualScreen).IsEmpty) {
        throw Fault.Unsupported("That would put the window off every display. List the displays to see their bounds.");
      }
      Call.Commit();
      // Callers mean the visible frame; Windows means the frame with its invisible borders.
      User.SetWindowPos(window.Handle, IntPtr.Zero, wanted.Left + outer.Left - seen.Left, wanted.Top + outer.Top - seen.Top,
        wanted.Width + outer.Width - seen.Width, wanted.Height + outer.Height - seen.Height, AsyncKeepingOrderAndFocus);
      window.Drain();
      if (Call.Until(500, () => window.Bounds.Equals(wanted))) return Outcome.Confirmed("posted");
      Box now = window.Bounds;
      if (now.Equals(seen)) throw Fault.NotApplied("the window kept its place and size");
      return Outcome.Sent("posted",
        "the app chose " + now.Width + " by " + now.Height + " at " + new Spot(now.Left, now.Top));
    }

    static Map Close(Window window) {
      ActionContext.RequireUnblocked(window);
      int popups = Windows.PopupsOf(window).Count;
      if (window.IsMenu) PostedInput.Key(window, Keys.Escape);
      else window.Post(WM_CLOSE);
      Call.Until(WaitMs, () => !window.Visible || !window.Enabled || Windows.PopupsOf(window).Count > popups);
      return window.Visible ? Outcome.Sent("posted",
        "the window is still open; the app may be asking something") : Outcome.Confirmed("posted");
    }
  }
}
