using System;
using System.Linq;

namespace Farhand {
  /// Brings a window to the front, which Windows usually refuses to a background process at the first asking.
  static class Foreground {
    const int Restore = 9, AlwaysOnTop = 8, AsyncRaiseOnly = 0x4013;

    /// An open menu leaves its owner in front.
    public static bool IsHeldBy(Window window) {
      Window front = Window.Foreground;
      return front != null && (front.BelongsTo(window) || window.Kind != "dialog" && window.IsPopupOf(front));
    }

    public static void Take(Window window) {
      if (window.Minimized) {
        Call.Check();
        User.ShowWindowAsync(window.Handle, Restore);
        Call.Until(2000, () => !window.Minimized);
      }
      if (!IsHeldBy(window) || !Window.Foreground.Enabled) Activate(window);
      // Being active does not by itself put a window above the others.
      Window front = Window.Foreground;
      if (front == null || !Windows.Shown().TakeWhile(other => !other.Is(front))
        .Any(other => (other.ExtendedStyle & AlwaysOnTop) == 0 && !other.IsPopupOf(front))) return;
      User.SetWindowPos(front.Handle, IntPtr.Zero, 0, 0, 0, 0, AsyncRaiseOnly);
      front.Drain();
    }

    public static void Activate(Window window) {
      Window wanted = window.Enabled ? window : Windows.PopupsOf(window).FirstOrDefault(popup => popup.Enabled) ?? window;
      Func<int, bool> arrives = ms => Call.Until(ms, () => wanted.Is(Window.Foreground));
      Call.Check();
      // The process that sent the last input may set the foreground window.
      Devices.TrySend(Devices.Nudge());
      User.SetForegroundWindow(wanted.Handle);
      if (!arrives(150)) AskAsForegroundThread(wanted);
      if (!arrives(2000)) {
        // Start and Search keep the front for as long as they are open.
        Window front = Window.Foreground;
        throw Fault.InputBlocked("Windows would not bring " + window.Label + " to the front"
          + (front == null ? "" : ", which " + front.Label + " keeps"));
      }
      wanted.Drain();
    }

    static void AskAsForegroundThread(Window window) {
      Window front = Window.Foreground;
      // Sharing the input queue of a hung app would hang this thread too.
      if (front == null || !front.Responds(200)) return;
      int self = Kernel.GetCurrentThreadId();
      if (!User.AttachThreadInput(self, front.ThreadId, true)) return;
      try { User.SetForegroundWindow(window.Handle); } finally { User.AttachThreadInput(self, front.ThreadId, false); }
    }
  }
}
