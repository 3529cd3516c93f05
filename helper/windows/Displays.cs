using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

namespace Farhand {
  /// Monitors, and the DPI awareness that makes every coordinate a physical pixel.
  static class Displays {
    [DllImport("shcore.dll")] static extern int GetDpiForMonitor(IntPtr monitor, int kind, out int x, out int y);
    [DllImport("shcore.dll")] static extern int SetProcessDpiAwareness(int awareness);

    public static Box VirtualScreen {
      get {
        return Box.At(User.GetSystemMetrics(76), User.GetSystemMetrics(77), User.GetSystemMetrics(78),
          User.GetSystemMetrics(79));
      }
    }

    /// Covers threads that are not ours, such as UI Automation's.
    public static void MakeProcessDpiAware() {
      const int PerMonitor = 2;
      SetProcessDpiAwareness(PerMonitor);
    }

    public static string MakeThreadDpiAware() {
      if (User.SetThreadDpiAwarenessContext(new IntPtr(-4)) != IntPtr.Zero) return "per-monitor-v2";
      return User.SetThreadDpiAwarenessContext(new IntPtr(-3)) != IntPtr.Zero ? "per-monitor" : "system";
    }

    /// Physical pixels per pixel of a window that Windows stretches because it does not scale itself.
    public static double Stretch(IntPtr window) {
      int own = User.GetDpiForWindow(window);
      return own == 0 ? 1 : Dpi(User.MonitorFromWindow(window, 2)) / (double)own;
    }

    public static Map List(Map args) {
      var displays = Monitors().Select((monitor, index) => {
        var info = Info(monitor);
        return new Map {
          { "index", index }, { "rect", info.Monitor.ToMap() }, { "workArea", info.Work.ToMap() },
          { "primary", IsPrimary(monitor) }, { "scale", Dpi(monitor) / 96.0 },
        };
      });
      return new Map { { "displays", displays.ToList() } };
    }

    public static Box Bounds(int index) {
      var monitors = Monitors();
      if (index < 0 || index >= monitors.Count) {
        throw Fault.NotFound("display", "index " + index + " (there are " + monitors.Count + ")");
      }
      return Info(monitors[index]).Monitor;
    }

    public static bool Show(Spot point) { return Monitors().Any(monitor => Info(monitor).Monitor.Contains(point)); }

    /// The primary comes first.
    static List<IntPtr> Monitors() {
      var monitors = new List<IntPtr>();
      User.EnumDisplayMonitors(IntPtr.Zero, IntPtr.Zero,
        (monitor, dc, rect, state) => { monitors.Add(monitor); return true; }, IntPtr.Zero);
      return monitors.OrderByDescending(IsPrimary).ToList();
    }

    static bool IsPrimary(IntPtr monitor) { return (Info(monitor).Flags & 1) != 0; }

    static User.MonitorInfo Info(IntPtr monitor) {
      var info = new User.MonitorInfo { Size = Marshal.SizeOf(typeof(User.MonitorInfo)) };
      User.GetMonitorInfo(monitor, ref info);
      return info;
    }

    static int Dpi(IntPtr monitor) {
      int x, y;
      return GetDpiForMonitor(monitor, 0, out x, out y) == 0 ? x : 96;
    }
  }
}
