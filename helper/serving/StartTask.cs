using System;
using System.ComponentModel;
using System.Diagnostics;
using System.IO;
using System.Threading;

namespace Farhand {
  /// The scheduled task that started this helper. setup.ps1 deletes it, unless its SSH session ends first.
  static class StartTask {
    const int WatchMs = 120000, PollMs = 500, DeleteMs = 30000;

    /// setup.ps1 holds start.lock while it runs, and keeps a file named after the task for as long as the task exists.
    public static void DeleteIfAbandoned() {
      long end = Call.Now + WatchMs;
      while (Call.Now < end && !Files.Attempt(DeleteOnceSetupIsGone)) Thread.Sleep(PollMs);
    }

    static void DeleteOnceSetupIsGone() {
      if (Definitions().Length == 0) return;
      using (File.Open(Path.Combine(Program.Folder, "start.lock"), FileMode.OpenOrCreate, FileAccess.ReadWrite, FileShare.None)) {
        foreach (string definition in Definitions()) {
          if (Delete(Path.GetFileNameWithoutExtension(definition))) File.Delete(definition);
        }
      }
    }

    static string[] Definitions() { return Directory.GetFiles(Program.Folder, "Farhand-*.xml"); }

    static bool Delete(string name) {
      var start = new ProcessStartInfo(Path.Combine(Environment.SystemDirectory, "schtasks.exe"), "/Delete /F /TN " + Apps.Quote(name)) {
        UseShellExecute = false, CreateNoWindow = true
      };
      try {
        using (Process schtasks = Process.Start(start)) return schtasks.WaitForExit(DeleteMs);
      } catch (Win32Exception) {
        return false;
      }
    }
  }
}
