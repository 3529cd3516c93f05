using System;
using System.Linq;

namespace Farhand {
  /// Mouse and key messages for a window in the background. Posting always succeeds, so apps known to drop them are
  /// named here.
  static class PostedInput {
    const int WM_KEYDOWN = 0x100, WM_KEYUP = 0x101, WM_CHAR = 0x102, WM_MOUSEMOVE = 0x200, WM_MOUSEWHEEL = 0x20A,
      WM_MOUSEHWHEEL = 0x20E;

    /// The start of a window class, and the toolkit that it gives away.
    static readonly string[][] Deaf = {
      new[] { "Chrome_", "Chromium" }, new[] { "Mozilla", "Firefox" }, new[] { "HwndWrapper[", "WPF" },
        new[] { "gdk", "GTK" },
      new[] { "ApplicationFrame", "XAML" }, new[] { "Windows.UI.", "XAML" }, new[] { "Microsoft.UI.", "XAML" },
        new[] { "WinUIDesktop", "XAML" },
      new[] { "CASCADIA_", "XAML" }, new[] { "InputSiteWindowClass", "XAML" },
    };

    /// Why messages would not reach this window, or null.
    public static string Objection(Window receiver) {
      string[] toolkit = Deaf.FirstOrDefault(entry => receiver.ClassName.StartsWith(entry[0], StringComparison.Ordinal));
      string name = toolkit != null ? toolkit[1] : Controls.IsTk(receiver) ? "Tk" : JavaApps.Own(receiver) ? "Java" : null;
      return name == null ? null : name + " content ignores input that is sent in the background";
    }

    public static void Move(Window receiver, Spot point, int held = 0) {
      PostAt(receiver, WM_MOUSEMOVE, held, point);
    }

    public static void Click(Window receiver, Spot point, MouseButton button, int count) {
      const int ClassStyle = -26, WantsDoubleClicks = 8;
      bool doubles = (User.GetClassLong(receiver.Handle, ClassStyle) & WantsDoubleClicks) != 0;
      Move(receiver, point);
      for (int click = 0; click < count; click++) {
        PostAt(receiver, button.DownMessage + (doubles && click % 2 == 1 ? 2 : 0), button.HeldFlag, point);
        PostAt(receiver, button.DownMessage + 1, 0, point);
      }
    }

    public static void Drag(Window receiver, Spot from, Spot to) {
      const int Steps = 8;
      MouseButton left = MouseButton.Left;
      Move(receiver, from);
      PostAt(receiver, left.DownMessage, left.HeldFlag, from);
      for (int step = 1; step <= Steps; step++) Move(receiver, from.Toward(to, step, Steps), left.HeldFlag);
      PostAt(receiver, left.DownMessage + 1, 0, to);
    }

    public static void Wheel(Window receiver, Spot point, bool horizontal, int notches) {
      for (int i = 0; i < Math.Abs(notches); i++) {
        PostAt(receiver, horizontal ? WM_MOUSEHWHEEL : WM_MOUSEWHEEL, (uint)(Math.Sign(notches) * 120 << 16), point);
      }
    }

    public static void Key(Window receiver, int key) {
      long details = 1 | Keys.ScanCode(key) << 16 | (Keys.IsExtended(key) ? 1 << 24 : 0);
      receiver.Post(WM_KEYDOWN, key, details);
      receiver.Post(WM_KEYUP, key, details | 0xC0000000L);
    }

    public static void Text(Window receiver, string text) {
      const int Batch = 1000;
      int posted = 0;
      foreach (char c in text.WithLineFeeds()) {
        receiver.Post(WM_CHAR, c == '\n' ? '\r' : c, 1);
        // A queue holds 10,000 messages.
        if (++posted % Batch == 0) receiver.Drain();
      }
    }

    /// In the receiver's own pixels, so that it does not matter whether Windows rescales a message between two kinds.
    static void PostAt(Window receiver, int message, long w, Spot point) {
      double stretch = Displays.Stretch(receiver.Handle);
      User.ScreenToClient(receiver.Handle, ref point);
      var own = new Spot((int)Math.Round(point.X / stretch), (int)Math.Round(point.Y / stretch));
      if (stretch != 1) User.SetThreadDpiAwarenessContext(User.GetWindowDpiAwarenessContext(receiver.Handle));
      try {
        // Unlike the other mouse messages, the wheel's are in screen coordinates.
        if (message == WM_MOUSEWHEEL || message == WM_MOUSEHWHEEL) User.ClientToScreen(receiver.Handle, ref own);
        receiver.Post(message, w, own.Packed);
      } finally {
        if (stretch != 1) Displays.MakeThreadDpiAware();
      }
    }
  }
}
