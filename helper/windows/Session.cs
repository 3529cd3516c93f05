namespace Farhand {
  /// Refuses beforehand where Windows would discard input without an error.
  static class Session {
    const int Disconnected = 4, Locked = 0, HighIntegrity = 0x3000;
    public static readonly int OwnIntegrity = SessionQueries.Integrity(Diagnostics.ProcessId);

    public static bool Elevated { get { return OwnIntegrity >= HighIntegrity; } }

    public static string State() {
      if (SessionQueries.ConnectState() == Disconnected) return "disconnected";
      if (SessionQueries.LockFlags() == Locked) return "locked";
      string desktop = SessionQueries.InputDesktopName();
      if (desktop.Is("Screen-saver")) return "locked";
      return desktop == null || desktop.Is("Winlogon") ? "secure" : "active";
    }

    public static Fault Unavailable(string state) {
      return new Fault("DesktopLocked", "the desktop is " + state).With("reason", state);
    }

    public static void RequireActive() {
      string state = State();
      if (state != "active") throw Unavailable(state);
    }

    /// Refuses a window that would drop input, or give an empty or misleading answer.
    public static void RequireUsable(Window window) {
      RequireReachable(window);
      window.RequireResponsive();
    }

    public static void RequireReachable(Window window) {
      int level = SessionQueries.Integrity(window.ProcessId);
      // An ordinary process is not even allowed to look at an elevated one's token.
      bool higher = level == SessionQueries.Denied ? !Elevated : OwnIntegrity >= 0 && level > OwnIntegrity;
      if (higher) throw new Fault("ElevatedTarget", window.Label);
    }
  }
}
