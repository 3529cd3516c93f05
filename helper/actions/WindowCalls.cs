using System;

namespace Farhand {
  /// Activates, shows, places and closes a window, by calls that cannot block on it.
  static class WindowCalls {
    public const int WM_CLOSE = 0x10;
    const int Maximize = 3, ShowWithoutActivating = 4, MinimizeWithoutActivating = 7, ShowAsItIs = 8, Restore = 9;
    const int WaitMs = 3000;

    public static bool IsOne(Map call) { return call.Text("kind") == "window" || call.Text("kind") == "place"; }

    public static void Control(ActionContext context, string action) {
      Window window = context.Window;
      if (action != "activate") RequireOrdinary(window);
      if (window.Hidden && action != "close") {
        Reveal(context);
        if (action == "restore" && !window.Minimized) return;
      }
      switch (action) {
        case "activate":
          Foreground.Take(window);
          context.Delivered = "message";
          break;
        case "minimize":
          if (!window.Minimized) Show(window, MinimizeWithoutActivating);
          break;
        case "maximize":
          if (window.Minimized || !window.Maximized) Show(window, Maximize);
          break;
        case "restore":
          if (window.Minimized || window.Maximized) Show(window, window.Minimized ? ShowWithoutActivating : Restore);
          break;
        case "close":
          Guard.RequireUnblocked(window);
          if (window.IsMenu) PostedInput.Key(window, Keys.Escape);
          else window.Post(WM_CLOSE);
          break;
        default: throw Fault.Failed("The helper has no window action \"" + action + "\".");
      }
    }

    public static void Place(Window window, Map call) {
      const int AsyncKeepingOrderAndFocus = 0x4014;
      RequireOrdinary(window);
      if (window.Minimized) Show(window, ShowWithoutActivating);
      Call.Until(WaitMs, () => !window.Minimized);
      if (window.Maximized) Show(window, Restore);
      Call.Until(WaitMs, () => !window.Maximized);
      Box seen = window.Bounds, outer = window.Rect;
      Box wanted = Box.At(call.Int("x", seen.Left), call.Int("y", seen.Top), call.Int("width", seen.Width),
        call.Int("height", seen.Height));
      if (wanted.Intersect(Displays.VirtualScreen).IsEmpty) {
        throw Fault.Unsupported("That would put the window off every display. List the displays to see their bounds.");
      }
      Call.Commit();
      // Callers mean the visible frame; Windows means the frame with its invisible borders.
      User.SetWindowPos(window.Handle, IntPtr.Zero, wanted.Left + outer.Left - seen.Left, wanted.Top + outer.Top - seen.Top,
        wanted.Width + outer.Width - seen.Width, wanted.Height + outer.Height - seen.Height, AsyncKeepingOrderAndFocus);
    }

    static void RequireOrdinary(Window window) {
      if (Shell.IsFixture(window)) throw Fault.Unsupported("The taskbar and the desktop cannot be closed, moved or resized.");
    }

    static void Reveal(ActionContext context) {
      Window window = context.Window;
      Show(window, ShowAsItIs);
      Call.Until(WaitMs, () => window.Visible);
      // Toolkits that draw their own content keep their own idea of whether a window is shown.
      if (PostedInput.Objection(window) != null) context.Remark = "if it stays empty, only its app can show it: use its tray icon";
    }

    static void Show(Window window, int command) {
      Call.Commit();
      User.ShowWindowAsync(window.Handle, command);
    }
  }
}
