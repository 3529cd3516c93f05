using System;
using System.Runtime.InteropServices;

namespace Farhand {
  /// Real input waits behind all that an app has posted to itself, and the app answers questions meanwhile. If the
  /// pointer has left by the time that WPF gets to a click, it drops the click.
  static class InputQueue {
    const int PatienceMs = 10000, Layered = 0x80000;

    [DllImport("user32.dll")] static extern bool InvalidateRect(IntPtr window, ref Box part, bool erase);
    [DllImport("user32.dll")] static extern bool GetUpdateRect(IntPtr window, IntPtr part, bool erase);

    /// Windows has an app paint only when no input is waiting, so this has it paint one pixel. False if it stops answering.
    public static bool AwaitEmpty(Window window) {
      // Such a window may hand Windows whole pictures, and never paint.
      if ((window.ExtendedStyle & Layered) != 0) return true;
      Spot middle = window.Client.Centre;
      Window part = window.ChildAt(middle);
      Box client = part.Client, pixel = Box.At(middle.X - client.Left, middle.Y - client.Top, 1, 1);
      InvalidateRect(part.Handle, ref pixel, false);
      bool answers = true;
      Call.Until(Math.Min(PatienceMs, Call.Remaining / 3),
        () => !GetUpdateRect(part.Handle, IntPtr.Zero, false) || !(answers = window.Drain()));
      return answers;
    }
  }
}
