using System;
using System.Runtime.InteropServices;

namespace Farhand {
  /// What the Desktop Window Manager says about a top-level window.
  static class Compositor {
    const int ExtendedFrameBounds = 9, Cloaked = 14;

    [DllImport("dwmapi.dll")] static extern int DwmGetWindowAttribute(IntPtr window, int attribute, out int value, int size);
    [DllImport("dwmapi.dll")] static extern int DwmGetWindowAttribute(IntPtr window, int attribute, out Box value, int size);

    public static bool Cloaks(Window window) {
      int reasons;
      return DwmGetWindowAttribute(window.Handle, Cloaked, out reasons, 4) == 0 && reasons != 0;
    }

    /// Without the invisible resize borders. Null when it has no answer.
    public static Box? VisibleFrame(Window window) {
      Box frame;
      return DwmGetWindowAttribute(window.Handle, ExtendedFrameBounds, out frame, 16) == 0 && !frame.IsEmpty ? frame : (Box?)null;
    }
  }
}
