namespace Farhand {
  /// Replaces the helper's own file, to give the answers of a locked session or an elevated app.
  static class SessionQueries {
    public const int Unknown = -1, Denied = -2, Medium = 0x2000;

    public static int ConnectState() { return Scenario.Current.Int("connectState", 0); }
    public static int LockFlags() { return Scenario.Current.Int("lockFlags", 1); }
    public static string InputDesktopName() { return Scenario.Current.Flag("secureDesktop") ? null : "Default"; }
    public static int Integrity(int processId) { return processId == Diagnostics.ProcessId ? Medium : Scenario.Current.Int("appIntegrity", Medium); }
  }
}
