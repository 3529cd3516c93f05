using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Farhand {
  /// What the Desktop Window Manager and the window manager say about top-level windows.
  static class Compositor {
    const int ExtendedFrameBounds = 9, Cloaked = 14;

    [DllImport("dwmapi.dll")] static extern int DwmGetWindowAttribute(IntPtr window, int attribute, out int value, int size);
    [DllImport("dwmapi.dll")] static extern int DwmGetWindowAttribute(IntPtr window, int attribute, out Box value, int size);

    /// Front to back. A desktop app is not told of the shell's own surfaces.
    public static List<Window> TopLevelWindows() {
      var all = new List<Window>();
      User.EnumWindows((handle, state) => { all.Add(Window.Of(handle)); return true; }, IntPtr.Zero);
      return all;
    }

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
