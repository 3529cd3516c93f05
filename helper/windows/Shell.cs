using System;
using System.Collections.Generic;
using System.Linq;

namespace Farhand {
  /// The desktop, the taskbar, and what opens over everything: Start, Search and the flyouts.
  static class Shell {
    const string TaskbarClass = "Shell_TrayWnd";
    static readonly string[] SurfaceClasses = { "Windows.UI.Core.CoreWindow", "ControlCenterWindow", TaskbarClass };

    public static bool IsTaskbar(Window window) { return window.ClassName == TaskbarClass; }

    /// These belong to explorer.exe and are none of its windows. Asked to close, they offer to shut Windows down.
    public static bool IsFixture(Window window) {
      return IsTaskbar(window) || window.Handle == User.GetShellWindow() || window.ClassName == "WorkerW"
        || window.ClassName == "Shell_SecondaryTrayWnd";
    }

    /// Those that EnumWindows leaves out of `listed`, as it does the taskbar too while Start is open. Some stay
    /// stretched over the screen with nothing drawn, so one counts only if it would take a key or a click.
    public static IEnumerable<Window> SurfacesMissingFrom(List<Window> listed) {
      return SurfaceClasses.SelectMany(OfClass).Where(window => !listed.Any(window.Is) && window.Shown
        && (window.Is(Window.Foreground) || window.Is(Window.Under(window.Bounds.Centre))));
    }

    /// The count is bounded because a list that changes under us can loop.
    static IEnumerable<Window> OfClass(string className) {
      IntPtr found = IntPtr.Zero;
      for (int count = 0; count < 100; count++) {
        if ((found = User.FindWindowEx(IntPtr.Zero, found, className, null)) == IntPtr.Zero) break;
        yield return Window.Of(found);
      }
    }
  }
}
